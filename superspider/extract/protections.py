"""Security and caching, as the headers and their meta twins declare them."""

import re
from datetime import datetime
from email.utils import parsedate_to_datetime

from superspider.extract.dom import Page
from superspider.model.facts.files import Protections

_MAX_AGE = re.compile(r"""(?<![\w-])max-age\s*=\s*"?(\d{1,12})""", re.IGNORECASE)


def read(page: Page) -> Protections:
    joined: dict[str, str] = {}
    for name, value in page.response.headers:
        joined[name] = f"{joined[name]}, {value}" if name in joined else value
    header = joined.get
    hsts = _MAX_AGE.search(header("strict-transport-security", ""))
    policy = header("content-security-policy", "").lower()
    framing = header("x-frame-options", "").partition(",")[0].strip().upper()
    referrers = [
        header("referrer-policy", ""),
        *(e.attr("content") or "" for e in page.metas("referrer")),
    ]
    referrer = ",".join(filter(None, referrers)).rpartition(",")[2].strip().lower()
    return Protections(
        hsts_max_age=int(hsts[1]) if hsts else None,
        has_csp=bool(
            policy or page.select_one("head > meta[http-equiv=content-security-policy i]")
        ),
        nosniff=header("x-content-type-options", "").partition(",")[0].strip().lower() == "nosniff",
        frame_protection="frame-ancestors"
        if "frame-ancestors" in policy
        else framing
        if framing in ("DENY", "SAMEORIGIN")
        else None,
        referrer_policy=referrer or None,
        server=header("server"),
        x_powered_by=header("x-powered-by"),
        cookies_set=tuple(
            line.partition("=")[0] for line in page.response.header_values("set-cookie")
        ),
        cache_control=header("cache-control"),
        cache_seconds=_lifetime(joined, page.response.fetched_at),
        last_modified=header("last-modified"),
        etag=header("etag"),
        vary=header("vary"),
        content_language=header("content-language"),
    )


def _lifetime(headers: dict[str, str], fetched_at: str | None) -> int | None:
    control = headers.get("cache-control", "").lower()
    if "no-store" in control or "no-cache" in control:
        return 0
    if max_age := _MAX_AGE.search(control):
        return int(max_age[1])
    if "expires" not in headers:
        return None
    try:
        date = headers.get("date")
        now = parsedate_to_datetime(date) if date else datetime.fromisoformat(fetched_at or "")
        return max(int((parsedate_to_datetime(headers["expires"]) - now).total_seconds()), 0)
    except (ValueError, TypeError, OverflowError):
        return 0  # RFC 9111: an invalid date is in the past.
