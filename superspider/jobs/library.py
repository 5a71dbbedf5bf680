"""Crawl from Python. Each crawl gets a process of its own, since a reactor cannot restart."""

import json
import os
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from superspider.config.load import merge, validate
from superspider.errors import Exit, InputError, SuperSpiderError
from superspider.finish import open_crawl
from superspider.jobs.run import implied_command
from superspider.query.crawl import Crawl


def crawl(
    target: str | Path | Iterable[str],
    *,
    mode: Literal["site", "list", "sitemap", "page"] | None = None,
    **settings: Any,
) -> Crawl:
    """Crawl a URL, a folder of built HTML, a file of URLs or some URLs, and open the result.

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


def _run(command: str, source: str | list[str] | None, settings: dict[str, Any]) -> Crawl:
    if not validate(merge(settings)).save_crawl:
        raise InputError("save_crawl cannot be off here: the result is read from the crawl file.")
    # Through a pipe, because anyone on the machine can read a command line.
    job = json.dumps({"command": command, "source": source, "settings": settings}, default=str)
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    environment["PYTHONPATH"] += os.pathsep + str(Path(__file__).parents[2])
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "superspider.jobs.child"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=environment,
        start_new_session=True,
    ) as child:
        assert child.stdin is not None
        assert child.stdout is not None
        try:
            child.stdin.write(job.encode() + b"\n")
            child.stdin.flush()
            line = child.stdout.readline()
        finally:
            child.stdin.close()  # This asks a crawl that is still running to stop.
            child.wait()
    result = json.loads(line or '{"problem": "The crawl\'s process died.", "exit_code": 3}')
    if result["exit_code"] == Exit.BAD_INPUT:
        raise InputError(result["problem"])
    if result["problem"]:
        raise SuperSpiderError(result["problem"], Exit(result["exit_code"]))
    return open_crawl(result["folder"])
