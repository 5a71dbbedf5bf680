"""Tests that titles, descriptions and headings have in common."""

import re
from collections.abc import Iterator, Sequence
from html import unescape
from unicodedata import category, east_asian_width

from superspider.model.facts.page import Tag
from superspider.rules.registry import Hit

_TEMPLATE_SYNTAX = re.compile(
    r"\{\{[^{}]{1,80}\}\}|\{%[^{}]{1,80}%\}|\$\{[\w. ]{1,80}\}|%%\w{1,80}%%|<%=|<\?php"
    r"|\[object Object\]"
)
# Not &lt; or &gt;, which a page about HTML may mean to show.
_ENTITY = re.compile(r"&(?!lt;|gt;)(?:#\d{2,6}|#[xX][\da-fA-F]{2,5}|[A-Za-z]{3,8});")


def visual_length(text: str) -> int:
    """A full-width character takes the room of two."""
    if text.isascii():
        return len(text)
    return length(text) + sum(east_asian_width(character) in "WF" for character in text)


def length(text: str) -> int:
    """Without the marks that sit above or below a letter, as in Thai, and take no room."""
    return len(text) if text.isascii() else sum(category(c) not in ("Mn", "Cf") for c in text)


def double_escaped(text: str | None) -> Iterator[Hit]:
    found = _ENTITY.search(text) if text and "&" in text else None
    if found and unescape(found[0]) != found[0]:
        yield Hit(entity=found[0], text=text)


def is_placeholder(text: str, stock: frozenset[str]) -> bool:
    return text.casefold() in stock or _TEMPLATE_SYNTAX.search(text) is not None


def several(tags: Sequence[Tag], count: int) -> Iterator[Hit]:
    if count > 1:
        yield Hit(count=count, lines=[tag.line for tag in tags[:10]])


def differing(tags: Sequence[Tag], count: int) -> Iterator[Hit]:
    """Copies of one text leave no doubt about which counts."""
    return several(tags, count) if len({tag.text for tag in tags}) > 1 else iter(())


def outside_head(tags: Sequence[Tag]) -> Iterator[Hit]:
    """Beside one in the head, one in the body is only a second tag."""
    if not any(tag.in_head for tag in tags):
        yield from (Hit(text=tag.text, line=tag.line) for tag in tags if tag.text)


def duplicates_sql(table: str, column: str) -> str:
    """Pages that share a value with a page outside their own family, and one such page."""
    return f"""
        WITH valued AS MATERIALIZED (
            SELECT url_id, address, {column} AS text, casefold({column}) AS folded,
                   coalesce(family_id, url_id) AS kin
            FROM scope JOIN {table} USING (url_id) LEFT JOIN family USING (url_id)
            WHERE {column} <> ''
        ), shared AS MATERIALIZED (
            SELECT folded, count(*) AS pages, min(address) AS first, max(address) AS last
            FROM valued GROUP BY folded HAVING min(kin) <> max(kin)
        )
        SELECT url_id, text, pages, iif(address = first, last, first) AS other
        FROM valued JOIN shared USING (folded)
    """


HEAD_ENDED = (
    "head_closed_before_seo_tags",
    "body_content_before_html",
    "head_not_first",
    "head_invalid_element",
)
"""The causes of a tag's being outside the head."""
