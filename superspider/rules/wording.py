"""Tests that titles, descriptions and headings have in common."""

import re
from collections.abc import Iterator, Sequence
from unicodedata import east_asian_width

from superspider.model.facts.page import Tag
from superspider.rules.registry import Hit

_TEMPLATE_SYNTAX = re.compile(
    r"\{\{[^{}]{1,80}\}\}|\{%[^{}]{1,80}%\}|\$\{[\w. ]{1,80}\}|%%\w{1,80}%%|<%=|<\?php"
    r"|\[object Object\]"
)


def visual_length(text: str) -> int:
    """A full-width character takes the room of two."""
    if text.isascii():
        return len(text)
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)


def is_placeholder(text: str, stock: frozenset[str]) -> bool:
    return text.casefold() in stock or _TEMPLATE_SYNTAX.search(text) is not None


def several(tags: Sequence[Tag], count: int) -> Iterator[Hit]:
    if count > 1:
        yield Hit(count=count, lines=[tag.line for tag in tags[:10]])


def outside_head(tags: Sequence[Tag]) -> Iterator[Hit]:
    return (Hit(text=tag.text, line=tag.line) for tag in tags if not tag.in_head)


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
