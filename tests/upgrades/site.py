"""The site that the stored crawls were made of. It must keep answering as it did then.

It stands behind a proxy, so that its addresses are the same whichever port is free.
"""

import random

from tests.files import png
from tests.serving import Reply, page, redirect, text

ORIGIN = "http://127.0.0.3"
TEAS = [f"/teas/{name}" for name in ("assam", "oolong", "sencha", "rooibos")]
MAP = f"old,new\n{ORIGIN}/old,{ORIGIN}/teas/assam\n{ORIGIN}/gone,{ORIGIN}/about\n"
SEARCH_EXPORT = f"Top pages,Clicks,Impressions,CTR,Position\n{ORIGIN}/hidden,40,900,4.4%,3.1\n"
_SCRIPT = "<script>document.title = 'Set by a script'; document.body.append('Late words')</script>"


def _essay(seed):
    rng = random.Random(seed)
    return "<p>" + " ".join(f"w{rng.randrange(900)}" for _ in range(120))


def _sitemap(*paths):
    entries = "".join(f"<url><loc>{ORIGIN}{path}</loc></url>" for path in paths)
    namespace = "http://www.sitemaps.org/schemas/sitemap/0.9"
    return Reply(f'<urlset xmlns="{namespace}">{entries}</urlset>', type="application/xml")


def _tea(path):
    body = f"<h1>{path[6:]}</h1>{_essay(path)}<img src=/pot.png>"
    return page("/", title=f"Loose {path[6:]} tea", body=body, headers=[("ETag", f'"{path}"')])


def routes():
    """By whole address, as a proxy is asked."""
    linked = {
        "/about": page("/", title=None, body=f"<h1>About</h1>{_essay('/teas/rooibos')} more"),
        "/old": redirect("/teas/assam"),
        "/hidden": page(head="<meta name=robots content=noindex>"),
        "/app": page("/", title="Loading", body=f"<h1>App</h1>{_SCRIPT}"),
        **{path: _tea(path) for path in TEAS},
    }
    known = {
        "/": page(*linked, "/gone", "/private", "/sitemap.xml", "http://127.0.0.4/", title="Teas"),
        **linked,
        "/orphan": page(title="Orphan"),
        "/pot.png": Reply(png(30, 20), type="image/png"),
        "/robots.txt": text("User-agent: *\nDisallow: /private"),
        "/sitemap.xml": _sitemap("/", "/orphan", *TEAS),
    }
    return {ORIGIN + path: reply for path, reply in known.items()}
