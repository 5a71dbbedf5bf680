"""What the user tries out on a stored crawl before it counts."""

from contextlib import closing
from pathlib import Path

from superspider.inputs.config.model import Config
from superspider.model.errors import InputError
from superspider.results.query.crawl import Crawl
from superspider.results.query.part import ids_in
from superspider.results.query.rows import Row
from superspider.results.query.snippets import edit_of, save_edit
from superspider.results.query.urls import rows_by_id
from superspider.store.file import CrawlFile, storage_errors
from superspider.workflows.compare import address_in
from superspider.workflows.stored_pages import try_out

_EXAMPLES = 5


def preview_custom(crawl: Crawl, config: Config, url: str | None) -> Row:
    """Each segment's size and first URLs, and the values that some pages would give."""
    segments = []
    for segment in config.segments:
        ids = ids_in(crawl.file, [segment]).ids
        first = rows_by_id(crawl.file, sorted(ids)[:_EXAMPLES], ["address"])
        segments.append({"urls": len(ids), "examples": [row["address"] for _, row in first]})
    pages = []
    if config.custom_extractors or config.custom_searches:
        address = address_in(crawl.origin, url) if url else None
        if not (pages := try_out(crawl.file, config, address)):
            raise InputError(f"{address or 'There'} is no page that this crawl has read whole.")
    return {"segments": segments, "pages": pages}


def draft_snippet(path: Path, url: str, title: str, description: str) -> Row | None:
    with storage_errors(path), closing(CrawlFile.open(path, write=True)) as file:
        save_edit(file, url, title, description)
        file.commit()
        return edit_of(file, url)
