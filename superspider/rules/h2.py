"""The H2 tab."""

from collections.abc import Iterator
from itertools import pairwise

from superspider.inputs.config.model import Config
from superspider.model.facts.page import Content, Headings
from superspider.rules import wording
from superspider.rules.registry import INFO, OPPORTUNITY, Hit, Scope, Tab
from superspider.rules.repair import Effort, Harm

TAB = Tab(
    "h2",
    "H2",
    Scope.INDEXABLE_PAGE,
    "h2 h2_count heading_count word_count indexability",
    usual={"effort": Effort.WORDING},
)


@TAB.page_rule(
    "missing",
    OPPORTUNITY,
    title="Long page has no H2",
    why="Subheadings let readers scan, and show search engines what each part is about.",
    fix="Divide the text into sections, each under an <h2>.",
    says="{words} words and no <h2>.",
    harm=Harm.SLIGHT,
)
def h2_missing(headings: Headings, content: Content, limits: Config) -> Iterator[Hit]:
    has_one = any(h.level == 2 and (h.text or h.alt) for h in headings.outline)
    if content.word_count > limits.h2_needed_words and not has_one:
        yield Hit(words=content.word_count)


@TAB.page_rule(
    "empty",
    OPPORTUNITY,
    title="H2 is empty",
    why="A screen reader announces a section with no name.",
    fix="Give it text, or remove it.",
    says="The <h2> at line {line} has no text.",
    harm=Harm.SLIGHT,
)
def h2_empty(headings: Headings) -> Iterator[Hit]:
    return (Hit(line=h.line) for h in headings.outline if h.level == 2 and not h.text and not h.alt)


TAB.site_rule(
    "h2_duplicate",
    "duplicate",
    INFO,
    needs=(Headings,),
    compares=True,
    title="First H2 is shared with other pages",
    why="It comes from the template, and says nothing about this page.",
    fix="Nothing is needed, though a specific subheading can match more searches.",
    says="{pages} pages have the H2 “{text}”, among them {other}",
    sql=wording.duplicates_sql("headings", "main_h2"),
)


@TAB.page_rule(
    "multiple",
    INFO,
    off_by_default=True,
    title="Page has several H2s",
    why="This is ordinary structure.",
    fix="Nothing is needed.",
    says="{count} H2s.",
)
def h2_multiple(headings: Headings) -> Iterator[Hit]:
    if headings.h2_count > 1:
        yield Hit(count=headings.h2_count)


@TAB.page_rule(
    "over_max_characters",
    INFO,
    version=2,
    title="H2 is long",
    why="A long subheading is hard to scan.",
    fix="Shorten it.",
    says="{length} characters, over {limit}, at line {line}: “{text}”",
)
def h2_too_long(headings: Headings, limits: Config) -> Iterator[Hit]:
    for h in headings.outline:
        if h.level == 2 and (length := wording.length(h.text)) > limits.h2_max_chars:
            yield Hit(text=h.text, length=length, limit=limits.h2_max_chars, line=h.line)


@TAB.page_rule(
    "out_of_order",
    INFO,
    title="Headings skip a level",
    why="People who move by headings take the gap for a missing section.",
    fix="Go down one level at a time, and set the size with styles.",
    says="The <h{level}> at line {line} follows an <h{previous}>.",
    effort=Effort.MARKUP,
)
def heading_level_skipped(headings: Headings) -> Iterator[Hit]:
    for before, heading in pairwise(headings.outline):
        if heading.level - before.level > 1:
            yield Hit(level=heading.level, previous=before.level, line=heading.line)
