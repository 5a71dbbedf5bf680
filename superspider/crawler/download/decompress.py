"""Undo Content-Encoding without trusting the result to be small or whole."""

import io
import sys
import zlib

import brotli

from superspider.model.facts.crawl import Cut

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ACCEPTED = "gzip, deflate, br, zstd"
_CODINGS = frozenset({"gzip", "x-gzip", "deflate", "br", "zstd"})


def codings_of(header: str | None) -> list[str]:
    """Like a browser, pass over a name that is no compression, such as `none` or `UTF-8`."""
    names = (name.strip().lower() for name in (header or "").split(","))
    return [name for name in names if name in _CODINGS]


def decode(body: bytes, codings: list[str], limit: int) -> tuple[bytes, Cut | None]:
    cut = None
    for coding in reversed(codings if body else ()):
        try:
            body, whole = _undo(coding, body, limit + 1)
        except (zlib.error, brotli.error, zstd.ZstdError):
            return b"", cut or Cut.UNDECODABLE
        cut = cut or (Cut.TOO_LARGE if len(body) > limit else None if whole else Cut.BROKEN_OFF)
    return body[:limit], cut


def _undo(coding: str, body: bytes, limit: int) -> tuple[bytes, bool]:
    if coding == "br":
        stream = brotli.Decompressor()
        return stream.process(body, output_buffer_limit=limit), stream.is_finished()
    if coding == "zstd":
        return _undo_zstd(body, limit)
    # Servers send `deflate` both with the zlib header and without it.
    bare = coding == "deflate" and body[:1] != b"\x78"
    inflater = zlib.decompressobj(-zlib.MAX_WBITS if bare else 32 + zlib.MAX_WBITS)
    return inflater.decompress(body, limit), inflater.eof


def _undo_zstd(body: bytes, limit: int) -> tuple[bytes, bool]:
    try:
        with zstd.ZstdFile(io.BytesIO(body)) as frames:
            return frames.read(limit), True
    except EOFError:
        return zstd.ZstdDecompressor().decompress(body, limit), False
