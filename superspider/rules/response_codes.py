"""The Response Codes tab."""

from collections.abc import Iterator

from superspider.model.facts.crawl import Delivery, Fetch, Redirect, RobotsAccess
from superspider.model.facts.page import Document
from superspider.model.urls.address import target_of
from superspider.model.urls.sections import is_housekeeping
from superspider.rules.registry import ERROR, INFO, OPPORTUNITY, WARNING, Hit, Scope, Tab
from superspider.rules.repair import Breakage, Effort, Harm

TAB = Tab(
    "response_codes",
    "Response Codes",
    Scope.INTERNAL,
    "status_code status redirect_url final_url redirect_hops robots_line inlinks found_on",
    rows="urls.internal",
    views={
        "success": "status_code BETWEEN 200 AND 299",
        "redirection": "status_code BETWEEN 300 AND 399",
    },
)
GOOGLE_MAX_HOPS = 10

_LINKED = "(listed IS NOT NULL OR url_id IN (SELECT url_id FROM graph WHERE inlinks))"
_CHAINS = """
    scope JOIN chain USING (url_id)
    LEFT JOIN urls AS final ON final.id = final_id
    LEFT JOIN response AS ending ON ending.url_id = final_id
"""
_END_NOT_FETCHED = f"""
    SELECT scope.url_id, 'the end of the redirect chain was not fetched' FROM {_CHAINS}
    WHERE NOT redirect_loop AND ending.url_id IS NULL
"""
_BLOCKING_LINE = """
    coalesce('line ' || robots_line_number || ', “' || robots_line || '”',
             'robots.txt, which cannot be read') AS decided_by
"""


def _answer(response: Fetch) -> Hit:
    return Hit(status_code=response.status_code, status=response.status, attempts=response.attempts)


@TAB.page_rule(
    "client_error",
    ERROR,
    title="URL answers with a client error (4xx)",
    why="Visitors meet an error, and search engines drop the URL with the links that lead to it.",
    fix="Restore it, redirect it to its closest replacement, or fix the links to it.",
    says="It answers {status_code} {status}.",
    harm=Harm.CRITICAL,
    breaks=Breakage.URL,
)
def internal_client_error(response: Fetch, delivery: Delivery) -> Iterator[Hit]:
    status = response.status_code or 0
    if 400 <= status < 500 and status != 429 and not delivery.bot_challenge:
        yield _answer(response)


@TAB.page_rule(
    "server_error",
    ERROR,
    title="URL answers with a server error (5xx)",
    why="Search engines slow their crawl of the site, and drop a URL that keeps failing.",
    fix="Find the request in the server's error log and fix the cause.",
    says="It answers {status_code} {status} at attempt {attempts}.",
    effort=Effort.ENGINEERING,
    harm=Harm.CRITICAL,
    breaks=Breakage.OUTAGE,
)
def internal_server_error(response: Fetch, delivery: Delivery) -> Iterator[Hit]:
    if (response.status_code or 0) >= 500 and not delivery.bot_challenge:
        yield _answer(response)


@TAB.page_rule(
    "no_response",
    ERROR,
    title="URL does not answer",
    why="Neither visitors nor search engines get anything.",
    fix="Check DNS, the certificate, the firewall and the server's load, as the cause suggests.",
    says="{cause}.",
    effort=Effort.ENGINEERING,
    harm=Harm.CRITICAL,
    breaks=Breakage.OUTAGE,
    folds_into=("tls_certificate_invalid",),
)
def internal_no_response(response: Fetch) -> Iterator[Hit]:
    if response.status_code is None:
        yield Hit(cause=response.status, failure=response.failure)


@TAB.page_rule(
    "rate_limited",
    WARNING,
    title="URL stays rate-limited (429)",
    why="Its content could not be read. Search engines take 429 for a server fault.",
    fix="Check that the limit spares search engines. To read the pages, lower --rate.",
    says="It answers 429 at attempt {attempts}.",
)
def internal_rate_limited(response: Fetch, _: Delivery) -> Iterator[Hit]:
    if response.status_code == 429:
        yield _answer(response)


@TAB.page_rule(
    "bot_challenge",
    WARNING,
    title="A bot challenge stands in for the page",
    why="Its content could not be read, and other crawlers may meet the same wall.",
    fix="Allow this crawler in the firewall, and check that search engines are allowed.",
    says="{vendor} answers {status_code} with a challenge.",
)
def internal_bot_challenge(response: Fetch, delivery: Delivery) -> Iterator[Hit]:
    if delivery.bot_challenge:
        yield Hit(vendor=delivery.bot_challenge, status_code=response.status_code)


@TAB.page_rule(
    "intermittent",
    WARNING,
    title="URL failed, then worked",
    why="Some visitors and crawlers meet the failure, and they do not all try again.",
    fix="Look in the server's log for overload or a faulty backend at that time.",
    says="It first gave {first_status}, then {status_code} at attempt {attempts}.",
    effort=Effort.ENGINEERING,
)
def internal_intermittent_failure(response: Fetch, _: Delivery) -> Iterator[Hit]:
    if response.recovered:
        yield Hit(_answer(response), first_status=response.first_status)


TAB.site_rule(
    "internal_empty_response",
    "empty_response",
    ERROR,
    needs=(Fetch, Delivery),
    title="Page is empty",
    why="There is nothing to show or index, though the status claims success.",
    fix="Fix what stops the page from rendering, or answer 404 if it is gone.",
    says="It answers {status_code} with no content.",
    sql=f"""
        SELECT url_id, status_code
        FROM scope JOIN response USING (url_id) JOIN delivery USING (url_id)
        WHERE (status_code = 204 OR status_code = 200 AND blank) AND bot_challenge IS NULL
          AND (kind = 'html' OR kind = 'unknown' AND {_LINKED})
    """,
    harm=Harm.CRITICAL,
)

TAB.site_rule(
    "internal_blocked_by_robots",
    "blocked_by_robots",
    INFO,
    folds_into=("important_page_not_indexable",),
    needs=(RobotsAccess,),
    quiet_on_staging=True,
    compares=True,
    title="Linked URL is blocked by robots.txt",
    why="Googlebot cannot read it, yet may still index the bare address because of the links.",
    fix="If it should rank, lift the rule. If it must stay out of the index, use noindex instead.",
    says="Googlebot is turned away by {decided_by}.",
    sql=f"""
        SELECT url_id, {_BLOCKING_LINE} FROM scope JOIN robots_access USING (url_id)
        WHERE NOT googlebot_allowed AND {_LINKED}
    """,
    folds_into_site="robots_txt_blocks_site",
)

TAB.site_rule(
    "internal_resource_blocked",
    "blocked_resource",
    WARNING,
    needs=(RobotsAccess,),
    quiet_on_staging=True,
    compares=True,
    version=2,
    title="Resource is blocked by robots.txt",
    why="Googlebot renders the pages that use it without it, and may misread them.",
    fix="Allow the scripts, styles and images that indexable pages need.",
    says="{page} uses it, but Googlebot is turned away by {decided_by}.",
    sql=f"""
        SELECT scope.url_id, {_BLOCKING_LINE}, min(source.address) AS page
        FROM scope JOIN robots_access USING (url_id)
        CROSS JOIN links ON target_id = scope.url_id AND kind IN ('script', 'stylesheet', 'image')
          AND position <> 'css' AND NOT instr(scope.address, '/cdn-cgi/')
        JOIN indexing ON indexing.url_id = source_id AND indexability = 'indexable'
        JOIN urls AS source ON source.id = source_id
        WHERE NOT googlebot_allowed GROUP BY scope.url_id
    """,
    folds_into_site="robots_txt_blocks_site",
)


@TAB.page_rule(
    "permanent_redirect",
    INFO,
    title="URL redirects permanently",
    why="It loses no ranking credit, but each visit takes one more request.",
    fix="Keep the redirect, and link straight to its target.",
    says="{status_code} to {target}",
)
def internal_permanent_redirect(response: Fetch, redirect: Redirect) -> Iterator[Hit]:
    if response.status_code in (301, 308):
        yield Hit(status_code=response.status_code, target=redirect.redirect_url or "nowhere")


@TAB.page_rule(
    "temporary_redirect",
    WARNING,
    version=2,
    title="URL redirects temporarily",
    why="Search engines tend to keep the old URL in their results.",
    fix="If the move is for good, answer 301 or 308.",
    says="{status_code} to {target}",
    folds_into=(
        "redirect_chain",
        "mapped_url_not_permanent",
    ),
)
def internal_temporary_redirect(response: Fetch, redirect: Redirect) -> Iterator[Hit]:
    # A page that sends strangers to the login is right not to do so for good.
    is_gate = redirect.redirect_url and is_housekeeping(target_of(redirect.redirect_url))
    if response.status_code in (302, 303, 307) and not is_gate:
        yield Hit(status_code=response.status_code, target=redirect.redirect_url or "nowhere")


TAB.site_rule(
    "redirect_chain",
    "redirect_chain",
    WARNING,
    needs=(Redirect,),
    title="Redirect takes several hops",
    why="Every hop adds a wait, and is one more thing that can break.",
    fix="Redirect straight to the last URL.",
    says="{hops} hops, to {target}",
    sql=f"""
        SELECT scope.url_id, redirect_hops AS hops, final.address AS target FROM {_CHAINS}
        WHERE redirect_hops > 1 AND NOT redirect_loop
    """,
    unmeasured=_END_NOT_FETCHED,
    folds_into=("redirect_chain_too_long",),
)

TAB.site_rule(
    "redirect_chain_too_long",
    "too_many_redirects",
    ERROR,
    needs=(Redirect,),
    title="Redirect chain is too long to follow",
    why=f"Googlebot gives up after {GOOGLE_MAX_HOPS} hops.",
    fix="Redirect straight to the last URL.",
    says="At least {hops} hops.",
    sql=f"""
        SELECT url_id, redirect_hops AS hops FROM scope JOIN chain USING (url_id)
        WHERE redirect_hops > {GOOGLE_MAX_HOPS} AND NOT redirect_loop
    """,
    unmeasured=_END_NOT_FETCHED,
    harm=Harm.CRITICAL,
)

TAB.site_rule(
    "redirect_loop",
    "redirect_loop",
    ERROR,
    needs=(Redirect,),
    title="Redirects go round in a loop",
    why="Nobody ever reaches a page.",
    fix="Find the two rules that undo each other, and remove one.",
    says="The chain comes back on itself: {hops}",
    sql="""
        SELECT url_id, (SELECT group_concat(value, ' → ') FROM json_each(redirect_chain)) AS hops
        FROM scope JOIN chain USING (url_id) WHERE redirect_loop
    """,
    unmeasured=_END_NOT_FETCHED,
    harm=Harm.CRITICAL,
    breaks=Breakage.URL,
)

TAB.site_rule(
    "redirect_to_error",
    "redirect_broken",
    ERROR,
    needs=(Redirect,),
    title="Redirect ends in an error",
    why="The old URL's visitors and links are sent to a dead end.",
    fix="Point the redirect at a working page.",
    says="{target} gives {answer}.",
    sql=f"""
        SELECT scope.url_id, final.address AS target, coalesce(status_code, status) AS answer
        FROM {_CHAINS}
        LEFT JOIN delivery ON delivery.url_id = final_id
        WHERE ending.url_id NOT NULL AND (status_code IS NULL OR status_code >= 400)
          AND NOT turned_away(status_code, bot_challenge, final.internal, failure)
    """,
    unmeasured=f"""
        {_END_NOT_FETCHED} UNION ALL
        SELECT scope.url_id, 'the end of the redirect chain turned the crawler away'
        FROM {_CHAINS} JOIN delivery ON delivery.url_id = final_id
        WHERE turned_away(status_code, bot_challenge, final.internal, failure)
    """,
)

TAB.site_rule(
    "redirect_to_non_indexable",
    "redirect_non_indexable",
    WARNING,
    needs=(Redirect,),
    quiet_on_staging=True,
    title="Redirect ends on a non-indexable URL",
    why="Neither the old URL nor its target can appear in search results.",
    fix="Redirect to the indexable version, or make the target indexable.",
    says="{target} is not indexable: {reason}.",
    sql="""
        SELECT scope.url_id, final_url AS target, indexability_reason AS reason
        FROM scope JOIN chain USING (url_id) JOIN indexing ON indexing.url_id = final_id
        WHERE indexability_reason IN ('noindex', 'robots_blocked', 'canonicalised')
    """,
    unmeasured=f"""
        SELECT scope.url_id, iif(ending.url_id IS NULL,
            'the end of the redirect chain was not fetched',
            'the end of the redirect chain was not read')
        FROM {_CHAINS}
        WHERE NOT redirect_loop AND final_id NOT IN (SELECT url_id FROM indexing)
    """,
)


@TAB.page_rule(
    "invalid_location",
    ERROR,
    title="Redirect has no usable target",
    why="Browsers show an error or a blank page.",
    fix="Send a Location header with an http or https URL.",
    says="{status_code} with {location}.",
    harm=Harm.CRITICAL,
    breaks=Breakage.URL,
)
def redirect_location_invalid(response: Fetch, redirect: Redirect) -> Iterator[Hit]:
    if redirect.redirect_type == "http" and redirect.redirect_url is None:
        location = f"the Location “{redirect.location}”" if redirect.location else "no Location"
        yield Hit(status_code=response.status_code, location=location)


TAB.site_rule(
    "mass_redirect_to_home",
    "redirect_to_home",
    WARNING,
    needs=(Redirect,),
    compares=True,
    title="Many URLs redirect to the home page",
    why="Search engines may treat such redirects as pages not found.",
    fix="Redirect each to its real replacement, or let it answer 404 or 410.",
    says="{paths} paths end on {target}",
    sql=f"""
        WITH homeward AS MATERIALIZED (
            SELECT scope.url_id, path_of(scope.address) AS path, final.address AS target
            FROM {_CHAINS}
            WHERE final.internal AND is_home(final.address) AND NOT has_home_path(scope.address)
        )
        SELECT url_id, target, paths
        FROM homeward JOIN (
            SELECT target, count(DISTINCT path) AS paths FROM homeward GROUP BY target
        ) USING (target)
        WHERE paths >= :home_redirects_min_paths
    """,
    unmeasured=_END_NOT_FETCHED,
)

TAB.site_rule(
    "redirect_only_normalises_url",
    "normalising_redirect",
    OPPORTUNITY,
    needs=(Redirect,),
    compares=True,
    title="Linked URL redirects only to fix its case or slash",
    why="Each click costs a request that the right spelling would save.",
    fix="Write the links as the target is spelt.",
    says="It redirects to {target}",
    sql="""
        SELECT url_id, final_url AS target
        FROM scope JOIN chain USING (url_id) JOIN graph USING (url_id)
        WHERE inlinks AND final_url NOT NULL AND plain_spelling(address) = plain_spelling(final_url)
    """,
)

TAB.site_rule(
    "resource_redirected",
    "resource_redirect",
    OPPORTUNITY,
    needs=(Redirect,),
    compares=True,
    title="Resource is reached through a redirect",
    why="Every page that uses it waits for one more request.",
    fix="Load it from its final URL.",
    says="{page} loads it, and is sent on to {target}",
    sql="""
        SELECT url_id, redirect_url AS target, min(source.address) AS page
        FROM scope JOIN redirect USING (url_id)
        CROSS JOIN links ON target_id = url_id
            AND kind IN ('image', 'icon', 'script', 'stylesheet', 'font')
        JOIN urls AS source ON source.id = source_id
        WHERE redirect_type = 'http' AND redirect_url NOT NULL GROUP BY url_id
    """,
)


@TAB.page_rule(
    "meta_refresh",
    WARNING,
    scope=Scope.FILE,
    version=2,
    title="Page redirects with a refresh tag",
    why="It is slower than a server's redirect, and with any delay it counts as temporary.",
    fix="Answer 301 from the server instead.",
    says="Line {line} goes to {target} after {delay} s.",
)
def meta_refresh_redirect(redirect: Redirect, _: Document) -> Iterator[Hit]:
    if redirect.redirect_type == "meta_refresh":
        yield Hit(target=redirect.redirect_url, delay=redirect.delay, line=redirect.line)


@TAB.page_rule(
    "header_refresh",
    WARNING,
    title="URL redirects with a Refresh header",
    why="Not every client follows it, and with any delay it counts as temporary.",
    fix="Answer 301 with a Location header instead.",
    says="It goes to {target} after {delay} s.",
)
def header_refresh_redirect(redirect: Redirect) -> Iterator[Hit]:
    if redirect.redirect_type == "header_refresh":
        yield Hit(target=redirect.redirect_url, delay=redirect.delay)
