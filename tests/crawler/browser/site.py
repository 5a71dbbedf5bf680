"""A site with a page for each thing that only a browser can see."""

import json
import random
import struct
import zlib

from tests.rules.sites.site import essay
from tests.serving import Reply, page, text

VIEWPORT = "<meta name=viewport content='width=device-width,initial-scale=1'>"


def script(code):
    return f"<script>{code}</script>"


def js(code):
    return Reply(code, type="text/javascript")


def into_head(markup):
    return script(f"document.head.insertAdjacentHTML('beforeend', {json.dumps(markup)})")


def into_main(markup, how="+="):
    escaped = json.dumps(markup).replace("</", "<\\/")
    return script(f"document.querySelector('main').innerHTML {how} {escaped}")


def article(extra="", head="", h1="A heading", words=250, viewport=VIEWPORT, **options):
    body = f"<main><h1>{h1}</h1><p>{essay(extra + head, words)}</main>{extra}"
    return page(head=viewport + head, body=body, **options)


def noise(side):
    def chunk(name, data):
        return (
            struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
        )

    rng = random.Random(side)
    rows = b"".join(b"\0" + rng.randbytes(side) for _ in range(side))
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0))
    png = b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")
    return Reply(png, type="image/png")


def hidden_links(hosts):
    links = "".join(f"<a href=https://spam{n}.example/>pills</a>" for n in range(hosts))
    return f"<div style='position:absolute;left:-9999px'>{links}</div>"


def offer(price):
    data = {"@context": "https://schema.org", "@type": "Product", "name": "Kettle"}
    data["offers"] = {"@type": "Offer", "price": price, "priceCurrency": "EUR"}
    return f"<script type=application/ld+json>{json.dumps(data)}</script>"


def by_device(handler):
    return article(words=40 if "Mobile" in handler.headers["User-Agent"] else 250)


def robots(content):
    return f"<meta name=robots content={content}>"


DROP_ROBOTS = script("document.querySelector('[name=robots]').remove()")
PAGES = {
    "/plain": article(),
    "/app": page(title=None, head=VIEWPORT, body="<main></main><script src=/app.js></script>"),
    "/mended": article(
        script(
            "document.querySelector('h1').textContent = 'Mended';"
            "document.querySelector('[rel=canonical]').href = location.href"
        )
        + into_main(f"<p>{essay('mended', 300)}"),
        head="<link rel=canonical href={origin}/plain>",
        h1="",
        words=5,
    ),
    "/leaves": article(script("location.replace('/landing')")),
    "/rewritten": article(
        script(
            "document.title = 'Other'; document.querySelector('h1').textContent = 'Other';"
            "document.querySelector('[name=description]').content = 'Other'"
        )
        + into_head("<link rel=alternate hreflang=de href=/plain><link rel=amphtml href=/plain>")
        + into_main(f"<p>{essay('more', 80)}"),
        head="<meta name=description content=First>",
    ),
    "/wiped": article(into_main("<h1>Sorry</h1>", "=")),
    "/unblocked": article(DROP_ROBOTS, head=robots("noindex")),
    "/blocked": article(into_head(robots("noindex"))),
    "/followed": article(DROP_ROBOTS, head=robots("nofollow")),
    "/unfollowed": article(into_head(robots("nofollow"))),
    "/marked": article(into_head(offer("5")).replace('</script>"', '<\\/script>"') + "<p>5 €"),
    "/priced": article(offer("1299.5") + "<p>1.299,50 €"),
    "/mispriced": article(offer("1299.5") + "<p>1.399,50 €"),
    "/needs": article("<script src=/private/a.js></script><script src=/gone.js></script>"),
    "/noisy": article(script("console.log(1); console.warn('Careful'); missing()")),
    "/policed": article(
        script("document.title = 'Ran'"), headers=[("Content-Security-Policy", "script-src 'self'")]
    ),
    "/pictures": article(
        "<img src=/big.png width=50 height=50 alt=Small>"
        "<div style='background:url(/paper.png);width:300px;height:300px'></div>"
    ),
    "/lazy": article("<img src=/big.png loading=lazy width=600 height=600 alt=Large>", words=3),
    "/hides": article(hidden_links(2)),
    "/hacked": article(hidden_links(5)),
    "/cramped": article(
        "<style>p{font-size:9px} button{width:12px;height:12px;padding:0}</style>"
        "<div style='width:900px'>Wide</div><button>a</button><button>b</button>"
    ),
    "/thinner": by_device,
    "/shifts": article(
        script(
            "setTimeout(() => { document.body.style.paddingTop = '600px';"
            "for (const t = Date.now(); Date.now() - t < 250;); }, 300)"
        )
    ),
    "/shadow": article(
        "<x-card>slotted</x-card>"
        + script(
            "document.querySelector('x-card').attachShadow({mode: 'open'}).innerHTML ="
            "'<a href=/shaded><slot></slot></a>'"
        )
    ),
    "/unusable": article("<img src=/big.png><p style='color:#bbb'>Pale</p>"),
    "/asks": article(script("alert('Hello')")),
}
ROUTES = {
    "/": page(*PAGES, head=VIEWPORT),
    **PAGES,
    **{path: article(path) for path in ("/landing", "/deep", "/shaded")},
    "/robots.txt": text("User-agent: *\nDisallow: /private/"),
    "/app.js": js(
        "fetch('/data').then(r => r.json()).then(({head, main}) => {"
        "document.head.insertAdjacentHTML('beforeend', head);"
        "document.querySelector('main').innerHTML = main })"
    ),
    "/data": Reply(
        json.dumps(
            {
                "head": "<title>The app</title><meta name=description content=Late>"
                "<link rel=canonical href={origin}/app>",
                "main": f"<h1>Käse</h1><p>{essay('app', 250)} <a href=/deep>Deeper</a>",
            }
        ),
        type="application/json",
    ),
    "/big.png": noise(600),
    "/paper.png": noise(20),
}
FAILING = {
    "javascript_redirect": "/leaves",
    "image_larger_than_displayed": "/pictures",
    "image_css_background_only": "/pictures",
    "lcp_image_lazy_loaded": "/lazy",
    "offscreen_external_links": "/hides",
    "link_injection_suspected": "/hacked",
    "render_failed": "/asks",
    "render_loses_content": "/wiped",
    "content_added_by_javascript": "/rewritten",
    "content_depends_on_javascript": "/app /mended /wiped",
    "links_only_after_render": "/app /shadow",
    "page_reachable_only_by_javascript": "/deep /shaded",
    "title_only_after_render": "/app",
    "title_changed_by_javascript": "/rewritten",
    "description_only_after_render": "/app",
    "description_changed_by_javascript": "/rewritten",
    "h1_only_after_render": "/app /mended",
    "h1_changed_by_javascript": "/rewritten /wiped",
    "canonical_only_after_render": "/app",
    "canonical_changed_by_javascript": "/mended",
    "noindex_removed_by_javascript": "/unblocked",
    "noindex_added_by_javascript": "/blocked",
    "nofollow_removed_by_javascript": "/followed",
    "nofollow_added_by_javascript": "/unfollowed",
    "hreflang_changed_by_javascript": "/rewritten",
    "structured_data_only_after_render": "/marked",
    "page_has_blocked_resources": "/needs",
    "render_request_failed": "/needs",
    "javascript_errors": "/noisy",
    "javascript_warnings": "/noisy",
    "browser_reported_issues": "/policed",
    "rich_result_price_not_on_page": "/mispriced",
    "amp_link_only_after_render": "/rewritten",
    "content_wider_than_screen": "/cramped /lazy /unusable",
    "tap_targets_too_small": "/cramped",
    "font_too_small": "/cramped",
    "mobile_rendering_differs": "/thinner",
}
