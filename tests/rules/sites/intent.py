"""What a site means to rank, and its URLs that only copy others."""

from tests.rules.sites.hosts import sitemap
from tests.rules.sites.site import NOINDEX, Site, canonical, essay
from tests.serving import page, text

_MENU = ("/", "/services", "/login", "/privacy-policy", "/blocked", "/fine")
_NAV = "<nav>" + "".join(f"<a href={path}>{path}</a>" for path in _MENU) + "</nav>"
_REPLIES = [f"/fine?reply={n}" for n in range(25)]
_SESSION = "?PHPSESSID=0123456789abcdef"


def _page(seed, head="", *links):
    return page(*links, head=head, body=f"{_NAV}<p>{essay(seed, 80)}")


CONTRADICTIONS = Site(
    {
        "/": _page(0, "", "/quiet", "/copy", "/astray", f"/fine{_SESSION}", *_REPLIES),
        "/robots.txt": text("User-agent: *\nDisallow: /blocked"),
        "/sitemap.xml": sitemap("/", "/listed", "/copy", "/astray"),
        **{path: _page(1, NOINDEX) for path in ("/services", "/login", "/privacy-policy", "/quiet", "/listed", *_REPLIES)},
        "/fine": _page(2),
        "/copy": _page(2, canonical("/fine")),
        "/astray": _page(3, canonical("/fine")),
    },
    {
        "important_page_not_indexable": ("/services /blocked /listed /astray", "/ /fine /login /privacy-policy /quiet /copy"),
        "url_variants_linked": ("/", ""),
        "links_carry_session_id": ("/", ""),
    },
)  # fmt: skip
AT_PEACE = Site(
    {"/": page("/fine"), "/fine": page()},
    {"url_variants_linked": ("", "/"), "links_carry_session_id": ("", "/")},
)
