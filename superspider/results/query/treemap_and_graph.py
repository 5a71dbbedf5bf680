"""The site's folders and its link graph, reduced to what a screen can show."""

import json
from collections import Counter, defaultdict, deque
from dataclasses import replace
from typing import Literal

from superspider.results.query.charts import CHARTS, OF_THE_SITE, has
from superspider.results.query.urls import JOINS, ORDER, Row
from superspider.store.file import CrawlFile

Colour = Literal["indexability", "findings"]
MAX_NODES = 2000
_MAX_FOLDERS = 200
_MAX_SINGLES = 60
_LINKS_A_NODE = 40
# Images, scripts and styles would drown the pages. That chart leaves them out too.
_IS_SHOWN = f"{OF_THE_SITE} AND ({CHARTS['indexability'].sql}) NOT NULL"
_FINDINGS = f"""
    CASE WHEN {has("error")} THEN 'errors' WHEN {has("warning")} THEN 'warnings'
    WHEN urls.profile_id NOT IN (SELECT profile_id FROM gaps WHERE fact = 'content')
    THEN 'clean' END
"""
_COLOURS = {
    "indexability": CHARTS["indexability"],
    "findings": replace(CHARTS["health"], sql=_FINDINGS),
}


def _state(colour: Colour) -> str:
    return f"coalesce({_COLOURS[colour].sql}, 'unknown')"


def _legend(colour: Colour, used: set[str]) -> list[Row]:
    bars = {**_COLOURS[colour].bars, "unknown": ("Not measured", "unknown")}
    return [
        {"state": state, "label": label, "tone": tone}
        for state, (label, tone) in bars.items()
        if state in used
    ]


def folders(file: CrawlFile, folder: str, colour: Colour) -> Row:
    """What lies directly in a folder. The top is "", whose folders are the site's origins."""
    start = len(folder) + 1 if folder else len("https://") + 1
    rest = f"substr(urls.address, {start})"
    slash = f"instr({rest}, '/')"
    tiles: dict[str, Counter[str]] = defaultdict(Counter)
    more: Counter[str] = Counter()
    for child, states in file.db.execute(
        f"""
        SELECT child, json_group_object(state, urls) FROM (
            SELECT child, state, count(*) AS urls FROM (
                SELECT iif({slash} AND {slash} < instr({rest} || '?', '?'),
                           substr(urls.address, 1, {start - 1} + {slash}), '') AS child,
                       {_state(colour)} AS state
                FROM urls {JOINS} WHERE {_IS_SHOWN}
                AND urls.address >= ?1 AND urls.address < ?1 || char(127) LIMIT -1
            ) GROUP BY 1, 2
        ) GROUP BY 1 ORDER BY child = '' DESC, sum(urls) DESC, 1
        """,
        (folder,),
    ):
        (tiles[child] if len(tiles) <= _MAX_FOLDERS else more).update(json.loads(states))
    if not folder and len(tiles) == 1:
        return folders(file, next(iter(tiles)), colour)
    loose = tiles.pop("", Counter())
    found = [_tile("folder", child, states) for child, states in tiles.items()]
    if loose.total() > _MAX_SINGLES:
        found.append(_tile("pages", folder, loose))
    elif loose:
        found += [
            _tile("page", address, Counter([state]))
            for address, state in file.db.execute(
                f"SELECT urls.address, {_state(colour)} FROM urls {JOINS} WHERE {_IS_SHOWN}"
                " AND urls.address >= ?1 AND urls.address < ?1 || char(127)"
                f" AND NOT ({slash} AND {slash} < instr({rest} || '?', '?')) ORDER BY 1",
                (folder,),
            )
        ]
    if more:
        found.append(_tile("more_folders", folder, more))
    return {
        "folder": folder,
        "tiles": sorted(found, key=lambda tile: -tile["urls"]),
        "legend": _legend(colour, {state for tile in found for state in tile["states"]}),
    }


def _tile(kind: str, address: str, states: Counter[str]) -> Row:
    return {"kind": kind, "address": address, "urls": states.total(), "states": dict(states)}


def link_graph(file: CrawlFile, centre: int | None, colour: Colour) -> Row:
    """The pages nearest to one, by default the start page, and the links among them."""
    everything = f"SELECT urls.id FROM urls {JOINS} WHERE {_IS_SHOWN}"
    first = centre or file.scalar(f"{everything} ORDER BY {ORDER} LIMIT 1")
    parents, links = _walk(file, first) if first else ({}, {})
    if centre is None and len(parents) < MAX_NODES:
        for (unreached,) in file.db.execute(f"{everything} LIMIT {MAX_NODES}"):
            if len(parents) < MAX_NODES:
                parents.setdefault(unreached, None)
    places = {url_id: place for place, url_id in enumerate(parents)}
    sql = (
        f"SELECT urls.address, title.title, {_state(colour)}, unique_inlinks FROM urls {JOINS}"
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
        "legend": _legend(colour, {node["state"] for node in nodes}),
    }


def _walk(file: CrawlFile, first: int) -> tuple[dict[int, int | None], dict[int, list[int]]]:
    sql = (
        f"SELECT urls.id FROM links CROSS JOIN urls ON urls.id = target_id {JOINS}"
        " WHERE source_id = ?1 AND target_id <> ?1"
        f" AND links.kind IN ('link', 'redirect', 'refresh') AND {_IS_SHOWN} ORDER BY ordinal"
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
