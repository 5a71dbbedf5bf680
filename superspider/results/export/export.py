"""Work out which files the export settings ask for, and write them."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from superspider.audit.completeness import why_incomplete
from superspider.inputs.config.model import Config
from superspider.model.errors import InputError, unknown
from superspider.results.export.documents import DOCUMENTS
from superspider.results.export.folder import OutputFolder
from superspider.results.export.parquet import need_duckdb, write_parquet
from superspider.results.export.pdf import need_chromium
from superspider.results.export.server_rules import write_server_rules
from superspider.results.export.sitemaps import write_sitemaps
from superspider.results.export.workbook import write_xlsx
from superspider.results.export.writers import Sheet, write_csv, write_json
from superspider.results.query.catalogue import ReportFailed, declared_in, reports_of
from superspider.results.query.columns import columns_of
from superspider.results.query.crawl import Crawl
from superspider.results.query.parallel import Parallel
from superspider.results.query.rows import Lines, Row, Spelling
from superspider.results.query.selection import Selection
from superspider.results.query.tabs import find_view
from superspider.rules.registry import RULES

_TOLD_EVERY = 5000
WORKBOOK = "audit.xlsx"
_SITEMAPS = {
    "create_sitemap": ("sitemap.xml", "pages"),
    "create_images_sitemap": ("sitemap_images.xml", "images"),
    "create_hreflang_sitemap": ("sitemap_hreflang.xml", "hreflang"),
}


class Export:
    def __init__(self, config: Config, crawl: Crawl | None, *, with_defaults: bool) -> None:
        """Refuses an unknown name. The default reports also stand in when nothing is asked for.

        `crawl` is None before the crawl is made.
        """
        self._config = config
        declared = declared_in(crawl.file if crawl else None)
        self._columns, reports = columns_of(config, declared), reports_of(declared)
        self.failures: list[str] = []
        """After `write`: why some reports of plugins were left out."""
        for kind, names, known in (
            ("report", config.save_report, [*reports, *DOCUMENTS]),
            ("column", config.export_custom_summary, self._columns),
        ):
            for name in names:
                if name not in known:
                    raise unknown(kind, name, known)
        if config.export_format == "parquet":
            need_duckdb()
        if "audit_pdf" in config.save_report:
            need_chromium(config)
        rules = crawl.file.rules if crawl else RULES
        views = (find_view(written, config, rules, declared.tabs) for written in config.export_tabs)
        self._views = {f"{view.tab.id}_{view.filter}": view for view in views}
        self._sitemaps = [
            sitemap for setting, sitemap in _SITEMAPS.items() if getattr(config, setting)
        ]
        asked = config.save_report or self._views or config.export_custom_summary or self._sitemaps
        self._documents = [
            document
            for name, document in DOCUMENTS.items()
            if (config.save_all_reports and document.is_among_all) or name in config.save_report
        ]
        self._reports = [
            name
            for name, report in reports.items()
            if config.save_all_reports
            or name in config.save_report
            or (report.default and (with_defaults or not asked))
        ]

    def file_names(self) -> list[str]:
        config = self._config
        tables = [
            *self._reports,
            *self._views,
            *["custom_summary"] * bool(config.export_custom_summary),
        ]
        names = [f"{name}.{config.export_format}" for name in tables]
        if config.consolidate_spreadsheets and names:
            names = [WORKBOOK, *(names if config.export_format in ("json", "parquet") else ())]
        return [
            *names,
            *(document.file for document in self._documents),
            *(name for name, _ in self._sitemaps),
        ]

    def write(
        self, crawl: Crawl, folder: OutputFolder, announce: Callable[[str], None] = lambda _: None
    ) -> None:
        for name in [name for name in self._reports if name in crawl.file.declared.reports]:
            try:
                deque(crawl.report(name), 0)  # A workbook could not take back a sheet that failed.
            except ReportFailed as failure:
                self._reports.remove(name)
                self.failures.append(str(failure))
        wanted = self.file_names()
        with Parallel(crawl) as parallel:
            sheets = partial(self._sheets, crawl, parallel)
            if WORKBOOK in wanted:
                with folder.file(WORKBOOK) as draft:
                    write_xlsx(draft, (_told(sheet, announce) for sheet in sheets()))
            for sheet in sheets():
                if (name := f"{sheet.name}.{self._config.export_format}") in wanted:
                    with folder.file(name) as draft:
                        write_sheet(draft, _told(sheet, announce))
        for document in self._documents:
            folder.text(document.file, document.render(crawl))
        if "redirect_map" in self._reports:
            write_server_rules(folder, crawl.report("redirect_map"))
        for name, kind in self._sitemaps:
            entries = crawl.sitemap_entries(kind)
            write_sitemaps(folder, name, entries, crawl.origin, why_incomplete(crawl.file))

    def _sheets(self, crawl: Crawl, parallel: Parallel) -> Iterator[Sheet]:
        for name in self._reports:
            yield report_sheet(crawl, name, parallel)
        for name, view in self._views.items():
            table = crawl.table(Selection(view.tab.id, view.filter))
            yield Sheet(name, table.labels, table.rows())
        if chosen := self._config.export_custom_summary:
            labels = {key: self._columns[key].label for key in ("address", *chosen)}
            yield Sheet("custom_summary", labels, crawl.urls(list(labels)))


def report_sheet(crawl: Crawl, name: str, parallel: Parallel) -> Sheet:
    return Sheet(name, crawl.headings(name), crawl.report(name), partial(parallel.spelt, name))


def _told(sheet: Sheet, announce: Callable[[str], None]) -> Sheet:
    def counted(rows: Iterable[Row], spell: Spelling) -> Iterator[Lines]:
        done = 0
        for lines in sheet.spelt(rows, spell):
            done += len(lines)
            if (over := done % _TOLD_EVERY) < len(lines):
                announce(f"Writing {sheet.name}, row {done - over:,}")
            yield lines

    return sheet._replace(spelt=counted)


def write_sheet(path: Path, sheet: Sheet) -> Path:
    if path.suffix == ".xlsx":
        write_xlsx(path, [sheet])
    elif path.suffix == ".parquet":
        write_parquet(path, sheet)
    else:
        (write_json if path.suffix == ".json" else write_csv)(path, sheet)
    return path


def refuse_to_replace(paths: Iterable[Path]) -> None:
    for path in paths:
        if path.exists():
            raise InputError(f"{path} exists already. Add --overwrite, or choose another --output.")
