"""All that is known about one URL."""

import json
from typing import Any, Literal, TypeVar

from superspider.model.facts.browser import Console, Traffic
from superspider.model.facts.crawl import Fetch
from superspider.model.facts.markup import StructuredData
from superspider.model.facts.page import RESOURCE_KINDS, Headings, Images
from superspider.model.facts.skip import Skip
from superspider.results.query.catalogue.links import path_to
from superspider.results.query.catalogue.registry import query
from superspider.results.query.columns import columns_in
from superspider.results.query.findings import BY_SEVERITY, sentence
from superspider.results.query.gaps import Gaps
from superspider.results.query.rows import Row
from superspider.results.query.snippets import edit_of, preview
from superspider.results.query.urls import rows_by_id
from superspider.store import tables
from superspider.store.file import CrawlFile

T = TypeVar("T")
Direction = Literal["in", "out"]
Kinds = Literal["all", "links", "resources"]
_RESOURCES = ", ".join(map(repr, sorted(RESOURCE_KINDS)))
_OF_KINDS = {
    "all": "",
    "links": f" AND kind NOT IN ({_RESOURCES})",
    "resources": f" AND kind IN ({_RESOURCES})",
}
_MEMBERS = 100
_HOPS = 21
_LINK_KEYS = "address kind anchor rel position line status_code known?"


def details(file: CrawlFile, url_id: int) -> Row:
    def listed(kind: type[T], field: str) -> list[Any]:
        items = getattr(tables.load(file.db, kind, url_id), field, ())
        return [item._asdict() if hasattr(item, "_asdict") else item for item in items]

    keys = list(columns_in(file))
    [(_, row)] = rows_by_id(file, [url_id], keys)
    versions = (
        "SELECT written_code, coalesce(address, href), source, line FROM hreflang"
        " LEFT JOIN urls ON id = target_id WHERE url_id = ?"
    )
    return {
        "row": row,
        "unmeasured": Gaps(file).keys_of([url_id], keys)[0],
        "findings": _findings(file, url_id),
        "redirects": _redirects(file, row),
        "path": path_to(file, url_id),
        "headers": listed(Fetch, "headers"),
        "headings": listed(Headings, "outline"),
        "images": listed(Images, "images"),
        "hreflang": list(query(file, "code address source line", versions, url_id)),
        "structured_data": listed(StructuredData, "blocks"),
        "structured_data_problems": listed(StructuredData, "problems"),
        "console": listed(Console, "messages"),
        "loads": listed(Traffic, "loads"),
        "screenshots": [
            device
            for (device,) in file.db.execute(
                "SELECT device FROM screenshots WHERE url_id = ?", (url_id,)
            )
        ],
        "duplicates": _duplicates(file, row),
        "preview": preview(file.config, row["title"], row["meta_description"]),
        "edit": edit_of(file, row["address"]),
        "has_source": bool(file.scalar("SELECT 1 FROM sources WHERE url_id = ?", url_id)),
    }


def links_of(
    file: CrawlFile, url_id: int, direction: Direction, offset: int, limit: int, kinds: Kinds
) -> Row:
    """A window of the links, resources and annotations that point to it, or that it holds."""
    own, other = ("target_id", "source_id") if direction == "in" else ("source_id", "target_id")
    where = f"{own} = ?1" + (" AND source_id <> ?1" if direction == "in" else "")
    where += _OF_KINDS[kinds]
    rows = query(
        file,
        _LINK_KEYS,
        "SELECT address, window.kind, anchor, rel, position, nullif(line, 0), status_code,"
        " profile_id NOT NULL"
        f" FROM (SELECT * FROM links WHERE {where} ORDER BY source_id, ordinal LIMIT ?2 OFFSET ?3)"
        f" AS window JOIN urls ON id = {other} LEFT JOIN response ON url_id = id"
        " ORDER BY source_id, ordinal",
        url_id,
        limit,
        offset,
    )
    total = file.scalar(f"SELECT count(*) FROM links WHERE {where}", url_id)
    return {"total": total, "rows": list(rows)}


def _findings(file: CrawlFile, url_id: int) -> list[Row]:
    return [
        {
            **{
                key: getattr(file.rules[code], key)
                for key in ("tab", "filter", "title", "why", "fix")
            },
            "code": code,
            "severity": severity,
            "occurrences": hits,
            "evidence": [
                {**hit, "says": sentence(file.rules[code].says, hit)}
                for hit in json.loads(evidence)
            ],
        }
        for code, severity, hits, evidence in file.db.execute(
            "SELECT code, severity, hits, evidence FROM findings WHERE url_id = ?"
            f" ORDER BY {BY_SEVERITY}, code",
            (url_id,),
        )
    ]


def _redirects(file: CrawlFile, row: Row) -> list[Row]:
    sql = (
        "SELECT address, status_code, redirect_type, redirect_url, response.status, skip FROM urls"
        " LEFT JOIN response ON response.url_id = id LEFT JOIN redirect ON redirect.url_id = id"
        " WHERE address = ?"
    )
    hops: dict[str, Row] = {}
    at = row["address"] if row["redirect_url"] else None
    while at and at not in hops and len(hops) < _HOPS:
        keys = "address status_code redirect_type redirect_url status skip_reason"
        hop = hops[at] = next(query(file, keys, sql, at))
        if hop["status"] is None:
            skip = hop["skip_reason"]
            hop["skip_reason"] = Skip(skip).text if skip else "the crawl has not got to it"
        at = hops[at]["redirect_url"]
    return list(hops.values())


def _duplicates(file: CrawlFile, row: Row) -> list[Row]:
    if row["duplicate_cluster"] is None:
        return []
    sql = """
        SELECT address, body_hash = (
            SELECT body_hash FROM content JOIN urls ON id = url_id WHERE address = ?2)
        FROM duplicates JOIN urls ON id = url_id JOIN content USING (url_id)
        WHERE duplicate_cluster = ?1 AND address <> ?2 ORDER BY 2 DESC, 1 LIMIT ?3
    """
    cluster, address = row["duplicate_cluster"], row["address"]
    return list(query(file, "address exact?", sql, cluster, address, _MEMBERS))
