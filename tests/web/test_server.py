import signal
import socket
import sqlite3
import sys
import time
from base64 import b64encode
from contextlib import closing
from pathlib import Path

import pytest

import superspider
from superspider.inputs.config.model import Config
from superspider.web import form
from tests.running import Crawler, wait_until
from tests.serving import page, text
from tests.web.serving import dashboard


def upload(name, content):
    return [{"name": name, "content": b64encode(content).decode()}]


def endless(target):
    return page(f"/{int(target[1:] or 0) + 1}", title=target) if target[1:].isdigit() or target == "/" else None  # fmt: skip


@pytest.fixture(scope="module")
def empty(tmp_path_factory):
    crawler = Crawler(tmp_path_factory.mktemp("dashboard"))
    with dashboard(crawler) as running:
        running.home = crawler.home
        yield running


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Host": "127.0.0.1.example"},
        {"Host": "["},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_another_web_page_can_neither_read_nor_start(empty, serve, headers):
    server = serve({"/": page()})
    assert empty.ask("/crawls", headers=headers).status_code == 403
    assert empty.ask("/crawls", "POST", headers, {"target": server.origin}).status_code == 403
    assert not server.seen


def test_no_request_names_a_file(empty, serve, tmp_path):
    (tmp_path / "index.html").write_text("<title>Private</title>")
    (secret := tmp_path / "secret.txt").write_text("http://127.0.0.1:1/")
    origin = serve({"/": page()}).origin
    for body in (
        {"target": str(tmp_path)},
        {"target": str(secret), "mode": "list"},
        {"target": f"file://{secret}"},
        *({"target": origin, "settings": {name: str(secret)}} for name in ("config", "robots_file", "robots-file", "word_list")),
        *({"target": origin, "settings": {"output": folder}} for folder in (str(tmp_path), "../out", ".", "a\0b")),
    ):  # fmt: skip
        assert empty.ask("/crawls", "POST", body=body).status_code == 400, body
    for path in ("/static/..%2Fapp.py", "/api/crawls/..%2F..%2Fcrawl.db/overview"):
        assert empty.http.get(empty.origin + path).status_code == 404


def test_every_setting_that_is_a_path_is_an_upload_or_confined():
    paths = {name for name, f in Config.model_fields.items() if "Path" in str(f.annotation)}
    assert paths & set(form.SETTINGS) == {"output", *form.FILES}


def test_an_uploaded_list_and_robots_file(empty, serve):
    server = serve({"/a": page(), "/b": page(), "/robots.txt": text("")})
    listed = f"Name;URL\r\nÄ;{server.origin}/b\r\nB;{server.origin}/a\r\n".encode("utf-16")
    files = {"list": upload("my list.csv", listed), "robots_file": upload("../r.txt", b"User-agent: *\nDisallow: /a")}  # fmt: skip
    crawl = empty.start(mode="list", files=files, settings={"output": "mine"})
    assert empty.ended(crawl)["target"] == "my list.csv"
    rows = empty.get(f"{crawl}/rows", columns="status_code")["rows"]
    assert [(row["address"][-2:], row["status_code"]) for row in rows] == [
        ("/b", 200),
        ("/a", None),
    ]
    assert (empty.home / "reports" / "mine" / "urls.csv").exists()


def test_credentials_are_asked_for_again_and_never_shown(empty, serve):
    server = serve(endless)
    crawl = empty.start(target=server.origin, settings={"auth": "me:hunter2", "rate": 20})
    wait_until(lambda: len(server.seen) > 4)
    empty.ask(f"{crawl}/stop", "POST")
    state = empty.ended(crawl)
    assert (state["status"], state["secrets"]) == ("interrupted", ["auth"])
    assert "hunter2" not in empty.ask("/crawls").text
    assert "--auth" in empty.ask(f"{crawl}/resume", "POST").json()["error"]
    assert empty.ask(f"{crawl}/resume", "POST", body={"auth": "me:hunter2"}).ok
    wait_until(lambda: empty.get(crawl)["figures"]["crawled"] > state["figures"]["crawled"])
    empty.ask(f"{crawl}/stop", "POST")
    empty.ended(crawl)


def test_a_crawl_from_a_terminal_can_be_read_while_it_runs_and_after_a_kill(empty, serve):
    folder = empty.home / "reports" / "terminal"
    process, _ = Crawler(empty.home).start(serve(endless), "--rate", "20", "--output", folder)
    try:
        wait_until(lambda: any(c["folder"] == str(folder) and c.get("figures", {}).get("crawled") for c in empty.get("/crawls")["crawls"]))  # fmt: skip
        crawl = empty.newest
        assert empty.get(crawl)["status"] == "running"
        assert empty.get(f"{crawl}/overview")["health"]["score"] is None
        filters = {each["filter"]: each["urls"] for each in empty.get(f"{crawl}/tabs/page_titles")}
        assert (filters["missing"], filters["duplicate"]) == (0, None)
        first = empty.get(f"{crawl}/rows")
        wait_until(lambda: empty.get(crawl)["figures"]["crawled"] > first["total"])
        assert empty.get(f"{crawl}/rows")["total"] > first["total"]
        assert empty.get(f"{crawl}/rows", as_of=first["as_of"])["total"] == first["total"]
        assert all(empty.ask(f"{crawl}/{view}").ok for view in ("folders", "graph", "layout"))
        assert empty.get(f"{crawl}/url", url=first["rows"][0]["address"])["findings"]
        assert empty.ask(f"{crawl}/pause", "POST").status_code == 409
    finally:
        process.kill()
        process.communicate()
    assert empty.get(crawl)["status"] == "killed"
    assert empty.get(f"{crawl}/overview")["analysed"]


@pytest.mark.parametrize("ended_by", [signal.SIGINT, signal.SIGTERM])
def test_closing_the_dashboard_keeps_its_crawl(crawler, serve, ended_by):
    server = serve(endless)
    with dashboard(crawler, ended_by=ended_by) as board:
        crawl = board.start(target=server.origin, settings={"rate": 20})
        wait_until(lambda: len(server.seen) > 6)
        folder = board.get(crawl)["folder"]
    with superspider.open_crawl(folder) as stored:
        assert (stored.summary().status, stored.summary().pages > 0) == ("interrupted", True)


def test_damaged_and_newer_files_are_named(crawler, serve):
    assert crawler.run(serve({"/": page()}).origin, "--output", "reports/newer").code == 0
    with closing(sqlite3.connect(crawler.home / "reports/newer/crawl.db")) as db:
        db.execute("PRAGMA user_version = 999")
    (crawler.home / "reports/damaged").mkdir()
    (crawler.home / "reports/damaged/crawl.db").write_bytes(b"not a database" * 100)
    with dashboard(crawler) as board:
        for each in board.get("/crawls")["crawls"]:
            cause = "newer Super Spider" if each["folder"].endswith("newer") else "is damaged"
            assert cause in each["problem"]
            assert cause in board.ask(f"/crawls/{each['id']}/overview").json()["error"]
        assert len(board.get("/crawls")["crawls"]) == 2
    refused = crawler.run("serve", "--no-open", "--load-crawl", "reports/newer")
    assert (refused.code, "newer Super Spider" in refused.err) == (2, True)


def test_a_busy_port(crawler):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = crawler.run("--no-open", "--port", taken.getsockname()[1])
    assert result.code == 2
    assert "is in use" in result.err


def test_beyond_loopback_it_needs_its_token(crawler):
    with dashboard(crawler, "--host", "0.0.0.0") as board:
        token = board.address.partition("?token=")[2]
        assert len(token) >= 32
        del board.http.headers["Authorization"]
        assert board.ask("/crawls").status_code == 401
        assert board.ask("/crawls", token="é").status_code == 401
        assert board.ask("/crawls", headers={"Authorization": f"Bearer {token}"}).ok
        assert board.http.get(board.address).url == f"{board.origin}/"
        assert board.ask("/crawls").ok
        assert board.ask("/crawls", headers={"Origin": "http://other.example"}).status_code == 403


def test_go_crawls_and_opens_the_result(crawler, serve):
    opened = crawler.home / "opened"
    browser = f"{sys.executable} -c \"import sys; open('{opened}', 'w').write(sys.argv[1])\" %s"
    command = (serve({"/": page()}).origin, "--go", "--output", "elsewhere")
    with dashboard(
        crawler, command=command, env={"BROWSER": browser, "HOME": str(crawler.home)}
    ) as board:
        wait_until(lambda: opened.exists() and opened.read_text())
        handed = Path(opened.read_text().removeprefix("file://"))
        assert (board.address in handed.read_text(), handed.stat().st_mode & 0o77) == (True, 0)
        assert board.get(f"/crawls/{board.get('/crawls')['named']}/overview")["pages"] == 1
    assert (crawler.home / "elsewhere" / "audit.html").exists()
    assert not handed.exists()


def test_on_loopback_it_needs_a_token_that_outlasts_a_restart(crawler):
    with dashboard(crawler) as first:
        del first.http.headers["Authorization"]
        assert first.ask("/crawls").status_code == 401
        assert first.http.get(f"{first.origin}/new").status_code == 401
        first.http.get(first.address)
        [cookie] = first.http.cookies
        assert (cookie.expires > time.time() + 86_400, first.ask("/crawls").ok) == (True, True)
    with dashboard(crawler) as second:
        assert (second.token, second.ask("/crawls").ok) == (first.token, True)
    with dashboard(crawler, env={"SUPERSPIDER_TOKEN": "for-scripts"}) as third:
        assert (third.token, third.ask("/crawls").ok) == ("for-scripts", True)


def test_no_request_draws_on_the_servers_own_login(crawler, serve):
    server, env = serve({"/": page("/a"), "/a": page()}), {"SUPERSPIDER_AUTH": "me:hunter2"}
    crawler.run(server.origin, "--credentials-from-env", "--max-urls", 1, env=env)
    crawler.run("watch", "add", server.origin, "--name", "w", "--credentials-from-env", env=env)
    server.seen.clear()
    with dashboard(crawler, env=env) as board:
        wanted = {"target": server.origin, "settings": {"credentials_from_env": True}}
        asked = ("/crawls", wanted), (f"{board.newest}/resume", {}), ("/watches/w/run", {})
        assert [board.ask(path, "POST", body=body).status_code for path, body in asked] == [400] * 3
    assert server.seen == []
