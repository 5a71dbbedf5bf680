"""What a person means by a target with no command before it."""

import re
from collections.abc import Callable
from pathlib import Path

from superspider.model.urls.address import host_of, typed
from superspider.model.urls.hosts import looks_like_host


def implied_command(target: str) -> str | None:
    """A URL or a host means `crawl`, a file means `list`, and a folder is served and crawled."""
    if "://" in target:
        return "crawl"
    if target == "-" or _is(Path.is_file, target) or _is(Path.is_fifo, target):
        return "list"
    url = typed(target)
    is_host = url and (looks_like_host(host_of(url[0])) or re.match(r"[\w.-]+:\d+", target))
    return "crawl" if is_host or _is(Path.is_dir, target) else None


def is_site_folder(source: object) -> bool:
    """`example.com` is the live site even beside a folder of that name; `./example.com` is not."""
    if not isinstance(source, str) or not _is(Path.is_dir, source):
        return False
    url = typed(source)
    return url is None or not looks_like_host(host_of(url[0]))


def _is(test: Callable[[Path], bool], target: str) -> bool:
    try:
        return bool(target) and test(Path(target).expanduser())
    except (OSError, RuntimeError):  # Too long for a path, or the home of no user.
        return False
