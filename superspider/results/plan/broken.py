"""A broken URL, the redirects that end on it and the links to it are one cause."""

import json
import sqlite3
from collections import Counter, defaultdict

import numpy as np

from superspider.results.plan.cause import Cause
from superspider.results.plan.site import Site
from superspider.rules.registry import RULES
from superspider.rules.repair import Breakage
from superspider.store.file import CrawlFile

_IN_A_TEMPLATE = 3
_A_GROUP = 3
_ALONE = 10
# Those that follow from another come first, so that on one URL the other replaces them.
_BREAKING = sorted(
    (code for code, rule in RULES.items() if rule.breaks),
    key=lambda code: not RULES[code].folds_into,
)


class BrokenUrls:
    def __init__(self, file: CrawlFile) -> None:
        self._db = file.db
        sql = "SELECT url_id FROM findings WHERE code = ? AND severity <> 'info'"
        codes = {url_id: code for code in _BREAKING for (url_id,) in file.db.execute(sql, (code,))}
        self.root_by_id: dict[int, int] = {}
        self.root_by_address: dict[str, int] = {}
        self._ways: dict[int, list[int]] = defaultdict(list)
        """By root: itself, and the redirects that end on it."""
        self._answers: dict[int, str] = {}
        for url_id, address, final_id, answer in file.db.execute(
            "SELECT url_id, address, final_id, answer FROM endings JOIN urls ON id = url_id"
            " WHERE endings.state = 'broken' ORDER BY address"
        ):
            root = final_id or self._first_on_loop(url_id)
            if root in codes:
                self.root_by_id[url_id] = self.root_by_address[address] = root
                self._answers[root] = str(answer)
                self._ways[root].append(url_id)
        self.codes = {root: codes[root] for root in self._answers}
        self.folded: dict[int, Counter[str]] = defaultdict(Counter)

    def causes(self, site: Site) -> list[Cause]:
        linkers: dict[int, dict[int, str]] = defaultdict(dict)
        for url_id, root in self.root_by_id.items():
            linkers[root].update(self._db.execute(LINKERS, (url_id,)))
            if url_id != root:
                linkers[root][url_id] = "redirect"
        groups: dict[tuple[str, object], list[int]] = defaultdict(list)
        for root, code in self.codes.items():
            position = usual_position(linkers[root])
            is_shared = component_linking_to(self._db, self._ways[root]) is not None
            if _is_aside(root, linkers[root], site) and not is_shared:
                groups[code, "among variants"].append(root)
            elif RULES[code].breaks is Breakage.OUTAGE:
                groups[code, self._answers[root]].append(root)
            elif position not in (None, "content") and len(linkers[root]) >= _IN_A_TEMPLATE:
                groups[code, (root,)].append(root)
            else:
                groups[code, int(site.pattern[root])].append(root)

        chosen = []
        strays: dict[str, list[int]] = defaultdict(list)
        for (code, key), roots in groups.items():
            is_group = isinstance(key, int) and site.is_section(key) and len(roots) >= _A_GROUP
            if is_group or not isinstance(key, int):
                chosen.append(roots)
            else:
                strays[code] += roots
        for roots in strays.values():
            roots.sort(key=lambda root: -len(linkers[root]))
            chosen += [*([root] for root in roots[:_ALONE]), *filter(None, [roots[_ALONE:]])]
        return [self._cause(roots, linkers, site) for roots in chosen]

    def _cause(self, roots: list[int], linkers: dict[int, dict[int, str]], site: Site) -> Cause:
        pointing = {source: place for root in roots for source, place in linkers[root].items()}
        ids, position = np.array(roots), usual_position(pointing)
        code = self.codes[roots[0]]
        cause = Cause(code, ids, site.common_pattern(ids), position=position)
        cause.among_variants = all(_is_aside(root, linkers[root], site) for root in roots)
        cause.in_one_place = RULES[code].breaks is Breakage.OUTAGE or len(roots) == 1
        cause.reached = site.real(np.fromiter(pointing, np.int64))
        if len(roots) == 1:
            cause.component = component_linking_to(self._db, self._ways[roots[0]])
        for root in roots:
            cause.folded.update(self.folded[root])
        return cause

    def _first_on_loop(self, url_id: int) -> int:
        hops = "SELECT redirect_chain FROM chain JOIN urls ON id = url_id WHERE {} = ?"
        last = json.loads(self._db.execute(hops.format("id"), (url_id,)).fetchone()[0])[-1]
        loop = json.loads(self._db.execute(hops.format("address"), (last,)).fetchone()[0])
        first: int = self._db.execute(
            "SELECT id FROM urls WHERE address = ?", (min(loop),)
        ).fetchone()[0]
        return first


LINKERS = (
    "SELECT source_id, position FROM links WHERE target_id = ?1 AND source_id <> ?1"
    " AND kind NOT IN ('redirect', 'refresh')"
)


def _is_aside(root: int, linkers: dict[int, str], site: Site) -> bool:
    """It is a variant, or only variants link to it."""
    return bool(site.is_variant[root] or (linkers and site.is_variant[list(linkers)].all()))


def component_linking_to(db: sqlite3.Connection, targets: list[int]) -> str | None:
    """The most widespread one."""
    row = db.execute(
        "SELECT iif(name = selector, name, name || ' (' || selector || ')') FROM component_links"
        " JOIN components ON id = component_id WHERE target_id IN (SELECT value FROM json_each(?))"
        " ORDER BY name <> 'main menu', id",
        (json.dumps(targets),),
    ).fetchone()
    return row[0] if row else None


def usual_position(positions: dict[int, str]) -> str | None:
    """Of links in the page, where nine in ten stand."""
    placed = Counter(place for place in positions.values() if place != "redirect")
    for position, links in placed.most_common(1):
        if links >= 0.9 * placed.total() and position not in ("head", "body"):
            return position
    return None
