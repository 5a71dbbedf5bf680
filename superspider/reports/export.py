"""Choose reports and write them into a folder."""

from collections.abc import Iterable
from pathlib import Path

from superspider.config.model import Config
from superspider.errors import InputError, unknown
from superspider.query.crawl import Crawl
from superspider.reports.registry import REPORTS
from superspider.reports.writers import WRITERS


def chosen_reports(config: Config, *, with_defaults: bool) -> list[str]:
    for name in config.save_report:
        if name not in REPORTS:
            raise unknown("report", name, REPORTS)
    return [
        name
        for name, report in REPORTS.items()
        if config.save_all_reports
        or name in config.save_report
        or (with_defaults and report.default)
    ]


def refuse_to_replace(paths: Iterable[Path]) -> None:
    for path in paths:
        if path.exists():
            raise InputError(f"{path} exists already. Add --overwrite, or choose another --output.")


def write_report(crawl: Crawl, name: str, folder: Path, format: str) -> Path:
    """A report appears whole or not at all, so a full disk never leaves half of one."""
    report = REPORTS[name]
    path = folder / f"{name}.{format}"
    partial = folder / f".{path.name}.partial"
    try:
        WRITERS[format](partial, report.labels, report.rows(crawl))
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    return path
