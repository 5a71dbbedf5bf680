"""The reports that are one query each."""

from collections.abc import Iterator

from superspider.query.urls import ORDER, Row
from superspider.store.file import CrawlFile
from superspider.urls.shape import pattern_of

_LINKS = f"""
    SELECT urls.address AS source, target.address AS target, links.kind, anchor, rel, position,
           nullif(line, 0) AS line, status_code AS target_status_code, status AS target_status
    FROM urls CROSS JOIN links ON source_id = urls.id JOIN urls AS target ON target.id = target_id
    LEFT JOIN response ON url_id = target_id
    WHERE {{}} ORDER BY {ORDER}, ordinal
"""
QUERIES = {
    "coverage": "SELECT * FROM coverage ORDER BY rowid",
    "links": _LINKS.format("1"),
    "links_of": _LINKS.format("urls.address = ?"),
    "redirects": f"""
        SELECT address, status_code, redirect_type, redirect_url, redirect_hops, redirect_loop,
               final_url, final_status_code, inlinks
        FROM urls JOIN redirect ON redirect.url_id = id JOIN response USING (url_id)
        JOIN graph USING (url_id) LEFT JOIN chain USING (url_id)
        WHERE redirect_type NOT NULL ORDER BY {ORDER}
    """,
    "sitemaps": """
        SELECT file.address, file.source, parent.address AS listed_in, file.status_code,
               file.redirect_url, file.format, file.entries, file.size_bytes,
               iif(file.done, file.problem, 'not fetched, as the crawl stopped or hit a limit')
                   AS problem
        FROM sitemaps AS file LEFT JOIN sitemaps AS parent ON parent.id = file.parent_id
        ORDER BY file.id
    """,
    "robots_txt": """
        SELECT origin || '/robots.txt' AS address, state, status_code, problem,
               length(body) AS size_bytes
        FROM robots_files ORDER BY origin
    """,
    "crawl_traps": """
        SELECT pattern_of(address) AS pattern, sum(state = 'done') AS fetched,
               sum(skip IS 'crawl_trap') AS skipped,
               min(iif(skip = 'crawl_trap', address, NULL)) AS example
        FROM urls WHERE internal AND EXISTS (SELECT 1 FROM urls WHERE skip = 'crawl_trap')
        GROUP BY 1 HAVING skipped ORDER BY skipped DESC, 1
    """,
    "rejected_lines": "SELECT line, text FROM rejected_lines ORDER BY line",
}


def listing(file: CrawlFile, name: str, *parameters: object) -> Iterator[Row]:
    rows = file.db.execute(QUERIES[name], parameters)
    keys = [column[0] for column in rows.description]
    for values in rows:
        row = dict(zip(keys, values, strict=True))
        if row.get("redirect_loop") is not None:
            row["redirect_loop"] = bool(row["redirect_loop"])
        yield row


def add_functions(file: CrawlFile) -> None:
    file.db.create_function("pattern_of", 1, pattern_of, deterministic=True)
