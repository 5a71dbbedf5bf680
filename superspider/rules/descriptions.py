"""The Meta Description tab."""

from collections.abc import Iterator

from superspider.inputs.config.model import Config
from superspider.model.facts.page import Description, Title
from superspider.rules import wording
from superspider.rules.registry import OPPORTUNITY, WARNING, Hit, Scope, Tab
from superspider.rules.repair import Effort

TAB = Tab(
    "meta_description",
    "Meta Description",
    Scope.INDEXABLE_PAGE,
    "meta_description meta_description_length meta_description_pixels indexability",
    usual={"effort": Effort.LINE_PER_PAGE},
)
_STOCK = frozenset({"null", "undefined"})


@TAB.page_rule(
    "missing",
    OPPORTUNITY,
    folds_into=("meta_description_cut_by_quote",),
    title="Description is missing",
    why="Search engines then build the snippet from whatever text they find on the page.",
    fix='Add <meta name="description"> with a sentence or two that invite the click.',
    says="The description is {state}.",
)
def meta_description_missing(head: Description) -> Iterator[Hit]:
    if head.meta_description is None:
        yield Hit(state="blank" if head.meta_description_count else "absent")


TAB.site_rule(
    "meta_description_duplicate",
    "duplicate",
    OPPORTUNITY,
    needs=(Description,),
    compares=True,
    title="Description is shared with other pages",
    why="A description that fits many pages helps nobody choose, and is often ignored.",
    fix="Write one for each page, or generate it from the page's own data.",
    says="{pages} pages have the description “{text}”, among them {other}",
    sql=wording.duplicates_sql("description", "meta_description"),
    folds_into=(
        "app_shell_not_rendered",
        "soft_404",
        "url_variant_duplicate",
        "pagination_first_page_duplicate",
        "exact_duplicate_content",
        "near_duplicate_content",
    ),
)


@TAB.page_rule(
    "multiple",
    WARNING,
    version=2,
    title="Page has several descriptions",
    why="You no longer control which one is used.",
    fix="Keep one tag. A theme and a plugin often each add their own.",
    says="{count} descriptions, at lines {lines}.",
)
def meta_description_multiple(head: Description) -> Iterator[Hit]:
    return wording.differing(head.tags, head.meta_description_count)


@TAB.page_rule(
    "outside_head",
    WARNING,
    version=2,
    title="Description is outside the head",
    why="Search engines may pass over a description in the body.",
    fix="Move it into the head, above any element such as <div> or <img> that ends the head.",
    says="A browser puts the tag at line {line} in the body.",
    folds_into=wording.HEAD_ENDED,
)
def meta_description_outside_head(head: Description) -> Iterator[Hit]:
    return wording.outside_head(head.tags)


@TAB.page_rule(
    "over_max_characters",
    OPPORTUNITY,
    version=2,
    title="Description is too long",
    why="Search results cut long snippets short.",
    fix="Make the point in the first sentence and trim the rest.",
    says="{length} characters, over {limit}: “{text}”",
)
def meta_description_too_long(head: Description, limits: Config) -> Iterator[Hit]:
    text, limit = head.meta_description, limits.meta_description_max_chars
    if text and (length := wording.length(text)) > limit:
        yield Hit(text=text, length=length, limit=limit)


@TAB.page_rule(
    "under_min_characters",
    OPPORTUNITY,
    folds_into=("meta_description_cut_by_quote",),
    title="Description is short",
    why="It leaves room unused, and is more likely to be replaced by text from the page.",
    fix="Say what the visitor will get here.",
    says="{length} characters, under {limit}: “{text}”",
)
def meta_description_too_short(head: Description, limits: Config) -> Iterator[Hit]:
    text, limit = head.meta_description, limits.meta_description_min_chars
    if text and (length := wording.visual_length(text)) < limit:
        yield Hit(text=text, length=length, limit=limit)


@TAB.page_rule(
    "over_max_pixels",
    OPPORTUNITY,
    title="Description is too wide",
    why="Search results cut a snippet by its width, whatever its length.",
    fix="Shorten it, keeping what matters at the front.",
    says="About {pixels} px, over {limit}: “{text}”",
    folds_into=("meta_description_too_long",),
)
def meta_description_too_wide(head: Description, limits: Config) -> Iterator[Hit]:
    pixels, limit = head.meta_description_pixels, limits.meta_description_max_pixels
    if pixels is not None and pixels > limit:
        yield Hit(text=head.meta_description, pixels=pixels, limit=limit)


@TAB.page_rule(
    "under_min_pixels",
    OPPORTUNITY,
    title="Description is narrow",
    why="It fills less than one line of a search result.",
    fix="Say more about the page.",
    says="About {pixels} px, under {limit}: “{text}”",
    folds_into=("meta_description_too_short",),
)
def meta_description_too_narrow(head: Description, limits: Config) -> Iterator[Hit]:
    pixels, limit = head.meta_description_pixels, limits.meta_description_min_pixels
    if pixels is not None and pixels < limit:
        yield Hit(text=head.meta_description, pixels=pixels, limit=limit)


@TAB.page_rule(
    "same_as_title",
    OPPORTUNITY,
    title="Description repeats the title",
    why="The search result would say the same thing twice.",
    fix="Use the description for what the title has no room for.",
    says="Both are “{text}”",
)
def meta_description_same_as_title(head: Description, title: Title) -> Iterator[Hit]:
    text = head.meta_description
    if text and text.casefold() == (title.title or "").casefold():
        yield Hit(text=text)


@TAB.page_rule(
    "placeholder",
    WARNING,
    title="Description is a placeholder",
    why="Searchers may be shown a piece of a broken template.",
    fix="Fix the template, and leave the tag out when there is nothing to put in it.",
    says="The description is “{text}”",
)
def meta_description_placeholder(head: Description) -> Iterator[Hit]:
    if head.meta_description and wording.is_placeholder(head.meta_description, _STOCK):
        yield Hit(text=head.meta_description)


@TAB.page_rule(
    "double_escaped",
    OPPORTUNITY,
    title="Description is escaped twice",
    why="Searchers may see a code such as &amp; in place of the character.",
    fix="Escape the text once, when the template writes it.",
    says="“{entity}” shows in “{text}”",
    effort=Effort.MARKUP,
)
def meta_description_double_escaped(head: Description) -> Iterator[Hit]:
    return wording.double_escaped(head.meta_description)


@TAB.page_rule(
    "cut_by_quote",
    WARNING,
    title="Description is cut short by a stray quote",
    why="The attribute ends at the quote, so search engines get only the words before it.",
    fix="Put the content in double quotes, and write any inside it as &quot;.",
    says="It ends after “{text}”, and loses “{lost}”.",
    effort=Effort.MARKUP,
)
def meta_description_cut_by_quote(head: Description) -> Iterator[Hit]:
    if head.cut_off:
        yield Hit(text=head.meta_description or "", lost=head.cut_off[:200], line=head.tags[0].line)
