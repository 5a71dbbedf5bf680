"""Made-up sites for the report."""

from tests.crawler.browser.site import into_main, script
from tests.rules.sites.site import essay
from tests.serving import Reply, redirect, text, urlset

MARKUP = (
    '<script type=application/ld+json>{"@context":"https://schema.org","@type":"WebPage"}</script>'
)
BASICS = "<meta name=description content='All [about] tea'><meta property=og:title content=Tea>"
BANNER = "<div id=cookie-notice><p>We use cookies to count visits.</p><button>Accept</button></div>"
LOGIN = "<form><input name=user><input type=password></form>"


def document(*links, head=BASICS + MARKUP, main=None, extra="", **reply):
    main = f"<h1>Tea</h1><p>{essay(str(links) + extra, 100)}" if main is None else main
    menu = "".join(f"<a href={link}>On</a>" for link in links)
    markup = f"<html lang=en><title>Tea &lt;b></title>{head}<nav>{menu}</nav><main>{main}</main>"
    return Reply(markup + extra, **reply)


def sound():
    paths = ("/blog/1", "/blog/2", "/blog/3", "/shop/1", "/shop/2", "/about")
    head = BASICS + MARKUP + "<link rel=alternate type=application/rss+xml href=/feed>"
    head += "<meta name=generator content='WordPress 6.8'><link rel=preload href=/wp-content/a>"
    menu = "<ul class=sub-menu style=display:none><li><a href=https://example.org/>Friend</a></ul>"
    return {
        "/start": redirect("/"),
        "/": document("/login", "/a.pdf", *paths, head=head, extra=BANNER + menu),
        **{path: document("/", extra=path) for path in paths},
        "/robots.txt": text("User-agent: *\nDisallow: /wp-admin/\nDisallow: /cart"),
        "/sitemap.xml": urlset("/", *paths),
        "/llms.txt": text("# Tea\n\n## Read\n\n- [About](/about)\n- [Old](/old)"),
        "/.well-known/security.txt": text(
            "Contact: mailto:a@example.com\nExpires: 2027-03-01T00:00:00Z"
        ),
        "/.well-known/agent-card.json": Reply('{"name": "Tea"}', type="application/json"),
        "/a.pdf": Reply("%PDF", type="application/pdf"),
    }


def script_only():
    content = f"<h1>Tea</h1><p>{essay('app', 100)} <a href=/next>On</a>"
    state = (
        script("window.__STATE__ = {}")
        + "<script id=__NEXT_DATA__ type=application/json>1</script>"
    )
    shell = document(head="", main="<div id=root></div>", extra=state + into_main(content, "="))
    return {"/": shell, "/next": shell}


def walled():
    paid = MARKUP.replace('"WebPage"', '"Article","isAccessibleForFree":"False"')
    walls = {
        "/members": document(main=LOGIN),
        "/story": document(head=BASICS + paid),
        "/agree": document(main="", extra=BANNER),
        "/guarded": Reply("<title>Just a moment...</title>", 403),
    }
    rules = (
        "User-agent: GPTBot\nUser-agent: OAI-SearchBot\nDisallow: /\n\nUser-agent: *\nDisallow: /x/"
    )
    return {
        "/": document(*walls, "/gone"),
        **walls,
        "/robots.txt": text(rules),
        "/sitemap.xml": urlset("/", "/story"),
    }


def catch_all(_):
    return document("/more")


def hiding():
    styles = "<style>.a{position:absolute;left:-9999px} .b{color:#fff} .c{display:none}</style>"
    spam = "".join(f"<a href=https://spam{n}.example/>cheap pills</a>" for n in range(3))
    return {
        "/": document("/pale", "/inline", "/clean", extra=f"{styles}<div class=a>{spam}</div>"),
        "/pale": document(extra=f"{styles}<p class=b>{essay(1, 25)}<p class=c>{essay(2, 5)}"),
        "/inline": document(extra=f"<div style='display: none'>{spam}</div>"),
        "/clean": document(extra=f"{styles}<div class='c modal'>{essay(3, 500)}</div>"),
    }
