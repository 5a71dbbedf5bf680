"""One verdict for each indexable page of the earlier crawl: did it survive?"""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any

from superspider.audit.analysis.moves import Move
from superspider.results.compare.coverage import CrawlCoverage
from superspider.results.query.rows import Row
from superspider.rules.baseline import UNSEEN
from superspider.rules.redirect_map import TOO_MANY_HOPS
from superspider.store.file import CrawlFile

VERDICTS = {
    "lost": "Lost",
    "unrelated": "Sent to an unrelated page",
    "merged": "Merged with others",
    "changed": "Changed",
    "not_measured": "Not measured",
    "intact": "Intact",
}
_TEXT_KEPT = 0.75
_FEWEST_WORDS_LOST = 20
_CLICKS_DEEPER = 2
_SIDE = {
    "title": ("title",),
    "description": ("meta_description",),
    "headings": ("h1", "heading_count"),
    "content": ("word_count",),
    "structured_data": ("structured_data_types",),
    "annotations": ("hreflang_codes",),
    "graph": ("linking_pages", "crawl_depth"),
}
_FIELDS = [field for fields in _SIDE.values() for field in fields]
_STALE = """
    SELECT kind, source.address, left_behind.address, now, anchor
    FROM main.links JOIN left_behind ON left_behind.url_id = target_id
    JOIN main.urls AS source ON source.id = source_id
    WHERE kind IN ('link', 'canonical', 'hreflang') AND source.internal
    UNION ALL SELECT 'sitemap', sitemap_url, address, now, NULL
    FROM left_behind JOIN main.listing USING (url_id) WHERE in_sitemap
"""


def _side(schema: str, url_id: str) -> tuple[str, str]:
    """The columns and joins for one crawl's page. The last column names its unmeasured facts."""
    columns = [f"{schema}_{table}.{field}" for table, fields in _SIDE.items() for field in fields]
    columns.append(
        f"(SELECT group_concat(fact, ' ') FROM {schema}.gaps WHERE profile_id ="
        f" (SELECT profile_id FROM {schema}.urls WHERE id = {url_id}))"
    )
    joins = (
        f"LEFT JOIN {schema}.{t} AS {schema}_{t} ON {schema}_{t}.url_id = {url_id}" for t in _SIDE
    )
    return ", ".join(columns), " ".join(joins)


class Migration:
    def __init__(
        self, new: CrawlFile, moves: list[Move], left: dict[str, str], coverage: CrawlCoverage
    ) -> None:
        """The crawls are paired already. `left` says why each address has left the index."""
        self._db, self._left, self._coverage = new.db, left, coverage
        self._moves = {move.old_id: move for move in moves}
        self._unseen = {address for address, _ in new.db.execute(UNSEEN)} if moves else set()
        self._by_clicks = bool(new.scalar("SELECT 1 FROM old.search WHERE gsc_clicks"))
        self._links_compare = not (coverage.why_not_whole or coverage.why_unknown_before)
        self._pages: Counter[str] = Counter()
        self._weights: dict[str, float] = dict.fromkeys(VERDICTS, 0)
        self._departed = 0

    def rows(self) -> Iterator[tuple[object, ...]]:
        """As the `migration` table has them. None, if every page is where it was."""
        if not self._moves:
            return
        (was, was_joins), (now, now_joins) = _side("old", "old_id"), _side("main", "new_id")
        size = len(_FIELDS) + 1
        for old_id, old, address, clicks, score, rank, *values in self._db.execute(
            f"""
            SELECT old_id, url.address, pairs.address, gsc_clicks, old_graph.link_score,
                old_graph.pagerank, {was}, {now}
            FROM pairs JOIN old.urls AS url ON url.id = old_id
            JOIN old.indexing ON indexing.url_id = old_id
            JOIN old.response ON response.url_id = old_id
            LEFT JOIN old.search ON search.url_id = old_id {was_joins} {now_joins}
            WHERE url.internal AND indexability = 'indexable' AND status_code = 200
            AND kind IN ('html', 'pdf')
            """
        ):
            move = self._moves.get(old_id)
            verdict, losses, detail = self._judge(move, address, values[:size], values[size:])
            self._pages[verdict] += 1
            self._weights[verdict] += (clicks if self._by_clicks else rank) or 0
            answer = move.answer if move else None
            stayed = not move or (
                answer and answer.is_known and not (answer.hops or answer.failure)
            )
            self._departed += bool(move and (move.new or (answer and answer.failure)))
            yield (
                old,
                verdict,
                (move and move.new) or (address if stayed else None),
                move and move.via,
                answer.hops if answer else None if move else 0,
                json.dumps(list(losses)) if losses else "[]",
                " ".join([*detail, *losses.values()]) or None,
                clicks,
                score,
                values[0],
                values[2],
            )

    def stale_references(self) -> Iterator[tuple[object, ...]]:
        db = self._db
        db.execute("CREATE TEMP TABLE left_behind (url_id INTEGER PRIMARY KEY, address, now)")
        db.executemany(
            "INSERT OR IGNORE INTO left_behind SELECT id, address, ?2 FROM main.urls"
            " WHERE address = ?1 AND NOT EXISTS (SELECT 1 FROM main.indexing"
            " WHERE url_id = id AND indexability = 'indexable' AND internal)",
            (
                (address, move.new)
                for move in self._moves.values()
                for address in {move.old, move.own}
                if move.new not in (None, address)
            ),
        )
        if db.execute("SELECT 1 FROM left_behind").fetchone():
            yield from chain(db.execute(_STALE))

    def summary(self) -> Row | None:
        """Once the rows have been read. None if no page has left its address."""
        if not self._departed:
            return None
        is_weighed = any(self._weights.values())
        weights = self._weights if is_weighed else self._pages
        total = sum(weights.values())
        return {
            "pages": self._pages.total(),
            "departed": self._departed,
            "weighed_by": "clicks" if self._by_clicks else "link equity" if is_weighed else "pages",
            "verdicts": {
                verdict: {
                    "label": label,
                    "pages": self._pages[verdict],
                    "share": _percent(weights[verdict] / total),
                }
                for verdict, label in VERDICTS.items()
            },
        }

    def _judge(
        self, move: Move | None, address: str, was: list[Any], now: list[Any]
    ) -> tuple[str, dict[str, str], list[str]]:
        """The verdict, what the page lost with a sentence for each, and any other sentence."""
        answer = move.answer if move else None
        is_seen = move and (move.new_id or (answer and answer.at == move.new))
        if move and (move.misled_to or (move.relation == "unrelated" and is_seen)):
            sent = f"It is sent to {move.misled_to or move.new}, which does not replace it."
            return (
                "unrelated",
                {},
                [sent] + ["The page is at a new address."] * bool(move.misled_to),
            )
        if move and move.is_stranded and answer:
            who = "Its planned target" if move.via == "map" and answer.at == move.new else "It"
            found = [f"{who} {answer.fails}."]
            return "lost", {}, found + ["The page is at a new address."] * bool(move.new_id)
        if reason := self._left.get(address):
            return "lost", {}, [f"It is no longer indexable: {reason}."]
        losses = dict(_faults_of_the_way(move)) if move else {}
        if move and move.relation == "merged" and is_seen:
            return "merged", losses, ["Its new address is also that of another page."]
        if move and not move.new_id:
            if not (answer and answer.is_known) or answer.at != (move.new or answer.at):
                why = "Its target was not read." if move.new else "It was not fetched again."
                return "not_measured", losses, [why]
            if not self._links_compare or (answer.hops and not answer.is_probe):
                return "not_measured", losses, ["It answers, but the crawl did not read it."]
            return "changed", losses | {"inlinks": "Nothing links to it, so it was not read."}, []
        if address in self._unseen:
            return "not_measured", losses, ["Its new address was not read."]
        if was != now:
            losses |= self._losses(_measured(was), _measured(now))
        is_untested = move and (answer is None or (move.is_rehearsal and not answer.hops))
        if move and is_untested and move.has_moved:
            verdict = "changed" if losses else "intact" if move.via == "map" else "not_measured"
            return verdict, losses, ["No redirect from its old address was seen."]
        if not losses and "content" in (now[-1] or "").split():
            return "not_measured", losses, ["Its content could not be read."]
        return "changed" if losses else "intact", losses, []

    def _losses(self, was: Row, now: Row) -> Iterator[tuple[str, str]]:
        def both(field: str) -> tuple[Any, Any]:
            return (was[field], now[field]) if field in was and field in now else (None, None)

        for name, field, noun in (
            ("title", "title", "title"),
            ("description", "meta_description", "description"),
            ("headings", "h1", "H1"),
        ):
            before, after = both(field)
            if before and before != after:
                became = f"is now “{after}”" if after else "is gone"
                yield name, f"Its {noun} “{before}” {became}."
        before, after = both("heading_count")
        if before and before > 3 and after is not None and after * 2 < before:
            yield "headings", f"It has {after} of its {before} headings."
        before, after = both("word_count") if self._coverage.same_text_method else (None, None)
        if (
            before
            and after is not None
            and after < min(before * _TEXT_KEPT, before - _FEWEST_WORDS_LOST)
        ):
            yield "text", f"It has {after:,} of its {before:,} words."
        for name, field in (
            ("structured_data", "structured_data_types"),
            ("hreflang", "hreflang_codes"),
        ):
            before, after = both(field)
            if before != after and (
                gone := {*json.loads(before or "[]")} - {*json.loads(after or "[]")}
            ):
                yield name, f"Its {name.replace('_', ' ')} no longer has {', '.join(sorted(gone))}."
        if self._links_compare:
            before, after = both("linking_pages")
            if before and (after or 0) * 2 < before:
                yield "inlinks", f"Pages that link to it: {after or 0:,}, down from {before:,}."
            before, after = both("crawl_depth")
            if before is not None and after is not None and after - before >= _CLICKS_DEEPER:
                yield "depth", f"It is {after} clicks deep, and was {before}."


def _measured(values: list[Any]) -> Row:
    found = dict(zip(_FIELDS, values, strict=False))
    for gap in (values[-1] or "").split():
        table, _, field = gap.partition(".")
        for name in [field] if field else _SIDE.get(table, ()):
            found.pop(name, None)
    return found


def _faults_of_the_way(move: Move) -> Iterator[tuple[str, str]]:
    answer = move.answer
    if answer is None or not answer.is_known or answer.failure or not move.new:
        return
    if answer.at != move.new and (answer.hops or not move.is_rehearsal):
        way = f"leads to {answer.at} instead" if answer.hops else "does not redirect"
        yield "redirect", f"Its old address {way}."
    elif answer.is_temporary:
        yield "redirect", "Its redirect is not permanent."
    elif answer.hops >= TOO_MANY_HOPS:
        yield "redirect", f"It takes {answer.hops} redirects to arrive."


def _percent(share: float) -> float:
    """Never rounded to all or to nothing."""
    return min(max(round(100 * share, 1), 0.1), 99.9) if 0 < share < 1 else 100 * share
