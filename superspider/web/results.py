"""Routes that read a crawl."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import asdict
from functools import partial
from itertools import islice
from time import time_ns
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, HTTPException, Query, Response

from superspider.inputs.config.browser_files import find_chromium
from superspider.inputs.config.values import names
from superspider.model.phrases import readable_origin
from superspider.providers.provider import missing
from superspider.results.compare.pages import text_diff
from superspider.results.export.documents import DOCUMENTS
from superspider.results.export.export import report_sheet
from superspider.results.export.overview import overview
from superspider.results.export.writers import Sheet
from superspider.results.plan.tickets import FORMULA, Order, Plan
from superspider.results.query.charts import find_slice
from superspider.results.query.columns import columns_in
from superspider.results.query.crawl import Crawl
from superspider.results.query.details import Direction, Kinds
from superspider.results.query.findings import severity_counts
from superspider.results.query.parallel import Parallel
from superspider.results.query.part import Part, template_segments
from superspider.results.query.rows import Row
from superspider.results.query.selection import Selection, UrlTable
from superspider.results.query.treemap_and_graph import Colour
from superspider.results.query.views import public_views, read_by, run_sql
from superspider.web.crawl_registry import CrawlRegistry, RegistryDep
from superspider.web.files import Format, attachment, download
from superspider.web.id_cache import IdCache

router = APIRouter(prefix="/api/crawls/{id}")
Selected = Annotated[Selection, Depends()]
Offset = Annotated[int, Query(ge=0, lt=2**53)]
Limit = Annotated[int, Query(ge=1, le=1000)]
_kept = IdCache[tuple[Sequence[int], int]]()
_EXPORT_SECONDS = 600
_views = IdCache[Any]()


@contextmanager
def _narrowed(registry: CrawlRegistry, id: str, part: Part, *, at_once: bool) -> Iterator[Crawl]:
    with registry.open(id, at_once=at_once) as crawl:
        if part:
            key = crawl.path, crawl.analysed_at or time_ns(), part
            crawl.file.narrow(_views.get(key, partial(crawl.view_of, part)))
        yield crawl


def _to_open(registry: RegistryDep, id: str, part: Annotated[Part, Depends()]) -> Any:
    """The route opens it, since a connection must stay in one thread."""
    return _narrowed(registry, id, part, at_once=False)


def _to_open_at_once(registry: RegistryDep, id: str, part: Annotated[Part, Depends()]) -> Any:
    return _narrowed(registry, id, part, at_once=True)


Narrowed = Annotated[AbstractContextManager[Crawl], Depends(_to_open)]
"""The crawl, or the part of it that `segment`, `folder` and `where` choose."""
AtOnce = Annotated[AbstractContextManager[Crawl], Depends(_to_open_at_once)]
"""The same, without waiting for the charts and the plan to follow a change."""


@router.get("/overview")
def read_overview(part: Narrowed) -> Row:
    """Counts, health, charts, what to fix first, and what was not measured."""
    with part as crawl:
        return overview(crawl)


@router.get("/layout")
def layout(part: AtOnce) -> Row:
    """Its tabs, columns, segments and reports."""
    with part as crawl:
        origin = crawl.origin
        return {
            "origin": origin,
            "readable_origin": origin and readable_origin(origin),
            "tabs": crawl.tabs(),
            "columns": [
                {**asdict(column), "type": column.type.__name__}
                for column in columns_in(crawl.file).values()
            ],
            "segments": list(dict.fromkeys(segment.name for segment in crawl.config.segments)),
            "templates": template_segments(crawl.file),
            "has_source": crawl.config.store_html,
            "reports": [{"name": r.name, "help": r.help} for r in crawl.reports().values()],
            "formats": ["csv", "xlsx", "json", *["parquet"] * (not missing("duckdb", "parquet"))],
            "prints": find_chromium(crawl.config) is not None,
        }


@router.get("/plan")
def plan(part: Narrowed, order: Order = "priority") -> Row:
    """The causes, without their details."""
    with part as crawl:
        return {"formula": FORMULA, "items": Plan(crawl).items(order)}


@router.get("/plan/{item}")
def ticket(part: Narrowed, item: str) -> Row:
    """One cause, with examples, remedies and a command to confirm the repair."""
    with part as crawl:
        return Plan(crawl).ticket(item)


@router.get("/rules")
def rules(part: AtOnce) -> list[Row]:
    """Every rule with its outcomes. `urls` is null where it was not measured."""
    with part as crawl:
        return crawl.rules()


@router.get("/totals")
def totals(part: AtOnce) -> dict[str, int]:
    """The findings of each severity. One fault that raises several on a URL counts once."""
    with part as crawl:
        return severity_counts(crawl.file)


@router.get("/tabs/{tab}")
def filters(part: AtOnce, tab: str) -> list[Row]:
    """A tab's filters, with their counts."""
    with part as crawl:
        return crawl.filters(tab)


@router.get("/rows")
def rows(
    registry: RegistryDep,
    id: str,
    selection: Selected,
    columns: str = "",
    offset: Offset = 0,
    limit: Limit = 100,
    as_of: str = "",
) -> Row:
    """A window of a table."""
    with registry.open(id, at_once=True) as crawl:
        table = crawl.table(selection, names(columns))
        as_of, (ids, left_out) = _ids(crawl, table, selection, as_of)
        found = list(table.rows_with_gaps(ids[offset : offset + limit]))
        return {
            "total": len(ids),
            "left_out": left_out,
            "as_of": as_of,
            "labels": _as_shown(table),
            "slice": selection.slice and find_slice(selection.slice)[0],
            "rule": table.rule,
            "rows": [row for row, _ in found],
            "unmeasured": [keys for _, keys in found],
        }


@router.get("/export")
def export(
    registry: RegistryDep,
    id: str,
    selection: Selected,
    columns: str = "",
    format: Format = "csv",
    as_of: str = "",
    links: Direction | None = None,
) -> Response:
    """The whole of that table, as a file. With `links`, the inlinks or outlinks of its rows."""
    with registry.open(id) as crawl:
        table = crawl.table(selection, names(columns))
        _, (ids, _) = _ids(crawl, table, selection, as_of)
        if links:
            name = f"{table.name}_{links}links"
            sheet = Sheet(name, crawl.headings("links"), crawl.links_of_all(ids, links))
        else:
            found = (table.spelt_out if format in ("csv", "xlsx") else table.rows)(ids)
            sheet = Sheet(table.name, _as_shown(table), found)
        return download(sheet, format)


def _as_shown(table: UrlTable) -> dict[str, str]:
    """The evidence comes straight after the address."""
    first = {key: "" for key in ("address", "detail", "match") if key in table.labels}
    return first | table.labels


@router.get("/condition")
def check_condition(registry: RegistryDep, id: str, where: str) -> dict[str, list[str]]:
    """The columns that a condition reads, by view. One that is wrong gets an error."""
    with registry.open(id) as crawl:
        return read_by(where, columns_in(crawl.file))


@router.get("/sql")
def sql(registry: RegistryDep, id: str, statement: str, limit: Limit = 1000) -> Row:
    """The first rows of one SELECT on the views urls, links and findings."""
    with registry.open(id) as crawl:
        keys, found = run_sql(crawl.file, statement)
        with closing(found):
            first = list(islice(found, limit + 1))
        return {"keys": keys, "rows": first[:limit], "has_more": len(first) > limit}


@router.get("/sql/views")
def sql_views(registry: RegistryDep, id: str) -> dict[str, list[str]]:
    """The columns of each view."""
    with registry.open(id) as crawl:
        return public_views(columns_in(crawl.file))


@router.get("/sql/export")
def sql_export(registry: RegistryDep, id: str, statement: str, format: Format = "csv") -> Response:
    """All its rows, as a file."""
    with registry.open(id) as crawl:
        keys, found = run_sql(crawl.file, statement, _EXPORT_SECONDS)
        with closing(found):
            return download(Sheet("sql", dict(zip(keys, keys, strict=True)), found), format)


@router.get("/link-suggestions")
def link_suggestions(registry: RegistryDep, id: str) -> list[Row]:
    """The first rows of that report."""
    with registry.open(id) as crawl:
        return list(islice(crawl.report("link_suggestions"), 500))


@router.get("/reports/{name}")
def report(registry: RegistryDep, id: str, name: str, format: Format = "csv") -> Response:
    """A named report as a file."""
    with registry.open(id) as crawl:
        if crawl.analysed_at is None:
            raise HTTPException(409, "Reports need the analysis. Stop the crawl, or wait for it.")
        if name in DOCUMENTS:
            return attachment(DOCUMENTS[name].file, DOCUMENTS[name].render(crawl))
        with Parallel(crawl) as parallel:
            return download(report_sheet(crawl, name, parallel), format)


@router.get("/templates")
def site_model(registry: RegistryDep, id: str) -> Row:
    """The rows of the templates, components and url_variants reports."""
    with registry.open(id) as crawl:
        names = ("templates", "components", "url_variants")
        return {name: list(islice(crawl.report(name), 500)) for name in names}


@router.get("/url")
def details(registry: RegistryDep, id: str, url: str) -> Row:
    """All that is known about one URL."""
    with registry.open(id, at_once=True) as crawl:
        return crawl.details(url)


@router.get("/links")
def links(
    registry: RegistryDep,
    id: str,
    url: str,
    direction: Direction,
    offset: Offset = 0,
    limit: Limit = 100,
    kinds: Kinds = "all",
) -> Row:
    """A window of what points to a URL, or of what it points to."""
    with registry.open(id, at_once=True) as crawl:
        return crawl.links_of(url, direction, offset, limit, kinds)


@router.get("/source")
def source(registry: RegistryDep, id: str, url: str) -> Row:
    """A page's HTML and DOM, if they were stored, its main text, and what scripts did to that."""
    with registry.open(id) as crawl:
        text, raw = crawl.main_text(url), crawl.raw_text(url)
        return {
            "source": crawl.source_text(url),
            "rendered_source": crawl.rendered_source(url),
            "text": text,
            "script_diff": None if raw is None or text is None else text_diff(raw, text),
        }


@router.get("/screenshot")
def screenshot(
    registry: RegistryDep, id: str, url: str, device: Literal["desktop", "mobile"]
) -> Response:
    """A picture of the rendered page."""
    with registry.open(id) as crawl:
        if (jpeg := crawl.screenshot(url, device)) is None:
            raise HTTPException(404, "There is no such screenshot. Crawl with --screenshots.")
        return Response(jpeg, media_type="image/jpeg")


@router.get("/folders")
def folders(
    part: Narrowed, folder: str = "", colour: Colour = "indexability", offset: Offset = 0
) -> Row:
    """What lies directly in a folder, for the treemap."""
    with part as crawl:
        return crawl.folders(folder, colour, offset)


@router.get("/graph")
def graph(part: Narrowed, centre: str = "", colour: Colour = "indexability") -> Row:
    """The 2,000 pages nearest to one, with up to 40 links of each."""
    with part as crawl:
        return crawl.link_graph(centre, colour)


def _ids(
    crawl: Crawl, table: UrlTable, selection: Selection, as_of: str
) -> tuple[str, tuple[Sequence[int], int]]:
    """While a crawl runs, `as_of` holds a table still under the reader.

    With its ids comes the number of URLs that its condition could not judge.
    """
    as_of = crawl.analysed_at or as_of or str(time_ns())
    return as_of, _kept.get((crawl.path, as_of, selection), lambda: (table.ids(), table.left_out))
