"""Where a site contradicts itself about what should rank, and the URLs that only copy others."""

from superspider.model.facts.crawl import Indexing
from superspider.rules import directives, url
from superspider.rules.registry import ERROR, OPPORTUNITY, WARNING, Scope
from superspider.rules.repair import Effort, Harm
from superspider.rules.shared_sql import unread

# A sitemap, an hreflang or a click says that a page is meant to rank. A menu also holds the login.
_SIGNS = """
    SELECT coalesce(final_id, target_id) AS url_id, 'the main menu links to it' AS sign, 1 AS place
    FROM component_links JOIN components ON components.id = component_id
    LEFT JOIN chain ON chain.url_id = target_id
    WHERE name = 'main menu' AND coalesce(final_id, target_id) IN (
        SELECT id FROM urls WHERE NOT instr(address, '?'))
    UNION SELECT url_id, 'it gets clicks from search', 2 FROM search WHERE gsc_clicks
    UNION SELECT url_id, 'the sitemap lists it', 3 FROM listing WHERE in_sitemap
    UNION SELECT target_id, 'an hreflang names it', 4 FROM versions JOIN indexing USING (url_id)
    WHERE target_id <> url_id AND indexability = 'indexable'
"""
_WRONG_CANONICAL = """
    EXISTS (SELECT 1 FROM canonical JOIN urls AS target ON target.address = effective
        WHERE canonical.url_id = scope.url_id AND (
            target.id IN (SELECT url_id FROM endings WHERE state = 'broken')
            OR (SELECT percent_alike(one.body, other.body) FROM content AS mine, content AS theirs
                JOIN texts AS one ON one.hash = mine.text_hash
                JOIN texts AS other ON other.hash = theirs.text_hash
                WHERE mine.url_id = scope.url_id AND theirs.url_id = target.id
                AND mine.text_hash <> theirs.text_hash) < :canonical_min_similarity))
"""

directives.TAB.site_rule(
    "important_page_not_indexable",
    "important_not_indexable",
    ERROR,
    scope=Scope.INTERNAL,
    needs=(Indexing,),
    quiet_on_staging=True,
    harm=Harm.CRITICAL,
    folds_into=("start_url_not_indexable",),
    folds_into_site="site_mostly_noindex",
    title="Important page cannot be indexed",
    why="The site treats this page as one that matters, yet keeps it out of search results.",
    fix="Remove the noindex, the robots.txt rule or the wrong canonical. If the page is meant to"
    " stay out, take it out of the sitemap and hreflang, or mute this finding.",
    says="It is {state}, although {signs}.",
    sql=f"""
        SELECT scope.url_id, CASE indexability_reason WHEN 'noindex' THEN 'noindexed'
                WHEN 'robots_blocked' THEN 'blocked by robots.txt'
                ELSE 'canonicalised to a different page' END AS state,
            group_concat(sign, ' and ') AS signs
        FROM (SELECT * FROM ({_SIGNS}) ORDER BY url_id, place) AS signs JOIN scope USING (url_id)
        JOIN indexing USING (url_id) LEFT JOIN response USING (url_id)
        WHERE indexability_reason IN ('noindex', 'robots_blocked', 'canonicalised')
        AND coalesce(kind, 'html') IN ('html', 'pdf')
        AND (place = 2 OR NOT is_kept_out_on_purpose(address))
        AND (indexability_reason <> 'canonicalised' OR {_WRONG_CANONICAL})
        GROUP BY scope.url_id
    """,
    unmeasured=f"""
        SELECT scope.url_id, 'the canonical target was not read'
        FROM indexing CROSS JOIN scope USING (url_id) CROSS JOIN canonical USING (url_id)
        CROSS JOIN urls AS target ON target.address = effective
        WHERE indexability_reason = 'canonicalised' AND {unread("target.id", "content")}
        AND +scope.url_id IN (SELECT url_id FROM ({_SIGNS}))
    """,
    version=2,
)
url.TAB.site_rule(
    "url_variants_linked",
    "variants",
    OPPORTUNITY,
    scope=Scope.SITE,
    compares=True,
    about_part_of_file=True,
    title="Links lead to many URL variants that cannot rank",
    why="Search engines spend their visits on these, and come to the real pages less often.",
    fix="Use buttons or forms in place of these links, or disallow their parameters in robots.txt.",
    says="{urls:,} URLs like {example}",
    sql="""
        SELECT scope.url_id, urls, example FROM scope, (
            SELECT count(*) AS urls, min(address) AS example FROM variant JOIN urls ON id = url_id
            GROUP BY variant_of HAVING urls >= 20)
    """,
)
url.TAB.site_rule(
    "links_carry_session_id",
    "session_id_in_links",
    WARNING,
    scope=Scope.SITE,
    compares=True,
    effort=Effort.ENGINEERING,
    title="Links carry a session id",
    why="Search engines get new URLs on every visit, and a shared link shares the session.",
    fix="Keep the session in a cookie only.",
    says="The links on {pages:,} of the pages carry “{parameter}”. The crawl left it out.",
    sql="""
        SELECT scope.url_id, pages, parameter FROM scope, (
            SELECT count(*) AS pages, text AS parameter FROM noted WHERE kind = 'session_id'
            GROUP BY text)
    """,
)
