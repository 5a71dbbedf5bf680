"""Logs beside a crawl."""

import json
import os
import shutil
import signal

import pytest

import superspider
from superspider import InputError
from superspider.results.export.client import client_report
from tests.logs.lines import BROWSER, GPT, line
from tests.logs.site import LOG, ROUTES
from tests.running import Crawler, wait_until
from tests.serving import text

pytestmark = pytest.mark.in_process
PERIOD = "from 2026-03-01 to 2026-03-03"
LOG_FINDINGS = {
    ("log_never_fetched_by_googlebot", "/never"): f"Googlebot did not fetch it {PERIOD}.",
    ("log_unlinked_url_fetched", "/forgotten"): f"Hits {PERIOD}: 1, by Googlebot.",
    ("log_page_fails_for_bots", "/b"): f"Googlebot got 503 on 1 of 2 visits {PERIOD}.",
    (
        "log_bot_ignores_robots_txt",
        "/",
    ): f"Such requests by GPTBot {PERIOD}: 1, as for /private",
    (
        "log_ai_bot_refused",
        "/",
    ): f"ClaudeBot got 403 on 1 of 1 requests {PERIOD}, for URLs that work for us.",
    (
        "log_googlebot_requests_wasted",
        "/",
    ): f"Of its 13 requests {PERIOD}, 46% were wasted: 8% on variants, 8% on redirects, 23% on errors and 8% on non-indexable pages.",
}


@pytest.fixture(scope="module")
def site(serve_module, module_crawler):
    return module_crawler.crawl(serve_module(ROUTES))


@pytest.fixture
def add(site, tmp_path):
    """Imports a log into a copy of the crawl, and opens that."""
    folder = shutil.copytree(site.folder, tmp_path / "crawl")

    def add(log, **options):
        (tmp_path / "access.log").write_text(log)
        add.said = superspider.import_logs(tmp_path / "access.log", folder, **options)
        return superspider.open_crawl(folder)

    return add


def bots(crawl, *keys):
    return {row["bot"]: tuple(map(row.get, keys)) for row in crawl.report("log_bots")}


def test_columns_findings_and_sums(site, add):
    with add(LOG) as crawl:
        row = crawl.url(f"{site.origin}/a")
        assert [
            row[f"googlebot_{key}"] for key in ("hits", "last_visit", "last_status", "statuses")
        ] == [2, "2026-03-03T10:00:00Z", 304, [200, 304]]
        assert (row["ai_bot_hits"], row["ai_bots"]) == (2, ["ClaudeBot", "GPTBot"])
        assert crawl.url(f"{site.origin}/caf%c3%a9")["googlebot_hits"] == 1
        found = {
            (f["code"], f["address"].removeprefix(site.origin)): f["detail"].replace(
                site.origin, ""
            )
            for f in crawl.findings()
            if f["tab"] == "logs"
        }
        assert found == LOG_FINDINGS
        logs = crawl.logs()
        assert (logs["indexable_pages"], logs["fetched_by_googlebot"], logs["not_crawled"]) == (
            5,
            4,
            1,
        )
        for group in (*logs["by_template"], *logs["by_depth"], *logs["overlap"]):
            assert len(list(crawl.urls(["address"], group["where"]))) == group["pages"]
        assert "Googlebot fetched 4 of the 5 indexable pages" in client_report(crawl)
    stored = crawl.path.read_bytes()
    assert [s for s in (b"my-secret-order", b"198.51.100.77", b"66.249.66.1") if s in stored] == []


def test_with_no_log_nothing_is_zero(site):
    assert site["/a"]["googlebot_hits"] is None
    assert site.outcome("/a", "log_never_fetched_by_googlebot") == "not_measured"
    with site.open() as crawl:
        assert (crawl.logs(), list(crawl.urls(where="coalesce(googlebot_hits, 0) = 0"))) == (
            None,
            [],
        )


def test_a_second_import_adds_only_what_is_new(add):
    with add(LOG) as crawl:
        before = list(crawl.report("log_urls"))
    with add(LOG) as crawl:
        assert (list(crawl.report("log_urls")), add.said.hits_added) == (before, 0)
    with add(LOG[len(LOG) // 2 :].partition("\n")[2] + line("/never", day=9)) as crawl:
        assert (add.said.hits_added, bots(crawl, "hits")["Googlebot"]) == (1, (14,))
        [wasted] = (f for f in crawl.findings() if f["code"] == "log_googlebot_requests_wasted")
        assert "to 2026-03-09 (4 days have a log)" in wasted["detail"]


def test_ranges_tell_impostors_apart_also_among_hits_that_were_counted(
    add, tmp_path, serve, monkeypatch
):
    ranges = json.dumps({"prefixes": [{"ipv4Prefix": "20.0.0.0/28"}]})
    vendors = serve({"/openai.com/gptbot.json": text(ranges)})
    monkeypatch.setenv("SUPERSPIDER_BOT_RANGES_URL", vendors.origin)
    monkeypatch.setenv("no_proxy", "*")
    add(LOG).close()
    (tmp_path / "mine.txt").write_text("66.249.64.0/19\n")
    add(LOG, bot_ranges=tmp_path / "mine.txt").close()
    assert vendors.seen == []
    with add(LOG, verify_bots=True) as crawl:
        assert bots(crawl, "hits", "verified", "claimed", "impostors") == {
            "Googlebot": (12, 12, 0, 1),
            "GPTBot": (2, 2, 0, 0),
            "Bingbot": (1, 0, 1, 0),
            "ClaudeBot": (1, 0, 1, 0),
        }
        assert not any("script" in row["address"] for row in crawl.report("log_urls"))
    assert any("ClaudeBot are not known" in note and "404" in note for note in add.said.notes)


def test_only_the_usual_hops_of_a_forwarded_address_are_believed(add, tmp_path):
    def through(chain, **more):
        return line(client="10.0.0.1", more=f' "{chain}"', **more)

    (ranges := tmp_path / "googlebot.txt").write_text("66.249.64.0/19")
    with add(line(client="10.0.0.1", day=2), bot_ranges=ranges) as crawl:
        assert bots(crawl, "claimed") == {"Googlebot": (1,)}  # The log has only its proxy.
    log = (
        through("192.0.2.1", agent=BROWSER) * 3
        + through("66.249.66.1")
        + through("66.249.66.1, 192.0.2.9")
    )
    with add(log, bot_ranges=ranges) as crawl:
        assert bots(crawl, "verified", "impostors") == {"Googlebot": (1, 1)}


def test_another_sites_log_is_refused_and_its_lines_are_left_out(site, add):
    host, foreign = site.origin.removeprefix("http://"), "".join(line(f"/p{n}") for n in range(9))
    with pytest.raises(InputError, match="seems to be of another site"):
        add(foreign)
    with pytest.raises(InputError, match=f"--map-host shop.example={host}"):
        add("shop.example:443 " + line())
    add(f"shop.example:443 {line()}127.0.0.1:80 {line(agent=GPT)}").close()
    assert (add.said.hits_added, add.said.hits_of_other_hosts) == (1, 1)
    add("shop.example:443 " + line(), map_host=[f"shop.example={host}"]).close()
    with add(foreign, log_host=host) as crawl:
        assert bots(crawl, "hits") == {"Googlebot": (10,), "GPTBot": (1,)}


def test_the_command_reads_a_folder_and_fetches_what_is_unlinked(site, tmp_path):
    folder = shutil.copytree(site.folder, tmp_path / "crawl")
    (logs := tmp_path / "logs").mkdir()
    (logs / "access.log").write_text(LOG)
    (logs / "error.log").write_text("[error] \x1b[31m oops")
    done = Crawler(tmp_path).run("logs", logs, "--load-crawl", folder, "--fetch-unlinked")
    assert (done.code, "\x1b" in done.out) == (0, False)
    assert "No line of error.log can be read" in done.out
    assert "Googlebot fetched 5 of 6 indexable pages" in done.out
    with superspider.open_crawl(folder) as crawl:
        row = crawl.url(f"{site.origin}/forgotten")
        assert (row["title"], "log_unlinked_url_fetched" in row["issues"]) == ("/forgotten", True)
        assert not any("xmlrpc" in row["address"] for row in crawl.urls(["address"]))
    assert (folder / "log_bots.csv").exists()


def test_standard_input_and_no_crawl(tmp_path):
    words = ("logs", "-", "--no-crawl", "--output", "out", "--format", "json")
    done = Crawler(tmp_path).run(*words, input=LOG, folder=tmp_path / "out")
    assert next((r["address"], r["hits"]) for r in done.report("log_urls")) == ("/a", 4)
    assert {path.name for path in done.folder.glob("[!.]*")} == {
        "log_bots.json",
        "log_urls.json",
        "log_days.json",
    }


def test_ctrl_c_leaves_the_crawl_as_it_was(site, tmp_path):
    folder = shutil.copytree(site.folder, tmp_path / "crawl")
    os.mkfifo(pipe := tmp_path / "pipe")
    process = Crawler(tmp_path).launch("logs", pipe, "--load-crawl", folder)
    with pipe.open("w") as writer:
        writer.write(LOG * 3000)
        writer.flush()
        process.send_signal(signal.SIGINT)
        wait_until(lambda: process.returncode is not None)
    assert (process.returncode, "Traceback" in process.communicate()[1]) == (130, False)
    with superspider.open_crawl(folder) as crawl:
        assert (crawl.logs(), list(crawl.urls())) == (None, site.report("urls"))
