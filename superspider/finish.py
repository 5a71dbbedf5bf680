"""The close-spider phase: analysis, the comparison with a baseline, then reports."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from superspider.changes import keep_changes
from superspider.conclude import Announce, conclude
from superspider.config.model import OPTIONS, Config, Group
from superspider.query.crawl import Crawl
from superspider.reports.export import Export
from superspider.store.file import CrawlFile, is_locked, locate, storage_errors
from superspider.store.plan import Status


def finish(
    file: CrawlFile,
    config: Config,
    status: Status,
    problem: str | None,
    announce: Announce,
    gather: Callable[[], None] = lambda: None,
) -> None:
    conclude(file, status, problem, announce, gather)
    keep_changes(file, announce)
    announce("Writing reports")
    write_reports(file, config, announce)


def write_reports(file: CrawlFile, config: Config, announce: Announce) -> None:
    """What an earlier run wrote is written again, so that no stale report is left."""
    asked = {name: getattr(config, name) for name, o in OPTIONS.items() if o.group is Group.EXPORT}
    is_map = file.scalar("SELECT 1 FROM map_rows")
    called_for = {
        "rejected_lines": file.scalar("SELECT 1 FROM rejected_lines"),
        "changes": config.baseline,
        "redirect_map": is_map,
        "redirect_suggestions": is_map and config.baseline,
        "junit": config.fail_on,
        "summary_md": config.fail_on,
    }
    asked["save_report"] = (*config.save_report, *filter(called_for.get, called_for))
    requests = [*(r for r in file.get("exports", []) if r != json.loads(json.dumps(asked))), asked]
    written: list[Path] = []
    for request in requests:
        written += Export(config.model_copy(update=request), with_defaults=True).write(
            Crawl(file), file.path.parent, announce
        )
    file.set(exports=requests, reports=list(dict.fromkeys(path.name for path in written)))
    file.commit()


def open_crawl(crawl: str | Path | None = None, *, live: bool = False) -> Crawl:
    """Open a crawl.db or its folder; by default the newest under `reports/`.

    A crawl that was killed is first analysed as far as it got. It can still be resumed. One that
    is running is refused, unless `live` accepts what it has so far.
    """
    path = locate(crawl)
    with storage_errors(path):
        file = CrawlFile.open(path)
        if file.get("status") == Status.RUNNING and not (live and is_locked(path)):
            file.close()
            file = CrawlFile.open(path, write=True)
            try:
                conclude(file, Status.INTERRUPTED)
            finally:
                file.close()
            file = CrawlFile.open(path)
    return Crawl(file)


@contextmanager
def reading(path: Path) -> Iterator[Crawl]:
    """For a server: the crawl may be running, and damage that a query meets is one clear line."""
    with storage_errors(path), open_crawl(path, live=True) as crawl:
        yield crawl
