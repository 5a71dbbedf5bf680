"""Find where each page of an earlier crawl went. That crawl is attached as `old`."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote

from superspider.audit.analysis.origins import Origins
from superspider.audit.analysis.redirect_map import first_temporary_hop
from superspider.model.urls.address import origin_of, path_of, target_of
from superspider.store.sql_functions import is_home

_FEWEST_WORDS = 8
"""A shorter text that two pages share proves nothing."""
_LONGEST_SUFFIX = 3
_STEM = 5
_PAGES = """
    SELECT id, address, text_hash, word_count, indexability_reason IS 'canonicalised'
    FROM {0}.urls JOIN {0}.response ON response.url_id = id
    LEFT JOIN {0}.content ON content.url_id = id LEFT JOIN {0}.indexing ON indexing.url_id = id
    WHERE internal AND status_code = 200 AND kind IN ('html', 'pdf')
    AND id NOT IN (SELECT url_id FROM {0}.chain)
"""
_CRAWLED = """
    SELECT id, coalesce(final_url, address), coalesce(redirect_hops, 0), endings.state, answer,
        status_code IN (301, 308) AND redirect_hops = 1
    FROM main.urls JOIN main.response ON response.url_id = id
    LEFT JOIN main.chain ON chain.url_id = id LEFT JOIN main.endings ON endings.url_id = id
    WHERE address = ?
"""
_PROBED = """
    SELECT at, hops, is_temporary, problem, status_code, status, noindex, canonical,
        word_count AND NOT hops AND NOT is_home(address) AND text_hash IS NOT ?2 AND text_hash IN (
            SELECT text_hash FROM main.probes WHERE name = 'unknown_url' AND status_code = 200)
    FROM main.probes WHERE name = 'baseline' AND address = ?1 AND done
"""


class Answer(NamedTuple):
    """What an old address gives today."""

    at: str
    hops: int
    is_temporary: bool
    is_known: bool
    failure: str | None
    """The status that it ends in, if that is no success."""
    kept_out: str | None = None
    """Why the page that a probe reached is not indexable."""
    is_probe: bool = False

    @property
    def fails(self) -> str:
        """The failure as a predicate, such as "gives 404"."""
        return f"{'ends in' if self.hops else 'gives'} {self.failure}"


@dataclass(slots=True)
class Move:
    old_id: int
    old: str
    own: str
    """The old address on the later crawl's origin."""
    text: str | None
    answer: Answer | None
    is_rehearsal: bool
    """A stand-in was asked, on which the redirects need not be in place yet."""
    new: str | None = None
    via: str | None = None
    new_id: int | None = None
    """Set if the later crawl has a page there."""
    relation: str | None = None
    """`paired` with that page, `merged` into it, or `unrelated` to it."""
    misled_to: str | None = None
    """The unrelated page that its address is sent to, though the page itself is at `new`."""

    def found_at(self, address: str, via: str) -> None:
        self.misled_to, self.new, self.via, self.relation = self.new, address, via, None

    @property
    def went_elsewhere(self) -> bool:
        return self.new not in (None, self.own if self.is_rehearsal else self.old)

    @property
    def has_moved(self) -> bool:
        return self.relation == "paired" and self.went_elsewhere

    @property
    def is_stranded(self) -> bool:
        """Its old address is dead, and no plan for the launch excuses that."""
        is_planned = self.is_rehearsal and self.via == "map" and self.new_id
        return bool(self.answer and self.answer.failure) and not is_planned


def find_moves(db: sqlite3.Connection, origins: Origins, planned: dict[str, str]) -> list[Move]:
    """For each page that is not, or may not be, at its address any more."""
    pages, texts = {}, {}
    for url_id, address, text in _pages(db, "main"):
        pages[address], texts[address] = url_id, text
    moves, stayed = [], set()
    both = origins.both
    for old_id, old, text in _pages(db, "old"):
        own, asked = on_origins(both, old), on_origins(origins.stand_ins, old)
        target = planned.get(old) and _where_planned(db, planned[old], both, origin_of(own))
        if asked in pages and target in (None, own):
            stayed.add(own)
            continue
        answer = _answer(db, old, text) if asked != old else None
        is_rehearsal = asked != old and not (answer and answer.hops)
        answer = answer if answer and answer.hops else _answer(db, asked, text)
        move = Move(old_id, old, own, text, answer, is_rehearsal)
        if target:
            move.new, move.via = target, "map"
            if is_rehearsal and not (answer and answer.hops) and not _row_at(db, target):
                move.answer = _answer(db, target, text)
        elif answer and answer.hops and not answer.failure:
            move.new, move.via = answer.at, "redirect"
        elif own in pages:
            move.new, move.via = own, "address"
        moves.append(move)
    _relate(db, moves, texts, stayed)
    free = pages.keys() - stayed - {move.new for move in moves if not move.text}
    free -= {move.new for move in moves if move.text == texts.get(move.new or "")}
    _infer(db, moves, free, "text", lambda move: move.text, texts.get)
    free -= {move.new for move in moves}
    _infer(
        db,
        moves,
        free,
        "address",
        lambda move: (last_part(move.old), _title(db, "old", move.old_id)),
        lambda address: (last_part(address), _title(db, "main", pages[address])),
    )
    _by_suffix(db, moves)
    anew = {move.new for move in moves if move.relation is None}
    _relate(db, [move for move in moves if move.new in anew], texts, stayed)
    return moves


def _suffixes(address: str) -> Iterator[tuple[str, str]]:
    """The ways to read it as a page's address and more, such as /post/ and feed/."""
    base, mark, query = address.partition("?")
    if mark:
        yield base, mark + query
    cuts = [m.start() for m in re.finditer("/", base.rstrip("/"))][3:]
    for cut in reversed(cuts[-_LONGEST_SUFFIX:]):
        yield base[: cut + 1], address[cut + 1 :]
        yield base[:cut], address[cut:]


def by_suffix(address: str, moved: Callable[[str], str | None]) -> str | None:
    """Where the address would be if it had moved along with the page that it extends."""
    for base, rest in _suffixes(address):
        if target := moved(base):
            return target + rest if rest[0] == "?" else f"{target.rstrip('/')}/{rest.lstrip('/')}"
    return None


def _pages(db: sqlite3.Connection, schema: str) -> Iterator[tuple[int, str, str | None]]:
    """With a text only if that can tell which page it is."""
    for url_id, address, text, words, is_copy in db.execute(_PAGES.format(schema)):
        yield url_id, address, text if (words or 0) >= _FEWEST_WORDS and not is_copy else None


def on_origins(origins: dict[str, str], address: str) -> str:
    origin = origins.get(origin_of(address)) if origins else None
    return origin + target_of(address) if origin else address


def _where_planned(db: sqlite3.Connection, target: str, both: dict[str, str], origin: str) -> str:
    """A map may name the host that is to go live, while the crawl is of staging."""
    sql = "SELECT 1 FROM main.urls WHERE address = ? AND internal AND profile_id"
    target = on_origins(both, target)
    elsewhere = origin + target_of(target)
    if elsewhere == target or not both or db.execute(sql, (target,)).fetchone():
        return target
    return elsewhere if db.execute(sql, (elsewhere,)).fetchone() else target


def _answer(db: sqlite3.Connection, address: str, text: str | None) -> Answer | None:
    if row := db.execute(_CRAWLED, (address,)).fetchone():
        url_id, at, hops, ending, answer, is_permanent = row
        is_temporary = hops and not is_permanent and first_temporary_hop(db, url_id)
        failure = str(answer) if ending == "broken" else None
        return Answer(at, hops, bool(is_temporary), ending != "unknown", failure)
    if row := db.execute(_PROBED, (address, text)).fetchone():
        at, hops, is_temporary, problem, code, status, noindex, canonical, is_catch_all = row
        is_known = not problem and code is not None and code not in (401, 403, 408)
        failure = str(code or status) if is_known and not 200 <= code < 300 else None
        failure = "too many redirects" if problem and "redirects" in problem else failure
        failure = failure or ("the page that any unknown address gets" if is_catch_all else None)
        is_copy = canonical and canonical != at
        kept_out = "noindex" if noindex else "canonicalised" if is_copy else None
        return Answer(
            at, hops, bool(is_temporary), is_known or bool(failure), failure, kept_out, True
        )
    return None


def _is_vacant(move: Move) -> bool:
    """Its address is dead, is no longer linked, or leads to an unrelated page."""
    answer = move.answer
    is_left = answer is None or bool(answer.failure) or (answer.is_probe and answer.is_known)
    return move.relation == "unrelated" or (move.new is None and is_left)


def _infer(
    db: sqlite3.Connection,
    moves: list[Move],
    free: set[str],
    via: str,
    old_key: Callable[[Move], Hashable],
    new_key: Callable[[str], Hashable],
) -> None:
    """Pair by a key that just one page lost, and just one of the `free` addresses gained."""
    lost, gained = defaultdict(list), defaultdict(list)
    for move in filter(_is_vacant, moves):
        lost[old_key(move)].append(move)
    for address in free if lost else ():
        if (key := new_key(address)) and key in lost:
            gained[key].append(address)
    is_skipped = "SELECT 1 FROM main.urls WHERE address = ? AND skip NOT NULL"
    for key, addresses in gained.items():
        move, *others = lost[key]
        if len(addresses) > 1 or others or db.execute(is_skipped, (move.own,)).fetchone():
            continue
        move.found_at(addresses[0], via)


def _by_suffix(db: sqlite3.Connection, moves: list[Move]) -> None:
    moved = {move.own: move.new for move in moves if move.new and not _is_vacant(move)}
    for move in filter(_is_vacant, moves):
        if (target := by_suffix(move.own, moved.get)) and _row_at(db, target):
            move.found_at(target, "address")


def _relate(
    db: sqlite3.Connection, moves: list[Move], texts: dict[str, str | None], stayed: set[str]
) -> None:
    """Of the pages that went to one address, at most one is that page."""
    arrivals = defaultdict(list)
    for move in moves:
        if move.new:
            arrivals[move.new].append(move)
    for address, group in arrivals.items():
        new_id = _row_at(db, address)
        text = texts.get(address)
        heir = None if address in stayed else _heir(db, group, text, new_id)
        for move in group:
            move.new_id = new_id
            is_alike = move is heir or (text and move.text == text) or _are_related(db, move)
            move.relation = "paired" if move is heir else "merged" if is_alike else "unrelated"


def _row_at(db: sqlite3.Connection, address: str) -> int | None:
    """The later crawl's URL there, unless it is broken. It may have been skipped."""
    sql = """
        SELECT id FROM main.urls LEFT JOIN main.endings ON url_id = id
        WHERE address = ? AND internal AND profile_id AND endings.state IS NOT 'broken'
    """
    row = db.execute(sql, (address,)).fetchone()
    return row[0] if row else None


def _heir(
    db: sqlite3.Connection, group: list[Move], text: str | None, new_id: int | None
) -> Move | None:
    address = str(group[0].new)
    if is_home(address):
        group = [move for move in group if is_home(move.old) or (text and move.text == text)]
    if len(group) == 1:
        return group[0]
    heading = _subject(db, "main", new_id)
    tests: list[Callable[[Move], object]] = [
        lambda move: move.own == address,
        lambda move: text and move.text == text,
        lambda move: heading and move.text and _subject(db, "old", move.old_id) == heading,
        lambda move: _slug(move.old) == _slug(address) and "?" not in move.old,
    ]
    return next((move for test in tests for move in group if test(move)), None)


def _are_related(db: sqlite3.Connection, move: Move) -> bool:
    """The target is a folder above it, or their addresses and headings share a word."""
    target = str(move.new)
    if is_home(target):
        return is_home(move.old)
    if path_of(move.old).startswith(path_of(target).rstrip("/") + "/"):
        return True
    ours = _stems(path_of(move.old), _subject(db, "old", move.old_id))
    return not ours.isdisjoint(_stems(_slug(target), _subject(db, "main", move.new_id)))


def _subject(db: sqlite3.Connection, schema: str, url_id: int | None) -> str:
    row = db.execute(f"SELECT h1 FROM {schema}.headings WHERE url_id = ?", (url_id,)).fetchone()
    return (row and row[0]) or ""


def _title(db: sqlite3.Connection, schema: str, url_id: int) -> object:
    row = db.execute(f"SELECT title FROM {schema}.title WHERE url_id = ?", (url_id,)).fetchone()
    return row and row[0]


def last_part(address: str) -> str:
    """The last segment of its path, and its query."""
    return _slug(address) + "".join(address.partition("?")[1:])


def _slug(address: str) -> str:
    return re.sub(r"\.\w{2,4}$", "", path_of(address).rstrip("/").rpartition("/")[2])


def _stems(*texts: str) -> set[str]:
    words = re.findall(r"[^\W\d_]{4,}", unquote(" ".join(texts)).casefold())
    return {word.removesuffix("s")[:_STEM] for word in words} - {"html", "index", "page"}
