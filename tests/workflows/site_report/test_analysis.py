import json
import re

import pytest

import superspider
from superspider.extract.stack import fingerprints
from superspider.model.facts.survey import Stack
from superspider.model.robots.bots import Bot
from superspider.model.robots.parser import RobotsTxt
from superspider.workflows.site_report.bots import access_of
from tests.crawler.browser.site import into_main
from tests.reading import read
from tests.rules.sites.site import essay
from tests.running import free_port, required_browser
from tests.serving import Reply, urlset
from tests.workflows.site_report import sites

QUICK = {"render_config": {"render_wait": 0}, "fetch_config": {"no_external": True}}
PLAIN = {"render_config": {"render": False}}


def test_a_static_site_and_its_root(serve):
    required_browser()
    server = serve(sites.sound())
    found, root = superspider.probe_site(f"{server.origin}/start", **QUICK)
    assert (found.recommended_strategy, found.render_required) == ("static", False)
    assert found.static_chars == found.rendered_chars == found.union_chars > 400
    assert (found.sitemap_urls, found.public_page_count, found.robots_found) == (7, 8, True)
    assert found.robots_rules == ["Disallow: /wp-admin/", "Disallow: /cart"]
    assert re.search(r"Built with +WordPress 6.8", found.report())
    assert (root.url, root.html[:9]) == (f"{server.origin}/", "<html lan")
    assert f"{server.origin}/about" in root.links
    assert not {"/about", "/llms.txt"} & set(server.requested)


def test_scripts_that_replace_the_text_call_for_the_union(serve):
    required_browser()
    server = serve({"/": sites.document(extra=into_main(essay("other", 100), "="))})
    found = superspider.analyze_site(server.origin, **QUICK)
    assert (found.recommended_strategy, found.render_loses_content) == ("union", True)
    assert found.static_coverage < 0.1
    assert found.union_chars > 1.8 * found.rendered_chars


def test_a_crawl_says_early_that_a_site_needs_rendering_and_keeps_the_analysis(serve, crawler):
    server = serve(sites.script_only())
    site = crawler.crawl(server)
    assert "needs --render-auto" in site.err
    assert "needs --render-auto" in site.out
    stored = json.loads(crawler.run("analyze", "--load-crawl", site.folder, "--json").out)
    live = superspider.analyze_site(server.origin, **PLAIN)
    assert stored == json.loads(json.dumps(live.as_dict()))
    assert (live.render_required, live.rendered_chars) == (True, None)
    assert (live.frameworks, live.payload_sources) == (["Next.js"], ["__STATE__", "__NEXT_DATA__"])


def test_no_sitemap_is_read_past_the_limit(serve):
    maps = "".join(f"<sitemap><loc>{{origin}}/{n}.xml</loc></sitemap>" for n in (1, 2))
    index = (
        f'<sitemapindex xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{maps}</sitemapindex>'
    )
    routes = {"/sitemap.xml": Reply(index, type="text/xml"), "/1.xml": urlset("/a", "/b")}
    server = serve({"/": sites.document(), **routes})
    found = superspider.analyze_site(server.origin, sitemap_limit=2, **PLAIN)
    assert (found.sitemap_urls, "/2.xml" in server.requested) == (2, False)
    assert "Not every sitemap was read, so they may list more." in found.notes


def test_a_site_that_is_down_and_bad_input(crawler):
    result = crawler.run("analyze", f"127.0.0.1:{free_port()}", "--no-render", "--json")
    assert (result.code, json.loads(result.out)["reachable"]) == (3, False)
    with pytest.raises(superspider.InputError, match="not an http"):
        superspider.analyze_site("file:///etc/passwd")
    with pytest.raises(superspider.InputError, match="max_urls"):
        superspider.analyze_site("127.0.0.1", fetch_config={"max_urls": 1})


@pytest.mark.parametrize(
    ("rules", "access", "via"),
    [
        ("", "allowed", "none"),
        ("User-agent: *\nDisallow: /", "blocked", "wildcard"),
        ("User-agent: gptbot\nDisallow: /*", "blocked", "named"),
        ("User-agent: *\nDisallow: /\nAllow: /*.css$", "blocked", "wildcard"),
        ("User-agent: *\nDisallow: /\nAllow: /blog/", "partly", "wildcard"),
        ("User-agent: *\nDisallow: /\nAllow: /$", "partly", "wildcard"),
        ("User-agent: *\nDisallow: /\nAllow: /", "allowed", "wildcard"),
        ("User-agent: *\nDisallow: /\n\nUser-agent: GPTBot\nDisallow:", "allowed", "named"),
        ("User-agent: *\nDisallow: /wp-login.php\nDisallow: /*?s=\nDisallow: /en/search/", "allowed", "wildcard"),
        ("User-agent: *\nDisallow: /research/", "partly", "wildcard"),
        ("User-agent: *\nDisallow: /cartoons", "partly", "wildcard"),
    ],
)  # fmt: skip
def test_a_bots_access(rules, access, via):
    found = access_of(RobotsTxt(rules.encode()), Bot("GPTBot", "OpenAI", "training"))
    assert (found.access, found.via) == (access, via)


def test_technologies_come_from_signs_and_not_from_words():
    assert sum(map(len, fingerprints().values())) >= 80
    assert read(Stack, "<p>WordPress, /wp-content/ and nginx", is_start=True).technologies == ()
    markup = "<script src=/js/jquery-3.7.1.min.js></script><div id=__nuxt></div>"
    headers = [("Server", "nginx/1.27.0"), ("Set-Cookie", "PHPSESSID=")]
    found = read(Stack, markup, headers=headers, is_start=True).technologies
    assert {each.name: each[2:] for each in found} == {
        "Nuxt": (None, 0.8),
        "jQuery": ("3.7.1", 0.8),
        "PHP": (None, 0.8),
        "nginx": ("1.27.0", 1),
    }
