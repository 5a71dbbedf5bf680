"""The External tab."""

from collections.abc import Iterator

from superspider.model.facts.crawl import (
    NO_SUCH_HOST,
    Delivery,
    Fetch,
    Redirect,
    RobotsAccess,
    turned_away,
)
from superspider.rules.registry import INFO, WARNING, Hit, Scope, Tab
from superspider.rules.repair import Breakage
from superspider.rules.shared_sql import KINDS

TAB = Tab(
    "external",
    "External",
    Scope.EXTERNAL,
    "status_code status content_type final_url inlinks used_by found_on skip_reason",
    rows="NOT urls.internal",
    views={**KINDS, "other": "coalesce(response.kind, 'unknown') IN ('other', 'xml', 'unknown')"},
)
_END_UNKNOWN = """
    SELECT url_id, 'the end of the redirect chain was not fetched, or turned the crawler away'
    FROM endings JOIN scope USING (url_id) WHERE redirects AND state = 'unknown'
"""


def _used(kinds: str) -> str:
    return (
        f"CROSS JOIN links ON target_id = url_id AND kind IN ({kinds})"
        " JOIN urls AS source ON source.id = source_id"
    )


def _is_refusal(response: Fetch, delivery: Delivery) -> bool:
    return turned_away(response.status_code, delivery.bot_challenge, False, response.failure)


@TAB.page_rule(
    "client_error",
    WARNING,
    version=2,
    title="External URL is gone (404 or 410)",
    why="Visitors who follow the link meet an error.",
    fix="Link to where the content has moved, or remove the link.",
    says="It answers {status_code} {status}.",
    breaks=Breakage.URL,
)
def external_client_error(response: Fetch, delivery: Delivery) -> Iterator[Hit]:
    if 400 <= (response.status_code or 0) < 500 and not _is_refusal(response, delivery):
        yield Hit(status_code=response.status_code, status=response.status)


@TAB.page_rule(
    "server_error",
    INFO,
    version=2,
    title="External URL fails (5xx)",
    why="The other site is down for now, or refuses crawlers so. It may work for visitors.",
    fix="Check it again later, and replace the link if it still fails.",
    says="It answers {status_code} {status}.",
    breaks=Breakage.URL,
)
def external_server_error(response: Fetch, delivery: Delivery) -> Iterator[Hit]:
    if 500 <= (response.status_code or 0) < 600 and not delivery.bot_challenge:
        yield Hit(status_code=response.status_code, status=response.status)


@TAB.page_rule(
    "no_response",
    WARNING,
    version=2,
    title="External host refuses connections",
    why="Visitors who follow the link get nothing.",
    fix="Try it in a browser, and replace the link if it fails there too.",
    says="{cause}.",
    breaks=Breakage.URL,
    folds_into=("tls_certificate_invalid",),
)
def external_no_response(response: Fetch) -> Iterator[Hit]:
    is_unknown = response.status.startswith(NO_SUCH_HOST)
    if (
        response.status_code is None
        and not is_unknown
        and not turned_away(None, None, False, response.failure)
    ):
        yield Hit(cause=response.status)


@TAB.page_rule(
    "stalls",
    INFO,
    title="External URL gave us no answer",
    why="Many sites stall crawlers and work for visitors, so it is not counted as broken.",
    fix="Check it in a browser.",
    says="{cause}.",
)
def external_link_stalls(response: Fetch) -> Iterator[Hit]:
    if turned_away(None, None, False, response.failure):
        yield Hit(cause=response.status)


@TAB.page_rule(
    "dead_domain",
    WARNING,
    title="External domain does not exist",
    why="The link is dead, and anyone may register the name and receive your visitors.",
    fix="Remove the link, or fix its spelling.",
    says="{cause}.",
    breaks=Breakage.URL,
)
def external_domain_not_resolving(response: Fetch) -> Iterator[Hit]:
    if response.status_code is None and response.status.startswith(NO_SUCH_HOST):
        yield Hit(cause=response.status)


@TAB.page_rule(
    "unverifiable",
    INFO,
    version=2,
    title="External URL turns crawlers away",
    why="It may well work for visitors, so it is not counted as broken.",
    fix="Check it in a browser.",
    says="It answers {status_code}.",
)
def external_link_unverifiable(response: Fetch, delivery: Delivery) -> Iterator[Hit]:
    is_server_error = 500 <= (response.status_code or 0) < 600 and not delivery.bot_challenge
    if _is_refusal(response, delivery) and not is_server_error:
        yield Hit(status_code=response.status_code, challenge=delivery.bot_challenge)


TAB.site_rule(
    "external_redirect",
    "redirect",
    INFO,
    needs=(Redirect,),
    title="External URL redirects",
    why="The link works, but may no longer lead to what you meant.",
    fix="Look at the target, and link to it directly.",
    says="It ends at {target}",
    sql="SELECT url_id, final_url AS target FROM chain JOIN scope USING (url_id)"
    " WHERE final_status_code < 300",
    unmeasured=_END_UNKNOWN,
)

TAB.site_rule(
    "external_redirect_broken",
    "redirect_broken",
    WARNING,
    needs=(Redirect,),
    title="External URL redirects to an error",
    why="Visitors who follow the link never reach a page.",
    fix="Link to where the content is now, or remove the link.",
    says="It ends in {answer}.",
    sql="SELECT url_id, answer FROM endings JOIN scope USING (url_id) WHERE redirects AND gone",
    unmeasured=_END_UNKNOWN,
)


@TAB.page_rule(
    "blocked_by_robots",
    INFO,
    title="External URL was not checked, by its robots.txt",
    why="Whether the link works is unknown.",
    fix="Check it in a browser.",
    says="It is closed by {decided_by}.",
)
def external_blocked_by_robots(access: RobotsAccess) -> Iterator[Hit]:
    if not access.allowed_for_us:
        yield Hit(
            decided_by=f"“{access.robots_line}”"
            if access.robots_line
            else "a robots.txt that cannot be read"
        )


TAB.site_rule(
    "external_resource_blocked",
    "blocked_resource",
    INFO,
    needs=(RobotsAccess,),
    compares=True,
    version=2,
    title="Third-party script or style is closed to Googlebot",
    why="Googlebot renders your pages without it. That matters if it builds or lays out content.",
    fix="If the content depends on it, serve it from your own host.",
    says="{page} loads it, but its host says “{robots_line}”.",
    sql=f"""
        SELECT url_id, robots_line, min(source.address) AS page
        FROM robots_access JOIN scope USING (url_id) {_used("'script', 'stylesheet'")}
        WHERE NOT googlebot_allowed AND robots_line NOT NULL GROUP BY url_id
    """,
)

TAB.site_rule(
    "external_resource_broken",
    "broken_resource",
    WARNING,
    needs=(Fetch,),
    compares=True,
    title="Third-party resource is broken",
    why="The pages that load it may look or behave wrongly, and wait for it in vain.",
    fix="Update or remove the reference.",
    says="{page} loads it, and it gives {answer}.",
    sql=f"""
        SELECT url_id, answer, min(source.address) AS page
        FROM endings JOIN scope USING (url_id) {_used("'script', 'stylesheet', 'font', 'frame'")}
        WHERE gone GROUP BY url_id
    """,
    unmeasured=_END_UNKNOWN,
)
