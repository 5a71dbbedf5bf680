"""Text that nobody meant to publish. It counts wherever it shows, in the main text or outside."""

import re
from collections.abc import Iterator
from itertools import islice

from superspider.model.facts.markup import Slip
from superspider.model.facts.text import CODE_STARTS, around, beyond_ascii

_LEAK = re.compile(
    r"\[object Object\]|Traceback \(most recent call last\)|Stack trace: ?#0"
    r"|(?:Fatal error|Warning|Notice|Deprecated): .{1,300} on line \d+"
    r"|\bat [\w.$]+\([\w.]+\.java:\d+\)"
    r"|Liquid (?:syntax )?error(?: \([^()]{1,80}\))?: \S|[Tt]ranslation missing: [a-z]{2}[\w-]*\.\w"
)
_LEAK_HINTS = ("[object", "Traceback", "Stack trace", " on line", ".java:", "Liquid ", "n missing:")
# The shortcode of a plugin that is gone: [vc_row], [/et_pb_text], [contact-form-7 id="4"].
_SHORTCODE = re.compile(
    r"\[(?:/[a-z]+_[a-z_\d]+\]|(?:vc|et_pb|fusion|av|mc4wp|woocommerce)_[a-z_\d]+\]"
    r"|(?!quote|url|img|video)[a-z][a-z\d_-]{2,40} [a-z_]{2,30}=[\"'”“„«][^\[\]\n]{1,300}\])"
)
_UNFILLED = re.compile(r"\{\{-? ?[\w$][^{}\n]{0,80}\}\}|\{%-? ?[a-z]+ [^{}\n]{0,80}%\}")
_FILLED_IN_THE_BROWSER = re.compile(
    rb"\s(?:v-(?:if|for|cloak|bind|model|show|on)|(?:data-)?ng-[a-z]+|x-data|@click|:class)\b"
    rb"|vue|angular|handlebars|mustache"
)


def _as_read_in(codec: str) -> str:
    """The characters that UTF-8's continuation bytes become in a single-byte encoding."""
    return f"[\x80-\x9f{bytes(range(0x80, 0xC0)).decode(codec, 'ignore')}]"


_WESTERN, _CYRILLIC = _as_read_in("cp1252"), _as_read_in("cp1251")
_GARBLED = re.compile(
    "|".join(
        (
            f"\ufffd|[ÂÃ]{_WESTERN}|â€|(?<=[a-z])[ÄÅ]{_WESTERN}",  # A Latin letter or a quote.
            f"(?:[Â-ß]{_WESTERN}){{2}}|[à-ï]{_WESTERN}{{2}}[à-ï]{_WESTERN}|á[º»]{_WESTERN}",
            f"(?:[РС]{_CYRILLIC}){{3}}",
            "[À-ÿ]{6}",  # Another script in its own single-byte encoding, read as Western.
        )
    )
)
_MAY_BE_GARBLED = re.compile(f"[\ufffdÂ-ÿРС](?:(?<=\ufffd)|{_WESTERN}|{_CYRILLIC}|[À-ÿ]{{5}})")
_FILLER = re.compile(
    r"lorem ipsum(?= (?:dol|sit|amet|lorem|is simply dummy)|(?! ?[a-z]))", re.IGNORECASE
)
"""The words themselves, and not a mention of them, as in “Lorem ipsum generator”."""
_HINTS = (*_LEAK_HINTS, "psum", "PSUM")


def may_be_in(raw_text: str) -> bool:
    """A quick test that spares most pages a second reading."""
    return (
        any(hint in raw_text for hint in _HINTS)
        or _SHORTCODE.search(raw_text) is not None
        or _may_be_garbled(raw_text)
    )


def _may_be_garbled(text: str) -> bool:
    return all(map(_MAY_BE_GARBLED.search, (beyond_ascii(text), text)))


def find(text: str) -> Iterator[Slip]:
    if filler := "lorem ipsum" in text.lower() and _FILLER.search(text):
        yield Slip("lorem_ipsum", around(text, *filler.span()))
    has_hint = any(hint in text for hint in _LEAK_HINTS)
    if leak := (has_hint and _LEAK.search(text)) or _SHORTCODE.search(text):
        yield Slip("template_leak", around(text, *leak.span()))
    if _may_be_garbled(text) and len(garbled := list(islice(_GARBLED.finditer(text), 3))) == 3:
        yield Slip("garbled", around(text, *garbled[0].span()))


def unfilled(marked: str, prose: str, source: bytes) -> Iterator[Slip]:
    """A {{ name }} in the main text, unless a script may fill it or the page is about such code."""
    found = _UNFILLED.search(prose) if "{" in prose else None
    if found and CODE_STARTS not in marked and not _FILLED_IN_THE_BROWSER.search(source):
        yield Slip("template_leak", around(prose, *found.span()))
