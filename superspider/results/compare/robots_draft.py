"""What a draft of robots.txt would do to a stored crawl's URLs."""

from contextlib import closing

import numpy as np
from numpy.typing import NDArray

from superspider.audit.analysis.edges import LINK, Edges
from superspider.model.errors import InputError
from superspider.model.robots.file import RobotsFile
from superspider.results.query.rows import Row
from superspider.store.file import CrawlFile
from superspider.store.robots_files import SiteFiles


def what_if(file: CrawlFile, draft: RobotsFile, agent: str) -> Row:
    """`cut_off` is null for a crawl that has no start page."""
    origin = file.scalar("SELECT origin FROM units WHERE scope = 'site'")
    if origin is None:
        raise InputError("That crawl has no URL of its site to test.")
    current = SiteFiles(file).robots(origin)
    size = file.scalar("SELECT max(id) + 1 FROM urls")
    open_now, open_then = np.ones(size, bool), np.ones(size, bool)
    found: Row = {"origin": origin, "agent": agent, "urls": 0, "blocked": [], "unblocked": []}
    for url_id, address in file.db.execute(
        "SELECT id, address FROM urls WHERE profile_id AND address >= ?1 || '/'"
        " AND address < ?1 || '0' ORDER BY address",
        (origin,),
    ):
        before, after = current and current.verdict(address, agent), draft.verdict(address, agent)
        assert after is not None
        open_now[url_id], open_then[url_id] = not before or before.allowed, after.allowed
        found["urls"] += 1
        if open_now[url_id] != after.allowed:
            row = {**_row(file, url_id), "line_number": after.line_number, "line": after.line}
            found["unblocked" if after.allowed else "blocked"].append(row)
    found["cut_off"] = None
    if file.meta.mode == "site":
        start = file.scalar("SELECT id FROM urls WHERE listed = 0")
        now, then = _reached(file, start, open_now), _reached(file, start, open_then)
        rows = (_row(file, url_id) for url_id in np.flatnonzero(now & ~then & open_then).tolist())
        found["cut_off"] = sorted(
            (r for r in rows if r.pop("internal")), key=lambda r: r["address"]
        )
    for row in (*found["blocked"], *found["unblocked"]):
        del row["internal"]
    return found


def _row(file: CrawlFile, url_id: int) -> Row:
    address, internal, indexability, in_sitemap = file.db.execute(
        "SELECT address, internal, indexability, in_sitemap FROM urls"
        " LEFT JOIN indexing ON indexing.url_id = id LEFT JOIN listing ON listing.url_id = id"
        " WHERE id = ?",
        (url_id,),
    ).fetchone()
    listed = None if in_sitemap is None else bool(in_sitemap)
    return {
        "address": address,
        "internal": internal,
        "indexability": indexability,
        "in_sitemap": listed,
    }


def _reached(file: CrawlFile, start: int, is_open: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """By links and redirects from the start URL, through open URLs alone."""
    onward = np.arange(len(is_open))
    for source, target in file.db.execute(
        "SELECT url_id, id FROM redirect JOIN urls ON address = redirect_url"
    ):
        onward[source] = target
    reached = np.zeros(len(is_open), bool)
    level = np.array([start])
    with closing(Edges(file.db, len(is_open))) as edges:
        while len(level := np.unique(level[is_open[level] & ~reached[level]])):
            reached[level] = True
            linked = (np.unique(b.targets[b.flags & LINK > 0]) for b in edges.of(level))
            level = np.concatenate([onward[level], *linked])
    return reached
