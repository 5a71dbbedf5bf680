"""A small site, and three days of its log."""

from tests.logs.lines import BING, BROWSER, CLAUDE, GPT, line
from tests.serving import Reply, page, redirect, text, urlset

ROUTES = {
    "/": page(
        "/a", "/b", "/caf%c3%a9", "/never", "/old", "/hidden", "/private", body="<img src=/i.png>"
    ),
    **{path: page(title=path) for path in ("/a", "/b", "/caf%c3%a9", "/never", "/forgotten")},
    "/old": redirect("/a"),
    "/hidden": page(head='<meta name="robots" content="noindex">'),
    "/i.png": Reply(b"\x89PNG", type="image/png"),
    "/robots.txt": text("User-agent: *\nDisallow: /private\nSitemap: {origin}/sitemap.xml"),
    "/sitemap.xml": urlset("/", "/a", "/never"),
}
LOG = "".join(
    [
        line("/"),
        line("/a"),
        line("/a", 304, day=3),
        line("/a?utm_source=x"),
        line("/b"),
        line("/b", 503, day=2),
        line("/caf%C3%A9"),
        line("/old", 301),
        line("/hidden"),
        line("/i.png"),
        line("/forgotten", day=2),
        line("/long-gone", 404),
        line("/xmlrpc.php", agent=BING, method="POST"),
        line("/private", agent=GPT, client="20.0.0.1"),
        line("/a", agent=GPT, client="20.0.0.1"),
        line("/a", 403, agent=CLAUDE, client="160.79.104.1"),
        line("/<script>alert(1)</script>", 404, client="203.0.113.9"),
        line("/my-secret-order", agent=BROWSER, client="198.51.100.77"),
    ]
)
