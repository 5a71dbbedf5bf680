"""The Meta Keywords tab."""

from collections.abc import Iterator

from superspider.model.facts.page import Keywords
from superspider.rules import wording
from superspider.rules.registry import INFO, Hit, Scope, Tab

TAB = Tab("meta_keywords", "Meta Keywords", Scope.INDEXABLE_PAGE, "meta_keywords indexability")


@TAB.page_rule(
    "present",
    INFO,
    title="Page has meta keywords",
    why="Google ignores the tag, and competitors can read it.",
    fix="Nothing is needed. Remove it unless your own site search uses it.",
    says="They are “{text}”",
)
def meta_keywords_present(keywords: Keywords) -> Iterator[Hit]:
    if keywords.meta_keywords:
        yield Hit(text=keywords.meta_keywords, line=keywords.tags[0].line)


@TAB.page_rule(
    "missing",
    INFO,
    off_by_default=True,
    title="Page has no meta keywords",
    why="This matters only where something other than Google reads the tag.",
    fix='Add <meta name="keywords"> if you need it.',
    says="The tag is absent or blank.",
)
def meta_keywords_missing(keywords: Keywords) -> Iterator[Hit]:
    if not keywords.meta_keywords:
        yield Hit()


TAB.site_rule(
    "meta_keywords_duplicate",
    "duplicate",
    INFO,
    needs=(Keywords,),
    compares=True,
    title="Meta keywords are shared with other pages",
    why="Whatever reads the tag cannot tell the pages apart by it.",
    fix="Remove the tag, or fill it from each page's own data.",
    says="{pages} pages have “{text}”, among them {other}",
    sql=wording.duplicates_sql("keywords", "meta_keywords"),
)


@TAB.page_rule(
    "multiple",
    INFO,
    title="Page has several keywords tags",
    why="It shows that two parts of the template write the same tags.",
    fix="Keep one, or none.",
    says="{count} tags, at lines {lines}.",
)
def meta_keywords_multiple(keywords: Keywords) -> Iterator[Hit]:
    return wording.several(keywords.tags, len(keywords.tags))
