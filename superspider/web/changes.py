"""Routes that compare a crawl with an earlier one."""

from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, HTTPException, Response

from superspider.finish.baseline import compare_files, page_diff
from superspider.inputs.config.values import names
from superspider.results.compare.comparison import LABELS, Comparison
from superspider.results.export.client import client_report
from superspider.results.export.documents import DOCUMENTS
from superspider.results.export.pdf import as_pdf
from superspider.results.export.writers import Sheet
from superspider.results.query.catalogue.registry import labels
from superspider.results.query.urls import Row
from superspider.web.crawl_registry import RegistryDep
from superspider.web.files import Format, attachment, download
from superspider.web.results import Limit, Offset

router = APIRouter(prefix="/api/crawls/{id}/compare/{old}")
_one_at_a_time = Lock()


@lru_cache(maxsize=4)
def _kept(old: tuple[Path, str], new: tuple[Path, str], map_host: str) -> Comparison:
    """Each crawl is its path and the time of its analysis."""
    return compare_files(old[0], new[0], names(map_host))


def _compared(registry: RegistryDep, id: str, old: str, map_host: str = "") -> Comparison:
    with registry.open(old) as earlier, registry.open(id) as later, _one_at_a_time:
        if earlier.analysed_at is None or later.analysed_at is None:
            raise HTTPException(409, "A crawl can be compared once it has ended.")
        return _kept((earlier.path, earlier.analysed_at), (later.path, later.analysed_at), map_host)


Compared = Annotated[Comparison, Depends(_compared)]


@router.get("")
def summary(comparison: Compared) -> Row:
    """The counts of each kind of change, the rules behind them, and the changes of setup."""
    return {**comparison.summary(), "labels": LABELS}


@router.get("/rows")
def rows(
    comparison: Compared, kind: str, code: str | None = None, offset: Offset = 0, limit: Limit = 100
) -> list[Row]:
    """A window of one kind of change."""
    return list(comparison.rows(kind, offset, limit, code))


@router.get("/export")
def export(
    comparison: Compared, kind: str, code: str | None = None, format: Format = "csv"
) -> Response:
    """All of one kind of change, as a file."""
    keys = " ".join(next(comparison.rows(kind, 0, 1, code), ["address"]))
    return download(Sheet(kind, labels(keys), comparison.rows(kind, code=code)), format)


@router.get("/diff")
def diff(registry: RegistryDep, id: str, old: str, url: str, map_host: str = "") -> list[str]:
    """The change in a page's main text, as the lines of a unified diff."""
    with registry.open(old) as earlier, registry.open(id) as later:
        return page_diff(earlier.path, later.path, url, names(map_host))


@router.get("/report")
def report(
    registry: RegistryDep, id: str, comparison: Compared, format: Literal["html", "pdf"] = "html"
) -> Response:
    """The client report, with these changes."""
    with registry.open(id) as crawl:
        html = client_report(crawl, comparison.summary())
        content = as_pdf(html, crawl.config) if format == "pdf" else html
    return attachment(DOCUMENTS[f"audit_{format}"].file, content)
