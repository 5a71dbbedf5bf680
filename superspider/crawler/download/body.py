"""Read as much of a body as the audit needs, and no more."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

import aiohttp

from superspider.crawler.download.aiohttp_internals import unread_chunks
from superspider.crawler.download.decompress import codings_of, decode
from superspider.crawler.items import UNPACED, Purpose, Visit
from superspider.extract import sitemap
from superspider.extract.mime import kind_of
from superspider.inputs.config.model import MB, Config
from superspider.model.facts.crawl import Cut
from superspider.model.robots import parser

_SMALL = 64 * 1024
"""A body up to this size is cheaper to read than a new connection is to open."""
_TO_MEASURE = 4 * MB
_SNIFFED = 1024
_LARGE = MB
_OF_PAGES = (Purpose.URL, Purpose.LEASED, Purpose.PROBE, Purpose.WITNESS)


class Body(NamedTuple):
    content: bytes
    kind: str
    cut: Cut | None
    size: int | None
    transfer_size: int | None


class BodyReader:
    """Keeps what has arrived, so that a time-out or a broken connection loses none of it."""

    def __init__(self, visit: Visit, answer: aiohttp.ClientResponse, config: Config) -> None:
        self._answer = answer
        self._type = answer.headers.get("Content-Type")
        self._codings = codings_of(",".join(answer.headers.getall("Content-Encoding", ())))
        length = answer.headers.get("Content-Length", "")
        self._declared = int(length) if length.isdecimal() and len(length) < 19 else None
        self._kind = kind_of(self._type)
        self._wanted = self._wanted_bytes(visit, config)
        self._sniffing = self._kind == "unknown" and visit.purpose in _OF_PAGES
        self._chunks: list[bytes] = []
        self._received = 0
        self.cut: Cut | None = None

    async def read(self, make_room: Callable[[int], Awaitable[None]]) -> None:
        """`make_room` is awaited, with the size to expect, before a large body is read on."""
        stream = self._answer.content
        # Of a large file, the opening says what it really is, and how large an image is.
        too_large = not self._wanted and (self._declared or 0) > self._limit()
        opening = _SMALL if self._kind == "image" else 0
        try:
            while chunk := await stream.readany():
                self._chunks.append(chunk)
                self._received += len(chunk)
                if self._received - len(chunk) <= _LARGE < self._received and self._wanted:
                    await make_room(min(self._declared or self._wanted, self._wanted))
                if self._sniffing and self._received >= _SNIFFED:
                    self._sniff()
                if self._received > (opening if too_large else self._limit()):
                    self.cut = Cut.TOO_LARGE
                    return
        except aiohttp.ClientError:
            self._chunks += unread_chunks(stream)
            self.cut = Cut.BROKEN_OFF

    def body(self) -> Body:
        if self._sniffing:
            self._sniff()
        limit = self._limit()
        self._chunks = [b"".join(self._chunks)]
        content, undone = decode(self._chunks.pop(), self._codings, limit)
        cut = self.cut or undone
        if cut is Cut.TOO_LARGE and not self._wanted:
            cut = Cut.NOT_NEEDED
        transfer_size = self._declared if self.cut else self._received
        size = len(content) if cut is None else None if self._codings else self._declared
        return Body(content, self._kind, cut, size, transfer_size)

    def _wanted_bytes(self, visit: Visit, config: Config) -> int:
        """How much to read for the content's sake."""
        status = self._answer.status
        if visit.purpose in UNPACED:
            return 0 if 300 <= status < 400 else config.max_page_bytes
        if visit.purpose is Purpose.PROBE and status == 200 and self._kind == "other":
            return MB
        if visit.purpose in _OF_PAGES:
            if self._kind == "pdf" and visit.internal and status == 200:
                return config.max_pdf_bytes if (self._declared or 0) <= config.max_pdf_bytes else 0
            is_read = visit.wanted and self._kind in ("html", "unknown", "css")
            return config.max_page_bytes if is_read and not 300 <= status < 400 else 0
        if status >= 300:
            return 0
        return sitemap.MAX_BYTES if visit.purpose is Purpose.SITEMAP else parser.MAX_BYTES + 4

    def _limit(self) -> int:
        size_unknown = self._codings or self._declared is None
        measured = size_unknown and self._kind in ("css", "javascript", "image", "font")
        return self._wanted or (_TO_MEASURE if measured else _SMALL)

    def _sniff(self) -> None:
        self._sniffing = False
        opening, _ = decode(b"".join(self._chunks), self._codings, _SNIFFED)
        self._kind = kind_of(self._type, opening)
        if self._kind != "html":
            self._wanted = 0
