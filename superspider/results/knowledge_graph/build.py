"""Make the graph of a stored crawl."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import count
from urllib.parse import unquote

from pydantic_core import from_json

from superspider.model.facts.markup import StructuredData
from superspider.model.facts.page import HYPERLINK, Heading
from superspider.model.facts.text import spaced, unpack_lines
from superspider.model.urls.address import path_of
from superspider.results.knowledge_graph.entities import entities
from superspider.results.knowledge_graph.store import SiteGraph, stamp_of
from superspider.results.query.crawl import Crawl
from superspider.store import tables

_PASSAGE = re.compile(r"\S.{0,1200}(?:\Z|(?=\n))|\S.{0,1200}(?=\s)|\S{1,1200}", re.DOTALL)
_PAGE_KEYS = "url title description language word_count depth link_score indexability".split()
_IN_ORDER = """
    SELECT id FROM urls JOIN response ON response.url_id = id JOIN content USING (url_id)
    JOIN redirect USING (url_id) JOIN title USING (url_id) JOIN description USING (url_id)
    JOIN document USING (url_id) LEFT JOIN indexing USING (url_id)
    WHERE internal AND status_code = 200 AND redirect_url IS NULL
    AND text_hash IN (SELECT hash FROM texts)
    ORDER BY indexability IS NOT 'indexable', turn
"""
_PAGES = """
    SELECT urls.id, address, title, meta_description, language, word_count, crawl_depth, link_score,
           indexability, body, outline, blocks <> '[]'
    FROM json_each(?) CROSS JOIN urls ON urls.id = value JOIN content ON content.url_id = urls.id
    JOIN texts ON hash = text_hash JOIN title USING (url_id) JOIN description USING (url_id)
    JOIN document USING (url_id) LEFT JOIN headings USING (url_id)
    LEFT JOIN structured_data USING (url_id) LEFT JOIN graph USING (url_id)
    LEFT JOIN indexing USING (url_id) ORDER BY json_each.rowid
"""
_LINKS = f"""
    INSERT OR IGNORE INTO edges
    SELECT source_id, 'LINKS_TO', target.id, anchor FROM pages AS source
    CROSS JOIN crawl.links ON source_id = source.id
    LEFT JOIN crawl.endings ON url_id = target_id
    CROSS JOIN pages AS target ON target.id = coalesce(final_id, target_id)
    WHERE links.kind = '{HYPERLINK}' AND target.id <> source_id ORDER BY source.id, ordinal
"""
# It is a scratch file until it is saved.
_SET_UP = """
    PRAGMA journal_mode = OFF;
    PRAGMA temp.journal_mode = OFF;
    PRAGMA cache_size = -64000;
    INSERT INTO search (search, rank) VALUES ('hashsize', 32000000);
    INSERT INTO search (search, rank) VALUES ('automerge', 0);
    CREATE TEMP TABLE indexed (hash INTEGER PRIMARY KEY);
    CREATE TEMP TABLE pages (id INTEGER PRIMARY KEY);
"""
_NODE, _EDGE, _PASSAGE_ROW, _WORDS = _INSERTS = (
    "INSERT OR IGNORE INTO nodes VALUES (?, ?, ?, ?, ?)",
    "INSERT OR IGNORE INTO edges VALUES (?, ?, ?, ?)",
    "INSERT INTO passages VALUES (?, ?, ?, ?, ?)",
    "INSERT INTO search (rowid, title, heading, text) VALUES (?, ?, ?, ?)",
)
_BATCH = 200
_TOLD_EVERY = 1000


class GraphBuilder:
    def __init__(self, crawl: Crawl) -> None:
        self._crawl = crawl
        self._rows: dict[str, list[tuple[object, ...]]] = {sql: [] for sql in _INSERTS}
        self._passages = count(1)

    def build(self, announce: Callable[[str], None] = lambda _: None) -> SiteGraph:
        file, graph = self._crawl.file, SiteGraph()
        self._db = graph.db
        self._db.executescript(_SET_UP)
        self._db.execute("ATTACH ? AS crawl", (f"{file.source.resolve().as_uri()}?mode=ro",))
        self._db.execute("INSERT INTO origin VALUES (?)", (stamp_of(file.path),))
        self._ids = count((file.scalar("SELECT max(id) FROM urls") or 0) + 1)
        in_order = json.dumps([url_id for (url_id,) in file.db.execute(_IN_ORDER)])
        self._db.execute("INSERT INTO pages SELECT value FROM json_each(?)", (in_order,))
        pages = self._db.execute("SELECT count(*) FROM pages").fetchone()[0]
        for done, row in enumerate(file.db.execute(_PAGES, (in_order,))):
            if not done % _TOLD_EVERY:
                announce(f"Indexing the text of {pages:,} pages, {100 * done // pages}%")
            url_id, *values, body, stored_outline, has_blocks = row
            page = dict(zip(_PAGE_KEYS, values, strict=True))
            self._rows[_NODE].append((url_id, page["url"], "Page", tables.to_json(page), ""))
            headings = (Heading(*each) for each in from_json(stored_outline or "[]"))
            outline = [heading for heading in headings if heading.starts_at is not None]
            self._add_sections(
                url_id, page["url"], page["title"] or "", outline, unpack_lines(body)
            )
            if has_blocks and (data := tables.load(file.db, StructuredData, url_id)):
                self._add_entities(url_id, page["url"], data)
            if len(self._rows[_NODE]) > _BATCH:
                self._write()
        self._write()
        announce("Indexing the links")
        self._db.execute(_LINKS)
        self._db.commit()
        self._db.execute("DETACH crawl")
        return graph

    def _write(self) -> None:
        """Many rows of one table at a time are quicker than one of each in turn."""
        for sql, rows in self._rows.items():
            self._db.executemany(sql, rows)
            rows.clear()

    def _entity(self, key: str, properties: object) -> int:
        """The first to name it describes it."""
        row = (next(self._ids), key, "Entity", tables.to_json(properties), "")
        if self._db.execute(_NODE, row).rowcount:
            return row[0]
        return int(self._db.execute("SELECT id FROM nodes WHERE key = ?", (key,)).fetchone()[0])

    def _join(self, source: int, kind: str, target: int, label: str = "") -> None:
        self._rows[_EDGE].append((source, kind, target, label))

    def _add_sections(
        self, page_id: int, address: str, title: str, outline: list[Heading], lines: list[str]
    ) -> None:
        seen: Counter[str] = Counter()
        keys: set[str] = set()
        slug = re.sub(r"\.\w+$", "", unquote(path_of(address)).rstrip("/").rpartition("/")[2])
        bare: list[str] = []
        """Headings with no text of their own. They are found with the next passage."""
        for trail, level, text in _sections(outline, lines):
            heading = trail[-1] if trail else ""
            seen[heading] += 1
            key = f"{address}#section={heading}" + f" ({seen[heading]})" * (seen[heading] > 1)
            about = {"url": address, "heading": heading, "trail": " › ".join(trail), "level": level}
            while key in keys:  # An earlier heading itself ends in such a number.
                key += "'"
            keys.add(key)
            section_id = next(self._ids)
            self._rows[_NODE].append((section_id, key, "Section", tables.to_json(about), text))
            self._join(page_id, "HAS_SECTION", section_id)
            if trail and "\n" not in text and text.startswith(heading):
                bare.append(heading)
                continue
            headings, bare = " ".join([*bare, heading]), []
            for passage in _PASSAGE.finditer(text):
                # Text that many pages repeat is found on the first.
                sql = "INSERT OR IGNORE INTO indexed VALUES (?)"
                if self._db.execute(sql, (hash(passage[0]),)).rowcount:
                    number, texts = next(self._passages), (f"{title} {slug}", headings, passage[0])
                    place = (number, page_id, section_id, passage.start(), len(passage[0]))
                    self._rows[_PASSAGE_ROW].append(place)
                    self._rows[_WORDS].append((number, *map(spaced, texts)))

    def _add_entities(self, page_id: int, address: str, data: StructuredData) -> None:
        found = list(entities(address, data.blocks)) if data.blocks else []
        ids = {entity.key: self._entity(entity.key, entity.properties) for entity in found}
        for entity in found:
            if entity.parent:
                self._join(ids[entity.parent], "REFERS_TO", ids[entity.key], entity.relation)
            else:
                self._join(page_id, "DESCRIBES", ids[entity.key])


def _sections(outline: list[Heading], lines: list[str]) -> Iterator[tuple[list[str], int, str]]:
    """Each with the headings above it, its level, and its text from its own heading on."""
    starts = [heading.starts_at or 0 for heading in outline]
    if lead := "\n".join(filter(None, lines[: starts[0] if starts else None])):
        yield [], 0, lead
    above: list[Heading] = []
    for heading, start, end in zip(outline, starts, [*starts[1:], None], strict=False):
        above = [*(each for each in above if each.level < heading.level), heading]
        text = "\n".join(filter(None, lines[start:end]))
        yield [each.text[:300] for each in above], heading.level, text
