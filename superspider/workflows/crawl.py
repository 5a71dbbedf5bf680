"""Crawl from Python. Each crawl gets a process of its own."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from superspider.finish.opening import open_crawl
from superspider.inputs.config.load import merge, validate
from superspider.model.errors import InputError
from superspider.model.own_code import own_code
from superspider.results.query.crawl import Crawl
from superspider.workflows.implied import implied_command
from superspider.workflows.subprocess_job import Job


def crawl(
    target: str | Path | Iterable[str],
    *,
    mode: Literal["site", "list", "sitemap", "page"] | None = None,
    **settings: Any,
) -> Crawl:
    """Crawl a URL, a folder of built HTML, a file of URLs or some URLs, and open the result.

    `plugin` names plugins, and `set` is a dict of Scrapy settings. Both are for this crawl alone.
    Raises InputError before any request, and SuperSpiderError if nothing could be crawled.
    """
    if mode not in (None, "site", "list", "sitemap", "page"):
        raise InputError(f"Unknown mode {mode!r}. Use site, list, sitemap or page.")
    if not isinstance(target, str | Path):
        if mode in ("site", "sitemap"):
            raise InputError(f"The mode {mode!r} takes one URL, not a list.")
        return _run("page", list(target), settings)
    source = str(target.absolute() if isinstance(target, Path) else target)
    command = "crawl" if mode == "site" else mode or implied_command(source)
    if command is None or source == "-":
        raise InputError(f"'{source}' is not a URL, a file or a folder.")
    return _run(command, [source] if command == "page" else source, settings)


def resume(crawl: str | Path | None = None, **settings: Any) -> Crawl:
    """Finish a stopped or killed crawl."""
    return _run("resume", None if crawl is None else str(crawl), settings)


def again(crawl: str | Path | None = None, **settings: Any) -> Crawl:
    """Crawl the same target with the same settings, and compare with that crawl."""
    return _run("again", None if crawl is None else str(crawl), settings)


def _run(command: str, source: str | list[str] | None, settings: dict[str, Any]) -> Crawl:
    code = own_code(settings.pop("plugin", None) or (), settings.pop("set", None) or ())
    if not validate(merge(settings)).save_crawl:
        raise InputError("save_crawl cannot be off here: the result is read from the crawl file.")
    with Job(command, source, settings, code) as job:
        return open_crawl(job.result())
