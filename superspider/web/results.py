"""Routes that read a crawl."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import islice
from time import time_ns
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, HTTPException, Query, Response

from superspider.inputs.config.values import names
from superspider.results.compare.pages import text_diff
from superspider.results.export.documents import DOCUMENTS
from superspider.results.export.overview import overview
from superspider.results.export.writers import Sheet
from superspider.results.plan.tickets import FORMULA, Order, Plan
from superspider.results.query.catalogue import REPORTS
from superspider.results.query.charts import find_slice
from superspider.results.query.columns import columns_of
from superspider.results.query.crawl import Crawl
from superspider.results.query.details import Direction
from superspider.results.query.selection import Selection, UrlTable, template_segments
from superspider.results.query.treemap_and_graph import Colour
from superspider.results.query.urls import Row
from superspider.web.crawl_registry import RegistryDep
from superspider.web.files import Format, attachment, download
from superspider.web.id_cache import IdCache

router = APIRouter(prefix="/api/crawls/{id}")
Selected = Annotated[Selection, Depends()]
Offset = Annotated[int, Query(ge=0, lt=2**53)]
Limit = Annotated[int, Query(ge=1, le=1000)]
_kept = IdCache()


@router.get("/overview")
def read_overview(registry: RegistryDep, id: str) -> Row:
    """Counts, health, charts, what to fix first, and what was not measured."""
    with registry.open(id) as crawl:
        return overview(crawl)


@router.get("/layout")
def layout(registry: RegistryDep, id: str) -> Row:
    """Its tabs, columns, segments and reports."""
    with registry.open(id) as crawl:
        return {
            "origin": crawl.origin,
            "tabs": crawl.tabs(),
            "columns": [
                {**asdict(column), "type": column.type.__name__}
                for column in columns_of(crawl.config).values()
            ],
            "segments": list(dict.fromkeys(segment.name for segment in crawl.config.segments)),
            "templates": template_segments(crawl.file),
            "has_source": crawl.config.store_html,
            "reports": [{"name": r.name, "help": r.help} for r in REPORTS.values()],
        }


@router.get("/plan")
def plan(registry: RegistryDep, id: str, order: Order = "priority") -> Row:
    """The causes, without their details."""
    with registry.open(id) as crawl:
        return {"formula": FORMULA, "items": Plan(crawl).items(order)}


@router.get("/plan/{item}")
def ticket(registry: RegistryDep, id: str, item: str) -> Row:
    """One cause, with examples, remedies and a command to confirm the repair."""
    with registry.open(id) as crawl:
        return Plan(crawl).ticket(item)


@router.get("/rules")
def rules(registry: RegistryDep, id: str) -> list[Row]:
    """Every rule with its outcomes. `urls` is null where it was not measured."""
    with registry.open(id) as crawl:
        return crawl.rules()


@router.get("/tabs/{tab}")
def filters(registry: RegistryDep, id: str, tab: str) -> list[Row]:
    """A tab's filters, with their counts."""
    with registry.open(id) as crawl:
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
    with registry.open(id) as crawl:
        table = crawl.table(selection, names(columns))
        as_of, ids = _ids(crawl, table, selection, as_of)
        window = ids[offset : offset + limit]
        found = list(table.rows(window))
        unmeasured = zip(found, crawl.unmeasured(window, table.keys), strict=True)
        return {
            "total": len(ids),
            "as_of": as_of,
            "labels": table.labels,
            "slice": selection.slice and find_slice(selection.slice)[0],
            "rows": found,
            "unmeasured": [[key for key in keys if row[key] is None] for row, keys in unmeasured],
        }


@router.get("/export")
def export(
    registry: RegistryDep,
    id: str,
    selection: Selected,
    columns: str = "",
    format: Format = "csv",
    as_of: str = "",
) -> Response:
    """The whole of that table, as a file."""
    with registry.open(id) as crawl:
        table = crawl.table(selection, names(columns))
        _, ids = _ids(crawl, table, selection, as_of)
        return download(Sheet(table.name, table.labels, table.rows(ids)), format)


@router.get("/reports/{name}")
def report(registry: RegistryDep, id: str, name: str, format: Format = "csv") -> Response:
    """A named report as a file."""
    with registry.open(id) as crawl:
        if crawl.analysed_at is None:
            raise HTTPException(409, "Reports need the analysis. Stop the crawl, or wait for it.")
        if name in DOCUMENTS:
            return attachment(DOCUMENTS[name].file, "".join(DOCUMENTS[name].render(crawl)))
        return download(Sheet(name, crawl.headings(name), crawl.report(name)), format)


@router.get("/templates")
def site_model(registry: RegistryDep, id: str) -> Row:
    """The rows of the templates, components and url_variants reports."""
    with registry.open(id) as crawl:
        names = ("templates", "components", "url_variants")
        return {name: list(islice(crawl.report(name), 500)) for name in names}


@router.get("/url")
def details(registry: RegistryDep, id: str, url: str) -> Row:
    """All that is known about one URL."""
    with registry.open(id) as crawl:
        return crawl.details(url)


@router.get("/links")
def links(
    registry: RegistryDep,
    id: str,
    url: str,
    direction: Direction,
    offset: Offset = 0,
    limit: Limit = 100,
) -> Row:
    """A window of what points to a URL, or of what it points to."""
    with registry.open(id) as crawl:
        return crawl.links_of(url, direction, offset, limit)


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
    registry: RegistryDep, id: str, folder: str = "", colour: Colour = "indexability"
) -> Row:
    """What lies directly in a folder, for the treemap."""
    with registry.open(id) as crawl:
        return crawl.folders(folder, colour)


@router.get("/graph")
def graph(registry: RegistryDep, id: str, centre: str = "", colour: Colour = "indexability") -> Row:
    """The 2,000 pages nearest to one, with up to 40 links of each."""
    with registry.open(id) as crawl:
        return crawl.link_graph(centre, colour)


def _ids(
    crawl: Crawl, table: UrlTable, selection: Selection, as_of: str
) -> tuple[str, Sequence[int]]:
    """While a crawl runs, `as_of` holds a table still under the reader."""
    as_of = crawl.analysed_at or as_of or str(time_ns())
    return as_of, _kept.get((crawl.path, as_of, selection), table.ids)
