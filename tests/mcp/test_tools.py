"""The server, through the SDK's own client over stdio."""

import json
import sys
from contextlib import contextmanager
from functools import partial

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

import superspider
from tests.forking import FORKS
from tests.logs.lines import line
from tests.running import ROOT, wait_until
from tests.serving import page, redirect, text
from tests.web.serving import SITE, dashboard

TOOLS = """
    crawl_summary issue_summary query_urls get_url get_links cluster_issues action_plan recheck_url
    compare_crawls crawl_site list_reports export_report analyze_site server_logs site_report ask export_graph sql
""".split()


class Agent:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def call(self, tool, progress=None, **arguments):
        return self.portal.call(
            partial(self.client.call_tool, tool, arguments, progress_callback=progress)
        )

    def ask(self, tool, **arguments):
        result = self.call(tool, **arguments)
        assert not result.is_error, result.content
        assert json.loads(result.content[0].text) == result.structured_content
        assert len(result.content[0].text) < 25_000
        return result.structured_content

    def refusal(self, tool, **arguments):
        result = self.call(tool, **arguments)
        assert result.is_error
        return result.content[0].text


@contextmanager
def agent(crawler, *words, forks=FORKS):
    """Unless it `forks`, its jobs start as they do for a user."""
    command = ["-m", "tests.forking" if forks else "superspider", "mcp", *map(str, words)]
    environment = {"PYTHONPATH": str(ROOT), "LC_ALL": "C"}
    server = StdioServerParameters(
        command=sys.executable, args=command, cwd=crawler.home, env=environment
    )
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server)) as client,
    ):
        yield Agent(portal, client)


@pytest.fixture(scope="module")
def loaded(serve_module, module_crawler):
    long = page(*(f"/gone/{'x' * 1500}{n}" for n in range(60)), title="Long " * 5000)
    server = serve_module({**SITE, "/untitled": long})
    result = module_crawler.crawl(server, "--output", "reports/one")
    with agent(module_crawler) as running:
        running.origin, running.folder = result.origin, module_crawler.home / "reports/one"
        yield running


def test_the_whole_loop(crawler, serve):
    server = serve({"/": page("/köln", "/shut", title="Größe 日本語 ☕"), "/k%C3%B6ln": page("/", title=None), "/robots.txt": text("User-agent: *\nDisallow: /shut")})  # fmt: skip
    told = []

    async def progress(done, total, message):
        told.append(done)

    with agent(crawler, "--allow-private", server.origin, forks=False) as mcp:
        assert sorted(tool.name for tool in mcp.portal.call(mcp.client.list_tools).tools) == sorted(
            TOOLS
        )
        assert "crawl_site" in mcp.refusal("crawl_summary")
        assert mcp.ask("crawl_site", url=server.origin, progress=progress)["pages"] == 2
        assert told
        assert mcp.ask("get_url", url="/")["title"] == "Größe 日本語 ☕"
        plan = mcp.ask("action_plan")
        [ticket] = [item for item in plan["items"] if item["code"] == "title_missing"]
        assert ("inferred" in plan["basis"], "robots.txt" in plan["not_measured"][0]) == (
            True,
            True,
        )

        server.routes["/k%C3%B6ln"] = page("/", title="Köln")
        assert [row["code"] for row in mcp.ask("recheck_url", url=ticket["urls"][0])["gone"]] == ["title_missing"]  # fmt: skip
        mcp.ask("crawl_site", url=server.origin)
        assert [row["code"] for row in mcp.ask("compare_crawls")["resolved"]] == ["title_missing"]
        assert mcp.ask("compare_crawls", kind="fields_changed")["rows"][0]["after"] == "Köln"
        server.routes["/cologne"], server.routes["/k%C3%B6ln"] = server.routes["/k%C3%B6ln"], redirect("/cologne", 302)  # fmt: skip
        mcp.ask("crawl_site", url=server.origin)
        assert [row["via"] for row in mcp.ask("compare_crawls", kind="moved")["rows"]] == ["redirect"]  # fmt: skip
        assert mcp.ask("compare_crawls", kind="migration")["rows"][0]["lost"] == ["redirect"]
        (crawler.home / "access.log").write_text(line("/"))
        assert crawler.run("logs", "access.log").code == 0
        assert mcp.ask("server_logs")["bots"][0]["hits"] == 1
    assert "/shut" not in server.requested


def test_cli_http_and_mcp_give_the_same_rows(loaded, module_crawler):
    words = ("--export-tabs", "page_titles:duplicate,content:exact_duplicate", "--format", "json")
    assert module_crawler.run("export", *words).code == 0
    expected = json.loads((loaded.folder / "content_exact_duplicate.json").read_bytes())
    question = {"tab": "content", "filter": "exact_duplicate"}
    with dashboard(module_crawler) as board:
        assert board.get(f"{board.newest}/rows", **question)["rows"] == expected
        assert loaded.ask("query_urls", **question)["rows"] == expected
    assert len(expected) >= 2


def test_pages_fit_and_say_what_is_left(loaded):
    seen, offset = [], 0
    while offset is not None:
        found = loaded.ask("query_urls", columns=["title"], offset=offset, limit=10_000)
        seen += [row["address"] for row in found["rows"]]
        assert (found["remaining"], "untrusted" in found["untrusted"]) == (
            found["total"] - len(seen),
            True,
        )
        offset = found["next_offset"]
    assert len(set(seen)) == found["total"] > 300
    for part in ("summary", "all_fields", "headers", "content", "structured_data", "text"):
        assert loaded.ask("get_url", url="/untitled", part=part)["address"].endswith("/untitled")
    assert loaded.ask("get_links", url="/untitled", direction="out")["remaining"] > 0
    for tool in ("crawl_summary", "issue_summary", "cluster_issues", "list_reports"):
        assert loaded.ask(tool)["basis"]


def test_what_was_not_measured_is_said(loaded):
    assert (
        loaded.ask("query_urls", tab="content", filter="spelling")["basis"]
        == "This rule was not measured."
    )
    assert loaded.ask("query_urls", columns="gsc_clicks", limit=1)["not_measured"] == {
        "0": ["gsc_clicks"]
    }


def test_an_ambiguous_url_is_asked_about(loaded):
    found = loaded.ask("get_url", url="copy")
    assert (found["ambiguous"], found["candidates"]) == (
        True,
        [f"{loaded.origin}/copy/{n}" for n in "ab"],
    )
    assert loaded.ask("recheck_url", url="/hidde")["candidates"] == [f"{loaded.origin}/hidden"]


@pytest.mark.parametrize(
    ("tool", "arguments", "valid"),
    [
        ("query_urls", {"tab": "titles"}, "response_codes"),
        ("query_urls", {"tab": "h1", "filter": "gone"}, "out_of_order"),
        ("query_urls", {"sort": "words"}, "crawl_depth"),
        ("get_links", {"url": "/", "direction": "up"}, "'out'"),
        ("compare_crawls", {"old": "reports/one", "kind": "fixed"}, "not_rechecked"),
        ("export_report", {"name": "../../outside"}, "redirect_chains"),
        ("crawl_summary", {"crawl": "nowhere"}, "list_reports"),
        ("crawl_site", {"url": "/etc"}, "http"),
    ],
)
def test_a_failure_names_the_valid_values(loaded, tool, arguments, valid):
    assert valid in loaded.refusal(tool, **arguments)


def test_an_export_stays_in_the_crawls_folder(loaded):
    [written] = loaded.ask("export_report", name="h1:missing", format="xlsx")["files"]
    assert written["path"] == str(loaded.folder / "h1_missing.xlsx")


def test_live_tools_reach_no_other_private_host(crawler, serve):
    other = serve({"/": page()}, host="127.0.0.2")
    own = serve({"/": page(f"{other.origin}/", body=f"<img src={other.origin}/i.png>")})
    stored, of_other = crawler.crawl(own), crawler.crawl(other)
    other.seen.clear()
    with agent(crawler, "--load-crawl", stored.folder) as mcp:
        assert "--allow-private" in mcp.refusal("crawl_site", url=other.origin)
        assert "--allow-private" in mcp.refusal("recheck_url", url=f"{other.origin}/")
        assert "--allow-private" in mcp.refusal("recheck_url", url="/", crawl=str(of_other.folder))
        assert mcp.ask("recheck_url", url=f"{own.origin}/")["remain"]
        assert mcp.ask("crawl_site", url=own.origin)["pages"] == 1
    assert other.seen == []


def test_it_reads_while_a_crawl_runs(loaded, serve, crawler):
    server = serve(
        lambda target: page(f"/{len(target) * 'a'}b", title=target) if "." not in target else None
    )
    process, folder = crawler.start(server, "--rate", 10)
    try:
        wait_until(lambda: len(server.seen) > 20)
        found = loaded.ask("query_urls", crawl=str(folder))
        assert (found["total"] > 0, "running" in found["partial"]) == (True, True)
        assert loaded.ask("crawl_summary", crawl=str(folder))["health"]["score"] is None
    finally:
        process.kill()
        process.communicate()


def test_the_site_tools_and_the_graph(crawler, serve):
    rules = text("User-agent: *\nAllow: /$\nDisallow: /")
    server, other = (
        serve({"/": page(body="Oolong is half oxidised"), "/robots.txt": rules}),
        serve({}),
    )
    site = crawler.crawl(server)
    with agent(crawler, "--load-crawl", site.folder) as mcp:
        assert (
            mcp.ask("ask", question="What is oolong?")["passages"][0]["url"] == site["/"]["address"]
        )
        assert mcp.ask("export_graph", format="cypher")["counts"]["Page"] == 1
        assert mcp.ask("site_report", url=server.origin)["robots"]["bots"][0]["access"] == "partly"
        assert "--allow-private" in mcp.ask("analyze_site", url=other.origin)["error"]
    assert ((site.folder / "graph.cypher").exists(), other.seen) == (True, [])


def test_one_condition_gives_the_same_rows_in_all_five_interfaces(loaded, module_crawler):
    where = "word_count BETWEEN 20 AND 40 AND NOT title REGEXP '[05]$' OR status_code = 301"
    segment = json.dumps({"name": "Some", "match_type": "where", "pattern": where})
    stored = ("--load-crawl", loaded.folder)
    judged = module_crawler.run("audit", *stored, "--segments", segment, "--output", "with segment")
    with superspider.open_crawl(module_crawler.home / "with segment") as crawl:
        assert judged.code == 0
        found = [crawl.urls(where=where), (r for r in crawl.urls() if r["segments"])]
        found = list(map(list, found))
    found.append(
        json.loads(module_crawler.run("query", *stored, "--where", where, "--format", "json").out)
    )
    found.append(
        loaded.ask("query_urls", where=where, columns="address", crawl=str(loaded.folder))["rows"]
    )
    with dashboard(module_crawler, *stored) as board:
        found.append(
            board.get(f"/crawls/{board.get('/crawls')['named']}/rows", where=where)["rows"]
        )
    first, *others = ([row["address"] for row in rows] for rows in found)
    assert (len(first), others) == (17, [first] * 4)


def test_sql_and_an_unknown_argument(loaded):
    found = loaded.ask("sql", statement="SELECT title FROM urls WHERE title LIKE 'Item 00%'", limit=2, crawl=str(loaded.folder))  # fmt: skip
    assert (found["rows"], found["next_offset"]) == (
        [{"title": "Item 000"}, {"title": "Item 001"}],
        2,
    )
    assert "no argument 'wher'" in loaded.refusal("query_urls", wher="word_count < 3")
