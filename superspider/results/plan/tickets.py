"""The stored plan, read as tickets that a developer can act on alone."""

import json
import os
import shlex
import subprocess
from array import array
from collections.abc import Iterator, Sequence
from typing import Literal

from superspider.model.errors import InputError, unknown
from superspider.results.plan.remedies import KEYS, Subject, remedies
from superspider.results.query.crawl import Crawl
from superspider.results.query.findings import detail_of
from superspider.results.query.urls import Row, rows_by_id
from superspider.rules.registry import RULES, UNITS, SiteRule

Order = Literal["priority", "quick_wins"]
FORMULA = "100 × severity × critical multiplier × √reach × importance, from 1 to 100"
_EXAMPLES = 5
_QUICK = 2
_LINKING = ("link_to_broken_page", "image_broken", "broken_internal_resource")


class Plan:
    def __init__(self, crawl: Crawl) -> None:
        if crawl.analysed_at is None:
            raise InputError("The plan is made when the crawl ends.")
        self._crawl = crawl
        self._file = crawl.file
        rows = self._file.db.execute("SELECT rank, item FROM plan ORDER BY rank")
        self._items = [{"rank": rank, **json.loads(item)} for rank, item in rows]

    def items(self, order: Order = "priority") -> list[Row]:
        """Without their details. Quick wins are the easy ones, by impact for their effort."""
        items = self._items
        if order == "quick_wins":
            easy = (item for item in items if item["effort"] <= _QUICK and item["score"] > 1)
            items = sorted(easy, key=lambda item: -item["impact"] / item["effort"])
        return [self._described(item) for item in items]

    def ticket(self, id: str, most_remedies: int = 10) -> Row:
        item = next((each for each in self._items if each["id"] == id), None)
        if item is None:
            raise unknown("plan item", id, [each["id"] for each in self._items] or ["none"])
        rule, ids = self._file.rules[item["code"]], self._ids(id)
        subjects = self._subjects(item, ids[: min(item["findings"], max(most_remedies, _EXAMPLES))])
        is_todays = rule is RULES.get(rule.code)  # A remedy is made from the evidence.
        made = remedies(self._file, rule.code, subjects[:most_remedies]) if is_todays else []
        others = list(self._addresses(ids[item["findings"] :][:_EXAMPLES]))
        return {
            **self._described(item),
            "why": rule.why,
            "examples": [
                {
                    "address": row["address"],
                    "detail": detail_of(rule.says, len(hits), json.dumps(hits)),
                }
                for _, row, hits in subjects[:_EXAMPLES]
            ]
            + self._links_to(ids[0], ids[item["findings"] :]),
            "also_affected": others,
            "remedies": made[:most_remedies],
            "verify": self._verify(item, [s.row["address"] for s in subjects[:_EXAMPLES]], others),
        }

    def urls(self, id: str, offset: int = 0, limit: int | None = None) -> Iterator[str]:
        """Those with the finding, then those that suffer from it; each by importance."""
        return self._addresses(self._ids(id)[offset:][:limit])

    def _ids(self, id: str) -> Sequence[int]:
        import numpy as np

        packed = self._file.scalar("SELECT url_ids FROM plan WHERE id = ?", id)
        return array("I", np.frombuffer(packed, "<u4").astype(np.uint32).tobytes())

    def _addresses(self, ids: Sequence[int]) -> Iterator[str]:
        sql = "SELECT address FROM json_each(?) CROSS JOIN urls ON urls.id = value"
        return (address for (address,) in self._file.db.execute(sql, (json.dumps(list(ids)),)))

    def _subjects(self, item: Row, ids: Sequence[int]) -> list[Subject]:
        sql = "SELECT evidence FROM findings WHERE url_id = ? AND code = ?"
        subjects = []
        for url_id, row in rows_by_id(self._file, ids, KEYS):
            hits = json.loads(self._file.scalar(sql, url_id, item["code"]))
            own = [hit for hit in hits if any(value in item["shared"] for value in hit.values())]
            subjects.append(Subject(url_id, row, own or hits))
        return subjects

    def _links_to(self, target: int, sources: Sequence[int]) -> list[Row]:
        """Where in their pages the first links to a broken URL stand."""
        sql = (
            "SELECT source.address, line, anchor, target.address FROM links"
            " JOIN urls AS source ON source.id = source_id JOIN urls AS target ON target.id = ?2"
            " WHERE source_id = ?1 AND +target_id = ?2 AND line"
        )
        found = (self._file.db.execute(sql, (each, target)).fetchone() for each in sources[:3])
        return [
            {
                "address": page,
                "detail": f"Link{f' “{anchor}”' if anchor else ''} to {to}, on line {line}",
            }
            for page, line, anchor, to in filter(None, found)
        ]

    def _described(self, item: Row) -> Row:
        rule = self._file.rules[item["code"]]
        return {
            "title": rule.title,  # Unless it has one of its own.
            **item,
            **{key: getattr(rule, key) for key in ("tab", "filter", "fix")},
            "rule_title": rule.title,
            "where": self._where(item),
            "folded": [
                {"code": code, "title": self._file.rules[code].title, "findings": count}
                for code, count in item["folded"].items()
            ],
        }

    def _where(self, item: Row) -> str:
        count, others = item["findings"], item["url_count"] - item["findings"]
        if self._file.rules[item["code"]].scope in ("site", "host"):
            return "the whole site" if count == 1 else f"{count} hosts"
        where = f"{count:,} URLs" + (f" like {item['pattern']}" if item["pattern"] else "")
        if count == 1:
            where = self._short(next(self.urls(item["id"], 0, 1)))
            where = "the home page" if where == "/" else where
        place = f" in the {item['position']}" if item["position"] not in (None, "content") else ""
        if item["shared"]:
            more = f" and {len(item['shared']) - 1} more" * (len(item["shared"]) > 1)
            return f"{where}, all with “{self._short(item['shared'][0])}”{more}{place}"
        if others:
            return f"{where}, linked from {others:,} other URL{'s' * (others > 1)}{place}"
        return where

    def _short(self, text: str) -> str:
        origin = self._crawl.origin
        text = text.removeprefix(origin) if origin and text.startswith(f"{origin}/") else text
        return text if len(text) <= 100 else f"{text[:99]}…"

    def _verify(self, item: Row, own: list[str], others: list[str]) -> str:
        """A broken link may be fixed at either end, so it is checked on the pages that hold it."""
        rule, folder = self._file.rules[item["code"]], str(self._crawl.path.parent)
        linking = [code for code in _LINKING if code in item["folded"]]
        needs_crawl = isinstance(rule, SiteRule) and (
            rule.compares
            or rule.needs_whole_site
            or rule.needs_start
            or rule.scope in UNITS
            or rule.is_event
            or rule.needs_map
            or rule.tab == "sitemaps"
        )
        if linking and others and item["findings"] == 1:
            words = ["recheck", *others, "--rule", ",".join(linking), "--load-crawl", folder]
        elif not needs_crawl:
            words = ["recheck", *own, "--rule", rule.code, "--load-crawl", folder]
        else:
            words = [*self._crawl_again(), "--baseline", folder]
        return (subprocess.list2cmdline if os.name == "nt" else shlex.join)(["superspider", *words])

    def _crawl_again(self) -> list[str]:
        file, config = self._file, self._file.config
        hosted, mode, target = file.meta.hosted, file.meta.mode, file.meta.target
        words = [{"site": "crawl"}.get(mode, mode), target]
        if file.scalar("SELECT 1 FROM map_rows"):
            words = ["redirects", target]
        elif hosted and hosted["folder"]:
            words = [hosted["folder"], *["--base-url", target] * ("://" in target)]
        elif hosted:
            words = ["demo"]
        elif mode == "list" and "://" in target:
            given = file.db.execute(
                "SELECT address FROM urls WHERE listed NOT NULL ORDER BY listed"
            )
            words = ["page", *(address for (address,) in given.fetchmany(50))]
        return [*words, *["--no-external"] * config.no_external]
