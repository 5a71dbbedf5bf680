"""Recognise the interstitials that firewalls serve in place of a page.

Ordinary pages embed CAPTCHAs and these vendors' scripts too, so each mark here is one that only
the interstitial has, and a large body is never one.
"""

import re

from superspider.model.facts.crawl import Fetch

_LARGEST = 200_000
_HEADERS = {
    ("cf-mitigated", "challenge"): "Cloudflare",
    ("x-amzn-waf-action", "captcha"): "AWS WAF",
    ("x-amzn-waf-action", "challenge"): "AWS WAF",
    ("x-vercel-mitigated", "challenge"): "Vercel",
    ("sg-captcha", "challenge"): "SiteGround",
}
_TITLES = {
    "attention required! | cloudflare": "Cloudflare",
    "ddos-guard": "DDoS-Guard",
    "just a moment...": "Cloudflare",
    "making sure you're not a bot!": "Anubis",
    "making sure you&#39;re not a bot!": "Anubis",
    "pardon our interruption": "Imperva",
    "access to this page has been denied": "HUMAN",
    "sucuri website firewall - access denied": "Sucuri",
    "vercel security checkpoint": "Vercel",
}
_MARKS_ON_REFUSAL = {
    b"_cf_chl_opt": "Cloudflare",
    b"captcha-delivery.com": "DataDome",
    b"Incapsula incident ID": "Imperva",
    b"px-captcha": "HUMAN",
    b"errors&#46;edgesuite&#46;net": "Akamai",
}
# For those that answer 200: a title that a real page could have too, and the vendor's mark.
_TITLES_WITH_MARKS = (
    ("client challenge", rb"/_fs-ch-", "Fastly"),
    ("one moment, please...", rb"being verified|wsidchk|imunify|/z0f76a1d14fd21a8f", "Imunify360"),
    ("captcha", rb"(?i)imunify360", "Imunify360"),
    ("bot verification", rb"lsrecap", "LiteSpeed"),
    ("", rb"/_Incapsula_Resource\?|Incapsula incident ID", "Imperva"),
    ("", rb"\.awswaf\.com/.*challenge\.js", "AWS WAF"),
)
_TITLE = re.compile(rb"<title[^<>]*>([^<]{0,300})<", re.IGNORECASE)
_UNSEEN = re.compile(rb"<(script|style)\b.*?(?:</\1\s*>|$)|<[^<>]*>", re.IGNORECASE | re.DOTALL)
_SCRIPT = re.compile(rb"<script[^<>]*\ssrc=[\"']?([^\s\"'<>]+)", re.IGNORECASE)
_MOST_WORDS = 80


def raw_title(body: bytes) -> str:
    """Without parsing, for a glance at every response."""
    found = _TITLE.search(body, 0, 50_000)
    return found[1].strip().decode(errors="replace") if found else ""


def bot_challenge(response: Fetch, body: bytes) -> str | None:
    for name, value in response.headers:
        if vendor := _HEADERS.get((name, value.lower())):
            return vendor
    if response.status_code == 999:
        return "A firewall"
    if response.kind != "html" or len(body) > _LARGEST:
        return None
    title = raw_title(body).lower().replace("…", "...")
    if vendor := _TITLES.get(title):
        return vendor
    for its_title, mark, vendor in _TITLES_WITH_MARKS:
        if title == its_title and re.search(mark, body) and _is_bare(body, is_titled=bool(title)):
            return vendor
    if response.status_code in (401, 403, 405, 429, 503):
        return next((vendor for mark, vendor in _MARKS_ON_REFUSAL.items() if mark in body), None)
    return None


def _is_bare(body: bytes, *, is_titled: bool) -> bool:
    """It has hardly any text. With no title, it also has no link and no script of the site's."""
    if len(_UNSEEN.sub(b" ", body).split()) > _MOST_WORDS:
        return False
    scripts = (s for s in _SCRIPT.findall(body) if not re.search(rb"_Incapsula_|awswaf", s))
    return is_titled or not (any(scripts) or re.search(rb"(?i)<(?:a|h1|img)[\s>]", body))
