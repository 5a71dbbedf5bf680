import json
import re
from contextlib import suppress
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

import superspider
from superspider import ContextAssembler, GraphBuilder, GraphStore, InputError, diff_graphs
from superspider.results.knowledge_graph.formats import _literal
from tests.serving import page, redirect

NASTY = "a\"b'c\\u0022 <d>& \x01"
PRODUCT = {
    "@context": "https://schema.org",
    "@type": "Product",
    "name": NASTY,
    "x`}) DELETE n //": "odd",
    "brand": {"@type": "Brand", "name": "Copper"},
}
BREWING = """
    <nav><h2>Menu</h2></nav><p>Contents<p>Water<h1>Brewing</h1><p>Use fresh leaves.
    <h2>Water</h2><p>Green tea wants <code>80</code> degrees.<h3>Hard<br>water</h3><p>Filter it.
    <h2>Time</h2><p>Steep for three minutes.
"""


def routes(**changes):
    markup = f"<script type=application/ld+json>{json.dumps(PRODUCT)}</script>"
    return {
        "/": page("/old", "/kettle", "/ja", "/gone", title="Home", body="<p>Welcome to the shop"),
        "/old": redirect("/brewing"),
        "/brewing": page(title="Guide", body=BREWING),
        "/kettle": page("/", title=NASTY.replace("<", "&lt;"), head=markup, body="<p>It whistles"),
        "/ja": page(body="<p>緑茶は八十度のお湯で入れます"),
    } | {f"/{name}": reply for name, reply in changes.items()}


@pytest.fixture(scope="module")
def server(serve_module):
    return serve_module(routes())


@pytest.fixture(scope="module")
def site(module_crawler, server):
    return module_crawler.crawl(server)


@pytest.fixture(scope="module")
def graph(site):
    with site.open() as crawl, GraphBuilder(crawl).build() as built:
        yield built


def test_sections_follow_the_headings(graph):
    sections = {
        node.properties["trail"]: node.properties["text"]
        for node in graph.nodes("Section")
        if "/brewing" in node.id
    }
    assert sections == {
        "": "Contents\nWater",
        "Brewing": "Brewing\nUse fresh leaves.",
        "Brewing › Water": "Water\nGreen tea wants 80 degrees.",
        "Brewing › Water › Hard water": "Hard\nwater\nFilter it.",
        "Brewing › Time": "Time\nSteep for three minutes.",
    }


def test_links_pass_redirects_and_entities_refer_to_each_other(graph, site):
    links = {(e.source + e.target).replace(site.origin, " ") for e in graph.edges("LINKS_TO")}
    assert links == {" / /brewing", " / /kettle", " / /ja", " /kettle /"}
    names = {node.id: node.properties["name"] for node in graph.nodes("Entity")}
    [brand], [product] = (list(graph.edges(kind)) for kind in ("REFERS_TO", "DESCRIBES"))
    assert (names[product.target], brand.label, names[brand.target]) == (NASTY, "brand", "Copper")


def test_exports_keep_text_as_text(graph, site, crawler):
    jsonl, cypher, graphml = (
        crawler.run("graph", "--load-crawl", site.folder, "--format", name).out
        for name in ("jsonl", "cypher", "graphml")
    )
    records = [json.loads(line) for line in jsonl.splitlines()]
    assert len(records) == sum(graph.counts().values()) == len(cypher.splitlines()) - 1
    assert NASTY in [record.get("properties", {}).get("name") for record in records]
    values = [data.text for data in ElementTree.fromstring(graphml).iterfind(".//{*}data")]
    assert NASTY.replace("\x01", "\ufffd") in values
    code = re.sub(r'"(?:[^"\\\n]|\\.)*"', "", cypher)
    assert not re.search("DELETE|[\"'`\\\\]", code)


@given(st.text('\\u"0 2\n\x01'))
def test_a_cypher_literal_reads_back(text):
    pieces = re.findall(r'"(?:[^"\\]|\\.)*"', _literal(text))
    assert "".join(map(json.loads, pieces)) == text
    assert not any("\\u" in json.loads(piece) for piece in pieces)


def test_a_graph_is_saved_and_compared(graph, site, server, crawler, tmp_path):
    store = GraphStore(tmp_path / "kept")
    store.save(graph)
    assert not any(diff_graphs(graph, store.load()).as_dict().values())
    server.routes = routes(brewing=page("/ja", title="Guide", body=BREWING.replace("80", "70")))
    del server.routes["/kettle"]
    later = crawler.crawl(server)
    diff = json.loads(crawler.run("graph", "--load-crawl", later.folder, "--diff", site.folder).out)
    changed = {
        node["id"].removeprefix(site.origin): node["changes"] for node in diff["nodes_changed"]
    }
    assert changed["/brewing#section=Water"]["text"]["new"] == "Water\nGreen tea wants 70 degrees."
    assert sorted(n["kind"] for n in diff["nodes_removed"]) == ["Entity"] * 2 + ["Page", "Section"]
    assert [edge["target"] for edge in diff["edges_added"]] == [f"{site.origin}/ja"]
    with pytest.raises(InputError, match="no site graph"):
        GraphStore(later.folder / "crawl.db").load()


@pytest.mark.parametrize(
    ("question", "path", "heading"),
    [
        ("How many degrees for green teas?", "/brewing", "Water"),
        ('steep" OR NEAR(minutes* -three)', "/brewing", "Time"),
        ("緑茶のお湯", "/ja", "A page"),
    ],
)
def test_ask_cites_the_page_and_the_heading(graph, site, question, path, heading):
    best = ContextAssembler(graph).assemble(question).passages[0]
    assert (best.url, best.heading) == (site.origin + path, heading)


@pytest.mark.parametrize("question", ["Who won the football cup with fresh players?", '"*"'])
def test_ask_says_when_nothing_fits(site, crawler, question):
    result = crawler.run("ask", question, "--load-crawl", site.folder)
    assert (result.code, result.out) == (0, "Nothing in this crawl fits the question.\n")


@given(st.text() | st.text('water "*:()^-+{}\0 OR NEAR'), st.integers(50, 90))
def test_any_question_is_text_and_the_budget_holds(graph, question, budget):
    with suppress(*[InputError] * (not question.strip())):
        assert ContextAssembler(graph).assemble(question, budget).tokens <= budget


def test_a_kept_graph_follows_its_crawl(serve, crawler):
    server = serve({"/": page(body="Oolong")})
    site = crawler.crawl(server)
    assert "Oolong" in crawler.run("ask", "oolong", "--load-crawl", site.folder).out
    server.routes["/"] = page(body="Sencha")
    crawler.run(server.origin, "--output", site.folder, "--overwrite")
    assert "Nothing" in crawler.run("ask", "oolong", "--load-crawl", site.folder).out


@pytest.mark.in_process
def test_ask_finds_the_subject_and_puts_real_answers_first(crawler, serve):
    def about(title, words, **more):
        return page(title=title, body=f"<h1>{title}</h1>{words}", **more)

    routes = {
        "/draft": about(
            "Delivery", "<p>Delivery, delivery.", head="<meta name=robots content=noindex>"
        ),
        "/delivery": about(
            "Delivery", "<h2>At home</h2><p>Parcels arrive in three to five working days."
        ),
        "/tea": about("Green tea", "<p>Picked in spring."),
    }
    result = crawler.crawl(serve({"/": page(*routes), **routes}))
    with result.open() as crawl, superspider.GraphBuilder(crawl).build() as graph:
        ask = superspider.ContextAssembler(graph).assemble
        for question in ("How long does delivery take?", "When do you ship?"):
            assert "three to five working days" in ask(question).passages[0].text
        assert ask("How long does a mortgage take?").passages == []
