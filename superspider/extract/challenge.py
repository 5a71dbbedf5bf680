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
    b"attention required! | cloudflare": "Cloudflare",
    b"ddos-guard": "DDoS-Guard",
    b"just a moment...": "Cloudflare",
    b"making sure you're not a bot!": "Anubis",
    b"making sure you&#39;re not a bot!": "Anubis",
    b"pardon our interruption": "Imperva",
    b"access to this page has been denied": "HUMAN",
    b"sucuri website firewall - access denied": "Sucuri",
    b"vercel security checkpoint": "Vercel",
}
_MARKS_ON_REFUSAL = {
    b"_cf_chl_opt": "Cloudflare",
    b"captcha-delivery.com": "DataDome",
    b"Incapsula incident ID": "Imperva",
    b"px-captcha": "HUMAN",
    b"errors&#46;edgesuite&#46;net": "Akamai",
}
_TITLE = re.compile(rb"<title[^<>]*>([^<]{0,100})<", re.IGNORECASE)


def bot_challenge(response: Fetch, body: bytes) -> str | None:
    for name, value in response.headers:
        if vendor := _HEADERS.get((name, value.lower())):
            return vendor
    if response.status_code == 999:
        return "A firewall"
    if response.kind != "html" or len(body) > _LARGEST:
        return None
    title = _TITLE.search(body, 0, 20_000)
    if title and (vendor := _TITLES.get(title[1].strip().lower())):
        return vendor
    if response.status_code in (401, 403, 405, 429, 503):
        return next((vendor for mark, vendor in _MARKS_ON_REFUSAL.items() if mark in body), None)
    return None
