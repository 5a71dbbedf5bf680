"""The stored plan, read as tickets that a developer can act on alone."""

import json
import os
import shlex
import subprocess
from array import array
from collections.abc import Iterator, Sequence
from typing import Any, Literal

from superspider.model.errors import InputError, unknown
from superspider.model.phrases import clipped, readable
from superspider.results.plan.remedies import KEYS, Subject, remedies
from superspider.results.query.crawl import Crawl
from superspider.results.query.findings import example, link_detail
from superspider.results.query.rows import Row
from superspider.results.query.urls import rows_by_id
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
        if self._file.view:
            self._items = [item for item in map(self._narrowed, self._items) if item["url_count"]]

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
                example(row["address"], rule.says, len(hits), hits)
                for _, row, hits in subjects[:_EXAMPLES]
            ]
            + self._links_to(int(self._all_ids(id)[0][0]), ids[item["findings"] :]),
            "also_affected": others,
            "remedies": made[:most_remedies],
            "verify": self._verify(item, [s.row["address"] for s in subjects[:_EXAMPLES]], others),
        }

    def urls(self, id: str, offset: int = 0, limit: int | None = None) -> Iterator[str]:
        """Those with the finding, then those that suffer from it; each by importance."""
        return self._addresses(self._ids(id)[offset:][:limit])

    def _ids(self, id: str) -> Sequence[int]:
        import numpy as np

        ids, is_within = self._all_ids(id)
        return array("I", ids[is_within].astype(np.uint32).tobytes())

    def _all_ids(self, id: str) -> tuple[Any, Any]:
        """An item's URLs, and for each whether it is in the part that is looked at."""
        import numpy as np

        ids = np.frombuffer(self._file.scalar("SELECT url_ids FROM plan WHERE id = ?", id), "<u4")
        view = self._file.view
        return ids, np.frombuffer(view.mask, np.bool_)[ids] if view else np.ones(len(ids), np.bool_)

    def _narrowed(self, item: Row) -> Row:
        """Its rank stays that in the whole site. Its own title would name URLs of other parts."""
        _, is_within = self._all_ids(item["id"])
        if is_within.all():
            return item
        findings = int(is_within[: item["findings"]].sum())
        narrowed = {**item, "url_count": int(is_within.sum()), "findings": findings, "folded": {}}
        if item["findings"] > 1:
            narrowed["title"] = self._file.rules[item["code"]].title
        return narrowed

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
        details = (link_detail(self._file, each, target) for each in sources[:3])
        return [
            {"address": page, "detail": detail, "sentences": [detail]}
            for page, detail in zip(self._addresses(sources[:3]), details, strict=True)
            if detail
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
        if not count:
            return f"linked from {others:,} URL{'s' * (others > 1)} here"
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
        return clipped(readable(text), 100)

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
        if isinstance(rule, SiteRule) and rule.needs_logs:
            words = ["logs", "NEWER.log", "--load-crawl", "NEWER_CRAWL"]
        elif linking and others and item["findings"] <= 1:
            words = ["recheck", *others, "--rule", ",".join(linking), "--load-crawl", folder]
        elif not needs_crawl:
            words = ["recheck", *(own or others), "--rule", rule.code, "--load-crawl", folder]
        else:
            words = ["again", folder]
        return (subprocess.list2cmdline if os.name == "nt" else shlex.join)(["superspider", *words])
