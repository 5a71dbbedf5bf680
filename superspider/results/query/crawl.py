"""A stored crawl, as Python callers and every front end see it."""

import json
import zlib
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path
from typing import Self

from superspider.audit.outcomes import Outcomes
from superspider.inputs.config.model import Config
from superspider.model.errors import InputError, unknown
from superspider.model.facts.crawl import Fetch
from superspider.model.facts.text import unpack
from superspider.model.robots.file import RobotsFile
from superspider.model.urls.address import absolute
from superspider.results.query import filters, findings, logs, treemap_and_graph, urls
from superspider.results.query.catalogue import Report, reports_of
from superspider.results.query.catalogue.links import LINK_KEYS, links_sql, path_to
from superspider.results.query.catalogue.registry import query
from superspider.results.query.charts import charts
from superspider.results.query.columns import columns_in
from superspider.results.query.details import Direction, Kinds, details, links_of
from superspider.results.query.guard import SECONDS
from superspider.results.query.health import health
from superspider.results.query.part import Part, members_of
from superspider.results.query.rows import Row
from superspider.results.query.selection import Selection, UrlTable, decoded_source
from superspider.results.query.site_analysis import SiteAnalysis, analyse
from superspider.results.query.sitemap_entries import Listed, listed
from superspider.results.query.summary import Summary, summarise
from superspider.results.query.tabs import view_in
from superspider.results.query.urls import ROWS
from superspider.results.query.views import run_sql
from superspider.rules.registry import Outcome
from superspider.rules.thresholds import thresholds_of
from superspider.store import tables
from superspider.store.file import CrawlFile, View
from superspider.store.robots_files import SiteFiles
from superspider.store.status import Status


class Crawl:
    """Rows are dicts under the keys of the JSON reports, and come as iterators."""

    def __init__(self, file: CrawlFile) -> None:
        self._file = file

    @property
    def file(self) -> CrawlFile:
        """For the layers that draw conclusions. Its tables are no part of the API."""
        return self._file

    @property
    def path(self) -> Path:
        return self._file.path

    @property
    def ran_to_end(self) -> bool:
        return self._file.meta.status in (Status.FINISHED, Status.FAILED)

    @property
    def started_at(self) -> str:
        return str(self._file.meta.started_at)

    @property
    def analysed_at(self) -> str | None:
        """None while it runs."""
        running = self._file.meta.status == Status.RUNNING
        return None if running else str(self._file.meta.analysed_at)

    def summary(self) -> Summary:
        return summarise(self._file)

    @property
    def config(self) -> Config:
        return self._file.config

    @property
    def origin(self) -> str | None:
        """Where the site is, after the start URL's redirects."""
        origin: str | None = self._file.scalar("SELECT origin FROM units WHERE scope = 'site'")
        landing = "SELECT origin_of(address) FROM urls WHERE id = ?"
        return origin or self._file.scalar(landing, self._file.meta.landing_id)

    def urls(self, columns: Sequence[str] | None = None, where: str | None = None) -> Iterator[Row]:
        """`where` is a condition on the columns, such as `word_count < 300 AND inlinks < 2`."""
        known = columns_in(self._file)
        for key in columns or ():
            if key not in known:
                raise unknown("column", key, known)
        if where is None or not where.strip():
            return urls.url_rows(self._file, f"{ROWS} AND {self._file.within()}", keys=columns)
        ids = self.table(Selection(where=where)).ids()
        return (row for _, row in urls.rows_by_id(self._file, ids, columns or list(known)))

    def sql(self, statement: str, seconds: float = SECONDS) -> Generator[Row, None, None]:
        """One SELECT on the views `urls`, `links` and `findings`, which ends within `seconds`."""
        return run_sql(self._file, statement, seconds).rows

    def narrow(self, part: Part) -> Self:
        """From now on, URLs, findings, counts and the plan are those of this part alone."""
        if part:
            self._file.narrow(self.view_of(part))
        return self

    def view_of(self, part: Part) -> View:
        return View(members_of(self._file, part).mask)

    def url(self, address: str) -> Row:
        return next(urls.url_rows(self._file, "urls.id = :id", {"id": self._id(address)}))

    def tab(self, tab: str, filter: str = "all") -> Iterator[Row]:
        return self.table(Selection(tab, filter)).rows()

    def table(self, selection: Selection, columns: Sequence[str] | None = None) -> UrlTable:
        return UrlTable(self._file, selection, columns)

    def tabs(self) -> list[Row]:
        return filters.tab_rows(self._file)

    def filters(self, tab: str) -> list[Row]:
        return filters.filter_rows(self._file, view_in(self._file, tab).tab)

    def rules(self) -> list[Row]:
        return list(filters.rule_rows(self._file).values())

    def thresholds(self) -> dict[str, list[str]]:
        """By code, the settings that a rule is judged by."""
        named = {code: thresholds_of(rule) for code, rule in self._file.rules.items()}
        return {code: settings for code, settings in named.items() if settings}

    def site_analysis(self) -> SiteAnalysis:
        return analyse(self._file)

    def logs(self) -> Row | None:
        """What its server logs say, summed up. None if it has none."""
        return logs.log_summary(self._file)

    def charts(self) -> dict[str, Row]:
        return charts(self._file)

    def health(self) -> Row:
        return health(self._file)

    def examples(self, code: str) -> list[Row]:
        """The first few URLs on which a rule fired, each with its evidence."""
        return findings.examples(self._file, code, findings.finding_counts(self._file)[code][2])

    def details(self, address: str) -> Row:
        return details(self._file, self._id(address))

    def links_of(
        self, address: str, direction: Direction, offset: int, limit: int, kinds: Kinds = "all"
    ) -> Row:
        return links_of(self._file, self._id(address), direction, offset, limit, kinds)

    def links_of_all(self, ids: Sequence[int], direction: Direction) -> Iterator[Row]:
        """What points to these URLs, or what they point to, as in the `links` report."""
        own = "target_id" if direction == "in" else "source_id"
        where = f"{own} IN (SELECT value FROM json_each(?))"
        if direction == "in":
            sql = links_sql(f"{where} AND source_id <> target_id", f"target.address, {urls.ORDER}")
        else:
            sql = links_sql(where)
        return query(self._file, LINK_KEYS, sql, json.dumps(list(ids)))

    def folders(self, folder: str, colour: treemap_and_graph.Colour, offset: int = 0) -> Row:
        return treemap_and_graph.folders(self._file, folder, colour, offset)

    def link_graph(self, centre: str | None, colour: treemap_and_graph.Colour) -> Row:
        return treemap_and_graph.link_graph(
            self._file, self._id(centre) if centre else None, colour
        )

    def reports(self) -> dict[str, Report]:
        return reports_of(self._file.declared)

    def report(self, name: str) -> Iterator[Row]:
        return self._report(name).rows(self._file)

    def headings(self, report: str) -> dict[str, str]:
        """A report's keys, each with its heading in a spreadsheet."""
        return self._report(report).keys(self._file)

    def named_hosts(self) -> list[tuple[str, bool | None]]:
        """Those that the user named, each with whether it was public."""
        return self._file.db.execute("SELECT * FROM named_hosts").fetchall()

    def candidates(self, written: str, limit: int) -> tuple[list[str], bool]:
        return urls.candidates(self._file, written, limit)

    def path_to(self, address: str) -> list[str]:
        return path_to(self._file, self._id(address))

    def gaps(self, address: str) -> dict[str, str]:
        """Why facts are missing, by the fact's name."""
        sql = "SELECT fact, reason FROM gaps JOIN urls USING (profile_id) WHERE id = ?"
        return dict(self._file.db.execute(sql, (self._id(address),)))

    @property
    def had_login(self) -> bool:
        return self._file.meta.had_login

    def sitemap_entries(self, kind: str) -> Iterator[Listed]:
        return listed(self._file, kind)

    def findings(self) -> Iterator[Row]:
        return findings.finding_rows(self._file)

    def findings_by_rule(self) -> Iterator[Row]:
        return findings.summary_rows(self._file)

    def outcomes(self, address: str) -> dict[str, Outcome]:
        outcomes, url_id = Outcomes(self._file), self._id(address)
        return {code: outcomes.of(url_id, code)[0] for code in self._file.rules}

    def coverage(self) -> Iterator[Row]:
        return self.report("coverage")

    def links(self, source: str | None = None) -> Iterator[Row]:
        """Every link, resource and annotation, or those on one page."""
        if source is None:
            return self.report("links")
        return query(self._file, LINK_KEYS, links_sql("urls.address = ?"), absolute(source))

    def robots_txt(self, origin: str) -> RobotsFile | None:
        return SiteFiles(self._file).robots(origin)

    def facts(self, address: str, *, raw: bool = False) -> dict[str, object]:
        """All that was measured on a URL, by the fact's name: headings, images, forms and so on.

        With `raw`, a rendered page's facts from before its scripts ran.
        """
        url_id = self._id(address)
        if raw and (
            stored := self._file.scalar("SELECT raw_facts FROM renders WHERE url_id = ?", url_id)
        ):
            return tables.unpacked(stored)
        columns = self._file.meta.fact_columns
        found = {
            table.name: tables.load(self._file.db, kind, url_id)
            for kind, table in tables.TABLES.items()
            if table.types.keys() <= {*columns.get(table.name, ())}
        }
        return {name: fact for name, fact in found.items() if fact is not None}

    def headers(self, address: str) -> list[tuple[str, str]]:
        response = tables.load(self._file.db, Fetch, self._id(address))
        return list(response.headers) if response else []

    def main_text(self, address: str) -> str | None:
        sql = "SELECT body FROM content JOIN texts ON hash = text_hash WHERE url_id = ?"
        packed = self._file.scalar(sql, self._id(address))
        return None if packed is None else unpack(packed)

    def source(self, address: str) -> bytes | None:
        """The page's bytes, if the crawl ran with `store_html`."""
        packed = self._file.scalar("SELECT body FROM sources WHERE url_id = ?", self._id(address))
        return None if packed is None else zlib.decompress(packed)

    def source_text(self, address: str) -> str | None:
        """The same, decoded as a browser would."""
        sql = (
            "SELECT body, encoding FROM sources LEFT JOIN document USING (url_id) WHERE url_id = ?"
        )
        stored = self._file.db.execute(sql, (self._id(address),)).fetchone()
        return decoded_source(*stored) if stored else None

    def rendered_source(self, address: str) -> str | None:
        """The DOM after scripts, if the crawl rendered with `store_html`."""
        packed = self._file.scalar("SELECT dom FROM renders WHERE url_id = ?", self._id(address))
        return None if packed is None else decoded_source(packed, "utf-8")

    def raw_text(self, address: str) -> str | None:
        """A rendered page's main text before its scripts ran."""
        sql = "SELECT body FROM rendering JOIN texts ON hash = raw_text_hash WHERE url_id = ?"
        packed = self._file.scalar(sql, self._id(address))
        return None if packed is None else unpack(packed)

    def screenshot(self, address: str, device: str = "desktop") -> bytes | None:
        """As JPEG. The other device is `mobile`."""
        sql = "SELECT jpeg FROM screenshots WHERE url_id = ? AND device = ?"
        jpeg: bytes | None = self._file.scalar(sql, self._id(address), device)
        return jpeg

    def close(self) -> None:
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _report(self, name: str) -> Report:
        if name not in (reports := self.reports()):
            raise unknown("report", name, reports)
        return reports[name]

    def _id(self, address: str) -> int:
        sql = (
            "SELECT id FROM urls WHERE address = ? AND (profile_id OR state = 'file'"
            " OR id IN (SELECT url_id FROM units))"
        )
        url_id: int | None = self._file.scalar(sql, absolute(address))
        if url_id is None:
            raise InputError(f"{address} is not in this crawl.")
        return url_id
