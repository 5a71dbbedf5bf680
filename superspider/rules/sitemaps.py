"""The Sitemaps tab."""

from typing import Unpack

from superspider.model.facts.crawl import Fetch, Redirect, RobotsAccess
from superspider.model.facts.page import Canonical, Directives
from superspider.rules.registry import (
    ERROR,
    INFO,
    OPPORTUNITY,
    WARNING,
    AboutSiteRule,
    Scope,
    Severity,
    Tab,
)
from superspider.rules.repair import Harm

MAX_URLS = 50_000
MAX_BYTES = 52_428_800

TAB = Tab(
    "sitemaps",
    "Sitemaps",
    Scope.SITEMAP_FILE,
    "status_code indexability indexability_reason in_sitemap sitemap_url sitemap_lastmod inlinks",
    rows="urls.internal",
    views={
        "in_sitemap": "in_sitemap",
        "non_indexable": "in_sitemap AND indexability = 'non_indexable'",
    },
)
_FILES = "scope JOIN sitemaps AS file USING (address)"
_ENTRIES = """
    sitemap_entries AS entry CROSS JOIN sitemaps AS file ON file.id = sitemap_id
      AND hreflang IS NULL
    JOIN scope ON scope.address = file.address LEFT JOIN urls AS page ON page.id = entry.url_id
"""
_NOT_READ = (
    f"SELECT url_id, 'the sitemap was not read whole' FROM {_FILES} WHERE NOT done OR incomplete"
)
_READ = (
    "SELECT urls.id FROM sitemaps JOIN urls USING (address) WHERE format NOT NULL OR NOT done"
    " OR incomplete"
)
_LISTED = "SELECT url_id FROM listing WHERE in_sitemap"
_NOT_ALL_READ = (
    "SELECT url_id, 'not every sitemap could be read' FROM scope WHERE NOT :sitemaps_complete"
)


_NOT_LOOKED_FOR = f"""
    {_NOT_READ} UNION ALL SELECT url_id, 'the crawl was made by a version that did not measure it'
    FROM {_FILES} WHERE format NOT NULL AND faults IS NULL
"""


def _faults(kind: str) -> str:
    return f"""
        SELECT url_id, json_extract(value, '$[1]') AS fault, json_extract(value, '$[2]') AS entries,
          json_extract(value, '$[3]') AS example
        FROM {_FILES}, json_each(faults) WHERE json_extract(value, '$[0]') = '{kind}'
    """


def _file_rule(
    code: str, filter: str, severity: Severity, sql: str, **about: Unpack[AboutSiteRule]
) -> None:
    about.setdefault("unmeasured", _NOT_READ)
    about["only"] = _READ
    TAB.site_rule(f"sitemap_{code}", filter, severity, sql=sql, **about)


def _url_rule(
    code: str, filter: str, severity: Severity, sql: str, **about: Unpack[AboutSiteRule]
) -> None:
    about["scope"], about["only"] = Scope.INTERNAL, _LISTED
    TAB.site_rule(f"sitemap_url_{code}", filter, severity, sql=sql, **about)


TAB.site_rule(
    "sitemap_not_found",
    "not_found",
    OPPORTUNITY,
    scope=Scope.SITE,
    title="There is no sitemap",
    why="Search engines must find every page by its links. A small, well-linked site can do"
    " without.",
    fix="Publish one, and name it in robots.txt. --create-sitemap writes a first one.",
    says="None is in robots.txt or at the usual paths.",
    sql="""
        SELECT url_id FROM scope WHERE :sitemaps_complete
        AND NOT EXISTS (SELECT 1 FROM sitemaps WHERE format NOT NULL OR NOT guessed)
    """,
    unmeasured=f"{_NOT_ALL_READ} AND NOT EXISTS (SELECT 1 FROM sitemaps WHERE format NOT NULL)",
)

TAB.site_rule(
    "sitemap_not_in_robots_txt",
    "undeclared",
    INFO,
    needs_start=True,
    title="robots.txt does not name the sitemap",
    why="Only the search engines that it was submitted to know about it.",
    fix="Add a Sitemap line to robots.txt.",
    says="It was found at a usual path only.",
    sql=f"SELECT url_id FROM {_FILES} WHERE guessed",
)

TAB.site_rule(
    "sitemap_unreachable",
    "unreachable",
    ERROR,
    title="Sitemap cannot be fetched",
    why="Search engines learn nothing from it.",
    fix="Restore and allow the file, or remove the line that names it.",
    says="{problem}.",
    sql=f"""
        SELECT url_id, capitalised(problem) AS problem FROM {_FILES}
        WHERE done AND size_bytes IS NULL AND (problem NOT LIKE 'not fetched:%'
          OR problem LIKE '%forbids it')
    """,
    unmeasured=f"SELECT url_id, 'the sitemap was not fetched' FROM {_FILES}"
    " WHERE NOT done OR problem LIKE 'not fetched:%'",
)

_file_rule(
    "unparseable",
    "unparseable",
    ERROR,
    f"""
    SELECT url_id, capitalised(problem) AS problem, entries FROM {_FILES}
    WHERE size_bytes NOT NULL AND problem NOT NULL AND problem NOT LIKE '%size limit'
      AND problem NOT LIKE '% over %'
    """,
    title="Sitemap cannot be parsed",
    why="Search engines lose its entries from the fault onwards, or all of them.",
    fix="Fix the generator. The usual cause is an & that is not written as &amp;.",
    says="{problem}. Entries read: {entries}.",
)
_file_rule(
    "namespace_wrong",
    "wrong_namespace",
    WARNING,
    _faults("namespace"),
    unmeasured=_NOT_LOOKED_FOR,
    title="Sitemap has the wrong namespace",
    why="Search Console reports an error, and search engines may pass over those elements.",
    fix="Copy the namespace exactly. It is a name, so it keeps its http://.",
    says="{fault}",
    about_part_of_file=True,
)
_file_rule(
    "extension_invalid",
    "invalid_extension",
    WARNING,
    _faults("extension"),
    unmeasured=_NOT_LOOKED_FOR,
    title="Sitemap has an invalid image, video or news entry",
    why="Google ignores that image, video or article.",
    fix="Give each entry the elements that Google requires, with whole URLs.",
    says="{fault}. Entries: {entries:,}, such as {example}",
    about_part_of_file=True,
)
_file_rule(
    "empty",
    "empty",
    WARNING,
    f"SELECT url_id FROM {_FILES} WHERE entries = 0 AND problem IS NULL",
    title="Sitemap is empty",
    why="Its generator may be failing.",
    fix="Fill it, or stop listing it.",
    says="It has no entries.",
    about_part_of_file=True,
)
_file_rule(
    "too_many_urls",
    "over_url_limit",
    ERROR,
    f"SELECT url_id, entries FROM {_FILES} WHERE entries > {MAX_URLS}",
    title="Sitemap has over 50,000 entries",
    why="Search engines may reject the whole file.",
    fix="Split it, and list the parts in an index.",
    says="It has {entries:,}.",
)
_file_rule(
    "too_large",
    "over_size_limit",
    ERROR,
    f"SELECT url_id, size_bytes FROM {_FILES} WHERE size_bytes > {MAX_BYTES}",
    title="Sitemap is over 50 MB",
    why="Search engines may reject the whole file.",
    fix="Split it, and list the parts in an index.",
    says="It has at least {size_bytes:,} bytes uncompressed.",
)
_file_rule(
    "index_nested",
    "nested_index",
    WARNING,
    """
    SELECT url_id, child.address AS target FROM sitemaps AS child
    JOIN sitemaps AS file ON file.id = child.parent_id
    JOIN scope ON scope.address = file.address WHERE file.format = 'index'
      AND child.format = 'index'
    """,
    title="Sitemap index lists another index",
    why="Google does not follow it, so the sitemaps below are not read.",
    fix="List the sitemaps themselves, or name each index in robots.txt.",
    says="{target} is an index too.",
    about_part_of_file=True,
)
_file_rule(
    "entry_invalid",
    "invalid_entry",
    ERROR,
    f"SELECT scope.url_id, coalesce(written, page.address) AS text FROM {_ENTRIES}"
    " WHERE page.id IS NULL OR length(page.address) >= 2048",
    title="Sitemap entry is not a usable URL",
    why="Search engines skip it.",
    fix="Write whole URLs of under 2,048 characters.",
    says="“{text}”",
    about_part_of_file=True,
)
_file_rule(
    "entry_other_host",
    "other_host",
    WARNING,
    f"""
    SELECT url_id, count(*) AS entries, min(address) AS example FROM (
        SELECT scope.url_id, page.address, origin_of(page.address) AS other, origin AS own
        FROM {_ENTRIES} WHERE substr(page.address, 1, length(origin) + 1) <> origin || '/'
    ) WHERE NOT EXISTS (
        SELECT 1 FROM robots_files WHERE origin = other AND names_sitemap(body, own)
    ) GROUP BY url_id, other
    """,
    title="Sitemap lists URLs of another host or scheme",
    why="Search engines ignore them, unless that host's robots.txt names the sitemap.",
    fix="List the URLs as the site serves them, or give the other host its own sitemap.",
    says="Entries: {entries}, such as {example}",
    about_part_of_file=True,
)

_url_rule(
    "broken",
    "broken_url",
    ERROR,
    "SELECT url_id, answer FROM endings JOIN scope USING (url_id) WHERE state = 'broken'"
    " AND NOT redirects",
    needs=(Fetch,),
    unmeasured="SELECT url_id, 'the URL turned the crawler away' FROM endings"
    " JOIN scope USING (url_id) WHERE state = 'unknown' AND NOT redirects",
    title="Sitemap lists a broken URL",
    why="Search engines waste visits on it, and trust the sitemap less.",
    fix="Restore the page, or take it out of the sitemap.",
    says="It gives {answer}.",
)
_url_rule(
    "redirects",
    "redirected_url",
    WARNING,
    "SELECT url_id, redirect_url AS target FROM redirect JOIN scope USING (url_id)"
    " WHERE redirect_url NOT NULL",
    needs=(Redirect,),
    compares=True,
    title="Sitemap lists a redirect",
    folds_into=("redirect_to_non_indexable",),
    why="A sitemap should hold only the URLs that you want indexed.",
    fix="List the target instead.",
    says="It redirects to {target}",
)
_url_rule(
    "noindex",
    "noindex_url",
    WARNING,
    "SELECT url_id FROM directives JOIN scope USING (url_id) JOIN response USING (url_id)"
    " WHERE noindex AND status_code = 200",
    needs=(Directives,),
    quiet_on_staging=True,
    compares=True,
    title="Sitemap lists a noindexed URL",
    why="The sitemap asks for it to be indexed, and the page refuses.",
    fix="Lift the noindex, or take it out of the sitemap.",
    says="It carries noindex.",
    folds_into=("directive_noindex",),
)
_url_rule(
    "blocked",
    "blocked_url",
    WARNING,
    "SELECT url_id, robots_line FROM robots_access JOIN scope USING (url_id)"
    " WHERE NOT googlebot_allowed",
    needs=(RobotsAccess,),
    quiet_on_staging=True,
    compares=True,
    title="Sitemap lists a URL that robots.txt blocks",
    why="Googlebot is invited and turned away at once.",
    fix="Allow it, or take it out of the sitemap.",
    says="Googlebot may not fetch it.",
    folds_into=("internal_blocked_by_robots",),
)
_url_rule(
    "canonicalised",
    "canonicalised_url",
    WARNING,
    "SELECT url_id, effective AS target FROM canonical JOIN scope USING (url_id)"
    " JOIN response USING (url_id) WHERE effective <> address AND status_code = 200",
    needs=(Canonical,),
    compares=True,
    title="Sitemap lists a canonicalised URL",
    folds_into=("important_page_not_indexable",),
    why="The sitemap and the page name different URLs as the one to index.",
    fix="List the canonical URL instead.",
    says="Its canonical is {target}",
)

TAB.site_rule(
    "sitemap_orphan_page",
    "orphan",
    WARNING,
    scope=Scope.PAGE,
    only=_LISTED,
    needs_whole_site=True,
    title="Page is in the sitemap, but no links lead to it",
    why="Visitors cannot browse to it, and it gets no weight from the site.",
    fix="Link to it from a related page, or retire it.",
    says="There is no path to it from the start URL.",
    sql="""
        SELECT url_id FROM graph JOIN scope USING (url_id) WHERE crawl_depth IS NULL
        AND NOT same_page(address, (SELECT address FROM urls WHERE id = :landing_id))
    """,
    folds_into=("orphan_page", "page_in_isolated_group"),
)

TAB.site_rule(
    "page_missing_from_sitemap",
    "not_in_sitemap",
    OPPORTUNITY,
    scope=Scope.INDEXABLE_PAGE,
    needs_start=True,
    only="SELECT id FROM urls WHERE EXISTS (SELECT 1 FROM sitemaps WHERE format NOT NULL"
    " OR incomplete OR NOT done)",
    title="Indexable page is not in the sitemap",
    why="Search engines may find it, and changes to it, later.",
    fix="Add it to the sitemap.",
    says="No sitemap lists it.",
    sql="""
        SELECT url_id FROM listing JOIN scope USING (url_id)
        WHERE NOT in_sitemap
          AND url_id NOT IN (SELECT url_id FROM paging WHERE is_later AND series NOT NULL)
    """,
    unmeasured=f"{_NOT_ALL_READ} AND url_id NOT IN ({_LISTED})",
    folds_into=(
        "app_shell_not_rendered",
        "soft_404",
        "url_variant_duplicate",
        "pagination_first_page_duplicate",
        "exact_duplicate_content",
        "near_duplicate_content",
    ),
)

TAB.site_rule(
    "url_in_several_sitemaps",
    "multiple_sitemaps",
    INFO,
    scope=Scope.INTERNAL,
    only=_LISTED,
    compares=True,
    title="URL is listed more than once",
    why="It does no harm, but blurs the figures for each sitemap in Search Console.",
    fix="List it once.",
    says="It has {entries} entries.",
    sql="SELECT url_id, sitemap_entries AS entries FROM listing JOIN scope USING (url_id)"
    " WHERE sitemap_entries > 1",
)

_file_rule(
    "lastmod_invalid",
    "invalid_lastmod",
    WARNING,
    f"""
    SELECT scope.url_id, lastmod AS text, coalesce(page.address, written) AS target FROM {_ENTRIES}
    WHERE format = 'xml' AND lastmod NOT NULL AND NOT is_past_w3c_date(lastmod, :started_at)
    """,
    title="Sitemap has an invalid lastmod",
    why="Search engines ignore a date that they cannot read or that lies in the future.",
    fix="Write the date of the last real change, as 2026-01-31 or with a time and zone.",
    says="“{text}” for {target}",
    about_part_of_file=True,
)
_file_rule(
    "lastmod_unreliable",
    "unreliable_lastmod",
    OPPORTUNITY,
    f"""
    SELECT scope.url_id, lastmod, count(*) AS same, entries FROM {_ENTRIES}
    WHERE entries >= 50 AND lastmod NOT NULL GROUP BY 1, 2 HAVING same > 0.95 * entries
    """,
    title="Nearly every lastmod is the same",
    why="It looks like the time of the build, and Google stops using dates that prove wrong.",
    fix="Give each page the date on which its content last changed.",
    says="{same} of {entries} entries have {lastmod}.",
    harm=Harm.SLIGHT,
    about_part_of_file=True,
)
_file_rule(
    "ignored_fields",
    "ignored_fields",
    INFO,
    f"SELECT url_id FROM {_FILES} WHERE has_ignored_fields",
    title="Sitemap uses priority or changefreq",
    why="Google ignores both.",
    fix="Nothing is needed. Leaving them out makes the file smaller.",
    says="Its entries have these fields.",
)
