"""Write reports from a stored crawl."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from superspider.config.load import merge, validate
from superspider.finish import open_crawl
from superspider.reports.export import chosen_reports, refuse_to_replace, write_report
from superspider.store.file import storage_errors


def export(stored: str | None, given: Mapping[str, Any]) -> tuple[list[Path], bool]:
    """Returns the files, and whether the crawl had run to its end."""
    config = validate(merge(given))
    names = chosen_reports(config, with_defaults=not config.save_report)
    with open_crawl(stored) as crawl, storage_errors(crawl.path):
        folder = config.output or crawl.path.parent
        # In the crawl's own folder, a report can only replace an earlier copy of itself.
        if not config.overwrite and folder.resolve() != crawl.path.parent.resolve():
            refuse_to_replace(folder / f"{name}.{config.export_format}" for name in names)
        folder.mkdir(parents=True, exist_ok=True)
        paths = [write_report(crawl, name, folder, config.export_format) for name in names]
        return paths, crawl.ran_to_end
