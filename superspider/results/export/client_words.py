"""What the client report says, for a reader who has neither the program nor the other reports."""

import re
from collections.abc import Iterator

from superspider.model.facts.skip import LIMITS, Skip
from superspider.results.query.rows import Row
from superspider.results.query.summary import Summary

_FOR_THE_OPERATOR = re.compile(r"(?<!\S)--[a-z]|\w+_\w+ report\b")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_AREAS = {
    "pagespeed": "loading speed",
    "search_console": "search traffic",
    "analytics": "visitor figures",
    "accessibility": "accessibility",
    "logs": "the server's logs",
}
_BY_CHOICE = {Skip.EXCLUDED, Skip.NOT_INCLUDED, Skip.NOFOLLOW, Skip.IMAGES_OFF, Skip.UNSAFE}
_FORBIDDEN = {Skip.ROBOTS, Skip.ROBOTS_US}


def for_client(text: str) -> str:
    """Our own text, without the sentences that name an option or a report."""
    sentences = _SENTENCE_END.split(re.sub(r",? or mute [^.]*", "", text))
    return " ".join(each for each in sentences if not _FOR_THE_OPERATOR.search(each))


def not_checked(summary: Summary, tabs: list[Row], *, renders: bool) -> list[str]:
    """Two or three sentences."""
    unread = list(_unread(summary))
    areas = [_AREAS[tab["id"]] for tab in tabs if tab["id"] in _AREAS and not tab["measured"]]
    areas += ["content that scripts add to a page"] * (not renders)
    sentences = [f"We did not check {_listed(unread)}."] * bool(unread)
    sentences += [f"This audit does not cover {_listed(areas)}."] * bool(areas)
    if summary.never_measured:
        sentences.append("Some checks are newer than this crawl, so they were not measured.")
    if not sentences:
        sentences = ["Every address that we found was checked."]
    return [
        *sentences,
        "We report only what we observed, so what was not checked may still hold faults.",
    ]


def _unread(summary: Summary) -> Iterator[str]:
    def addresses(number: int) -> str:
        return f"{number:,} address{'es' * (number > 1)}"

    skipped = dict(summary.skipped)
    if summary.mode != "site":
        yield f"pages that are not in the {summary.mode}"
    for kinds, why in (
        ({Skip.EXTERNAL}, "on other sites"),
        (_FORBIDDEN, "that the site closes to crawlers"),
        ({Skip.VARIANT, Skip.TRAP}, "that only repeat other pages"),
        (_BY_CHOICE, "that we left out on purpose"),
        ({*LIMITS, Skip.NOT_REACHED, Skip.FOUND_LATER}, "that the crawl did not get to"),
        (set(Skip), "that could not be requested"),
    ):
        if number := sum(skipped.pop(kind, 0) for kind in kinds):
            yield f"{addresses(number)} {why}"
    unreadable = (n for gap, n in summary.gaps.items() if gap.startswith(("content", "everything")))
    if number := sum(unreadable):
        yield f"the content of {addresses(number)} that could not be read"


def _listed(parts: list[str]) -> str:
    return " or ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:])))
