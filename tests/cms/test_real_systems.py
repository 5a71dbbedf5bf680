"""Whole audits of a real WordPress and a real MediaWiki."""

import random

import pytest

import superspider
from tests.cms.installs import mediawiki, wordpress

pytestmark = pytest.mark.in_process
PLANTS = "Bean Leek Kale Pear Plum Beet".split()


def audited(crawler, server):
    site = crawler.crawl(server, "--no-external", "--disable", "slow_server_response")
    with site.open() as crawl:
        return site, superspider.Plan(crawl).items()


def with_finding(site, code):
    return sorted(path for path, row in site.rows.items() if code in row["issues"])


def test_wordpress(crawler, tmp_path):
    with wordpress(tmp_path) as server:
        site, tickets = audited(crawler, server)
    assert [ticket["title"] for ticket in tickets if ticket["severity"] == "error"] == [
        "The main menu (nav#site-navigation) links to /shop/, which returns 404",
        "/courses/ is noindexed, although the main menu links to it and the sitemap lists it",
    ]
    assert [ticket["severity"] for ticket in tickets[:2]] == ["error", "error"]
    assert len({ticket["title"] for ticket in tickets}) == len(tickets)
    posts = [f"/blog/what-to-do-on-the-allotment-in-week-{week}/" for week in range(1, 15)]
    assert set(with_finding(site, "near_duplicate_content")) & set(posts) == set(posts[-2:])
    assert "/seed-swap/" in with_finding(site, "sitemap_orphan_page")
    assert len({site[post]["template"] for post in posts} | {site["/visit/"]["template"]}) == 2
    assert all(270 <= site[post]["word_count"] <= 290 for post in posts)
    [replies] = site.report("url_variants")
    assert (replies["urls"] > 60, replies["fetched"] <= 12) == (True, True)


def test_mediawiki(crawler, tmp_path):
    rng, words = random.Random(1), "sow thin water mulch prune weed rake dig lift store bed".split()
    articles = {name: " ".join(rng.choices(words, k=250)) + " [[Main Page]]" for name in PLANTS}
    articles["Main Page"] = " ".join(f"[[{name}]]" for name in PLANTS)
    articles["Kale"] += " See [{{SERVER}}/index.php/Cabbage the cabbage]."
    with mediawiki(tmp_path, articles) as server:
        site, tickets = audited(crawler, server)
    assert {site[f"/index.php/{name}"]["indexability"] for name in PLANTS} == {"indexable"}
    errors = [ticket for ticket in tickets if ticket["severity"] == "error"]
    assert {ticket["code"] for ticket in errors} == {"internal_client_error"}
    assert all(t["title"].startswith("The footer (footer#footer) links to") for t in tickets[:3])
    assert "One page links to /index.php/Cabbage, which returns 404" in [t["title"] for t in errors]
    assert len(site.fetched) < 250
    assert sum(row["urls"] - row["fetched"] for row in site.report("url_variants")) > 50
