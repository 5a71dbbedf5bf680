"""All that touches aiohttp's private names. That is why its minor version is pinned.

Mostly it is to accept the untidy response heads that browsers accept and aiohttp refuses.
"""

import re
from functools import partial
from typing import Any

import aiohttp
from aiohttp.client_proto import ResponseHandler

MAX_HEAD_BYTES = 256 * 1024
# Chromium skips four stray bytes, and takes a line with no status code for a 200.
_STATUS = re.compile(rb".{0,4}?HTTP(?:/(\d)(?:\.(\d))?)?\S*[ \t]*(\d{3}(?!\d))?(.*)", re.I | re.S)
_FRAMING = (b"content-length", b"transfer-encoding")
_END = re.compile(rb"\r?\n\r?\n")
_FIELD = re.compile(rb"([!#$%&'*+.^_`|~0-9A-Za-z-]+)[ \t]*:")


def never_retry(client: aiohttp.ClientSession) -> None:
    client._retry_connection = False


def unread_chunks(stream: aiohttp.StreamReader) -> list[bytes]:
    """aiohttp raises as soon as the connection breaks, ahead of the bytes that it holds."""
    return list(stream._buffer)


def was_used_before(connection: aiohttp.connector.Connection) -> bool:
    return isinstance(connection.protocol, _Handler) and connection.protocol.has_answered


class LenientConnector(aiohttp.TCPConnector):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        handler: type[ResponseHandler] = _Handler
        self._factory = partial(handler, loop=self._loop)


class _Handler(ResponseHandler):
    _head: bytes | None = None
    """What has arrived of a head; None while a body is arriving."""
    has_answered = False

    def set_response_params(self, **options: Any) -> None:
        self._head = b""
        super().set_response_params(**options)

    def data_received(self, data: bytes) -> None:
        while self._head is not None and data:
            data = (self._head + data).lstrip(b"\r\n")
            end = _END.search(data, max(len(self._head) - 3, 0))
            may_be_http = len(data) < 8 or b"http" in data[:8].lower()
            if end is None and len(data) < MAX_HEAD_BYTES and may_be_http:
                self._head = data
                return
            head = tidy(data[: end.start()]) if end else b""
            self._head = b"" if head[8:10] == b" 1" else None  # A 1xx head comes first.
            if end:
                self.has_answered = True
                super().data_received(head)
                data = data[end.end() :]
                if not data:
                    return
        super().data_received(data)


def tidy(head: bytes) -> bytes:
    """Rewrite a head as Chromium reads it."""
    status, *lines = head.splitlines() or [b""]
    if parts := _STATUS.match(status):
        major, minor, code, reason = parts.groups(b"")
        is_modern = (major, minor) >= (b"1", b"1")
        status = b"HTTP/1.%d %s %s" % (is_modern, code or b"200", reason.strip())
    fields: list[tuple[bytes, bytes]] = []
    for line in lines:
        if found := _FIELD.match(line):
            fields.append((found[1], line[found.end() :].strip()))
        elif line[:1] in b" \t" and fields:
            fields[-1] = (fields[-1][0], fields[-1][1] + b" " + line.strip())

    def values(wanted: bytes) -> list[bytes]:
        lists = (value for name, value in fields if name.lower() == wanted)
        return [item.strip().lower() for each in lists for item in each.split(b",")]

    framing = [b"Transfer-Encoding: chunked"]
    if b"chunked" not in values(b"transfer-encoding"):
        # Lengths that differ are all kept, so that the response is refused as Chromium refuses it.
        lengths = dict.fromkeys(filter(bytes.isdigit, values(b"content-length")))
        framing = [b"Content-Length: " + length for length in lengths]
    kept = (b"%s: %s" % field for field in fields if field[0].lower() not in _FRAMING)
    return b"\r\n".join([status, *kept, *framing, b"\r\n"])
