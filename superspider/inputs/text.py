"""Read a file that a user named, and turn its bytes into text."""

from pathlib import Path

from turbohtml.detect import detect

from superspider.inputs.config.model import MB
from superspider.model.errors import InputError


def read_file(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > limit:
        raise InputError(f"{path} is over the limit of {limit // MB} MB.")
    return content


def encoding_of(content: bytes) -> str:
    return detect(content).codec or "utf-8"


def text_of(content: bytes, encoding: str | None = None) -> str:
    encoding = encoding or encoding_of(content)
    try:
        text = content.decode(encoding)
    except (LookupError, UnicodeError) as error:
        raise InputError(f"it cannot be read as {encoding}: {error}") from None
    if text.count("\x00") * 20 > len(text):
        raise InputError("it is not text, or is UTF-16 with no byte-order mark. Save it as UTF-8")
    return text.replace("\ufeff", "").replace("\x00", "").removesuffix("\x1a")


def read_text(path: Path, limit: int = MB) -> str:
    content = read_file(path, limit)
    try:
        return text_of(content)
    except InputError as error:
        raise InputError(f"Cannot use {path}: {error}.") from None
