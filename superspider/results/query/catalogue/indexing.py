"""Reports on what steers indexing: canonicals, hreflang, directives, robots.txt and sitemaps."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from superspider.results.query.catalogue.registry import (
    REPORTS,
    Report,
    evidence_report,
    fields,
    items,
    sql_report,
    url_report,
)
from superspider.results.query.rows import Row
from superspider.results.query.urls import ORDER
from superspider.rules.registry import PAGES
from superspider.store.file import CrawlFile

_MATRIX_CODES = 1000


def _matrix_keys(file: CrawlFile | None) -> dict[str, str]:
    sql = (
        "SELECT DISTINCT code FROM versions WHERE code <> 'address' ORDER BY code"
        f" LIMIT {_MATRIX_CODES}"
    )
    return {
        "address": "Address",
        **{code: code for (code,) in (file.db.execute(sql) if file else ())},
    }


def _matrix(file: CrawlFile) -> Iterator[Row]:
    empty = dict.fromkeys(_matrix_keys(file))
    rows = file.db.execute(
        "SELECT urls.address, code, target.address FROM versions JOIN urls ON urls.id = url_id"
        f" JOIN urls AS target ON target.id = target_id WHERE urls.internal ORDER BY {ORDER}, 2, 3"
    )
    for address, versions in groupby(rows, itemgetter(0)):
        named = {
            code: " | ".join(v[2] for v in same) for code, same in groupby(versions, itemgetter(1))
        }
        yield {
            **empty,
            **{code: urls for code, urls in named.items() if code in empty},
            "address": address,
        }


url_report(
    "indexable_pages",
    "The pages that can appear in search results.",
    "title word_count crawl_depth inlinks in_sitemap",
    f"{PAGES} AND indexability = 'indexable'",
)
url_report(
    "non_indexable",
    "The site's URLs that cannot, and why.",
    "status_code indexability_reason redirect_url canonical meta_robots x_robots_tag robots_line"
    " inlinks in_sitemap",
    "urls.internal AND indexability = 'non_indexable'",
)
sql_report(
    "canonicals",
    "Each canonical declaration, and the state of its target.",
    "address href canonical place line self_referencing? target_status_code target_indexability",
    f"""
    SELECT urls.address, {fields(0, 1, 2, 3)}, target.id = urls.id, status_code, indexability
    FROM {items("canonical", "declarations")} LEFT JOIN urls AS target ON target.address =
      {fields(1)}
    LEFT JOIN response ON response.url_id = target.id LEFT JOIN indexing ON indexing.url_id =
      target.id
    ORDER BY {ORDER}, item.key
    """,
)
evidence_report(
    "canonical_errors",
    "The canonicals whose target cannot take the page's place.",
    "canonical_target_broken canonical_target_redirects canonical_target_noindex"
    " canonical_target_blocked canonical_chain canonical_loop",
    "target answer next",
)
sql_report(
    "hreflang",
    "Each annotation, and whether its target links back.",
    "address code href source line target_status_code target_indexability links_back?",
    f"""
    SELECT urls.address, written_code, href, source, line, status_code, indexability,
           iif(target_id IN (SELECT url_id FROM annotations), EXISTS (
               SELECT 1 FROM versions WHERE versions.url_id = hreflang.target_id
                 AND versions.target_id = hreflang.url_id), NULL)
    FROM hreflang JOIN urls ON id = hreflang.url_id LEFT JOIN response ON response.url_id =
      target_id
    LEFT JOIN indexing ON indexing.url_id = target_id WHERE internal ORDER BY {ORDER}, 2, 3, 4
    """,
)
REPORTS["hreflang_matrix"] = Report(
    "hreflang_matrix", "A row for each page, and a column for each code.", _matrix_keys, _matrix
)
sql_report(
    "hreflang_languages",
    "How many URLs each code has, and how many pages name one.",
    "code urls declaring_pages",
    "SELECT code, count(DISTINCT target_id), count(DISTINCT url_id) FROM versions GROUP BY 1"
    " ORDER BY 1",
)
evidence_report(
    "hreflang_return_links",
    "The pairs whose return link is absent or wrong.",
    "hreflang_missing_return_link hreflang_return_code_mismatch hreflang_return_not_canonical",
    "target own copy",
)
url_report(
    "pagination",
    "The pages of every paginated series.",
    "status_code page_number rel_prev rel_next canonical indexability inlinks",
    "paging.url_id NOT NULL",
)
url_report(
    "amp",
    "AMP pages, and the pages that declare one.",
    "is_amp amphtml canonical indexability issues",
    "urls.internal AND (amp.url_id NOT NULL OR amphtml NOT NULL)",
)
sql_report(
    "directives",
    "Each robots rule that binds Google, and where it stands.",
    "address rule source line in_head?",
    f"SELECT address, {fields(0, 1, 2, 3)} FROM {items('directives', 'rules')}"
    f" ORDER BY {ORDER}, item.key",
)
url_report(
    "blocked_by_robots",
    "The URLs that robots.txt closes to Googlebot or to us, with the line.",
    "internal googlebot_allowed robots_line robots_line_number inlinks used_by in_sitemap",
    "NOT (googlebot_allowed AND allowed_for_us)",
)
sql_report(
    "robots_txt",
    "The robots.txt of every host that was contacted.",
    "address state status_code problem size_bytes",
    "SELECT origin || '/robots.txt', state, status_code, problem, length(body) FROM robots_files"
    " ORDER BY origin",
)
sql_report(
    "bot_access",
    "Whether robots.txt lets each search engine and AI crawler fetch the home page.",
    "origin bot operator purpose allowed? line",
    "SELECT * FROM bot_access ORDER BY origin, rowid",
)
sql_report(
    "sitemaps",
    "Every sitemap file that was declared or tried.",
    "address source listed_in status_code redirect_url format entries size_bytes problem",
    """
    SELECT file.address, file.source, parent.address, file.status_code, file.redirect_url,
      file.format,
           file.entries, file.size_bytes, iif(file.done, file.problem,
             'not fetched, as the crawl stopped or hit a limit')
    FROM sitemaps AS file LEFT JOIN sitemaps AS parent ON parent.id = file.parent_id
    ORDER BY file.id
    """,
)
sql_report(
    "sitemap_entries",
    "Each entry of each sitemap, and the state of its URL.",
    "sitemap address lastmod status_code indexability indexability_reason",
    """
    SELECT file.address, coalesce(urls.address, written), lastmod, response.status_code,
      indexability, indexability_reason
    FROM sitemap_entries AS entry JOIN sitemaps AS file ON file.id = sitemap_id
    LEFT JOIN urls ON urls.id = entry.url_id
    LEFT JOIN response USING (url_id) LEFT JOIN indexing USING (url_id) WHERE hreflang IS NULL
    ORDER BY entry.id
    """,
)
url_report(
    "sitemap_mismatches",
    "What to take out of the sitemaps, and what to add.",
    "in_sitemap sitemap_url status_code indexability indexability_reason",
    f"(in_sitemap AND indexability = 'non_indexable' OR NOT in_sitemap AND {PAGES}"
    " AND indexability = 'indexable')",
)
