"""Group the site's pages by their skeleton, and name each group."""

import re
import sqlite3
from collections import Counter, defaultdict
from urllib.parse import unquote

from superspider.model.facts.site import Templating
from superspider.model.urls.address import path_of
from superspider.store.tables import TABLES

_ALIKE = 0.55
"""Jaccard's index of two skeletons of one template, without the parts that the whole site has."""
_MOST_TEMPLATES = 200
_NAMED_FROM = 2000
_DATED = re.compile(r"/(?:19|20)\d\d(?:/\d\d){0,2}(?=/)")
_PAGES = """
    FROM skeleton JOIN response USING (url_id) JOIN urls ON id = url_id
    WHERE internal AND status_code = 200
"""
Parts = frozenset[str]


def find_templates(db: sqlite3.Connection) -> None:
    counted = f"SELECT parts, count(*) {_PAGES} GROUP BY 1 ORDER BY 2 DESC, 1"
    pages: Counter[str] = Counter()
    total = 0
    for parts, count in db.execute(counted):
        pages.update(dict.fromkeys(parts.split(), count))
        total += count
    # A body's class that few pages have names one of them, or its category.
    telling = {
        part
        for part, count in pages.items()
        if count < total and (part[0] != "." or count >= min(max(3, total / 50), 20))
    }
    leaders: list[Parts] = []
    by_parts: dict[Parts, int] = {}

    def number_of(written: str) -> int:
        parts = frozenset(telling.intersection(written.split()))
        if parts not in by_parts:
            best, number = max(
                ((_alike(parts, each), -n) for n, each in enumerate(leaders)), default=(0, 0)
            )
            if best < _ALIKE and len(leaders) < _MOST_TEMPLATES:
                number = -len(leaders)
                leaders.append(parts)
            by_parts[parts] = -number
        return by_parts[parts]

    for parts, _ in db.execute(counted):  # The commonest lead, whatever the order of the crawl.
        number_of(parts)
    members: dict[int, list[int]] = defaultdict(list)
    examples: dict[int, list[str]] = defaultdict(list)
    is_a_variant = "url_id IN (SELECT url_id FROM variant)"
    for url_id, address, parts, is_variant in db.execute(
        f"SELECT url_id, address, parts, {is_a_variant} {_PAGES} ORDER BY 4, 2"
    ):
        number = number_of(parts)
        if not is_variant or number in members:  # Variants alone make no template.
            members[number].append(url_id)
        if not is_variant and len(examples[number]) < _NAMED_FROM:
            examples[number].append(address)
    db.execute("DELETE FROM templating")
    taken: Counter[str] = Counter()
    for number in sorted(members):
        name = _name(examples[number])
        taken[name] += 1
        name += f" ({taken[name]})" * (taken[name] > 1)
        db.executemany(TABLES[Templating].insert, ((url_id, name) for url_id in members[number]))


def _alike(one: Parts, other: Parts) -> float:
    shared = len(one & other)
    return (shared + 1.5) / (len(one) + len(other) - shared + 1.5)


def _name(addresses: list[str]) -> str:
    """By its commonest URL patterns, such as "/tag/* and /category/*"."""
    paths = [unquote(path_of(address)) for address in addresses]
    if len(set(paths)) == 1:
        return paths[0][:80] + "?*" * (len(paths) > 1)
    folders = Counter(path.split("/")[1] for path in paths if path.strip("/").count("/"))

    def pattern(path: str) -> str:
        if dated := _DATED.match(path):
            parts = ("{year}", "{month}", "{day}")[: dated[0].count("/")]
            return "/".join(["", *parts, "*" * (path != f"{dated[0]}/")])
        top = path.split("/")[1]
        return f"/{top}/*" if folders[top] > 1 else "/*"

    patterns = Counter(map(pattern, paths)).most_common()
    shown = [name for name, count in patterns[:2] if count >= len(paths) / 10] or ["/*"]
    if sum(count for _, count in patterns[: len(shown)]) < 0.9 * len(paths):
        return f"{', '.join(shown)} and others"
    return " and ".join(shown)
