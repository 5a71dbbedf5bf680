"""The site's folders and its link graph, reduced to what a screen can show."""

from collections import Counter, defaultdict, deque
from itertools import takewhile
from operator import eq
from typing import Literal

from superspider.model.urls.address import origin_of
from superspider.results.query.cache import cached_for_the_whole
from superspider.results.query.charts import CHARTS, IS_PICTURED, OF_THE_SITE, has
from superspider.results.query.findings import finding_counts
from superspider.results.query.guard import quoted
from superspider.results.query.rows import Row
from superspider.results.query.summary import tally
from superspider.results.query.urls import JOINS, ORDER
from superspider.store.file import CrawlFile

Colour = Literal["indexability", "findings"]
MAX_NODES = 2000
_MAX_FOLDERS = 200
_MAX_SINGLES = 400
_LINKS_A_NODE = 40
_SITE_WIDE_PAGES = 10


class _Colouring:
    """A fault of most of the site would paint all of it, and so does not count."""

    def __init__(self, file: CrawlFile, colour: Colour) -> None:
        pages = tally(file)["pages"]
        self._chart = CHARTS["indexability" if colour == "indexability" else "health"]
        self._site_wide = {
            code: file.rules[code].title
            for code, (severity, urls, _) in finding_counts(file).items()
            if colour == "findings"
            and severity in ("error", "warning")
            and urls > max(pages / 2, _SITE_WIDE_PAGES)
        }
        errors, warnings = (has(severity, self._site_wide) for severity in ("error", "warning"))
        by_findings = f"""
            CASE WHEN {errors} THEN 'errors' WHEN {warnings} THEN 'warnings'
            WHEN urls.profile_id NOT IN (SELECT profile_id FROM gaps WHERE fact = 'content')
            THEN 'clean' END
        """
        state = by_findings if colour == "findings" else self._chart.sql
        self.sql = f"coalesce({state}, 'unknown')"

    def key(self, used: set[str]) -> Row:
        bars = {**self._chart.bars, "unknown": ("Not measured", "unknown")}
        if self._site_wide:
            bars["clean"] = "No other error or warning", "good"
        legend = [
            {"state": state, "label": label, "tone": tone}
            for state, (label, tone) in bars.items()
            if state in used
        ]
        return {"legend": legend, "site_wide": list(self._site_wide.values())}


def folders(file: CrawlFile, folder: str, colour: Colour, offset: int) -> Row:
    """What lies directly in a folder. The top is "", whose folders are the site's origins.

    With an `offset`, only the folders after that many of the largest.
    """
    if (folder, colour, offset, file.view) == ("", "indexability", 0, None):
        return top_folders(file)
    return _folders(file, folder, colour, offset)


@cached_for_the_whole
def top_folders(file: CrawlFile) -> Row:
    return _folders(file, "", "indexability", 0)


def _folders(file: CrawlFile, folder: str, colour: Colour, offset: int) -> Row:
    if not folder:
        ends = f"SELECT address FROM urls WHERE {OF_THE_SITE} ORDER BY address {{}} LIMIT 1"
        first, last = (file.scalar(ends.format(way)) for way in ("ASC", "DESC"))
        folder = f"{origin_of(first)}/" if first and origin_of(first) == origin_of(last) else ""
    colouring = _Colouring(file, colour)
    start = len(folder) + 1 if folder else len("https://") + 1
    rest = f"substr(urls.address, {start})"
    slash = f"instr({rest}, '/')"
    is_deeper = f"{slash} AND {slash} < instr({rest} || '?', '?')"
    # The top holds most URLs. The + has them read in the table's order, not by the index.
    address = "+urls.address" if folder.count("/") <= 3 else "urls.address"
    inside = (
        f"FROM urls {JOINS} WHERE {file.within()} AND {IS_PICTURED}"
        f" AND {address} >= ?1 AND {address} < ?1 || char(127)"
    )
    children: dict[str, Counter[str]] = defaultdict(Counter)
    loose: dict[str | None, Counter[str]] = defaultdict(Counter)
    for child, template, state, urls in file.db.execute(
        f"""
        SELECT child, iif(child = '', template, NULL), state, count(*) FROM (
            SELECT iif({is_deeper}, substr(urls.address, 1, {start - 1} + {slash}), '') AS child,
                   templating.template, {colouring.sql} AS state {inside} LIMIT -1
        ) GROUP BY 1, 2, 3
        """,
        (folder,),
    ):
        (children[child] if child else loose[template])[state] += urls
    if not folder and len(children) == 1:
        return _folders(file, next(iter(children)), colour, offset)
    largest = sorted(children, key=lambda child: (-children[child].total(), child))[offset:]
    found = [_tile("folder", child, children[child]) for child in largest[:_MAX_FOLDERS]]
    if smaller := largest[_MAX_FOLDERS:]:
        more = sum((children[child] for child in smaller), Counter[str]())
        found.append(_tile("more_folders", folder, more) | {"offset": offset + _MAX_FOLDERS})
    if offset:
        loose.clear()
    if sum(states.total() for states in loose.values()) > _MAX_SINGLES:
        if len(loose.keys() - {None}) > 1:
            found += (_template_tile(folder, name, states) for name, states in loose.items())
        else:
            found += _by_initial(file, folder, colouring, f"{inside} AND NOT ({is_deeper})")
    elif loose:
        sql = f"SELECT urls.address, {colouring.sql} {inside} AND NOT ({is_deeper}) ORDER BY 1"
        singles = file.db.execute(sql, (folder,))
        found += (_tile("page", address, Counter([state])) for address, state in singles)
    return {
        "folder": folder,
        "tiles": sorted(found, key=lambda tile: -tile["urls"]),
        **colouring.key({state for tile in found for state in tile["states"]}),
    }


def _template_tile(folder: str, template: str | None, states: Counter[str]) -> Row:
    if template is None:
        return _pages_tile(folder, states, "Other URLs here") | {"slice": "no_template"}
    return _pages_tile(folder, states, f"Like {template}", "template = " + quoted(template, "'"))


def _by_initial(file: CrawlFile, folder: str, colouring: _Colouring, loose: str) -> list[Row]:
    """Pages that are all alike, by the first character in which their names differ."""
    ends = f"SELECT min(urls.address), max(urls.address) {loose} AND urls.address > ?1"
    first, last = file.db.execute(ends, (folder,)).fetchone()
    length = sum(takewhile(bool, map(eq, first, last))) + 1
    start = f"substr(urls.address, 1, {length})"
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    sql = (
        f"SELECT *, count(*) FROM (SELECT {start}, {colouring.sql} {loose} LIMIT -1) GROUP BY 1, 2"
    )
    for initial, state, urls in file.db.execute(sql, (folder,)):
        groups[initial][state] = urls
    return [
        _pages_tile(
            folder,
            states,
            f"{initial.removeprefix(folder)}…" if initial != folder else "/",
            f"substr(address, 1, {length}) = " + quoted(initial, "'"),
        )
        for initial, states in groups.items()
    ]


def _pages_tile(folder: str, states: Counter[str], label: str, *conditions: str) -> Row:
    """Some pages that lie directly in the folder, with the slice and the conditions for them."""
    direct = f"substr(address, {len(folder) + 1}) NOT REGEXP '^[^?]*/'"
    more = {"label": label, "slice": "pictured", "where": [direct, *conditions]}
    return _tile("pages", folder, states) | more


def _tile(kind: str, address: str, states: Counter[str]) -> Row:
    return {"kind": kind, "address": address, "urls": states.total(), "states": dict(states)}


def link_graph(file: CrawlFile, centre: int | None, colour: Colour) -> Row:
    """The pages nearest to one, by default the start page, and the links among them."""
    everything = f"SELECT urls.id FROM urls {JOINS} WHERE {file.within()} AND {IS_PICTURED}"
    colouring = _Colouring(file, colour)
    first = centre or file.scalar(f"{everything} ORDER BY {ORDER} LIMIT 1")
    parents, links = _walk(file, first) if first else ({}, {})
    if centre is None and len(parents) < MAX_NODES:
        for (unreached,) in file.db.execute(f"{everything} LIMIT {MAX_NODES}"):
            if len(parents) < MAX_NODES:
                parents.setdefault(unreached, None)
    places = {url_id: place for place, url_id in enumerate(parents)}
    sql = (
        f"SELECT urls.address, title.title, {colouring.sql}, unique_inlinks FROM urls {JOINS}"
        " WHERE urls.id = ?"
    )
    nodes = []
    for url_id, parent in parents.items():
        address, title, state, inlinks = file.db.execute(sql, (url_id,)).fetchone()
        targets = [places[target] for target in links.get(url_id, ())]
        nodes.append(
            {
                "address": address,
                "title": title,
                "state": state,
                "unique_inlinks": inlinks,
                "parent": places[parent] if parent else None,
                "links": targets,
            }
        )
    total = file.scalar(f"SELECT count(*) FROM ({everything} LIMIT -1)")
    return {
        "nodes": nodes,
        "left_out": max(total - len(nodes), 0),
        **colouring.key({node["state"] for node in nodes}),
    }


def _walk(file: CrawlFile, first: int) -> tuple[dict[int, int | None], dict[int, list[int]]]:
    sql = (
        f"SELECT urls.id FROM links CROSS JOIN urls ON urls.id = target_id {JOINS}"
        " WHERE source_id = ?1 AND target_id <> ?1"
        f" AND links.kind IN ('link', 'redirect', 'refresh') AND {IS_PICTURED}"
        f" AND {file.within()} ORDER BY ordinal"
    )
    parents: dict[int, int | None] = {first: None}
    links = {}
    waiting = deque([first])
    while waiting:
        source = waiting.popleft()
        targets = list(dict.fromkeys(row[0] for row in file.db.execute(sql, (source,))))
        for target in targets:
            if target not in parents and len(parents) < MAX_NODES:
                parents[target] = source
                waiting.append(target)
        links[source] = [target for target in targets if target in parents][:_LINKS_A_NODE]
    return parents, links
