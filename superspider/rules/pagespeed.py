"""The PageSpeed tab: a rule for each of Lighthouse's audits, under its old and its new ids."""

from superspider.rules.provider_rule import provider_rule
from superspider.rules.registry import OPPORTUNITY, Scope, Tab

TAB = Tab(
    "pagespeed",
    "PageSpeed",
    Scope.INDEXABLE_PAGE,
    "psi_performance psi_lcp_ms psi_cls psi_tbt_ms field_lcp_ms field_inp_ms field_cls psi_state"
    " psi_error",
)
# A title, a fix, and the ids of the audits that they fit.
_AUDITS = """
    Main content paints late | Make the largest image or text arrive sooner. | largest-contentful-paint largest-contentful-paint-element lcp-breakdown-insight
    First paint is late | Cut what the browser must load before it can paint. | first-contentful-paint speed-index
    Layout shifts | Reserve room for images, embeds and late content. | cumulative-layout-shift cls-culprits-insight
    Scripts block the page | Split long tasks, and load less script at the start. | total-blocking-time bootup-time mainthread-work-breakdown inp-breakdown-insight work-during-interaction
    Document is slow to arrive | Cache it, compress it, and avoid redirects. | server-response-time redirects uses-text-compression document-latency-insight
    Files block rendering | Inline the critical styles, and defer the rest. | render-blocking-resources render-blocking-insight
    Images are heavier than they need be | Resize and compress them, in WebP or AVIF. | modern-image-formats uses-optimized-images uses-responsive-images efficient-animated-content image-delivery-insight
    Largest image is found late | Put it in the HTML, with a high priority. | prioritize-lcp-image lcp-lazy-loaded lcp-discovery-insight
    Files are cached briefly | Give versioned files a long max-age. | uses-long-cache-ttl cache-insight
    Requests wait for each other | Shorten the chains, and connect early. | uses-rel-preconnect network-dependency-tree-insight
    Code is loaded needlessly | Remove, split or minify it. | unused-javascript unused-css-rules unminified-javascript unminified-css duplicated-javascript duplicated-javascript-insight legacy-javascript legacy-javascript-insight
    Page is heavy | Load less, and later. | total-byte-weight dom-size dom-size-insight third-party-summary third-parties-insight
    Text waits for its font | Set font-display to swap. | font-display font-display-insight
    Server uses old HTTP | Switch on HTTP/2 or HTTP/3. | uses-http2 modern-http-insight
"""  # noqa: E501
_NAMED: list[str] = []
_EACH = "page_speed, json_each(audits) AS audit"
_ID = "json_extract(audit.value, '$[0]')"


def _rule(name: str, where: str, title: str, fix: str) -> None:
    provider_rule(
        TAB,
        "psi",
        f"pagespeed_{name.replace('-', '_')}",
        name.replace("-", "_"),
        OPPORTUNITY,
        f"""
        SELECT url_id, {_ID} AS audit, json_extract(audit.value, '$[1]') AS text,
            CAST(round(100 * json_extract(audit.value, '$[2]')) AS INT) AS percent,
            json_extract(audit.value, '$[3]') AS answer
        FROM scope JOIN page_speed USING (url_id), json_each(audits) AS audit
        WHERE {where} AND json_extract(audit.value, '$[2]') < 0.9
        """,
        only=f"SELECT url_id FROM {_EACH} WHERE {where}",
        title=title,
        why="Lighthouse scores it under 90 of 100.",
        fix=fix,
        says="{text} ({audit}) scores {percent}. {answer}",
    )


for _title, _fix, _ids in (line.strip().split(" | ") for line in _AUDITS.strip().splitlines()):
    for _id in _ids.split():
        _NAMED.append(_id)
        _rule(_id, f"{_ID} = '{_id}'", f"{_title} ({_id})", _fix)
_rule(
    "other",
    f"{_ID} NOT IN {tuple(_NAMED)}",
    "Another of Lighthouse's audits fails",
    "Open the page in PageSpeed Insights for the details.",
)
