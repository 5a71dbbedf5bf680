"""The Security tab. What a server's configuration lacks is reported once for each host."""

import re
from collections.abc import Iterator
from typing import Unpack

from superspider.model.facts.crawl import Delivery, Failure, Fetch, Redirect, Url
from superspider.model.facts.files import Protections
from superspider.model.facts.page import Forms, Outlinks
from superspider.model.urls.address import host_of
from superspider.model.urls.hosts import is_loopback
from superspider.rules.registry import (
    ERROR,
    INFO,
    OPPORTUNITY,
    WARNING,
    AboutSiteRule,
    Hit,
    Scope,
    Severity,
    Tab,
    live_server,
)
from superspider.rules.repair import Breakage, Effort, Harm
from superspider.rules.shared_sql import if_probed, probed, unprobed

TAB = Tab(
    "security",
    "Security",
    Scope.PAGE,
    "status_code tls_version certificate_expires hsts_max_age has_csp nosniff frame_protection"
    " referrer_policy server",
    rows="urls.internal",
    views={"https_url": "urls.address LIKE 'https:%'"},
)
# In the order in which the URLs are stored. Going by address takes ten times as long on a million.
_AND_HOST = (
    "CROSS JOIN urls AS page ON page.id = response.url_id"
    " CROSS JOIN scope ON origin = substr(page.address, 1, instr(substr(page.address, 9), '/') + 7)"
)
_IS_PAGE = "status_code = 200 AND kind = 'html'"
_HOST_PAGES = (
    f"protections CROSS JOIN response ON response.url_id = protections.url_id AND {_IS_PAGE}"
    f" {_AND_HOST}"
)
_HTTPS_HOSTS = "SELECT url_id FROM units WHERE scope = 'host' AND origin LIKE 'https:%'"
_MEDIA_TYPE = re.compile(r"[\w.+-]+/[\w.+-]+")


def _hosts_without(answer: str, reason: str) -> str:
    return f"""
        SELECT url_id, '{reason}' FROM scope WHERE NOT EXISTS (
            SELECT 1 FROM urls AS page CROSS JOIN response ON response.url_id = page.id
            WHERE page.address >= origin || '/' AND page.address < origin || '0' AND {answer}
        )
    """


_NO_PAGES = _hosts_without(_IS_PAGE, "no page of the host was fetched")


def _is_exposed(address: str | None) -> bool:
    return address is not None and address.startswith("http:") and not is_loopback(host_of(address))


def _host_rule(
    code: str, filter: str, severity: Severity, where: str, **about: Unpack[AboutSiteRule]
) -> None:
    sql = f"""
        SELECT scope.url_id, count(*) AS pages, min(page.address) AS example FROM {_HOST_PAGES}
        WHERE {where} GROUP BY scope.url_id
    """
    about["scope"], about["unmeasured"] = Scope.HOST, _NO_PAGES
    TAB.site_rule(code, filter, severity, sql=sql, **about)


@TAB.page_rule(
    "http_url",
    ERROR,
    scope=Scope.FILE,
    title="URL is served over plain HTTP",
    why="Anyone on the way can read or change it, and browsers mark it as not secure.",
    fix="Serve it over HTTPS, and redirect this URL there.",
    says="It answers 200 without encryption.",
    effort=Effort.ENGINEERING,
    folds_into_site="http_not_redirected_to_https",
)
def insecure_http_url(url: Url) -> Iterator[Hit]:
    if _is_exposed(url.address):
        yield Hit()


TAB.site_rule(
    "http_not_redirected_to_https",
    "no_https_redirect",
    WARNING,
    scope=Scope.SITE,
    requires=live_server,
    title="HTTP does not redirect to HTTPS",
    why="People who type the bare name stay unencrypted, and the site exists twice.",
    fix="Redirect every HTTP URL to its HTTPS twin with a 301.",
    says="{probe} answers {status_code} without leading to HTTPS.",
    sql=probed(
        "http_home",
        "status_code NOT NULL AND at LIKE 'http:%'",
        "probes.address AS probe, status_code",
    ),
    unmeasured=unprobed("http_home", failed="0"),  # Any answer counts, and the port may be shut.
    only=if_probed("http_home"),
)


@TAB.page_rule(
    "https_downgrade",
    ERROR,
    scope=Scope.INTERNAL,
    title="Redirect goes from HTTPS to HTTP",
    why="The next request is unencrypted, even if a later hop returns to HTTPS.",
    fix="Redirect to the https URL. Behind a proxy, make the application trust X-Forwarded-Proto.",
    says="It redirects to {target}",
)
def redirect_downgrades_to_http(url: Url, redirect: Redirect) -> Iterator[Hit]:
    if url.address.startswith("https:") and (redirect.redirect_url or "").startswith("http:"):
        yield Hit(target=redirect.redirect_url)


TAB.note_rule(
    "mixed_content",
    "mixed_content",
    WARNING,
    "mixed_content",
    folds_into=("mixed_content_blocked",),
    version=2,
    title="HTTPS page loads a resource over HTTP",
    why="Browsers ask for an image or a video over HTTPS instead, and show nothing if that fails.",
    fix="Load it over HTTPS.",
    says="Line {line} loads the {text} {target}",
)

TAB.note_rule(
    "mixed_content_blocked",
    "mixed_content_blocked",
    ERROR,
    "mixed_content",
    "text NOT IN ('image', 'icon', 'media')",
    title="Browsers block a script, style, font or frame that is loaded over HTTP",
    why="On an HTTPS page it never loads.",
    fix="Load it over HTTPS.",
    says="Line {line} loads the {text} {target}",
)

TAB.site_rule(
    "https_page_links_to_http",
    "http_link",
    WARNING,
    needs=(Outlinks,),
    version=2,
    title="HTTPS page links to the site over HTTP",
    why="Each click takes an unencrypted step, and usually a redirect.",
    fix="Link to the https URL.",
    says="Line {line} links to {target}",
    sql="""
        SELECT url_id, target.address AS target, min(line) AS line
        FROM urls AS target CROSS JOIN links ON target_id = target.id AND kind = 'link'
        CROSS JOIN scope ON url_id = source_id
        WHERE EXISTS (SELECT 1 FROM urls WHERE address >= 'https:' AND internal)
          AND target.address < 'https:' AND target.internal AND scope.address >= 'https:'
          AND registrable_domain(host_of(target.address))
            = registrable_domain(host_of(scope.address))
        GROUP BY url_id, target_id
    """,
)


@TAB.page_rule(
    "insecure_form_action",
    ERROR,
    folds_into=("insecure_http_url",),
    title="Form submits over HTTP",
    why="What visitors type is sent unencrypted, and browsers warn them.",
    fix="Submit to an https URL.",
    says="The form at line {line} submits to {target}",
)
def form_submits_over_http(forms: Forms) -> Iterator[Hit]:
    return (
        Hit(line=form.line, target=form.action) for form in forms.forms if _is_exposed(form.action)
    )


@TAB.page_rule(
    "form_on_http",
    ERROR,
    title="Form is on an HTTP page",
    why="Anyone on the way can change the page and read what is typed into it.",
    fix="Serve the page over HTTPS.",
    says="A form or password field at line {line}.",
    folds_into=("insecure_http_url",),
)
def form_on_http_page(url: Url, forms: Forms) -> Iterator[Hit]:
    if (forms.forms or forms.password_line) and _is_exposed(url.address):
        yield Hit(line=forms.forms[0].line if forms.forms else forms.password_line)


@TAB.page_rule(
    "certificate_invalid",
    ERROR,
    scope=Scope.INTERNAL,
    requires=lambda config: (
        live_server(config) or ("--insecure is set" if config.insecure else None)
    ),
    title="Certificate is invalid",
    why="Browsers show a full-page warning in place of the site.",
    fix="Install a current certificate for this name, with its intermediate certificates.",
    says="{cause}.",
    harm=Harm.CRITICAL,
    breaks=Breakage.OUTAGE,
)
def tls_certificate_invalid(response: Fetch) -> Iterator[Hit]:
    if response.failure is Failure.TLS and "certificate" in response.status:
        yield Hit(cause=response.status)


TAB.site_rule(
    "tls_certificate_expiring",
    "certificate_expiring",
    WARNING,
    scope=Scope.HOST,
    only=_HTTPS_HOSTS,
    requires=live_server,
    title="Certificate is about to expire",
    why="Automatic renewal would have replaced it by now.",
    fix="Renew it, and find out why that did not happen by itself.",
    says="It expires on {expires}, in {days} days.",
    sql=f"""
        SELECT url_id, substr(expires, 1, 10) AS expires, CAST(days AS INTEGER) AS days FROM (
            SELECT scope.url_id, min(certificate_expires) AS expires,
                   julianday(certificate_expires) - julianday(fetched_at) AS days,
                   julianday(certificate_expires) - julianday(certificate_starts) AS lifetime
            FROM response {_AND_HOST} WHERE certificate_expires NOT NULL GROUP BY scope.url_id
        ) WHERE days < :certificate_min_days AND days < lifetime / 4
    """,
    unmeasured=_hosts_without("certificate_expires NOT NULL", "no certificate was seen"),
)

_host_rule(
    "hsts_missing",
    "missing_hsts",
    OPPORTUNITY,
    "NOT coalesce(hsts_max_age, 0)",
    only=_HTTPS_HOSTS,
    requires=live_server,
    compares=True,
    title="HSTS is missing",
    why="A browser still tries plain HTTP first, where the visit can be intercepted.",
    fix="Send Strict-Transport-Security with a max-age of a year.",
    says="Pages without it: {pages}, such as {example}",
    harm=Harm.SLIGHT,
)
_host_rule(
    "content_security_policy_missing",
    "missing_csp",
    OPPORTUNITY,
    "NOT has_csp",
    requires=live_server,
    compares=True,
    title="Content Security Policy is missing",
    why="Nothing limits what an injected script can do. It does not affect ranking.",
    fix="Try a policy in report-only mode, then enforce it.",
    says="Pages without one: {pages}, such as {example}",
    harm=Harm.SLIGHT,
    folds_into=("hsts_missing",),
)
_host_rule(
    "nosniff_missing",
    "missing_nosniff",
    OPPORTUNITY,
    "NOT nosniff",
    requires=live_server,
    compares=True,
    title="X-Content-Type-Options is missing",
    why="Browsers may guess a file's type, and run an upload as a script.",
    fix="Send X-Content-Type-Options: nosniff.",
    says="Pages without it: {pages}, such as {example}",
    harm=Harm.SLIGHT,
    folds_into=("hsts_missing", "content_security_policy_missing", "framing_protection_missing"),
)
_host_rule(
    "framing_protection_missing",
    "missing_frame_protection",
    OPPORTUNITY,
    "frame_protection IS NULL",
    requires=live_server,
    compares=True,
    title="Any site may frame the pages",
    why="Another site can lay its own buttons over them and steal clicks.",
    fix="Send Content-Security-Policy: frame-ancestors 'self'.",
    says="Pages without protection: {pages}, such as {example}",
    harm=Harm.SLIGHT,
    folds_into=("hsts_missing", "content_security_policy_missing"),
)
_host_rule(
    "referrer_policy_missing",
    "missing_referrer_policy",
    INFO,
    "referrer_policy IS NULL",
    requires=live_server,
    compares=True,
    title="No referrer policy is set",
    why="Current browsers default to a safe one.",
    fix="Send Referrer-Policy: strict-origin-when-cross-origin to be sure.",
    says="Pages without one: {pages}, such as {example}",
)


@TAB.page_rule(
    "unsafe_referrer_policy",
    OPPORTUNITY,
    title="Referrer policy gives whole URLs away",
    why="Other sites learn the path and the query of the page that a visitor came from.",
    fix="Use strict-origin-when-cross-origin.",
    says="It is “{policy}”.",
    harm=Harm.SLIGHT,
)
def referrer_policy_unsafe(headers: Protections) -> Iterator[Hit]:
    if headers.referrer_policy in ("unsafe-url", "no-referrer-when-downgrade"):
        yield Hit(policy=headers.referrer_policy)


TAB.note_rule(
    "new_tab_link_without_noopener",
    "unsafe_cross_origin",
    INFO,
    "opens_tab",
    "NOT linked.internal",
    title="New-tab link has no noopener",
    why="In old browsers the other site can steer your tab. Current ones prevent it.",
    fix='Add rel="noopener".',
    says="Line {line} opens {target}",
)

TAB.note_rule(
    "protocol_relative_resource",
    "protocol_relative",
    INFO,
    "protocol_relative",
    title="Resource URL starts with //",
    why="It is loaded unencrypted whenever the page is.",
    fix="Write https://.",
    says="“{text}” at line {line}.",
)


@TAB.page_rule(
    "wrong_content_type",
    WARNING,
    scope=Scope.FILE,
    requires=live_server,
    title="Content-Type is missing or wrong",
    why="Browsers and crawlers may mishandle or refuse the file. HTML in its place is often an"
    " error page.",
    fix="Send the type that the content has.",
    says="It is sent as {declared}, and {fault}.",
)
def content_type_mismatch(response: Fetch, delivery: Delivery) -> Iterator[Hit]:
    declared = re.split("[;,]", response.content_type or "")[0].strip().lower()
    found = delivery.signature
    if not _MEDIA_TYPE.fullmatch(declared):
        yield Hit(
            declared=f"“{declared}”" if declared else "nothing", fault="that is no media type"
        )
    # Browsers tell one image format from another themselves, and source code is shown as text.
    elif (
        found
        and declared not in (found, "application/octet-stream", "text/plain")
        and not (
            (found.startswith("image/") and response.kind == "image")
            or (found == "text/html" and response.kind in ("html", "xml"))
        )
    ):
        yield Hit(declared=declared, fault=f"its bytes are {found}")


TAB.note_rule(
    "third_party_script_without_integrity",
    "missing_integrity",
    INFO,
    "no_integrity",
    "linked.internal IS NOT 1",
    title="Pinned third-party file has no integrity check",
    why="If its host is broken into, the altered file runs on your pages.",
    fix="Add integrity and crossorigin attributes.",
    says="Line {line} loads {target}",
)


@TAB.page_rule(
    "insecure_cookie",
    OPPORTUNITY,
    scope=Scope.INTERNAL,
    requires=live_server,
    title="Cookie lacks the Secure flag",
    why="Browsers send it over plain HTTP too.",
    fix="Add Secure to the cookie.",
    says="“{cookie}” is set without it.",
    harm=Harm.SLIGHT,
)
def cookie_without_secure_flag(url: Url, response: Fetch, headers: Protections) -> Iterator[Hit]:
    for line in (
        response.header_values("set-cookie")
        if headers.cookies_set and url.address.startswith("https:")
        else ()
    ):
        if not re.search(r";\s*secure\s*(?:;|$)", line, re.IGNORECASE):
            yield Hit(cookie=line.partition("=")[0])


TAB.site_rule(
    "server_version_disclosed",
    "version_disclosed",
    INFO,
    scope=Scope.HOST,
    requires=live_server,
    compares=True,
    title="Server names its software version",
    why="It tells an attacker which known flaws to try.",
    fix="Remove the version from Server and X-Powered-By.",
    says="It sends “{software}”.",
    sql=f"""
        SELECT scope.url_id, server AS software FROM {_HOST_PAGES} WHERE server GLOB '*[/ ][0-9]*'
        UNION SELECT scope.url_id, x_powered_by FROM {_HOST_PAGES}
        WHERE x_powered_by GLOB '*[/ ][0-9]*'
    """,
    unmeasured=_NO_PAGES,
)
