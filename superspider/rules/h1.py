"""The H1 tab."""

from collections.abc import Iterator

from superspider.inputs.config.model import Config
from superspider.model.facts.page import Heading, Headings
from superspider.rules import wording
from superspider.rules.registry import INFO, OPPORTUNITY, WARNING, Hit, Scope, Tab
from superspider.rules.repair import Effort, Harm

TAB = Tab(
    "h1",
    "H1",
    Scope.INDEXABLE_PAGE,
    "h1 h1_length h1_count title indexability",
    usual={"effort": Effort.WORDING},
)


def _h1s(headings: Headings) -> list[Heading]:
    return [heading for heading in headings.outline if heading.level == 1]


@TAB.page_rule(
    "missing",
    WARNING,
    title="H1 is missing",
    why="The main heading tells readers, screen readers and search engines what the page is about.",
    fix="Mark the page's visible headline up as an <h1>.",
    says="The page has no <h1>.",
    folds_into=("app_shell_not_rendered", "no_main_content"),
)
def h1_missing(headings: Headings) -> Iterator[Hit]:
    if not headings.h1_count:
        yield Hit()


@TAB.page_rule(
    "empty",
    WARNING,
    folds_into=("app_shell_not_rendered",),
    version=2,
    title="H1 is empty",
    why="It takes the place of the main heading and says nothing.",
    fix="Put the headline in it, give its image alt text, or use another element.",
    says="The <h1> at line {line} has no text.",
)
def h1_empty(headings: Headings) -> Iterator[Hit]:
    h1s = _h1s(headings)
    if not any(h1.text or h1.alt for h1 in h1s):
        yield from (Hit(line=h1.line) for h1 in h1s)


TAB.site_rule(
    "h1_duplicate",
    "duplicate",
    OPPORTUNITY,
    needs=(Headings,),
    compares=True,
    title="H1 is shared with other pages",
    why="A heading that many pages share does not say what this one is about.",
    fix="Give each page its own headline, and keep the site's name out of the <h1>.",
    says="{pages} pages have the H1 “{text}”, among them {other}",
    sql=wording.duplicates_sql("headings", "h1"),
    folds_into=(
        "app_shell_not_rendered",
        "soft_404",
        "url_variant_duplicate",
        "pagination_first_page_duplicate",
        "exact_duplicate_content",
        "near_duplicate_content",
        "title_duplicate",
    ),
)


@TAB.page_rule(
    "multiple",
    INFO,
    title="Page has several H1s",
    why="Search engines accept any number, but one makes the outline clearer.",
    fix="If one of them is the headline, make the others <h2>.",
    says="{count} H1s, at lines {lines}.",
)
def h1_multiple(headings: Headings) -> Iterator[Hit]:
    if headings.h1_count > 1:
        yield Hit(count=headings.h1_count, lines=[h1.line for h1 in _h1s(headings)[:10]])


@TAB.page_rule(
    "over_max_characters",
    OPPORTUNITY,
    version=2,
    title="H1 is too long",
    why="A long headline is hard to take in, and may be a paragraph marked up by mistake.",
    fix="Shorten it, and move the rest into the text below.",
    says="{length} characters, over {limit}, at line {line}: “{text}”",
    harm=Harm.SLIGHT,
)
def h1_too_long(headings: Headings, limits: Config) -> Iterator[Hit]:
    for h1 in _h1s(headings):
        if (length := wording.length(h1.text)) > limits.h1_max_chars:
            yield Hit(text=h1.text, length=length, limit=limits.h1_max_chars, line=h1.line)


@TAB.page_rule(
    "alt_text_only",
    INFO,
    title="H1 is only an image",
    why="Its words come from alt text, which is often the logo's and the same on every page.",
    fix="Use the <h1> for a headline in text.",
    says="The <h1> at line {line} has only the alt text “{alt}”",
)
def h1_only_image_alt(headings: Headings) -> Iterator[Hit]:
    return (Hit(alt=h1.alt, line=h1.line) for h1 in _h1s(headings) if h1.alt and not h1.text)


@TAB.page_rule(
    "out_of_order",
    INFO,
    title="H1 is not the first heading",
    why="People who move through headings with a screen reader meet a lesser one first.",
    fix="Put the <h1> first, or use other elements for the labels above it.",
    says="The <h{level}> “{text}” at line {line} comes first.",
)
def h1_not_first_heading(headings: Headings) -> Iterator[Hit]:
    if headings.h1_count and (first := headings.outline[0]).level > 1:
        yield Hit(level=first.level, text=first.text, line=first.line)
