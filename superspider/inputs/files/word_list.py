"""A plain list of words, or a Hunspell dictionary."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from superspider.inputs.config.model import MB
from superspider.inputs.text import read_text
from superspider.model.errors import InputError


class WordList(NamedTuple):
    knows: Callable[[str], bool]
    language: str | None


def spelt(word: str) -> str:
    return unicodedata.normalize("NFC", word).replace("’", "'")


@cache
def read_word_list(path: Path) -> WordList:
    if path.suffix == ".aff":
        path = path.with_suffix(".dic")
    if path.suffix == ".dic" and path.with_suffix(".aff").exists():
        return _hunspell(path)
    entries = re.split(r"[\s,;\"]+", spelt(read_text(path, 100 * MB)).casefold())
    if path.suffix == ".dic" and entries[0].isdigit():
        raise InputError(f"{path} is a Hunspell dictionary, which needs its .aff file beside it.")
    known = frozenset(filter(None, entries))
    if not known:
        raise InputError(f"{path} holds no words.")
    return WordList(
        lambda word: word.casefold().removesuffix("'s") in known or word.casefold() in known, None
    )


def _hunspell(path: Path) -> WordList:
    from spylls.hunspell import Dictionary

    try:
        dictionary = Dictionary.from_files(str(path.resolve().with_suffix("")))
    except (OSError, ValueError, LookupError, TypeError, re.error) as error:
        raise InputError(f"Cannot read the Hunspell dictionary {path}: {error}.") from None
    language = re.fullmatch(r"([a-z]{2})(?:[-_].*)?", path.stem)
    return WordList(
        lru_cache(maxsize=100_000)(dictionary.lookup), language[1] if language else None
    )
