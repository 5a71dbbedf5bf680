import csv
import json
import math
import shlex
from graphlib import TopologicalSorter
from xml.etree import ElementTree

import pytest
import turbohtml
from hypothesis import given
from hypothesis import strategies as st

from superspider.model.urls.patterns import Patterns
from superspider.results.export import jira
from superspider.results.plan.json_ld import completed
from superspider.rules.registry import RULES
from tests.serving import Reply, page, redirect, urlset

PRODUCTS = [f"/products/tea-{n}" for n in range(30)]
POSTS = [f"/blog/{2000 + n}/post-{n}" for n in range(17)]
DOWN = [f"/app/screen-{n}" for n in range(26)]
PNG = Reply(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x07\0\0\0\x05\x08\x02\0\0\0", type="image/png")
LD = '<script type="application/ld+json">{"@context": "https://schema.org", "@type": "Product", "name": "<\\/script> & Co"}</script>'


def site(footer="/terms"):
    def framed(path, *links, title=None, body="", head=""):
        body = f"<h1>{path} &lt;b> &amp; ```</h1>{body}<footer><a href={footer}>Terms</a></footer>"
        return page(*links, title=title, body=body, head=head)

    english = "<link rel=alternate hreflang=en href={origin}/><link rel=alternate hreflang=de href={origin}/de>"
    return {
        "/": framed("/", *PRODUCTS, *POSTS, *DOWN, "/moved", "/de", "/lost", title="Home", head=english),
        "/de": framed("/de", title="Start"),
        "/moved": redirect("/de?a=1&b=2"),
        "/de?a=1&b=2": framed("/de2", title="Moved"),
        "/sitemap.xml": urlset("/", "/lost", *PRODUCTS, *POSTS),
        **{path: framed(path, head=LD) for path in PRODUCTS},
        **{path: framed(path, title=path, body=f'<img src="/i/{n}.png" alt="">') for n, path in enumerate(POSTS)},
        **{f"/i/{n}.png": PNG for n in range(17)},
        **dict.fromkeys(DOWN, Reply(status=500)),
    }  # fmt: skip


@pytest.fixture(scope="module")
def planned(serve_module, module_crawler):
    server = serve_module(site())
    result = module_crawler.crawl(server, "--concurrency", 16)
    assert module_crawler.run("ai", "--load-crawl", result.folder).code == 0
    result.items, result.server = result.report("plan")["items"], server
    return result


def only(planned, code):
    [item] = [item for item in planned.items if item["code"] == code]
    return item


def test_a_dead_footer_link_is_one_ticket(planned):
    footer, lost = (item for item in planned.items if item["code"] == "internal_client_error")
    assert (footer["urls"][0], footer["position"]) == (f"{planned.origin}/terms", "footer")
    assert len(footer["urls"]) == 1 + 3 + len(PRODUCTS) + len(POSTS)
    assert "sitemap_url_broken" in {each["code"] for each in lost["folded"]}
    assert not {"link_to_broken_page", "sitemap_url_broken"} & {
        item["code"] for item in planned.items
    }


def test_a_template_is_one_ticket(planned):
    item = only(planned, "title_missing")
    assert (item["pattern"], len(item["urls"])) == ("/products/*", len(PRODUCTS))
    assert only(planned, "image_missing_alt_text")["pattern"] == "/blog/*/*"


def test_an_outage_outranks_blank_alt_text_whatever_the_effort(planned):
    outage, alt = only(planned, "internal_server_error"), only(planned, "image_missing_alt_text")
    assert (outage["findings"], alt["findings"]) == (26, 17)
    assert (outage["rank"] < alt["rank"], outage["effort"] > alt["effort"]) == (True, True)
    assert (outage["factors"]["critical_multiplier"], outage["urgency"]) == (1.4, "now")
    assert outage["id"] not in planned.report("plan")["quick_wins"]


def test_the_score_is_the_product_of_its_factors(planned):
    for item in planned.items:
        f = item["factors"]
        impact = f["severity"] * f["critical_multiplier"] * math.sqrt(f["reach"]) * f["importance"]
        assert item["score"] == min(max(round(100 * impact), 1), 100)
    assert (scores := [item["score"] for item in planned.items]) == sorted(scores, reverse=True)


def test_no_finding_is_lost(planned):
    told = {
        (code, url)
        for item in planned.items
        for code in (item["code"], *(each["code"] for each in item["folded"]))
        for url in item["urls"]
    }
    findings = planned.report("issues_all")
    assert {(f["code"], f["address"]) for f in findings if f["severity"] != "info"} - told == set()


def test_remedies_are_escaped_and_invent_nothing(planned):
    def remedy(code):
        return only(planned, code)["remedies"][0]["text"]

    assert (
        turbohtml.parse(remedy("title_missing")).select_one("title").text
        == "/products/tea-0 <b> & ```"
    )
    data = json.loads(
        turbohtml.parse(remedy("rich_result_required_missing")).select_one("script").text
    )
    assert (data["name"], data["offers"]["price"]) == ("</script> & Co", "FILL_IN")
    assert remedy("link_to_redirect") == f'href="{planned.origin}/de?a=1&amp;b=2"'
    entries = ElementTree.fromstring(f"<urlset>{remedy('page_missing_from_sitemap')}</urlset>")
    assert f"{planned.origin}/de?a=1&b=2" in entries.itertext()
    links = turbohtml.parse(remedy("hreflang_missing_return_link")).select("link")
    assert {link.attr("hreflang"): link.attr("href") for link in links} == {"de": f"{planned.origin}/de", "en": f"{planned.origin}/", "x-default": "FILL_IN"}  # fmt: skip


def test_the_markdown_and_the_csv_hold_the_same_tickets(planned):
    from markdown_it import MarkdownIt

    html = (
        MarkdownIt()
        .enable("table")
        .render((planned.folder / "plan.md").read_text(encoding="utf-8"))
    )
    document = turbohtml.parse(html)
    assert len(document.select("h2")) == len(planned.items) + 3
    assert document.select("b, script, a") == []
    with (planned.folder / "plan.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [int(row["Score"]) for row in rows] == [item["score"] for item in planned.items]
    assert all(item["verify"] in row["Description"] for item, row in zip(planned.items, rows, strict=True))  # fmt: skip


def test_the_command_confirms_the_repair(planned, crawler):
    words = shlex.split(planned.items[0]["verify"])[1:]
    assert crawler.run(*words).out.startswith("0 gone, 5 remain")
    planned.server.routes = site(footer="/de")
    assert crawler.run(*words).out.startswith(
        "4 gone, 1 remain"
    )  # The home page has other dead links.


def test_rules_fold_into_real_rules_and_never_in_a_circle():
    causes = {
        code: {*rule.folds_into, rule.folds_into_site} - {None} for code, rule in RULES.items()
    }
    assert set(TopologicalSorter(causes).static_order()) == set(RULES)


def test_patterns_learn_what_varies():
    paths = [
        f"/shop/{kind}-{n}/item-{i}.html" for kind in "ab" for n in range(30) for i in range(3)
    ]
    paths += [f"/{language}/news/{n}?page=2" for language in ("en", "de") for n in range(9)]
    patterns = Patterns(addresses := [f"https://example.com{path}" for path in paths])
    assert set(map(patterns.of, addresses)) == {
        "/shop/*/*.html",
        "/en/news/*?page=*",
        "/de/news/*?page=*",
    }


VALUES = st.recursive(
    st.sampled_from([None, 0, "", "x", "Product"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["@type", "offers", "price"]), inner),
)  # fmt: skip


@given(VALUES)
def test_completing_markup_keeps_what_it_had(offers):
    source = {"@type": "Product", "name": "Tea", "offers": offers}
    found = completed(json.dumps(source), [{"type": "Product", "property": "offers.price"}])
    assert found is None or (found["name"] == "Tea" and "FILL_IN" in json.dumps(found))


def test_the_csv_has_jiras_markup_in_which_crawled_text_stays_text(planned):
    with (planned.folder / "plan.csv").open(encoding="utf-8-sig", newline="") as file:
        text = next(csv.DictReader(file))["Description"]
    assert ("*Fix.*" in text, "{noformat}" in text, "**" in text, "```" in text) == (True, True, False, False)  # fmt: skip
    assert not set("[]{}!~*") & set(jira.code_span("[~admin] }} !a.png! *b*")[2:-2])
    assert jira.code_block("a {noformat} b").count("{noformat}") == 2
