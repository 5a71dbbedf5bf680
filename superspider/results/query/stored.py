"""Stored crawls as a list shows them: what each is, and how far it got."""

from contextlib import closing
from pathlib import Path

from superspider.model.errors import SuperSpiderError
from superspider.results.query.findings import severity_counts
from superspider.results.query.health import health
from superspider.results.query.rows import Row
from superspider.results.query.summary import incompleteness
from superspider.store.file import NAME, CrawlFile, storage_errors
from superspider.store.locks import is_locked
from superspider.store.status import Status

_NO_FIGURES = {"crawled": 0, "queued": 0, "failed": 0, "rate": 0.0, "seconds": 0.0}


def crawl_files(root: Path) -> list[Path]:
    """Those that really lie under the root: a link to a file elsewhere is left out."""
    found = (path.resolve() for path in root.glob(f"**/{NAME}"))
    return [path for path in found if path.is_relative_to(root.resolve())]


def describe(path: Path) -> Row:
    """A file that cannot be read has the status `unreadable`, and its `problem` says why."""
    try:
        with storage_errors(path), closing(CrawlFile.open(path)) as file:
            return _describe(file)
    except SuperSpiderError as error:
        return {"folder": str(path.parent), "status": "unreadable", "problem": str(error)}


def _describe(file: CrawlFile) -> Row:
    meta, config = file.meta, file.config
    status = meta.status
    analysed = status != Status.RUNNING
    figures = {**_NO_FIGURES, **file.meta.figures}
    if analysed or not is_locked(file.path):
        figures |= {"seconds_left": None, "limited_by": None}
    if analysed:
        figures["rate"] = figures["crawled"] / max(figures["seconds"], 0.001)
    return {
        "folder": str(file.path.parent),
        "status": status if analysed or is_locked(file.path) else "killed",
        "project_name": config.project_name,
        "target": meta.target,
        "mode": meta.mode,
        "started_at": meta.started_at,
        "problem": meta.problem,
        "analysed_at": file.meta.analysed_at if analysed else None,
        "figures": figures,
        "findings": severity_counts(file) if analysed else None,
        "incomplete": incompleteness(file) if analysed else None,
        "health": health(file)["score"],
        "secrets": [name for name in meta.secrets if name != "cookie" or not config.storage_state],
        "has_source": config.store_html,
        "is_hosted": bool(meta.hosted),
        "baseline": config.baseline,
        "hosts": [host for (host,) in file.db.execute("SELECT host FROM hosts LIMIT 100")],
    }
