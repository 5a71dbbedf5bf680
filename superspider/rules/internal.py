"""The Internal tab."""

from collections.abc import Iterator

from superspider.inputs.config.model import Config
from superspider.model.facts.crawl import Fetch
from superspider.model.facts.files import Protections
from superspider.model.facts.page import Outlinks
from superspider.rules.registry import ERROR, OPPORTUNITY, WARNING, Hit, Scope, Tab, live_server
from superspider.rules.repair import Effort, Harm
from superspider.rules.shared_sql import (
    KINDS,
    faulty_targets,
    if_probed,
    probed,
    unknown_targets,
    unprobed,
)

TAB = Tab(
    "internal",
    "Internal",
    Scope.SITE,
    "status_code content_type indexability indexability_reason title word_count crawl_depth inlinks"
    " link_score size_bytes first_byte_ms",
    rows="urls.internal",
    views={
        **KINDS,
        "xml": "response.kind = 'xml'",
        "other": "response.kind = 'other'",
        "unknown": "coalesce(response.kind, 'unknown') = 'unknown'",
        "indexable": "indexability = 'indexable'",
        "non_indexable": "indexability = 'non_indexable'",
    },
)
_RESOURCES = "script stylesheet font frame media"
_ALWAYS_LOADED = "target.internal AND position <> 'css'"
_LANDING = (
    "scope JOIN urls AS landing ON landing.id = coalesce((SELECT final_id FROM chain"
    " WHERE chain.url_id = scope.url_id), scope.url_id)"
)

TAB.site_rule(
    "start_url_not_indexable",
    "start_not_indexable",
    ERROR,
    quiet_on_staging=True,
    title="Start URL is not indexable",
    why="The page that the crawl began on, usually the most important, cannot appear in search"
    " results.",
    fix="Remove the cause that the evidence names.",
    says="{target} is not indexable: {reason}.",
    sql=f"""
        SELECT scope.url_id, landing.address AS target, indexability_reason AS reason
        FROM {_LANDING} JOIN indexing ON indexing.url_id = landing.id
        WHERE indexability_reason NOT NULL AND NOT (indexability_reason = 'canonicalised'
          AND EXISTS (
            SELECT 1 FROM canonical WHERE url_id = landing.id AND same_page(effective,
              landing.address)))
    """,
    unmeasured=f"""
        SELECT scope.url_id, 'the indexability of the start page is unknown' FROM {_LANDING}
        WHERE landing.id NOT IN (SELECT url_id FROM indexing)
    """,
    folds_into_site="robots_txt_blocks_site",
)

TAB.site_rule(
    "site_mostly_noindex",
    "mostly_noindex",
    ERROR,
    quiet_on_staging=True,
    compares=True,
    title="Most of the site is noindexed",
    why="This is how a site drops out of search after a staging setting goes live.",
    fix="Look for a site-wide noindex in the templates, the CMS settings or the server's headers.",
    says="{hidden} of {pages} pages carry noindex.",
    sql="""
        SELECT scope.url_id, hidden, pages FROM scope, (
            SELECT count(*) AS pages, sum(noindex) AS hidden
            FROM directives JOIN response USING (url_id) JOIN urls ON id = url_id
            WHERE internal AND kind = 'html' AND status_code = 200
            AND url_id NOT IN (SELECT url_id FROM variant)
            AND NOT (noindex AND (instr(address, '?') OR is_kept_out_on_purpose(address)))
        ) WHERE pages >= 10 AND 100 * hidden > :noindex_max_percent * pages
    """,
)

TAB.site_rule(
    "host_variant_not_consolidated",
    "host_variant_live",
    WARNING,
    version=2,
    requires=live_server,
    title="The site answers both with and without www",
    why="Every page then exists twice, and links to the two are not added up.",
    fix="Redirect one host to the other with a 301.",
    says="{probe} answers 200, with no redirect or canonical to the other host.",
    sql=probed(
        "host_twin",
        "status_code = 200 AND host_of(at) <> host_of(origin || '/')"
        " AND host_of(canonical) IS NOT host_of(origin || '/')",
    ),
    unmeasured=unprobed("host_twin", failed="status_code >= 500"),  # It need not exist at all.
    only=if_probed("host_twin"),
)

TAB.site_rule(
    "unknown_url_answers_200",
    "catch_all_200",
    WARNING,
    version=2,
    requires=live_server,
    title="A URL that cannot exist answers 200",
    why="Every mistyped link becomes an indexable page, and no broken link can be told from a"
    " good one.",
    fix="Answer 404 for paths that the site does not know.",
    says="{probe} ends in a 200 at {target}",
    sql=probed(
        "unknown_url",
        "status_code = 200 AND noindex IS NOT 1",
        "probes.address AS probe, at AS target",
    ),
    unmeasured=unprobed("unknown_url"),
)


def _needs_staging_hosts(config: Config) -> str | None:
    if config.staging:
        return "the crawl is of a staging site"
    return None if config.staging_hosts else "it needs --staging-hosts"


TAB.site_rule(
    "staging_host_referenced",
    "staging_reference",
    ERROR,
    scope=Scope.INTERNAL,
    requires=_needs_staging_hosts,
    title="The live site names a staging host",
    why="Visitors and search engines are led to a copy that is unfinished or locked.",
    fix="Replace the host, and look for a base URL that was not changed at release.",
    says="A {kind} names {target}",
    sql="""
        WITH staged AS MATERIALIZED (
            SELECT id, address FROM urls WHERE host_of(address) IN (SELECT value
            FROM json_each(:staging_hosts))
        )
        SELECT url_id, kind, staged.address AS target, nullif(min(line), 0) AS line
        FROM staged CROSS JOIN links ON target_id = id JOIN scope ON url_id = source_id
        GROUP BY 1, 2, 3
        UNION
        SELECT scope.url_id, 'sitemap entry', staged.address, NULL
        FROM sitemap_entries AS entry JOIN staged ON staged.id = entry.url_id
        JOIN scope ON scope.url_id = (SELECT url_id FROM units WHERE units.scope = 'site')
    """,
)

TAB.site_rule(
    "staging_open_to_indexing",
    "staging_exposed",
    WARNING,
    version=2,
    requires=lambda config: None if config.staging else "it needs --staging",
    title="Staging is open to search engines",
    why="The copy can be indexed, and compete with the live site or show what is not yet public.",
    fix="Put staging behind a login.",
    says="{probe} gives an indexable page to a request with no credentials.",
    sql=probed(
        "anonymous",
        """status_code = 200 AND noindex IS NOT 1 AND coalesce(canonical, at) = at
        AND at = probes.address AND NOT EXISTS (
            SELECT 1 FROM robots_access WHERE url_id = :landing_id AND NOT googlebot_allowed)""",
    ),
    unmeasured=unprobed("anonymous"),
)

TAB.site_rule(
    "crawl_trap_suspected",
    "crawl_trap",
    WARNING,
    compares=True,
    title="A URL pattern looks like a crawl trap",
    why="Search engines spend their visits on endless near-empty URLs instead of on real pages.",
    fix="Stop linking to the combinations, or disallow the pattern in robots.txt.",
    says="{pattern} has at least {urls} URLs that add nothing.",
    sql="""
        SELECT scope.url_id, pattern, urls FROM scope, (
            SELECT pattern_of(address) AS pattern, count(*) AS urls, max(skip IS 'crawl_trap') AS
              capped,
                   total(word_count = 0 OR exact_duplicates OR indexability_reason = 'canonicalised'
                         OR indexability_reason = 'noindex' AND NOT :staging AND address LIKE '%?%')
                           AS idle
            FROM urls LEFT JOIN content ON content.url_id = id
            LEFT JOIN indexing ON indexing.url_id = id
            LEFT JOIN duplicates ON duplicates.url_id = id
            WHERE internal AND (content.url_id NOT NULL OR skip = 'crawl_trap') GROUP BY 1
        ) WHERE capped OR urls > 1000 AND idle > 0.9 * urls
    """,
    effort=Effort.ENGINEERING,
)

TAB.site_rule(
    "broken_internal_resource",
    "broken_resource",
    ERROR,
    scope=Scope.PAGE,
    needs=(Outlinks,),
    version=2,
    title="Page loads a broken resource",
    why="The page may look or behave wrongly, for visitors and for the search engine that"
    " renders it.",
    fix="Restore the file, or remove the reference.",
    says="Line {line} loads {target}, which gives {answer}.",
    sql=faulty_targets(_RESOURCES, f"{_ALWAYS_LOADED} AND endings.state = 'broken'"),
    unmeasured=unknown_targets(_RESOURCES, "a resource", _ALWAYS_LOADED),
)


TAB.site_rule(
    "stylesheet_names_broken_file",
    "broken_in_css",
    WARNING,
    scope=Scope.FILE,
    only="SELECT url_id FROM response WHERE kind IN ('css', 'html')",
    title="CSS names a broken file",
    why="Wherever that style applies, its image, font or imported rules are missing.",
    fix="Restore the file, or remove the style. A relative URL starts at the stylesheet.",
    says="Line {line} names {target}, which gives {answer}.",
    sql=faulty_targets("stylesheet font image", "gone AND position = 'css'"),
    unmeasured=f"""
        {unknown_targets("stylesheet font image", "a file that CSS names", "position = 'css'")}
        UNION ALL SELECT url_id, reason FROM scope JOIN urls ON id = url_id
        JOIN gaps USING (profile_id) WHERE fact = 'stylesheet'
    """,
)


@TAB.page_rule(
    "slow_response",
    WARNING,
    scope=Scope.PAGE,
    requires=live_server,
    title="Server is slow to answer",
    why="Nothing can be shown before the first byte, and search engines crawl slow sites less.",
    fix="Cache the page, or find the slow query behind it.",
    says="The first byte came after {milliseconds} ms, over {limit}.",
    effort=Effort.ENGINEERING,
)
def slow_server_response(response: Fetch, limits: Config) -> Iterator[Hit]:
    if (response.first_byte_ms or 0) > limits.slow_response_ms:
        yield Hit(milliseconds=response.first_byte_ms, limit=limits.slow_response_ms)


def _offers_compression(config: Config) -> str | None:
    own = any(header.lower().startswith("accept-encoding:") for header in config.header)
    return "the crawl sent an Accept-Encoding of its own" if own else None


@TAB.page_rule(
    "uncompressed",
    OPPORTUNITY,
    scope=Scope.FILE,
    requires=lambda config: live_server(config) or _offers_compression(config),
    title="Text is sent uncompressed",
    why="Compression usually cuts text to a quarter, so the page arrives sooner.",
    fix="Switch on Brotli or gzip for text types in the server or the CDN.",
    says="{kilobytes} KB arrived with no Content-Encoding.",
)
def text_response_uncompressed(response: Fetch, limits: Config) -> Iterator[Hit]:
    is_text = response.kind in ("html", "css", "javascript") or "svg" in (
        response.content_type or ""
    )
    size = response.size_bytes or response.read_bytes or 0
    plain = (response.content_encoding or "identity").lower() == "identity"
    if is_text and plain and size > 1024 * limits.compress_above_kb:
        yield Hit(kilobytes=round(size / 1024))


@TAB.page_rule(
    "short_cache",
    OPPORTUNITY,
    scope=Scope.FILE,
    requires=live_server,
    title="Asset is cached briefly or not at all",
    why="Returning visitors download or revalidate it again.",
    fix="Put a version in its name, and send Cache-Control with a max-age of a year.",
    says="Its cache lifetime is {lifetime}.",
    harm=Harm.SLIGHT,
)
def static_asset_short_cache(
    response: Fetch, headers: Protections, limits: Config
) -> Iterator[Hit]:
    seconds = headers.cache_seconds
    if (
        response.kind in ("image", "font", "javascript", "css")
        and (seconds or 0) < 86400 * limits.cache_min_days
    ):
        yield Hit(lifetime="not set" if seconds is None else f"{seconds} s")
