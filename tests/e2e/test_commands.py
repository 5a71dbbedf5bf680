import json
import os
import sqlite3
import subprocess

import pytest

import superspider
from tests.running import free_port
from tests.serving import page, redirect, text, urlset

ROUTES = {
    "/": page("/a", "/b", title="Home page"),
    "/a": page("/deeper", "/b", body="<h1>A</h1><img src=/i.png>"),
    "/b": redirect("/c"),
    "/c": page("/far"),
    "/deeper": page("/deepest"),
    "/map.xml": urlset("/b", "/a"),
    "/robots.txt": text("User-agent: *\nDisallow: /x\n"),
}


@pytest.fixture
def site(serve):
    return serve(ROUTES)


def test_the_demo_goes_into_a_new_folder_that_export_finds(crawler):
    result = crawler.run("demo")
    (folder,) = (crawler.home / "reports" / "demo").iterdir()
    names = {"crawl.db", "urls.csv", "issues_summary.csv", "issues_all.csv", "coverage.csv"}
    assert (result.code, result.err, {path.name for path in folder.glob("[!.]*")}) == (0, "", names)
    assert "things to fix" in result.out
    assert crawler.run("export", "--save-report", "redirects", "--format", "json").code == 0
    assert len(json.loads((folder / "redirects.json").read_bytes())) == 8


def test_the_demo_can_be_resumed(crawler):
    crawler.run("demo", "--max-urls", 3, "--quiet")
    assert "Fetched 35 URLs" in crawler.run("resume", "--max-urls", 0).out


def test_a_list_is_exactly_its_urls_and_their_hops_in_order(site, crawler):
    lines = f"My pages\r\nName;URL\r\nB;{site.origin}/b\r\nX;{site.origin}/x\r\n?;to do\r\nA;{site.origin[7:]}/a\r\n"
    (crawler.home / "pages.csv").write_bytes(lines.encode("utf-16"))
    result = crawler.run(
        "pages.csv",
        "--output",
        "out",
        "--format",
        "json",
        folder=crawler.home / "out",
        origin=site.origin,
    )
    assert list(result.rows) == ["/b", "/x", "/a", "/c"]
    assert set(site.requested) == {"/robots.txt", "/b", "/a", "/c"}
    assert (result["/a"]["in_sitemap"], result["/a"]["crawl_depth"], result["/b"]["inlinks"]) == (
        None,
        None,
        1,
    )
    assert [row["line"] for row in result.report("rejected_lines")] == [1, 5]
    assert "line 5: ? to do" in result.out


def test_check_links_goes_one_step(site, crawler):
    result = crawler.crawl(
        site, "--check-links", command="list", target="-", input=f"{site.origin}/a\n"
    )
    assert list(result.rows) == ["/a", "/deeper", "/b", "/i.png", "/c"]


def test_a_sitemap_crawl(site, crawler):
    result = crawler.crawl(site, command="sitemap", path="/map.xml")
    assert {path: row["in_sitemap"] for path, row in result.rows.items()} == {
        "/b": True,
        "/a": True,
        "/c": False,
    }
    missing = crawler.crawl(site, command="sitemap", path="/none.xml")
    assert missing.code == 3
    assert "answers 404" in missing.err


def test_a_folder_is_served_and_crawled(crawler):
    for name, content in {
        "index.html": "<a href=about>x</a><a href=docs>x</a><a href=.env>x</a><a href=..%2fsecret>x</a>",
        "about.html": "x",
        "docs/index.html": "x",
        ".env": "x",
        "../secret": "x",
    }.items():
        (path := crawler.home / "dist" / name).parent.mkdir(exist_ok=True)
        path.write_text(content)
    result = crawler.run(
        "./dist", "--output", "out", "--format", "json", folder=crawler.home / "out"
    )
    assert [row["status_code"] for row in result.report("urls")] == [200, 200, 301, 404, 404, 200]


def test_a_dead_host_fails_with_its_cause_and_its_reports(crawler):
    result = crawler.run(
        f"127.0.0.1:{free_port()}",
        "--output",
        "out",
        "--format",
        "json",
        folder=crawler.home / "out",
    )
    assert (result.code, result.report("urls")[0]["indexability_reason"]) == (3, "no_response")
    assert "refused" in result.err


def test_results_are_replaced_only_when_asked(site, crawler):
    words = ("page", site.origin, "--output", "out", "--quiet")
    assert crawler.run(*words, "--all").out == ""
    assert "--overwrite" in crawler.run(*words).err
    assert crawler.run(*words, "--overwrite", "--no-save-crawl", "--format", "json").code == 0
    assert {path.suffix for path in (crawler.home / "out").glob("[!.]*")} == {".json"}


def test_a_report_never_replaces_the_list_itself(site, crawler):
    (crawler.home / "urls.csv").write_text(site.origin)
    assert crawler.run("urls.csv", "--output", ".", "--overwrite").code == 2
    assert (crawler.home / "urls.csv").read_text() == site.origin


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["URL", "--max-url", "5"], "The nearest is --max-urls"),
        (["URL", "--max-urls", "many"], "--max-urls"),
        (["URL", "--include", "(open"], "not a regular expression"),
        (["URL", "--exclude", "127"], "matches the start URL"),
        (["URL", "--save-report", "redirect"], "The nearest is 'redirects'"),
        (["URL", "--config", "none.toml"], "Cannot read none.toml"),
        (["URL", "--robots-file", "none.txt"], "Cannot read none.txt"),
        (["crawl", "ftp://127.0.0.1/"], "not an http or https URL"),
        (["crawl"], "required"),
        (["crwal"], "Did you mean 'crawl'?"),
        (["urls.csv"], "not a command, a URL, a file or a folder"),
        (["export"], "no crawl under reports/"),
    ],
)
def test_bad_input_gets_one_line_before_any_request(site, crawler, words, message):
    result = crawler.run(*(site.origin if word == "URL" else word for word in words))
    assert (result.code, len(result.err.splitlines()), site.seen) == (2, 1, [])
    assert message in result.err
    assert not any(crawler.home.iterdir())


def test_a_foreign_damaged_or_newer_crawl_file_is_named(site, crawler):
    good = crawler.crawl(site, command="page").folder / "crawl.db"
    (crawler.home / "text.db").write_text("not a database " * 100)
    (crawler.home / "cut.db").write_bytes(good.read_bytes()[:9000])
    db = sqlite3.connect(good)
    db.execute("PRAGMA user_version = 999")
    db.close()
    for path, message in (("text.db", "not a crawl file"), ("cut.db", "damaged"), (good, "newer")):
        result = crawler.run("export", "--load-crawl", path)
        assert (result.code, message in result.err) == (2, True)


def test_robots_from_a_file_and_from_a_site(site, crawler):
    (crawler.home / "draft.txt").write_text("User-agent: Bot\nDisallow: /x\n")
    urls = [f"{site.origin}/x/1", "/y"]
    expected = [
        {"url": urls[0], "allowed": False, "line_number": 2, "line": "Disallow: /x"},
        {"url": "/y", "allowed": True, "line_number": None, "line": None},
    ]
    for source in ("draft.txt", site.origin):
        assert (
            json.loads(crawler.run("robots", source, *urls, "--agent", "bot", "--json").out)
            == expected
        )
    assert site.requested == {"/robots.txt": 1}
    assert crawler.run("robots", "draft.txt", "/x").out == "allowed  /x  (no rule matches)\n"


def test_a_draft_that_is_not_utf_8_is_refused(crawler):
    (crawler.home / "draft.txt").write_text("User-agent: *\nDisallow: /", encoding="utf-16")
    assert "not UTF-8" in crawler.run("robots", "draft.txt", "/x").err


def test_progress_is_drawn_on_a_terminal(crawler):
    pty = pytest.importorskip("pty", reason="needs a POSIX terminal")
    ours, theirs = pty.openpty()
    env = {**os.environ, "TERM": "xterm", "COLUMNS": "120"}
    with subprocess.Popen(
        crawler.command("demo"), cwd=crawler.home, stdout=theirs, stderr=theirs, env=env
    ):
        shown = b""
        while b"crawl.db" not in shown:
            shown += os.read(ours, 65536)
    os.close(ours)
    os.close(theirs)
    assert all(
        word in shown for word in (b" crawled, ", b" queued, ", b" failed, ", b"/s, ", b" elapsed")
    )


def test_python_can_crawl_again_and_again(site, tmp_path):
    with superspider.crawl(
        site.origin, output=tmp_path / "a", max_urls=2, store_html=True
    ) as first:
        assert first.summary().limits_hit == {"max_urls": 3}
        assert first.url(f"{site.origin}/a")["h1"] == "A"
        assert first.facts(f"{site.origin}/a")["headings"].outline == ((1, "A", "", 1, 0),)
        assert b"<title>Home page" in first.source(site.origin)
        assert first.main_text(site.origin) == "Text link link"
        assert ("content-type", "text/html; charset=utf-8") in first.headers(site.origin)
        assert [link["kind"] for link in first.links(f"{site.origin}/a")] == [
            "link",
            "link",
            "image",
        ]
    with superspider.resume(tmp_path / "a", max_urls=0) as resumed:
        assert resumed.summary().fetched == 8
    superspider.crawl([f"{site.origin}/a"], output=tmp_path / "b").close()
    with superspider.open_crawl(tmp_path / "b") as listed:
        assert [row["address"] for row in listed.urls()] == [f"{site.origin}/a"]
        assert "title_too_short" in {finding["code"] for finding in listed.findings()}


def test_python_gets_errors_as_exceptions(site, tmp_path):
    with pytest.raises(superspider.InputError, match="max_urls"):
        superspider.crawl(site.origin, max_url=1)
    with pytest.raises(superspider.SuperSpiderError, match="answers 404"):
        superspider.crawl(f"{site.origin}/none", output=tmp_path)
