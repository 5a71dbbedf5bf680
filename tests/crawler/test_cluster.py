"""Real Redis, and workers under real scrapyd."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, suppress

import pytest
from redis import Redis, RedisError

from tests.crawler.browser.site import ROUTES as RENDERED
from tests.extending.examples import product, write_examples
from tests.running import ROOT, Result, free_port, required, required_browser, untimed, wait_until
from tests.scrapyd import running_scrapyd
from tests.serving import Reply, in_turn, page, redirect, text
from tests.web.serving import SITE

LOGIN = {"SUPERSPIDER_AUTH": "me:hunter2", "SUPERSPIDER_COOKIE": "id=crumb"}


class RedisServer:
    def __init__(self, home):
        self.home, self.port = home, free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        self.client = Redis(port=self.port, host="127.0.0.1", retry=None)

    def start(self):
        options = ["--port", str(self.port), "--bind", "127.0.0.1", "--save", ""]
        command = [required("redis-server"), *options]
        self.process = subprocess.Popen(command, cwd=self.home, stdout=subprocess.DEVNULL)
        wait_until(self.is_up)

    def is_up(self):
        with suppress(RedisError):
            return self.client.ping()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def workers(self):
        return [name for key in self.client.keys("*:workers") for name in self.client.hkeys(key)]


@pytest.fixture
def redis(tmp_path):
    server = RedisServer(tmp_path)
    server.start()
    yield server
    server.kill()


@pytest.fixture(scope="module")
def nodes(tmp_path_factory):
    with ExitStack() as stack:
        homes = [tmp_path_factory.mktemp("node") for _ in range(2)]
        for home in homes:
            shutil.copy(ROOT / "scrapy.cfg", home)
        yield [stack.enter_context(running_scrapyd(home, os.environ | LOGIN)) for home in homes]


def on(redis, nodes):
    return "--redis", redis.url, "--scrapyd", ",".join(node.origin for node in nodes)


def jobs(node, state):
    return json.loads(node.ask("listjobs.json?project=superspider"))[state]


def jobs_done(nodes):
    wait_until(lambda: not any(jobs(node, "running") for node in nodes))
    last = (max(jobs(node, "finished"), key=lambda job: job["end_time"]) for node in nodes)
    logs = (node.ask(job["log_url"][1:]) for node, job in zip(nodes, last, strict=True))
    return [int(log.partition("Jobs done: ")[2].split()[0]) for log in logs]


def held_until_both_work(redis, routes):
    def answer(target):
        if target == "/" and redis.is_up():
            wait_until(lambda: len(redis.workers()) != 1 if redis.client.keys() else True)
        return routes.get(target)

    return answer


def test_many_sites_over_two_nodes(crawler, serve, nodes):
    sites = [serve({"/": page("/a", "/b"), "/a": page()}).origin, serve({}).origin]
    (crawler.home / "sites.txt").write_text("\n".join(sites))
    where = ("--scrapyd", ",".join(node.origin for node in nodes))
    options = ("--exclude", "/b,/c", "--output", crawler.home / "audits", "--wait", "--json")
    result = crawler.run("schedule", "sites.txt", *where, *options)
    good, bad = json.loads(result.out)
    assert [(row["node"], row["state"]) for row in (good, bad)] == [
        (nodes[0].origin, "finished"),
        (nodes[1].origin, "failed"),
    ]
    assert ("Fetched 2 URLs" in good["detail"], "404" in bad["detail"], result.code) == (
        True,
        True,
        3,
    )
    assert (crawler.home / "audits" / good["job"] / "urls.csv").exists()
    assert crawler.run("schedule", "sites.txt", *where, "--auth", "me:x").code == 2


def test_the_rows_equal_one_processs_after_a_kill_and_a_restart(crawler, serve, redis, nodes):
    def gated(handler):
        is_in = "pass=1" in handler.headers.get("Cookie", "")
        return page() if is_in else redirect("/gate", 302, [("Set-Cookie", "pass=1")])

    routes = SITE | {"/hidden": page("/gate", "/a.pdf"), "/gate": gated, "/a.pdf": text("%PDF")}
    server = serve(routes)
    options = ("--store-html", "--save-all-reports", "--disable", "slow_server_response")
    alone = crawler.crawl(server, *options)
    going, both = threading.Event(), held_until_both_work(redis, routes)

    def slow(target):
        if target.startswith("/shop/5") and not going.is_set():
            going.wait(60)
        time.sleep(0.01)
        return both(target)

    server.routes, server.seen = slow, []
    process, folder = crawler.start(server, *options, *on(redis, nodes))
    wait_until(lambda: sum(target.startswith("/shop/5") for target in server.requested) >= 5)
    time.sleep(1)
    words = redis.client.hgetall(redis.client.keys("*:workers")[0])
    victim = max(words, key=lambda name: len(json.loads(words[name])["holding"]))
    assert (len(words), bool(json.loads(words[victim])["holding"])) == (2, True)
    os.kill(int(victim.split()[-1]), signal.SIGKILL)
    going.set()
    wait_until(lambda: "/shop/150" in server.requested)
    redis.kill()
    time.sleep(1)
    redis.start()
    out, err = process.communicate(timeout=100)
    shared = Result(subprocess.CompletedProcess([], process.returncode, out, err), folder)
    assert shared.code == 0
    assert untimed(shared.report("urls")) == untimed(alone.report("urls"))
    assert [shared.report(n) == alone.report(n) for n in ("issues_all", "links")] == [True, True]
    assert 1 < max(server.requested[f"/shop/{n}"] for n in range(250)) <= 3
    wait_until(lambda: not any(jobs(node, "running") for node in nodes))


def test_the_site_sees_one_pace_and_no_login_passes_through_redis(crawler, serve, redis, nodes):
    def private(handler):
        is_in = handler.headers["Authorization"] and "id=crumb" in handler.headers["Cookie"]
        return page(headers=[("Set-Cookie", "renewed=s3ssion")]) if is_in else Reply("", 401)

    paths = [f"/{n}" for n in range(12)]
    routes = {"/": page(*paths, "/flaky"), **dict.fromkeys(paths, private)}
    server = serve(
        held_until_both_work(redis, routes | {"/flaky": in_turn(Reply("", 500), page())})
    )
    heard = []

    def listen():
        with suppress(RedisError), redis.client.monitor() as monitor:
            heard.extend(str(command) for command in monitor.listen())

    threading.Thread(target=listen, daemon=True).start()
    site = crawler.crawl(
        server, "--rate", 5, "--credentials-from-env", *on(redis, nodes), env=LOGIN
    )
    assert [site[path]["status_code"] for path in (*paths, "/flaky")] == [200] * 13
    assert site["/flaky"]["attempts"] == 2
    times = sorted(seen.at for seen in server.seen)
    assert min(later - earlier for earlier, later in zip(times, times[5:], strict=False)) > 0.8
    assert min(jobs_done(nodes)) > 0
    said = " ".join(heard)
    assert f"{server.origin}/11" in said
    assert [s for s in ("hunter2", "bWU6aHVudGVyMg", "crumb", "s3ssion") if s in said] == []


def test_workers_render(crawler, serve, redis, nodes):
    required_browser()
    server = serve(RENDERED | {"/": page("/app", "/mended", "/leaves", "/asks")})
    options = (
        "--render",
        "--screenshots",
        "--store-html",
        "--render-wait",
        100,
        "--disable",
        "slow_server_response",
    )
    alone, shared = (crawler.crawl(server, *options, *more) for more in ((), on(redis, nodes)))
    assert shared.report("issues_all") == alone.report("issues_all")
    assert shared.report("rendering") == alone.report("rendering")
    with shared.open() as crawl:
        assert crawl.screenshot(f"{server.origin}/app").startswith(b"\xff\xd8")
        assert "Käse" in crawl.rendered_source(f"{server.origin}/app")


def test_another_version_config_or_set_of_plugins_is_refused(crawler, serve, redis):
    def worker(*arguments, patch=""):
        code = f"import superspider.model.version as v; {patch}from scrapy.cmdline import execute; execute()"
        words = [word for each in (f"redis={redis.url}", *arguments) for word in ("-a", each)]
        command = [sys.executable, "-c", code, "crawl", "worker", *words]
        return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=100)

    server = serve({"/": product("$5")})
    plugin = f"plugin={write_examples(crawler.home, 'prices.py', 'signing.py')[0]}"
    signs = ("--set", 'DOWNLOADER_MIDDLEWARES={"signing.SignRequests": 500}')
    folder, env = crawler.new_folder(), {"SIGNING_KEY": "key"}
    words = ("--output", folder, "--format", "json", "--redis", redis.url, f"--{plugin}", *signs)
    process = crawler.launch(server.origin, *words, env=env)
    old, other = worker(plugin, patch="v.VERSION = '0.0.1'; "), worker(plugin, "user_agent=Other")
    bare = worker()
    assert (bare.returncode, "it lacks the plugin prices" in bare.stderr) == (2, True)
    assert (old.returncode, "it has version 0.0.1" in old.stderr) == (2, True)
    assert (other.returncode, "its --user-agent differs" in other.stderr) == (2, True)
    assert "/" not in server.requested
    assert worker(plugin).returncode == 0
    process.communicate(timeout=60)
    assert (process.returncode, server.requested["/"]) == (0, 1)
    assert "X-Signature" in server.headers_of("/")  # It came with the request.
    assert json.loads((folder / "urls.json").read_bytes())[0]["price"] == 5
    assert redis.url.encode() not in (folder / "crawl.db").read_bytes()


def test_what_cannot_work_is_refused_before_a_request(crawler, serve, redis):
    server, nowhere = serve({}), f"127.0.0.1:{free_port()}"
    for words, cause in (
        (("--redis", f"redis://:hunter2@{nowhere}"), "Cannot use Redis"),
        (("--scrapyd", nowhere), "needs --redis"),
        (("--redis", redis.url, "--scrapyd", f"http://me:hunter2@{nowhere}"), "no answer"),
    ):
        result = crawler.crawl(server, *words)
        assert (cause in result.err, "hunter2" in result.err) == (True, False)
    assert "workers cannot reach" in crawler.run("demo", "--redis", redis.url).err
    assert server.seen == []


def test_a_job_that_has_no_log_yet_is_running(crawler, serve):
    job = {"id": "new", "spider": "site", "log_url": None}
    listed = {"status": "ok", "pending": [], "running": [job], "finished": []}
    node = serve({"/listjobs.json?project=superspider": text(json.dumps(listed))})
    [row] = json.loads(crawler.run("schedule", "--scrapyd", node.origin, "--json").out)
    assert (row["job"], row["state"], row["detail"]) == ("new", "running", "")
