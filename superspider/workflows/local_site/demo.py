"""A small tea shop with deliberate faults. Its supplier is the same server, called localhost."""

from html import escape

from superspider.workflows.local_site.server import Reply

SETTINGS = {
    "custom_extractors": [{"name": "price", "expression": ".price"}],
    "custom_searches": [{"name": "by_hand", "pattern": "packed by hand"}],
}
"""They fill the Custom tab, unless the user has settings of their own."""
_MENU = {
    "/": "Home",
    "/teas/": "Teas",
    "/journal/": "Journal",
    "/about": "About",
    "/contact": "Contact",
}
_TEAS = {
    "assam": (
        "Assam Second Flush",
        "malty",
        "the Brahmaputra valley",
        "four minutes at a rolling boil",
    ),
    "sencha": ("Spring Sencha", "grassy", "the hills of Shizuoka", "one minute at seventy degrees"),
    "oolong": (
        "High Mountain Oolong",
        "floral",
        "the slopes of Alishan",
        "several short infusions",
    ),
    "rooibos": ("Wild Rooibos", "honeyed", "the Cederberg range", "as long as you like"),
}
_REDIRECTS = {
    "/teas": (301, "/teas/"),
    "/shop": (301, "/store"),
    "/store": (302, "/teas/"),
    "/sale": (302, "/offers"),
    "/offers": (302, "/sale"),
    "/teas/darjeeling": (301, "/teas/first-flush"),
    "/img/logo-old.svg": (301, "/img/logo.svg"),
}
_SVG = (
    b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 8 8"><circle cx="4" cy="4" r="3"/></svg>'
)


def demo_site(origin: str, target: str) -> Reply:
    supplier = origin.replace("127.0.0.1", "localhost")
    if origin == supplier:
        return Reply(b"<title>A tea garden</title>", 200 if target == "/" else 404, _HTML)
    if target in _REDIRECTS:
        status, location = _REDIRECTS[target]
        return Reply(status=status, headers={"Location": location})
    if target in _PAGES:
        page = _PAGES[target].replace("{origin}", origin).replace("{supplier}", supplier)
        return Reply(page.encode(), content_type=_HTML)
    if target == "/robots.txt":
        rules = (
            f"User-agent: *\nDisallow: /basket\nDisallow: /js/\n\nSitemap: {origin}/sitemap.xml\n"
        )
        return Reply(rules.encode(), content_type="text/plain")
    if target == "/sitemap.xml":
        return Reply(_sitemap(origin).encode(), content_type="application/xml")
    if target in ("/img/logo.svg", "/img/leaf.svg"):
        return Reply(_SVG, content_type="image/svg+xml")
    if target == "/style.css":
        return Reply(b"body { font-family: serif; max-width: 40em }", content_type="text/css")
    if target == "/wholesale":
        return Reply(b"<!doctype html><title>Server error</title>", 500, _HTML)
    return Reply(b"<!doctype html><title>Not found</title><h1>Not found</h1>", 404, _HTML)


def _sitemap(origin: str) -> str:
    paths = [*_MENU, *(f"/teas/{slug}" for slug in _TEAS), "/winter-gifts", "/shop"]
    entries = "".join(f"<url><loc>{origin}{path}</loc></url>" for path in paths)
    return f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'


def _links(links: dict[str, str]) -> str:
    items = "".join(f'<li><a href="{escape(href)}">{text}</a></li>' for href, text in links.items())
    return f"<ul>{items}</ul>"


def _page(
    title: str | None, description: str | None, canonical: str | None, body: str, head: str = ""
) -> str:
    tags = [
        f"<title>{title}</title>" if title else "",
        f'<meta name="description" content="{description}">' if description else "",
        f'<link rel="canonical" href="{{origin}}{canonical}">' if canonical else "",
        head,
    ]
    return "\n".join(
        [
            '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            *filter(None, tags),
            '<link rel="stylesheet" href="/style.css">\n</head>\n<body>',
            '<nav><img src="/img/logo.svg" alt="Copper Kettle" width="32" height="32">',
            f"{_links(_MENU)}</nav>",
            f"<main>\n{body}\n</main>",
            f"<footer>{_links({'/basket': 'Basket', '/terms': 'Terms'})}</footer>",
            "</body>\n</html>",
        ]
    )


def _tea(slug: str, canonical: str | None = None, title: str | None = None) -> str:
    name, taste, place, brewing = _TEAS[slug]
    return _page(
        title or f"{name}, a {taste} loose tea | Copper Kettle",
        f"{name} is a {taste} tea from {place}, packed by hand in the week that you order it.",
        canonical or f"/teas/{slug}",
        f'<h1>{name}</h1>\n<img src="/img/leaf.svg" alt="{name} leaves" width="96" height="96">\n'
        f"<p>This {taste} tea comes from {place}. Give it {brewing}.</p>\n"
        f'<p class="price">£{len(name) // 2}.50</p>',
        '<script type="application/ld+json">'
        f'{{"@context": "https://schema.org", "@type": "Product", "name": "{name}"}}</script>',
    )


_HTML = "text/html; charset=utf-8"
_SHARED_TITLE = "Loose leaf tea, sent by post | Copper Kettle"
_SHARED_DESCRIPTION = (
    "Copper Kettle sells loose leaf tea from small gardens, and sends it to your door."
)
_PAGES = {
    "/": _page(
        "Copper Kettle: loose leaf tea from small gardens",
        _SHARED_DESCRIPTION,
        "/",
        "<h1>Tea worth waiting four minutes for</h1>\n<p>We know every garden we buy from.</p>\n"
        + _links(
            {"/shop": "Shop", "/sale": "Sale", "/wholesale": "Wholesale", "/teas": "All teas"}
        ),
        '<script src="/js/basket.js" defer></script>\n'
        '<script>var trackingId = "UA-000000-1"</script>\n'
        '<meta name="keywords" content="tea, loose tea, buy tea">\n'
        '<link rel="alternate" hreflang="en-UK" href="{origin}/">\n'
        '<link rel="alternate" hreflang="de" href="{origin}/de/">',
    ),
    "/de/": _page(
        "Copper Kettle: loser Tee aus kleinen Gärten",
        None,
        "/de/",
        "<h1>Loser Tee</h1>\n<h3>Unsere Gärten</h3>\n<p>Lorem ipsum dolor sit amet.</p>",
    ),
    "/Brewing_Timer": _page(
        "A timer for brewing every tea | Copper Kettle",
        None,
        None,
        '<div id="app"></div>\n<script>document.getElementById("app").append("4:00")</script>',
        '<meta name="viewport" content="width=980, user-scalable=no">',
    ),
    "/teas/?page=2": _page(
        "All our teas: black, green, oolong and herbal",
        None,
        "/teas/",
        '<h1>Our teas</h1>\n<p>More are on their way. Try the <a href="/Brewing_Timer">timer</a>.',
        '<link rel="prev" href="/teas/">',
    ),
    "/amp/water": '<!doctype html>\n<html amp lang="en">\n<title>On water</title>\n'
    '<link rel="canonical" href="{origin}/journal/water">\n<p>Draw it fresh.</p>',
    "/teas/": _page(
        "All our teas: black, green, oolong and herbal",
        "Every tea that we stock, with where it grew, how it tastes and how best to brew it.",
        "/teas/",
        "<h1>Our teas</h1>\n"
        + _links({f"/teas/{slug}": tea[0] for slug, tea in _TEAS.items()})
        + _links({"/teas/darjeeling": "Darjeeling", "/teas/assam?size=250": "Assam, large tin"})
        + _links({"/teas/?page=2": "Next page"}),
        '<link rel="next" href="/teas/?page=2">',
    ),
    "/teas/assam": _tea("assam"),
    "/teas/assam?size=250": _tea("assam"),
    "/teas/sencha": _tea("sencha", title=_SHARED_TITLE),
    "/teas/oolong": _tea("oolong", title=_SHARED_TITLE),
    "/teas/rooibos": _tea("rooibos", canonical="/teas/redbush"),
    "/journal/": _page(
        "Tea journal: tea notes, tea travels, tea recipes, brewing guides and all our other news",
        "News.",
        "/",
        "<h2>Latest</h2>\n<h1>Journal</h1>\n"
        + _links(
            {"/journal/water": "On water", "/journal/draft": "On tins", "/journal/old": "Archive"}
        ),
    ),
    "/journal/water": _page(
        "{{ post.title }} | Copper Kettle journal",
        "Why soft, freshly drawn water does more for a cup than any teapot that money can buy.",
        "/journal/water",
        '<h1>On water</h1>\n<h1></h1>\n<img src="/img/logo-old.svg" alt="">\n<p>Draw it fresh.</p>',
        '<link rel="canonical" href="/journal/on-water">\n<link rel="amphtml" href="/amp/water">',
    ),
    "/journal/draft": _page(
        "On tins, and keeping the light out | Copper Kettle",
        None,
        None,
        "<h1>On tins</h1>\n<p>Light, air and damp are what a tin keeps out.</p>",
        '<meta name="robots" content="noindex">',
    ),
    "/journal/old": _page(
        "Moved",
        None,
        None,
        "<p>The archive has moved.</p>",
        '<meta http-equiv="refresh" content="0; url=/journal/">',
    ),
    "/about": _page(
        "About",
        _SHARED_DESCRIPTION,
        None,
        "<p>We began with one shelf and and one kettle.</p>\n"
        + _links({"{supplier}/": "Our first garden", "{supplier}/harvest": "Its harvest"}),
        '<img src="/img/leaf.svg">',
    ),
    "/contact": _page(
        None,
        None,
        "/contact",
        '<h1>Write to us</h1>\n<form method="post"><textarea name="message"></textarea></form>',
    ),
    "/winter-gifts": _page(
        "Winter gift boxes of loose leaf tea | Copper Kettle",
        "Three tins in a wooden box, wrapped and sent with a card in time for the holidays.",
        "/winter-gifts",
        "<h1>Winter gifts</h1>\n<p>Only the sitemap still knows about this page.</p>",
    ),
}
