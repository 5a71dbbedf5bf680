import json

import pytest

from superspider.crawler.browser.posts import only_reads
from tests.crawler.browser.site import article, js, script
from tests.serving import Handler, page, text


def test_a_pages_requests_keep_the_pace_and_the_wait_is_not_its_own(crawler, serve):
    scripts = {f"/{n}.js": js("") for n in range(12)}
    tags = "".join(f"<script src={path}></script>" for path in scripts)
    server = serve({"/": page(head=tags, body="<h1>Painted</h1>"), **scripts})
    options = ("--render", "--rate", 4, "--render-timeout", 2.5, "--render-wait", 100)
    row = crawler.crawl(server, *options, command="page")["/"]
    times = [seen.at for seen in server.seen]
    assert min(later - earlier for earlier, later in zip(times, times[4:], strict=False)) > 0.8
    assert (row["render_error"], row["lab_fcp_ms"] < 2000) == (None, True)
    assert [server.requested[path] for path in scripts] == [1] * 12


def test_what_loads_on_sight_is_seen_far_below_the_fold(crawler, serve):
    code = """new IntersectionObserver(([{isIntersecting, target}]) => {
        if (isIntersecting) target.innerHTML = '<h2>Reviews</h2><a href=/more>More</a>';
    }).observe(document.getElementById('late'))"""
    body = f"<h1>Tea</h1><div style='height: 4000px'></div><div id=late>…</div>{script(code)}"
    result = crawler.crawl(serve({"/": page(body=body)}), "--render", command="page")
    assert (result["/"]["h2"], result["/"]["outlinks"]) == ("Reviews", 1)
    assert result["/"]["lab_cls"] == 0


class Posts(Handler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"] or 0))
        self.do_GET()


def test_with_a_login_only_posts_that_read_or_are_allowed_go_out(crawler, serve):
    bodies = {"/reads": {"query": "{ teas }"}, "/writes": {"query": "mutation { buy }"}, "/search": 1, "/other": 1}  # fmt: skip
    code = "".join(
        f"fetch('{path}', {{method: 'POST', body: '{json.dumps(body)}'}}).catch(() => 0);"
        for path, body in bodies.items()
    )
    server = serve({"/": article(script(code)), **dict.fromkeys(bodies, text("{}"))}, handler=Posts)
    crawler.crawl(server, "--render", "--cookie", "id=1", "--allow-post", "/search$")
    assert sorted(set(bodies) & set(server.requested)) == ["/reads", "/search"]


@pytest.mark.parametrize(
    ("sent", "reads"),
    [
        ({"query": 'query A { a(text: "} mutation") { mutation } }'}, True),
        ([{"query": "# mutation\n{ a }"}, {"query": "fragment F on A { a } query { ...F }"}], True),
        ({"query": "query A { a } mutation B { b }"}, False),
        ([{"query": "{ a }"}, {"query": "mutation { b }"}], False),
        ({"extensions": {"persistedQuery": {}}}, False),
        ({"query": "green tea"}, False),
        ([], False),
    ],
)
def test_what_only_reads(sent, reads):
    assert only_reads(json.dumps(sent).encode()) == reads


def test_auto_renders_all_pages_whose_scripts_changed_a_directive(crawler, serve):
    hide = (
        "if (/7|sold/.test(location.pathname)) document.head.insertAdjacentHTML('beforeend',"
        " '<meta name=robots content=' + atob('bm9pbmRleA==') + '>')"
    )
    ware = article("<script src=/a.js></script>")
    wares = {f"/shop/{n}": ware for n in range(8)}
    routes = {"/": page(*wares, "/more"), "/more": page("/old/sold"), "/old/sold": ware}
    server = serve({**routes, **wares, "/a.js": js(hide)})
    site = crawler.crawl(server, "--render-auto", "--render-wait", 0, "--concurrency", 1)
    assert [site[f"/shop/{n}"]["indexability_reason"] for n in (6, 7)] == [None, "noindex"]
