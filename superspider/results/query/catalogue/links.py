"""Reports on links and redirects."""

from collections.abc import Iterator

from superspider.results.query.catalogue.registry import (
    evidence_report,
    query,
    report,
    sql_report,
    url_report,
)
from superspider.results.query.link_suggestions import link_suggestions
from superspider.results.query.rows import Row
from superspider.results.query.urls import ORDER
from superspider.rules.registry import PAGES
from superspider.store.file import CrawlFile

LINK_KEYS = "source target kind anchor rel position line target_status_code target_status"
_LONGEST_PATH = 100


def links_sql(where: str, order: str = ORDER, also: str = "") -> str:
    return f"""
        SELECT urls.address, target.address, links.kind, anchor, rel, position, nullif(line, 0),
          status_code, status {also}
        FROM links JOIN urls ON source_id = urls.id JOIN urls AS target ON target.id = target_id
        LEFT JOIN response ON response.url_id = target_id
        LEFT JOIN endings ON endings.url_id = target_id
        LEFT JOIN chain ON chain.url_id = target_id WHERE {where} ORDER BY {order}, ordinal
    """


def path_to(file: CrawlFile, url_id: int) -> list[str]:
    """A shortest path from the start URL, redirects included; empty if there is none."""
    rows = file.db.execute(
        f"""
        WITH RECURSIVE steps(id, back) AS (
            SELECT url_id, 0 FROM graph WHERE url_id = ? AND crawl_depth NOT NULL
            UNION ALL SELECT parent_id, back + 1 FROM steps JOIN graph ON url_id = id
            WHERE parent_id NOT NULL AND back + 1 < {_LONGEST_PATH}
        ) SELECT address FROM steps JOIN urls USING (id) ORDER BY back DESC
        """,
        (url_id,),
    )
    return [address for (address,) in rows]


def _paths(file: CrawlFile) -> Iterator[Row]:
    sql = (
        "SELECT address, crawl_depth, id FROM urls JOIN graph ON url_id = id"
        f" WHERE internal AND crawl_depth NOT NULL ORDER BY {ORDER}"
    )
    return (
        {**row, "path": path_to(file, row["path"])}
        for row in query(file, "address crawl_depth path", sql)
    )


_IS_LINK = "links.kind = 'link'"
_IS_NO_HOP = "links.kind NOT IN ('redirect', 'refresh')"
_BY_TARGET = f"target.address, {ORDER}"
sql_report("links", "Every link, resource and annotation, page by page.", LINK_KEYS, links_sql("1"))
sql_report(
    "inlinks",
    "The links from other pages to each of the site's URLs.",
    LINK_KEYS,
    links_sql(f"{_IS_LINK} AND target.internal AND source_id <> target_id", _BY_TARGET),
)
sql_report(
    "external_links",
    "The links to other sites.",
    LINK_KEYS,
    links_sql(f"{_IS_LINK} AND target_id IN (SELECT id FROM urls WHERE NOT internal)"),
)
sql_report(
    "broken_links",
    "Each link or resource that ends in an error, with its source and anchor.",
    f"{LINK_KEYS} ends_in",
    links_sql(
        f"target_id IN (SELECT url_id FROM endings WHERE state = 'broken') AND {_IS_NO_HOP}",
        _BY_TARGET,
        ", answer",
    ),
)
sql_report(
    "redirected_links",
    "Each link or resource that takes a redirect, and where to point it instead.",
    f"{LINK_KEYS} final_url",
    links_sql(
        f"target_id IN (SELECT url_id FROM endings WHERE redirects) AND {_IS_NO_HOP}",
        _BY_TARGET,
        ", final_url",
    ),
)
sql_report(
    "nofollow_links",
    "The links marked nofollow, sponsored or ugc.",
    LINK_KEYS,
    links_sql(
        f"{_IS_LINK} AND (rel LIKE '%nofollow%' OR rel LIKE '%sponsored%' OR rel LIKE '%ugc%')"
    ),
)
sql_report(
    "anchor_texts",
    "The anchors by which each of the site's URLs is linked.",
    "target anchor links pages",
    """
    SELECT address, anchor, count(*), count(DISTINCT source_id) FROM links
    JOIN urls ON id = target_id
    WHERE kind = 'link' AND internal AND source_id <> target_id GROUP BY 1, 2 ORDER BY 1, 3 DESC, 2
    """,
)
sql_report(
    "external_domains",
    "The other sites that are linked or loaded from.",
    "domain urls links resource_uses broken_urls unchecked_urls",
    """
    SELECT registrable_domain(host_of(address)), count(*), sum(inlinks), sum(used_by),
           sum(endings.state IS 'broken'), sum(endings.state IS 'unknown')
    FROM urls JOIN graph ON graph.url_id = id LEFT JOIN endings ON endings.url_id = id
    WHERE NOT internal GROUP BY 1 ORDER BY 3 DESC, 1
    """,
)
evidence_report(
    "broken_fragments",
    "The links to a part of a page that is not there.",
    "broken_fragment_link",
    "line target text",
)
evidence_report(
    "faulty_links",
    "The links that are uncrawlable, malformed, local or nameless.",
    "link_not_crawlable link_href_malformed link_to_local_address link_without_anchor_text"
    " image_link_without_alt",
    "line text target",
)
url_report(
    "link_metrics",
    "The weight that each page gets from the site.",
    "crawl_depth inlinks unique_inlinks content_inlinks following_pages internal_outlinks"
    " link_score pagerank",
    PAGES,
)
report(
    "crawl_paths",
    f"A shortest path from the start URL to each URL: its last {_LONGEST_PATH} steps.",
    "address crawl_depth path",
    _paths,
)
sql_report(
    "orphans",
    "The pages that links do not lead to, and how each became known.",
    "address known_from[] linking_pages indexability",
    f"""
    SELECT address, (
        SELECT json_group_array(kind) FROM (
            SELECT kind FROM links WHERE target_id = urls.id AND source_id <> target_id
            UNION SELECT 'sitemap' FROM listing WHERE listing.url_id = urls.id AND in_sitemap)
    ), linking_pages, indexability
    FROM urls JOIN response ON response.url_id = id JOIN graph USING (url_id)
    LEFT JOIN indexing USING (url_id)
    WHERE {PAGES} AND crawl_depth IS NULL AND EXISTS (SELECT 1 FROM graph WHERE crawl_depth = 0)
    ORDER BY {ORDER}
    """,
)

_REDIRECT = (
    "status_code redirect_type redirect_url redirect_hops redirect_loop final_url final_status_code"
    " inlinks"
)
url_report(
    "redirects",
    "Every redirect, with its next hop and the end of its chain.",
    _REDIRECT,
    "redirect_type NOT NULL",
)
url_report(
    "redirect_chains",
    "The redirects that take several hops or loop, with each hop.",
    "status_code redirect_hops redirect_loop redirect_chain final_url final_status_code inlinks",
    "(redirect_hops > 1 OR redirect_loop)",
)
report(
    "link_suggestions",
    "Links that content pages could have, each with the sentence and the words to link. Inferred.",
    "source target similarity words sentence target_inlinks",
    link_suggestions,
)
