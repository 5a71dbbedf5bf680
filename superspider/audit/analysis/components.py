"""Find the menus, headers, sidebars and footers that recur, and what each links to."""

import json
import sqlite3
from collections import Counter, defaultdict

from superspider.model.urls.sections import is_kept_out_on_purpose

_LEAST_PAGES = 3
_SAMPLE = 25
_NAMES = {"navigation": "menu", "header": "header", "sidebar": "sidebar", "footer": "footer"}
MAIN_MENU = "main menu"
Key = tuple[str, str]


def find_components(db: sqlite3.Connection) -> None:
    pages: Counter[Key] = Counter()
    samples: dict[Key, list[tuple[int, list[range]]]] = defaultdict(list)
    total = db.execute("SELECT count(*) FROM templating").fetchone()[0]
    stride = total // (8 * _SAMPLE) + 1
    for place, (url_id, written) in enumerate(
        db.execute(
            "SELECT url_id, regions FROM skeleton JOIN templating USING (url_id)"
            " JOIN urls ON id = url_id ORDER BY address"
        )
    ):
        for key, spans in _spans(json.loads(written)).items():
            pages[key] += 1
            if pages[key] <= _LEAST_PAGES or (
                not place % stride and len(samples[key]) < 8 * _SAMPLE
            ):
                samples[key].append((url_id, spans))
    for table in ("components", "component_links"):
        db.execute(f"DELETE FROM {table}")
    found = []
    for key, count in sorted(pages.items(), key=lambda each: (-each[1], each[0])):
        sample = samples[key][:: len(samples[key]) // _SAMPLE + 1]
        if count >= min(_LEAST_PAGES, total) and (links := _steady_links(db, sample)):
            found.append((key, count, sample[0], links))
    main = min(
        (
            each
            for each in found
            if each[0][1] in ("navigation", "header")
            and 2 * each[1] >= total
            and _to_real_pages(db, each[3]) > 1
        ),
        key=lambda each: (each[0][1] != "navigation", each[2][1][0].start),
        default=None,
    )
    for number, component in enumerate(found, 1):
        (selector, position), count, (example_id, _), links = component
        name = MAIN_MENU if component is main else _NAMES[position]
        row = (number, name, selector, position, count, example_id)
        db.execute("INSERT INTO components VALUES (?, ?, ?, ?, ?, ?)", row)
        db.executemany(
            "INSERT INTO component_links VALUES (?, ?, ?)",
            ((number, *link) for link in links.items()),
        )


def _to_real_pages(db: sqlite3.Connection, links: dict[int, str]) -> int:
    """A menu of the login and the basket is not the main one."""
    sql = "SELECT address FROM json_each(?) JOIN urls ON urls.id = value"
    addresses = db.execute(sql, (json.dumps(list(links)),))
    return sum(not is_kept_out_on_purpose(address) for (address,) in addresses)


def _spans(regions: list[tuple[str, str, int]]) -> dict[Key, list[range]]:
    spans = defaultdict(list)
    ends = [*(first for _, _, first in regions[1:]), 1 << 30]
    for (selector, position, first), end in zip(regions, ends, strict=False):
        if position != "content":
            spans[selector, position].append(range(first, end))
    return spans


def _steady_links(db: sqlite3.Connection, sample: list[tuple[int, list[range]]]) -> dict[int, str]:
    """By target, the anchors of the links that most copies have. A pager has none."""
    copies: Counter[int] = Counter()
    anchors: dict[int, str] = {}
    sql = (
        "SELECT target_id, anchor FROM links WHERE source_id = ? AND kind = 'link' ORDER BY ordinal"
    )
    for url_id, spans in sample:
        links = db.execute(sql, (url_id,)).fetchall()
        own = dict(link for span in spans for link in links[span.start : span.stop])
        copies.update(own.keys())
        anchors = own | anchors
    return {target: anchors[target] for target, count in copies.items() if 2 * count > len(sample)}
