"""A login reaches no file, and no file of the user's is lost."""

import sqlite3
import time
import zlib
from contextlib import closing
from urllib.parse import quote

from hypothesis import given
from hypothesis import strategies as st

from superspider.crawler.download.masks import Masks
from superspider.inputs.config.credentials import Credentials
from superspider.inputs.config.load import validate
from tests.serving import page

SID, KEY, RENEWED = "9f86d081884c7d65", "k3y/with+signs==", "n3w5e5510n1d0000aa"


def everything_in(folder):
    found = b"".join(path.read_bytes() for path in folder.iterdir())
    with closing(sqlite3.connect(folder / "crawl.db")) as db:
        packed = db.execute("SELECT body FROM sources UNION ALL SELECT body FROM texts")
        return found + b"".join(zlib.decompress(body) for (body,) in packed)


def test_an_echoed_credential_is_masked_and_its_links_still_work(crawler, serve):
    echoes = f"<h1>hunter2 {KEY}</h1><p>Session {RENEWED}"
    headers = [("X-Debug", f"sid={SID}"), ("Set-Cookie", f"token={RENEWED}")]
    links = (f"/next?sid={SID}", f"/api?key={quote(KEY, safe='')}")
    routes = {"/": page(*links, body=echoes, headers=headers)}
    server = serve(routes | dict.fromkeys(links, page(title="Reached")))
    login = ("--cookie", f"sid={SID}", "--header", f"X-Key: {KEY}", "--auth", "me:hunter2")
    site = crawler.crawl(server, *login, "--store-html")
    stored = everything_in(site.folder)
    secrets = (SID, KEY, quote(KEY, safe=""), RENEWED, "hunter2")
    assert [secret for secret in secrets if secret.encode() in stored] == []
    assert [row["title"] for row in site.rows.values()] == ["A page", "Reached", "Reached"]
    crawler.run("export", "--load-crawl", site.folder, "--output", "copy")
    paths = [site.folder, *site.folder.glob("[!.]*"), *(crawler.home / "copy").glob("[!.]*")]
    assert [path.name for path in paths if path.stat().st_mode & 0o77] == []


@given(
    st.from_regex(r"[A-Za-z0-9+/=_-]{12,40}", fullmatch=True), st.sampled_from(["", "a=", "%3D"])
)
def test_a_mask_hides_the_value_and_gives_it_back(value, before):
    config = validate({"cookie": [f"sid={value}"]})
    masks = Masks(Credentials(config, ["http://h"]), config, "5a17")
    for written in (value, quote(value, safe="")):
        hidden = masks.hide_text(f"<{before}{written}>")
        assert (written in hidden, masks.reveal_text(hidden)) == (False, f"<{before}{written}>")


def test_a_setting_in_a_cookie_is_not_masked():
    config = validate({"cookie": ["lang=en", "theme=contrast"], "auth": "me:password"})
    text = '<html lang="en"><input type="password"> High contrast'
    assert Masks(Credentials(config, ["http://h"]), config, "5a17").hide_text(text) == text


def test_a_file_that_the_user_edited_is_kept(crawler, serve):
    crawler.run(serve({"/": page()}).origin, "--output", "out", "--overwrite")
    urls, plan = crawler.home / "out/urls.csv", crawler.home / "out/plan.md"
    ours = urls.read_bytes()
    for path in (urls, plan):
        path.write_text("Mine")
    for words in (("export", "--load-crawl"), ("audit", "--load-crawl"), ("resume",)):
        result = crawler.run(*words, "out")
        assert (result.code, "urls.new.csv" in result.out + result.err) == (0, True)
    assert "plan.new.md" in crawler.run("ai", "--load-crawl", "out").err
    assert (urls.read_text(), plan.read_text()) == ("Mine", "Mine")
    assert sorted(path.name for path in urls.parent.glob("*.new*")) == [
        "plan.new.md",
        "urls.new.csv",
    ]
    crawler.run("export", "--load-crawl", "out", "--overwrite")
    assert urls.read_bytes() == ours


def test_exports_at_once_all_succeed(crawler, serve):
    folder = crawler.crawl(serve({"/": page()})).folder
    words = ("export", "--load-crawl", folder, "--save-all-reports")
    processes = [crawler.launch(*words) for _ in range(3)]
    assert [(each.communicate()[1], each.returncode) for each in processes] == [("", 0)] * 3
    assert [*folder.glob("*.new*"), *folder.glob(".*partial*")] == []


def test_a_write_error_names_its_file(crawler, serve):
    folder = crawler.crawl(serve({"/": page()})).folder
    for option, name in (("--save-report=urls", "urls.csv"), ("--xlsx", "audit.xlsx")):
        words = ("export", "--load-crawl", folder, "--output", "full", option)
        result = crawler.run(*words, file_size_limit=500)
        assert (result.code, result.err.count("\n"), f"full/{name}" in result.err) == (3, 1, True)


def test_a_sitemap_of_part_of_a_site_does_not_look_whole(crawler, serve):
    server = serve({"/": page("/a", "/b"), "/a": page(), "/b": page()})
    site = crawler.crawl(server, "--max-urls", 2, "--create-sitemap")
    [written] = site.folder.glob("sitemap*.xml")
    assert (written.name, "Incomplete" in written.read_text()) == ("sitemap.incomplete.xml", True)
    crawler.resume(server, site.folder, "--max-urls", 9)
    assert [path.name for path in site.folder.glob("sitemap*.xml")] == ["sitemap.xml"]


def test_large_bodies_are_read_one_after_another(crawler, serve):
    size, reading, most = 20_000_000, set(), [0]

    def large(handler):
        handler.send_response_only(200)
        handler.send_header("Content-Type", "application/pdf")
        handler.send_header("Content-Length", str(size))
        handler.end_headers()
        handler.wfile.write(bytes(size - 4_000_000))  # More than the sockets' buffers hold.
        reading.add(handler.path)
        most[0] = max(most[0], len(reading))
        time.sleep(0.2)
        reading.remove(handler.path)
        handler.wfile.write(bytes(4_000_000))

    paths = [f"/{n}.pdf" for n in range(3)]
    site = crawler.crawl(serve({"/": page(*paths), **dict.fromkeys(paths, large)}))
    assert ([site[path]["size_bytes"] for path in paths], most) == ([size] * 3, [1])
