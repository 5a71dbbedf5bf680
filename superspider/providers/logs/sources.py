"""Read logs as blocks of whole lines, whatever their packing, encoding and line ends."""

import bz2
import gzip
import io
import lzma
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO, Any

from superspider.model.errors import InputError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

BLOCK = 8_000_000
"""Characters. A longer line is cut, and cannot be read."""
_PACKINGS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\x28\xb5\x2f\xfd": zstd.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_DAMAGE = (EOFError, OSError, zlib.error, zstd.ZstdError, lzma.LZMAError)


@dataclass(eq=False)
class Source:
    name: str
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    size: int = 0
    """As it is stored. 0 if that is not known."""
    is_named: bool = True
    """The user named it, and not only its folder."""
    bytes_read: int = 0
    is_cut: bool = False
    format: str | None = None
    lines: int = 0
    """Without blank ones and comments."""
    unreadable: int = 0
    examples: list[tuple[int, str]] = field(default_factory=list)
    """The first lines that could not be read, each with its number. They are shown, not stored."""


def sources_of(names: Iterable[str | Path]) -> list[Source]:
    """Each is a file, a folder, or - for standard input."""
    found: dict[object, Source] = {}
    for name in names:
        path = Path(name).expanduser()
        if name == "-":
            found[name] = Source("standard input", lambda: nullcontext(sys.stdin.buffer))
        elif not path.exists():
            raise InputError(f"There is no log at {path}.")
        else:
            is_folder = path.is_dir()
            for file in filter(Path.is_file, sorted(path.rglob("*"))) if is_folder else [path]:
                shown = str(file.relative_to(path)) if is_folder else file.name
                source = Source(shown, partial(io.FileIO, file), file.stat().st_size, not is_folder)
                found.setdefault(file.resolve(), source)
    return list(found.values())


def blocks_of(source: Source) -> Iterator[str]:
    """Each ends with a line end."""
    try:
        with source.open() as stored:
            content = _unpacked(source, io.BufferedReader(_Counted(source, stored)))
            is_wide = content.peek(2)[:2] in (b"\xff\xfe", b"\xfe\xff")
            text = io.TextIOWrapper(content, "utf-16" if is_wide else "utf-8", "replace")
            while block := text.read(BLOCK):
                block += "" if block.endswith("\n") else text.readline(BLOCK)
                if not block.endswith("\n"):
                    block = block[: block.rfind("\n") + 1] if source.is_cut else f"{block}\n"
                # Joined files have marks in their middle, and one that was truncated has zeros.
                yield block.replace("\ufeff", "").replace("\0", "")
    except OSError as error:
        raise InputError(f"Cannot read {source.name}: {error.strerror}.") from None


def _unpacked(source: Source, stored: io.BufferedReader) -> io.BufferedReader:
    opening = stored.peek(8)
    for signature, unpack in _PACKINGS.items():
        if opening.startswith(signature):
            stored = io.BufferedReader(_UpToDamage(source, unpack(stored)))
    if opening.startswith(b"PK\x03\x04") or stored.peek(262)[257:262] == b"ustar":
        raise InputError(f"{source.name} is an archive of files. Unpack it, and name its folder.")
    return stored


class _Counted(io.RawIOBase):
    def __init__(self, source: Source, stream: IO[bytes]) -> None:
        self._source, self._stream = source, stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        read = self._read(len(buffer))
        buffer[: len(read)] = read
        return len(read)

    def _read(self, size: int) -> bytes:
        read = self._stream.read(size)
        self._source.bytes_read += len(read)
        return read


class _UpToDamage(_Counted):
    """An archive that breaks off ends there, and keeps what came before."""

    def _read(self, size: int) -> bytes:
        try:
            return b"" if self._source.is_cut else self._stream.read1(size)  # type: ignore[attr-defined]
        except _DAMAGE:
            self._source.is_cut = True
            return b""
