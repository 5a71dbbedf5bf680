"""Routes that compare a crawl with an earlier one."""

from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, HTTPException, Response

from superspider.audit.analysis.planned import read_planned
from superspider.finish.baseline import compare_files, page_diff
from superspider.inputs.config.values import names
from superspider.model.errors import InputError
from superspider.results.compare.comparison import LABELS, Comparison
from superspider.results.export.changes import migration_sheet
from superspider.results.export.client import client_report
from superspider.results.export.documents import DOCUMENTS
from superspider.results.export.pdf import as_pdf
from superspider.results.export.writers import Sheet
from superspider.results.query.catalogue.registry import labels
from superspider.results.query.rows import Row
from superspider.web.crawl_registry import CrawlRegistry, RegistryDep
from superspider.web.files import Format, attachment, download
from superspider.web.form import UPLOADS, File, keep_upload
from superspider.web.results import Limit, Offset

router = APIRouter(prefix="/api/crawls/{id}/compare/{old}")
_one_at_a_time = Lock()
_MAP = "map"


@lru_cache(maxsize=4)
def _kept(
    old: tuple[Path, str], new: tuple[Path, str], map_host: str, map: Path | None
) -> Comparison:
    """Each crawl is its path and the time of its analysis."""
    return compare_files(old[0], new[0], names(map_host), map_file=map)


def _compared(
    registry: RegistryDep, id: str, old: str, map_host: str = "", map: str = ""
) -> Comparison:
    with registry.open(old) as earlier, registry.open(id) as later, _one_at_a_time:
        if earlier.analysed_at is None or later.analysed_at is None:
            raise HTTPException(409, "A crawl can be compared once it has ended.")
        crawls = (earlier.path, earlier.analysed_at), (later.path, later.analysed_at)
        return _kept(*crawls, map_host, _uploaded(registry, map))


def _uploaded(registry: CrawlRegistry, key: str) -> Path | None:
    """The map for which the upload route gave this key."""
    if not key:
        return None
    folder = registry.root / UPLOADS / key
    if not key.isalnum() or not (folder / _MAP).is_file():
        raise InputError("That map is not here. Upload it again.")
    return folder / _MAP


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


@router.get("/migration")
def migration(
    comparison: Compared,
    name: Literal["migration", "stale_references"] = "migration",
    verdict: str | None = None,
    offset: Offset = 0,
    limit: Limit = 100,
) -> list[Row]:
    """A window of the earlier pages with their verdicts, or of what still names old addresses."""
    return list(comparison.listed(name, offset, limit, verdict))


@router.get("/migration/export")
def export_migration(
    registry: RegistryDep,
    id: str,
    comparison: Compared,
    name: Literal["migration", "stale_references", "redirect_draft"] = "migration",
    verdict: str | None = None,
    format: Format = "csv",
) -> Response:
    """All of either, or a drafted redirect map, as a file."""
    with registry.open(id) as later:
        sheet = migration_sheet(comparison, name, later, verdict)
        # The draft reads the crawl, which is closed by the time that the file is sent.
        is_draft = name == "redirect_draft"
        return download(sheet._replace(rows=list(sheet.rows)) if is_draft else sheet, format)


@router.post("/map", status_code=201)
def upload_map(registry: RegistryDep, id: str, old: str, file: File) -> Row:
    """Keep a redirect map. The other routes of the comparison take its key as `map`."""
    path = keep_upload(registry.root, [file.model_copy(update={"name": _MAP})])
    with registry.open(old) as earlier:
        pages = len(read_planned(earlier.file, path, file.name))
    if not pages:
        raise InputError(f"{file.name} names no page of the earlier crawl.")
    return {"map": path.parent.name, "pages": pages}


@router.get("/diff")
def diff(
    registry: RegistryDep, id: str, old: str, url: str, map_host: str = "", map: str = ""
) -> list[str]:
    """The change in a page's main text, as the lines of a unified diff."""
    with registry.open(old) as earlier, registry.open(id) as later:
        return page_diff(earlier.path, later.path, url, names(map_host), _uploaded(registry, map))


@router.get("/report")
def report(
    registry: RegistryDep, id: str, comparison: Compared, format: Literal["html", "pdf"] = "html"
) -> Response:
    """The client report, with these changes."""
    with registry.open(id) as crawl:
        html = client_report(crawl, comparison.summary())
        content = as_pdf(html, crawl.config) if format == "pdf" else html
    return attachment(DOCUMENTS[f"audit_{format}"].file, content)
