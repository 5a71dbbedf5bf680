"""A table of URLs: one filter of one tab, perhaps narrowed and sorted. It is read by windows."""

import json
import re
import struct
import zlib
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal
from urllib.parse import unquote

from superspider.audit.outcomes import Outcomes
from superspider.extract.dom import codec_of
from superspider.model.errors import InputError, unknown
from superspider.model.facts.text import unpack
from superspider.results.query.cache import cached_for_the_whole
from superspider.results.query.charts import find_slice
from superspider.results.query.columns import columns_in
from superspider.results.query.findings import detail_of, link_detail
from superspider.results.query.gaps import NOT_MEASURED, Gaps
from superspider.results.query.part import Part, members_of
from superspider.results.query.rows import Row
from superspider.results.query.tabs import view_in
from superspider.results.query.urls import JOINS, ORDER, ROWS, rows_by_id, source_of
from superspider.store.file import CrawlFile

_BATCH = 5000
_AROUND = 60
_LONGEST_LIKE = 100
_SEARCHED = ("urls.address", "title.title", "meta_description", "headings.h1")
# SQLite passes over most rows by itself, which is five times as fast as asking `holds`.
_MAY_HOLD = """
    SELECT id FROM urls WHERE address LIKE :like OR instr(address, '%')
    UNION ALL SELECT url_id FROM title WHERE title LIKE :like
    UNION ALL SELECT url_id FROM description WHERE meta_description LIKE :like
    UNION ALL SELECT url_id FROM headings WHERE h1 LIKE :like
"""
_BODIES = {
    "text": "(SELECT body FROM texts WHERE hash = content.text_hash)",
    "source": "(SELECT body FROM sources WHERE url_id = urls.id)",
}


@dataclass(frozen=True)
class Selection:
    tab: str | None = None
    """By default `internal`; or with a condition or a gap, every URL."""
    filter: str = "all"
    search: str = ""
    search_in: Literal["fields", "text", "source"] = "fields"
    """`fields` are the address, title, description and H1."""
    segment: str | None = None
    folder: str | None = None
    """The start of an address."""
    slice: str | None = None
    """A bar of a chart, such as `status:4xx`."""
    item: str | None = None
    """The id of an item of the plan."""
    sort: str | None = None
    descending: bool = False
    where: str | None = None
    """A condition on the columns of `urls`."""
    gap: str | None = None
    """A rule's code, for the URLs on which it was not measured."""

    @property
    def part(self) -> Part:
        return Part(self.segment, self.folder, self.where)


def decoded_source(packed: bytes, encoding: str | None) -> str:
    return zlib.decompress(packed).decode(codec_of(encoding or "utf-8"), "replace")


@cached_for_the_whole
def usual_order(file: CrawlFile) -> bytes:
    import numpy as np

    ids = file.db.execute(f"SELECT id FROM urls ORDER BY {ORDER}")
    return np.fromiter((row[0] for row in ids), "<u4").tobytes()


class UrlTable:
    def __init__(
        self, file: CrawlFile, selection: Selection, columns: Sequence[str] | None = None
    ) -> None:
        """Refuses an unknown name."""
        self._file = file
        self._selection = selection
        tab = selection.tab or "internal"
        self._view = view_in(file, f"{tab}:{selection.filter}")
        known = columns_in(file)
        self.keys = list(dict.fromkeys(["address", *(columns or self._view.keys(file))]))
        for key in (*self.keys, selection.sort or "address"):
            if key not in known:
                raise unknown("column", key, known)
        self._pattern = re.compile(r"\s+".join(map(re.escape, selection.search.split())), re.I)
        self._in_body = bool(self._pattern.pattern) and selection.search_in in _BODIES
        self._where = " AND ".join(f"({part})" for part in self._conditions())
        self.left_out = 0
        """After `ids`: the URLs that a condition could not judge, for want of a measurement."""
        self.name = f"{self._view.tab.id}_{self._view.filter}"
        self.rule = self._view.name if self._view.is_rule else self._rule_of_item()
        self.labels = {
            **{key: known[key].label for key in self.keys},
            **({"detail": "Detail"} if self.rule or selection.gap else {}),
            **({"match": "Match"} if self._in_body else {}),
        }

    def ids(self) -> Sequence[int]:
        """The costly part. A front end keeps it, and asks for the rows of a few at a time."""
        import numpy as np

        within = self._file.within()
        if part := self._selection.part:
            mask, self.left_out = members_of(self._file, part)
            self._file.db.create_function("is_selected", 1, mask.__getitem__)
            within += f" AND urls.id < {len(mask)} AND is_selected(urls.id)"
        sql = f"SELECT urls.id FROM urls {JOINS} WHERE {within} AND {self._where}"
        bound = {"name": self._view.name, "sort": self._selection.sort}
        # LIKE knows the cases of ASCII letters only, so any other character is a wildcard.
        bound["like"] = re.sub(r"[^!-~]+", "%", f" {self._selection.search[:_LONGEST_LIKE]} ")
        if self._selection.sort:
            sql += f" ORDER BY {self._sorted_by(self._selection.sort)} NULLS LAST, {ORDER}"
        else:
            sql += " LIMIT -1"  # Merged into the query below, it would keep its unused joins.
        # One value for all rows is several times as fast as a row for each.
        (found,) = self._file.db.execute(f"SELECT group_concat(id) FROM ({sql})", bound).fetchone()
        ids = np.fromstring(found or "", np.uint32, sep=",")
        if not self._selection.sort:
            order = np.frombuffer(usual_order(self._file), "<u4").astype(np.uint32)
            ids = order[np.isin(order, ids)]
        return array("I", ids.tobytes())

    def rows(self, ids: Sequence[int] | None = None) -> Iterator[Row]:
        ids = self.ids() if ids is None else ids
        for start in range(0, len(ids), _BATCH):
            for url_id, row in rows_by_id(self._file, ids[start : start + _BATCH], self.keys):
                if "detail" in self.labels:
                    row["detail"] = self._detail(url_id)
                if self._in_body:
                    row["match"] = self._match(url_id)
                yield row

    def rows_with_gaps(self, ids: Sequence[int]) -> Iterator[tuple[Row, list[str]]]:
        """Each row, and the keys that are null in it because they were not measured."""
        gaps = Gaps(self._file)
        for start in range(0, len(ids), _BATCH):
            batch = ids[start : start + _BATCH]
            for row, keys in zip(self.rows(batch), gaps.keys_of(batch, self.keys), strict=True):
                yield row, [key for key in keys if row[key] is None]

    def spelt_out(self, ids: Sequence[int]) -> Iterator[Row]:
        """For a spreadsheet, where a blank would read as "absent"."""
        for row, lacking in self.rows_with_gaps(ids):
            yield row | dict.fromkeys(lacking, NOT_MEASURED)

    def _conditions(self) -> Iterator[str]:
        chosen, config, db = self._selection, self._file.config, self._file.db
        if chosen.filter != "all":
            yield self._view.where
        elif chosen.item or chosen.gap:  # Their URLs may lie in several tabs.
            yield "1"
        else:
            yield ROWS if chosen.where is not None and not chosen.tab else self._view.where
        if chosen.gap:
            if chosen.gap not in self._file.rules:
                raise unknown("rule", chosen.gap, self._file.rules)
            yield Outcomes(self._file).unmeasured_sql(chosen.gap)
        if chosen.item:
            db.create_function("in_item", 1, set(self._item_ids).__contains__)
            yield "in_item(urls.id)"
        if chosen.slice:
            yield find_slice(chosen.slice)[1]
        if self._in_body:
            if chosen.search_in == "source" and not config.store_html:
                raise InputError("This crawl kept no HTML. Crawl with --store-html to search it.")
            db.create_function("holds", 2, lambda *body: self._find(*body) is not None)
            yield f"holds({_BODIES[chosen.search_in]}, document.encoding)"
        elif self._pattern.pattern:
            db.create_function("holds", -1, self._in_fields)
            yield f"urls.id IN ({_MAY_HOLD}) AND holds({', '.join(_SEARCHED)})"

    def _in_fields(self, address: str, *texts: str | None) -> bool:
        fields = "\0".join(
            filter(None, (address, unquote(address) if "%" in address else None, *texts))
        )
        return self._pattern.search(fields) is not None

    def _find(self, packed: bytes | None, encoding: str | None) -> re.Match[str] | None:
        if packed is None:
            return None
        is_text = self._selection.search_in == "text"
        return self._pattern.search(unpack(packed) if is_text else decoded_source(packed, encoding))

    def _match(self, url_id: int) -> str | None:
        body = _BODIES[self._selection.search_in]
        sql = f"SELECT {body}, document.encoding FROM urls {JOINS} WHERE urls.id = ?"
        if found := self._find(*self._file.db.execute(sql, (url_id,)).fetchone()):
            start = max(found.start() - _AROUND // 3, 0)
            return "…" * (start > 0) + " ".join(found.string[start : found.end() + _AROUND].split())
        return None

    def _detail(self, url_id: int) -> str | None:
        sql = "SELECT hits, evidence FROM findings WHERE url_id = ? AND code = ?"
        found = self._file.db.execute(sql, (url_id, self.rule)).fetchone()
        if found:
            return detail_of(self._file.rules[str(self.rule)].says, *found)
        if self._selection.gap:
            return self._outcomes.of(url_id, self._selection.gap)[1]
        # The item's other URLs suffer from the first.
        target = self._item_ids[0] if self._selection.item else None
        return link_detail(self._file, url_id, target) if target else None

    @cached_property
    def _outcomes(self) -> Outcomes:
        return Outcomes(self._file)

    @cached_property
    def _item_ids(self) -> list[int]:
        item = self._selection.item
        if (packed := self._file.scalar("SELECT url_ids FROM plan WHERE id = ?", item)) is None:
            raise InputError(f"The plan has no item {item!r}.")
        return [url_id for (url_id,) in struct.iter_unpack("<I", packed)]

    def _rule_of_item(self) -> str | None:
        sql = "SELECT json_extract(item, '$.code') FROM plan WHERE id = ?"
        code: str | None = self._file.scalar(sql, self._selection.item)
        return code

    def _sorted_by(self, key: str) -> str:
        sql, reader = source_of(self._file, key, ":sort")

        def as_shown(stored: Any) -> Any:
            value = stored if stored is None or reader is None else reader(stored)
            if isinstance(value, list):
                return len(value) if key == "issues" else json.dumps(value) if value else None
            return value

        self._file.db.create_function("as_shown", 1, as_shown)
        direction = "DESC" if self._selection.descending else "ASC"
        return f"{sql if reader in (None, bool) else f'as_shown({sql})'} COLLATE NOCASE {direction}"
