import os
import random
import signal
import sqlite3
import threading
import time

import psutil
import pytest

from tests.running import untimed, wait_until
from tests.serving import page, redirect, text, urlset

pytest.importorskip("resource", reason="signals and file size limits need POSIX")
LIMITS = ("--max-urls", 260, "--max-depth", 6, "--max-urls-per-pattern", 10)


class Shop:
    """A tangled site with jittery answers, which can be made to hang after some requests."""

    def __init__(self):
        self.left = float("inf")
        self.hanging = threading.Event()
        self.released = threading.Event()

    def hang_after(self, requests):
        self.left = requests
        self.hanging.clear()
        self.released = threading.Event()

    def release(self):
        self.left = float("inf")
        self.released.set()

    def __call__(self, target):
        self.left -= 1
        if self.left < 0:
            self.hanging.set()
            self.released.wait(60)
        time.sleep(random.random() / 200)
        rng = random.Random(target)
        if target == "/robots.txt":
            return text("User-agent: *\nDisallow: /p/7")
        if target == "/sitemap.xml":
            return urlset("/p/3", "/orphan")
        if target.startswith("/trap"):
            return page(*(f"/trap?a={rng.random()}&b=1" for _ in range(3)))
        if target != "/" and not target.startswith("/p/"):
            return None
        links = [f"/p/{rng.randrange(400)}" for _ in range(4)]
        if target != "/" and rng.random() < 0.15:
            return redirect(links[0])
        filler = rng.randbytes(4000).hex()
        return page(
            *links, "/trap", "/gone", title=f"Title {rng.randrange(200)}", body=f"<p>{filler}"
        )


@pytest.fixture(scope="module")
def site(serve_module):
    return serve_module(Shop())


@pytest.fixture(scope="module")
def unbroken(site, module_crawler):
    result = module_crawler.crawl(site, *LIMITS)
    assert {"max_urls", "crawl_trap", "robots_blocked"} <= {
        result.skip(path) for path in result.rows
    }
    return result


def assert_same(result, unbroken):
    assert result.code == 0, result.err
    assert untimed(result.report("urls")) == untimed(unbroken.report("urls"))
    for name in ("issues_all", "coverage"):
        assert result.report(name) == unbroken.report(name)


def stored(folder):
    with sqlite3.connect(f"{(folder / 'crawl.db').as_uri()}?mode=ro", uri=True) as db:
        count = db.execute("SELECT count(*) FROM response").fetchone()[0]
    db.close()
    return count


@pytest.fixture
def hung(site, unbroken, crawler):
    site.routes.hang_after(120)
    process, folder = crawler.start(site, *LIMITS)
    assert site.routes.hanging.wait(60)
    wait_until(lambda: stored(folder) > 50)
    yield process, folder
    site.routes.release()
    process.kill()
    process.communicate()


def test_the_rows_do_not_depend_on_concurrency(site, unbroken, crawler):
    assert_same(crawler.crawl(site, *LIMITS, "--concurrency", 16), unbroken)


def test_ctrl_c_reports_what_was_collected_and_resumes(site, unbroken, crawler, hung):
    process, folder = hung
    os.killpg(process.pid, signal.SIGINT)
    out, err = process.communicate(timeout=20)
    assert (process.returncode, err) == (130, "")
    assert f"superspider resume {folder}" in out
    assert "not_reached" in (folder / "urls.json").read_text(encoding="utf-8")
    site.routes.release()
    site.seen.clear()
    assert_same(crawler.resume(site, folder, "--output", folder), unbroken)
    assert "/" not in site.requested


@pytest.mark.parametrize("export_first", [False, True])
def test_kill_9_leaves_no_process_and_resumes(site, unbroken, crawler, hung, export_first):
    process, folder = hung
    assert "still running" in crawler.resume(site, folder).err
    children = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    process.communicate(timeout=20)  # The children hold the pipes open for as long as they live.
    assert children
    site.routes.release()
    if export_first:
        assert "stopped early" in crawler.run("export", "--load-crawl", folder).err
    assert_same(crawler.resume(site, folder), unbroken)


def test_a_disk_that_is_full_from_the_start_leaves_nothing(site, crawler):
    failed = crawler.crawl(site, file_size_limit=50_000)
    assert (failed.code, list(failed.folder.iterdir())) == (3, [])


@pytest.mark.parametrize("room", [2_000_000, 3_000_000])
def test_a_full_disk_is_one_line_and_resumes(site, unbroken, crawler, room):
    failed = crawler.crawl(site, *LIMITS, file_size_limit=room)
    assert (failed.code, len(failed.err.splitlines())) == (3, 1)
    assert "superspider resume" in failed.err
    assert_same(crawler.resume(site, failed.folder), unbroken)


@pytest.mark.parametrize(
    "words", [("--max-depth", 2), ("--exclude", "x"), ("--output", "elsewhere"), ("--auth", "a:b")]
)
def test_resume_refuses_what_contradicts_the_crawl(site, unbroken, crawler, words):
    refused = crawler.resume(site, unbroken.folder, *words)
    assert (refused.code, len(refused.err.splitlines())) == (2, 1)
