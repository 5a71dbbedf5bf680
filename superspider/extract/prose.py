"""Sentences, readability, and the slips that need no dictionary to find."""

import re
from collections.abc import Iterator
from itertools import chain, compress, islice
from operator import eq

from superspider.extract.accidents import unfilled
from superspider.extract.fingerprints import Wording
from superspider.extract.language import detect
from superspider.model.facts.markup import Prose, Readability, Slip
from superspider.model.facts.text import around, has_unspaced, without_code, words

MIN_WORDS_TO_SCORE = 100
_MAX_SLIPS = 50
_BANDS = (
    *((90, "very easy"), (80, "easy"), (70, "fairly easy"), (60, "standard")),
    *((50, "fairly difficult"), (30, "difficult"), (float("-inf"), "very difficult")),
)
_ENDS = tuple('.!?…。！？:"”')
_SENTENCE_END = re.compile(r"""[.!?…。！？\n](?:(?<![.!?…])|["”’)]*\s+(?![a-z]))""")
_SOUNDS = bytes(
    ord(" ")
    if chr(b) in " \n-/"
    else b
    if chr(b) in "eldst"
    else ord("v")
    if chr(b) in "aiouy"
    else ord("c")
    for b in range(256)
)
_CLASSES = bytes.maketrans(b"eldst", b"vcccc")
_NOT_LETTERS = bytes(
    b for b in range(256) if not chr(b).isascii() or not (chr(b).isalpha() or chr(b) in " \n-/")
)

_MAY_DOUBLE = frozenset(
    "had that is very so no bye ha blah long die der das den dem sie sein nous vous dat"
    " je zijn".split()
)
_SET_APART = re.compile(rb"\b(\w++)(?:\s*+<[^<>]{1,200}+>){1,3}\s*+\1\b")
_ABBREVIATIONS = frozenset(
    "etc approx incl excl resp esp dept misc viz max min ver fig inc ltd corp".split()
)
_STRAY_SPACE = re.compile(r" [,.;!?](?<=[^\W\d_]{2}..)(?= |$)", re.MULTILINE)
_LOWER_START = re.compile(r"\. ([a-z]+) ")
_COMMON_OPENERS = frozenset(
    "a an and but he her his i if in it its my our she so that the their then there these they "
    "this those to we what when you your".split()
)
_NO_RESULTS = re.compile(
    r"\bno (?:\w+ )?(?:results|products|items|matches|posts)(?: were| was)? (?:found|match|for)"
    r"|^no results\b|(?<![\d,.])0 results\b|nothing (?:was )?found|did not match any|returned no"
    r" results"
    r"|keine (?:ergebnisse|treffer)|aucun résultat|no se (?:han )?encontr\w+"
    r" (?:resultados|productos)",
    re.MULTILINE,
)


def read(
    wording: Wording, source: bytes, declared: str | None, has_query: bool, accidents: list[Slip]
) -> tuple[Prose, Readability | None, bool]:
    """Also returns whether there is enough running text to score."""
    text = without_code(wording.marked)
    # Menus, prices and labels are lines too, but only sentences have grammar.
    lines = [line for line in text.split("\n") if line.endswith(_ENDS) or line.count(" ") > 6]
    running = "\n".join(lines)
    count = (lambda s: len(words(s))) if has_unspaced(running) else (lambda s: s.count(" ") + 1)
    lengths = [
        n for sentence in _SENTENCE_END.split(running) if sentence and (n := count(sentence))
    ]
    total = sum(lengths)
    declared = (declared or "").strip().lower().replace("_", "-").partition("-")[0]
    detected = detect(running, declared)
    language = declared or detected
    if not any(slip.kind == "template_leak" for slip in accidents):
        accidents = [*accidents, *unfilled(wording.marked, text, source)]
    # Indonesian and many others double words on purpose.
    repeated = _repeated(lines, wording.doubled(), source) if language in _SPELT_OUT else ()
    grammar = list(islice(chain(repeated, _grammar(lines, running, language)), _MAX_SLIPS))
    prose = Prose(
        sentence_count=len(lengths),
        words_per_sentence=round(total / len(lengths), 1) if lengths else None,
        longest_sentence=max(lengths, default=None),
        paragraph_count=len(lines),
        grammar_error_count=len(grammar),
        detected_language=detected,
        text_language=language,
        slips=(*accidents, *(_no_results(text) if has_query else ()), *grammar),
    )
    scorable = total >= MIN_WORDS_TO_SCORE
    if not scorable or language != "en":
        return prose, None, scorable
    score = round(
        206.835 - 1.015 * total / len(lengths) - 84.6 * max(syllables(running) / total, 1), 1
    )
    return prose, Readability(score, next(band for floor, band in _BANDS if score >= floor)), True


def syllables(text: str) -> int:
    """Groups of vowels, less the silent e of “make”, “makes” and “walked”."""
    sounds = b" " + text.lower().encode().translate(_SOUNDS, _NOT_LETTERS) + b" "
    classes = sounds.translate(_CLASSES)
    groups = classes.count(b"cv") + classes.count(b" v")
    return groups - len(_SILENT_E.findall(sounds[::-1]))


# Written backwards, so that each match starts at a word's end.
_SILENT_E = re.compile(rb" (?:e(?!l[cdst])|de(?![dt])|se(?!s|l[cdst]))(?=[cldst]++[ve])")


def _no_results(text: str) -> Iterator[Slip]:
    if nothing := _NO_RESULTS.search(text.lower()):
        yield Slip("no_results", nothing[0])


def _repeated(lines: list[str], doubled: set[str], source: bytes) -> Iterator[Slip]:
    doubled = {word for word in doubled - _MAY_DOUBLE if word.isalpha() and len(word) > 1}
    set_apart: set[bytes] | None = None
    for line in lines if doubled else ():
        found = line.lower().split()
        for word in dict.fromkeys(compress(found, map(eq, found, found[1:]))):
            if word.casefold() not in doubled:
                continue
            # Not “AND and OR”, nor “the file <em>file</em>”.
            at = max(line.find(f"{first} {word}") for first in (word, word.capitalize()))
            if at < 0:
                continue
            if set_apart is None and line[at : at + 2 * len(word) + 1].encode() not in source:
                set_apart = set(_SET_APART.findall(source.lower()))
            if word.encode() not in (set_apart or ()):
                yield Slip("repeated word", around(line, at, at + 2 * len(word)))


def _grammar(lines: list[str], running: str, language: str | None) -> Iterator[Slip]:
    for line in lines:
        if line.count("(") != line.count(")") or line.count("[") != line.count("]"):
            yield from _unpaired(line)
    for stray in _STRAY_SPACE.finditer(running):
        if language != "fr" or stray[0][1] in ",.":  # French sets a space before ; ! and ?
            yield Slip("space before punctuation", around(running, *stray.span()))
    if language == "en":
        for start in _LOWER_START.finditer(running):
            before = running[max(start.start() - 30, 0) : start.start()].rpartition(" ")[2]
            is_word = len(before) > 2 and before.isalpha() and before.lower() not in _ABBREVIATIONS
            if is_word and start[1] in _COMMON_OPENERS:
                yield Slip("lower-case sentence start", around(running, *start.span()))


_SPELT_OUT = (None, "en", "de", "fr", "es", "it", "pt", "nl", "sv", "da", "no", "nb", "pl", "ru")


def _unpaired(line: str) -> Iterator[Slip]:
    if not line.endswith((".", "!", "?")) or " " not in line:
        return  # The bracket may close after a list or a code sample.
    # Not “a)” in a list, a smiley, or the ends of an interval such as [0, 1).
    line = re.sub(
        r"[:;]-?[()]|[\[(][^\[\]()]{1,20},[^\[\]()]{1,20}[\])]|[\"“'‘][()\[\]]+[\"”'’]", "", line
    )
    if "(" not in line:
        line = re.sub(r"(?:^| )\w{1,2}\)", "", line)
    for opening, closing in ("()", "[]"):
        if surplus := line.count(opening) - line.count(closing):
            at = line.rfind(opening if surplus > 0 else closing)
            yield Slip("unpaired bracket", around(line, at, at))
