"""Routes for a crawl's server logs."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict
from functools import partial
from itertools import islice
from typing import IO, Annotated, Literal

from fastapi import APIRouter, Form, Query, Response, UploadFile

from superspider.inputs.config.model import MB
from superspider.inputs.config.values import names
from superspider.inputs.text import text_of
from superspider.model.errors import InputError
from superspider.providers.logs.ranges import read_ranges
from superspider.providers.logs.sources import Source
from superspider.results.export.writers import Sheet
from superspider.results.query.catalogue.registry import labels
from superspider.results.query.logs import HIT_KEYS, hit_rows
from superspider.results.query.rows import Row
from superspider.web.crawl_registry import RegistryDep
from superspider.web.crawls import Credentials
from superspider.web.files import Format, download
from superspider.workflows.logs import Reading, add_logs, note_unlinked

router = APIRouter(prefix="/api/crawls/{id}/logs")
Answer = Literal["ok", "redirects", "client_errors", "server_errors"]
Text = Annotated[str, Form()]
_MOST_RANGES = 10 * MB


def _opened(file: UploadFile) -> AbstractContextManager[IO[bytes]]:
    return nullcontext(file.file)


@router.get("")
def summary(registry: RegistryDep, id: str) -> Row:
    """What its server logs say. `logs` is null if it has none."""
    with registry.open(id) as crawl:
        return {"logs": crawl.logs()}


@router.post("")
def upload(
    registry: RegistryDep,
    id: str,
    files: list[UploadFile],
    bot_ranges: list[UploadFile] = [],  # noqa: B006
    log_format: Text = "",
    log_host: Text = "",
    map_host: Text = "",
    verify_bots: Annotated[bool, Form()] = False,
) -> Row:
    """Add logs, as a multipart form. The files are not kept."""
    ranges = {}
    for file in bot_ranges:
        if (file.size or 0) > _MOST_RANGES:
            raise InputError(f"{file.filename} is too large for a list of address ranges.")
        ranges[str(file.filename)] = read_ranges(str(file.filename), text_of(file.file.read()))
    sources = [Source(str(f.filename), partial(_opened, f), f.size or 0) for f in files]
    reading = Reading(log_format or None, log_host or None, names(map_host), verify_bots, ranges)
    with registry.changing(id) as path:
        return asdict(add_logs(sources, path, reading))


@router.get("/rows", response_model=None)
def rows(
    registry: RegistryDep,
    id: str,
    bot: str | None = None,
    day: str | None = None,
    answer: Answer | None = None,
    use: str | None = None,
    offset: Annotated[int, Query(ge=0, lt=2**31)] = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
    format: Format | None = None,
) -> list[Row] | Response:
    """The URLs behind a figure, the most fetched first. With `format`, all of them as a file."""
    with registry.open(id) as crawl:
        found = hit_rows(crawl.file, bot, day, answer, use)
        if format:
            return download(Sheet("log_hits", labels(HIT_KEYS), found), format)
        return list(islice(found, offset, offset + limit))


@router.post("/fetch-unlinked")
def fetch(registry: RegistryDep, id: str, credentials: Credentials) -> Row:
    """Crawl the pages that bots fetched and the crawl did not find. The crawl resumes for it."""
    with registry.changing(id) as path:
        urls = note_unlinked(path)
    if urls:
        registry.resume(id, credentials.model_dump(exclude_none=True))
    return {"urls": urls}
