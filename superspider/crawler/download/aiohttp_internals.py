"""All that touches aiohttp's private names. That is why its minor version is pinned.

Mostly it is to accept the untidy response heads that browsers accept and aiohttp refuses.
"""

import re
from functools import partial
from typing import Any

import aiohttp
from aiohttp.client_proto import ResponseHandler

MAX_HEAD_BYTES = 256 * 1024
_END = re.compile(rb"\r?\n\r?\n")
_FIELD = re.compile(rb"([!#$%&'*+.^_`|~0-9A-Za-z-]+)[ \t]*:")


def never_retry(client: aiohttp.ClientSession) -> None:
    client._retry_connection = False


def unread_chunks(stream: aiohttp.StreamReader) -> list[bytes]:
    """aiohttp raises as soon as the connection breaks, ahead of the bytes that it holds."""
    return list(stream._buffer)


class LenientConnector(aiohttp.TCPConnector):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        handler: type[ResponseHandler] = _Handler
        self._factory = partial(handler, loop=self._loop)


class _Handler(ResponseHandler):
    _head: bytes | None = None
    """What has arrived of a head; None while a body is arriving."""

    def set_response_params(self, **options: Any) -> None:
        self._head = b""
        super().set_response_params(**options)

    def data_received(self, data: bytes) -> None:
        while self._head is not None and data:
            data = self._head + data
            end = _END.search(data, max(len(self._head) - 3, 0))
            if (
                end is None
                and len(data) < MAX_HEAD_BYTES
                and data.startswith(b"HTTP/"[: len(data)])
            ):
                self._head = data
                return
            self._head = b"" if end and data[8:10] == b" 1" else None  # A 1xx head comes first.
            if end:
                super().data_received(tidy(data[: end.start()]))
                data = data[end.end() :]
                if not data:
                    return
        super().data_received(data)


def tidy(head: bytes) -> bytes:
    """Drop lines that are no fields, and a Content-Length that is repeated or overruled."""
    status, *lines = head.splitlines() or [b""]
    fields: list[tuple[bytes, bytes]] = []
    for line in lines:
        if found := _FIELD.match(line):
            fields.append((found[1], line[found.end() :].strip()))
        elif line[:1] in b" \t" and fields:
            fields[-1] = (fields[-1][0], fields[-1][1] + b" " + line.strip())
    lengths = dict.fromkeys(value for name, value in fields if name.lower() == b"content-length")
    if any(name.lower() == b"transfer-encoding" for name, _ in fields):
        lengths.clear()
    kept = [b"%s: %s" % field for field in fields if field[0].lower() != b"content-length"]
    return b"\r\n".join(
        [status, *kept, *(b"Content-Length: " + value for value in lengths), b"\r\n"]
    )
