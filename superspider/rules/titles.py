"""The Page Titles tab."""

import re
from collections import Counter
from collections.abc import Iterator

from superspider.inputs.config.model import Config
from superspider.model.facts.page import Headings, Title
from superspider.rules import wording
from superspider.rules.registry import ERROR, INFO, OPPORTUNITY, WARNING, Hit, Scope, Tab
from superspider.rules.repair import Effort, Harm

TAB = Tab(
    "page_titles",
    "Page Titles",
    Scope.INDEXABLE_PAGE,
    "title title_length title_pixels title_count h1 indexability",
    usual={"effort": Effort.WORDING},
)
_STOCK = frozenset(
    {"document", "home", "home page", "homepage", "new page", "null", "page title", "react app"}
    | {"title", "undefined", "untitled", "untitled document", "untitled page", "vite app"}
)


@TAB.page_rule(
    "missing",
    ERROR,
    title="Title is missing",
    why="The title is the headline of a search result. Without one, search engines make one up.",
    fix="Add a <title> to the head that says what is on this page.",
    says="The title is {state}.",
    effort=Effort.LINE_PER_PAGE,
)
def title_missing(head: Title) -> Iterator[Hit]:
    if head.title is None:
        yield Hit(state="blank" if head.title_count else "absent")


TAB.site_rule(
    "title_duplicate",
    "duplicate",
    WARNING,
    needs=(Title,),
    compares=True,
    title="Title is shared with other pages",
    why="Searchers cannot tell the pages apart, and they may compete for the same queries.",
    fix="Give each page its own title, or canonicalise the copies.",
    says="{pages} pages have the title “{text}”, among them {other}",
    sql=wording.duplicates_sql("title", "title"),
    folds_into=(
        "app_shell_not_rendered",
        "soft_404",
        "url_variant_duplicate",
        "pagination_first_page_duplicate",
        "exact_duplicate_content",
        "near_duplicate_content",
        "title_placeholder",
    ),
)


@TAB.page_rule(
    "multiple",
    WARNING,
    version=2,
    title="Page has several titles",
    why="Browsers show the first, but a search engine may pick another or join them.",
    fix="Keep one <title>. The others often come from a plugin or an included fragment.",
    says="{count} titles, at lines {lines}.",
)
def title_multiple(head: Title) -> Iterator[Hit]:
    return wording.differing(head.tags, head.title_count)


@TAB.page_rule(
    "outside_head",
    WARNING,
    version=2,
    title="Title is outside the head",
    why="Search engines may pass over a title in the body.",
    fix="Move it into the head, above any element such as <div> or <img> that ends the head.",
    says="A browser puts “{text}” (line {line}) in the body.",
    folds_into=wording.HEAD_ENDED,
)
def title_outside_head(head: Title) -> Iterator[Hit]:
    return wording.outside_head(head.tags)


@TAB.page_rule(
    "over_max_characters",
    OPPORTUNITY,
    version=2,
    title="Title is too long",
    why="Search results cut long titles short.",
    fix="Put the distinctive words first and trim the rest.",
    says="{length} characters, over {limit}: “{text}”",
)
def title_too_long(head: Title, limits: Config) -> Iterator[Hit]:
    if head.title and (length := wording.length(head.title)) > limits.title_max_chars:
        yield Hit(text=head.title, length=length, limit=limits.title_max_chars)


@TAB.page_rule(
    "under_min_characters",
    OPPORTUNITY,
    title="Title is short",
    why="A short title leaves room unused that could tell searchers what they will find.",
    fix="Add the words that people search for, or the name of the site.",
    says="{length} characters, under {limit}: “{text}”",
    folds_into=("title_placeholder",),
)
def title_too_short(head: Title, limits: Config) -> Iterator[Hit]:
    if head.title and (length := wording.visual_length(head.title)) < limits.title_min_chars:
        yield Hit(text=head.title, length=length, limit=limits.title_min_chars)


@TAB.page_rule(
    "over_max_pixels",
    OPPORTUNITY,
    title="Title is too wide",
    why="Search results cut a title by its width, whatever its length.",
    fix="Shorten it. Capitals take the most room.",
    says="About {pixels} px, over {limit}: “{text}”",
    folds_into=("title_too_long",),
)
def title_too_wide(head: Title, limits: Config) -> Iterator[Hit]:
    if head.title_pixels is not None and head.title_pixels > limits.title_max_pixels:
        yield Hit(text=head.title, pixels=head.title_pixels, limit=limits.title_max_pixels)


@TAB.page_rule(
    "under_min_pixels",
    OPPORTUNITY,
    title="Title is narrow",
    why="It fills little of its line in a search result and is easy to overlook.",
    fix="Say more about the page.",
    says="About {pixels} px, under {limit}: “{text}”",
    folds_into=("title_placeholder", "title_too_short"),
)
def title_too_narrow(head: Title, limits: Config) -> Iterator[Hit]:
    if head.title_pixels is not None and head.title_pixels < limits.title_min_pixels:
        yield Hit(text=head.title, pixels=head.title_pixels, limit=limits.title_min_pixels)


@TAB.page_rule(
    "same_as_h1",
    INFO,
    title="Title is the same as the H1",
    why="This is no fault, though two wordings could match more searches than one.",
    fix="Nothing is needed. Vary one of them if you have a second phrase to use.",
    says="Both are “{text}”",
)
def title_same_as_h1(head: Title, headings: Headings) -> Iterator[Hit]:
    if head.title and head.title.casefold() == (headings.h1 or "").casefold():
        yield Hit(text=head.title)


@TAB.page_rule(
    "placeholder",
    WARNING,
    title="Title is a placeholder",
    why="A stock title or an unfilled template says nothing about the page.",
    fix="Write a real title, or fix the template that should fill it in.",
    says="The title is “{text}”",
)
def title_placeholder(head: Title) -> Iterator[Hit]:
    if head.title and wording.is_placeholder(head.title, _STOCK):
        yield Hit(text=head.title)


@TAB.page_rule(
    "repeated_word",
    OPPORTUNITY,
    title="Title repeats a word",
    why="Titles that look stuffed with keywords tend to be rewritten in search results.",
    fix="Use the word once, and spend the room on something else.",
    says="“{word}” occurs {count} times in “{text}”",
    harm=Harm.SLIGHT,
)
def title_repeats_word(head: Title, limits: Config) -> Iterator[Hit]:
    words = re.findall(r"\b[^\W\d_]{4,}\b", (head.title or "").casefold())
    for word, count in Counter(words).most_common(1):
        if count > limits.title_max_word_repeats:
            yield Hit(text=head.title, word=word, count=count)


@TAB.page_rule(
    "double_escaped",
    WARNING,
    title="Title is escaped twice",
    why="Searchers may see a code such as &amp; in place of the character.",
    fix="Escape the text once, when the template writes it.",
    says="“{entity}” shows in “{text}”",
    effort=Effort.MARKUP,
)
def title_double_escaped(head: Title) -> Iterator[Hit]:
    return wording.double_escaped(head.title)
