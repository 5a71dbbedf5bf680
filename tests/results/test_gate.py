"""A gate fails when pages leave the index, and never passes on what it did not see."""

import pytest

from tests.rules.sites.site import NOINDEX
from tests.serving import Reply, page, redirect, text

pytestmark = pytest.mark.in_process
PATHS = [f"/{n}" for n in range(8)]
LOST = "page_became_non_indexable"


def site():
    pages = {path: page("/", title=f"Page {path}", body=f"<p>About {path}") for path in PATHS}
    return {"/": page("/hub", title="Home"), "/hub": page(*PATHS, title="Hub"), **pages}


def canonical(to, body):
    return page("/", head=f'<link rel="canonical" href="{{origin}}{to}">', body=body)


@pytest.mark.parametrize(
    ("change", "options", "code"),
    [
        ({}, (), 0),
        ({"/1": page(head=NOINDEX)}, (), 1),
        ({"/1": page(head=NOINDEX)}, ("--mute", f"{LOST} /1$ Retired"), 0),
        ({"/robots.txt": text("User-agent: *\nDisallow: /1")}, (), 1),
        ({"/1": canonical("/2", "<p>About /1")}, (), 1),
        ({"/1": canonical("/2", "<p>About /2")}, (), 0),
        ({"/1": redirect("/new"), "/new": page()}, (), 0),
        ({"/1": redirect("/new"), "/new": page(head=NOINDEX)}, (), 1),
        ({}, ("--max-urls", 4), 3),
        ({"/hub": page(title="Hub")}, (), 3),
        (dict.fromkeys(PATHS[:3], page(title="Just a moment...")), (), 3),
    ],
)
def test_the_gate_and_compare_agree(crawler, serve, change, options, code):
    server = serve(site())
    before = crawler.crawl(server)
    server.routes |= change
    gated = crawler.crawl(server, "--baseline", before.folder, "--fail-on", "error", *options)
    plain = crawler.crawl(server, *options)
    compared = crawler.run("compare", before.folder, plain.folder, "--fail-on", "error")
    assert (gated.code, compared.code) == (code, code)


@pytest.mark.parametrize("change", [{"/hub": Reply("", 500)}, {"/hub": Reply("", 403)}])
def test_pages_behind_one_that_fails_are_not_called_unlinked(crawler, serve, change):
    server = serve(site())
    before = crawler.crawl(server)
    server.routes |= change
    after = crawler.crawl(server, "--baseline", before.folder)
    assert "page_no_longer_linked" not in {row["code"] for row in after.report("issues_all")}
