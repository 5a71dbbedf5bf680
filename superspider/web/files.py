"""Answers that the browser saves as files."""

import re
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from fastapi import Response
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from superspider.results.export.export import write_sheet
from superspider.results.export.writers import Sheet, write_text

Format = Literal["csv", "xlsx", "json", "parquet"]


def attachment(name: str, text: Iterable[str] | bytes) -> Response:
    content = text if isinstance(text, bytes) else "".join(text)
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, headers=headers, media_type="application/octet-stream")


def streamed(name: str, text: Iterable[str]) -> Response:
    """For what may not fit in memory."""
    folder = TemporaryDirectory()
    path = write_text(Path(folder.name, name), text)
    return FileResponse(path, filename=name, background=BackgroundTask(folder.cleanup))


def download(sheet: Sheet, format: str) -> Response:
    folder = TemporaryDirectory()
    name = f"{re.sub(r'[^a-z0-9_]', '_', sheet.name)}.{format}"
    path = write_sheet(Path(folder.name, name), sheet)
    return FileResponse(path, filename=name, background=BackgroundTask(folder.cleanup))
