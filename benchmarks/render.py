"""Render 500 pages with Super Spider and with bare scrapy-playwright, and then with --render-auto.

usage: python -m benchmarks.render
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks import shop
from benchmarks.server import serving

PAGES = 500
TABS = 5
SECTIONS = ("app", "blog", "docs", "help", "news")
"""Only the first needs its scripts."""
BARE = f"""
import sys, scrapy
from scrapy.crawler import AsyncCrawlerProcess
from scrapy_playwright.page import PageMethod

class Bare(scrapy.Spider):
    name = "bare"

    async def start(self):
        for url in sys.stdin.read().split():
            wait = [PageMethod("wait_for_timeout", 500)]
            yield scrapy.Request(url, meta={{"playwright": True, "playwright_page_methods": wait}})

    def parse(self, response):
        print(response.css("h1::text").get())

process = AsyncCrawlerProcess({{
    "DOWNLOAD_HANDLERS": {{"http": "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"}},
    "PLAYWRIGHT_LAUNCH_OPTIONS": {{"executable_path": sys.argv[1], "args": [
        "--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]}},
    "CONCURRENT_REQUESTS_PER_DOMAIN": {TABS}, "LOG_LEVEL": "ERROR", "HTTPPROXY_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False,
}})
process.crawl(Bare)
process.start()
"""


def path(number: int) -> str:
    return f"/{SECTIONS[number % len(SECTIONS)]}/{number}" if number else "/"


def site(origin: str, count: int):
    def page(number: int) -> bytes:
        links = "".join(f'<a href="{path((number * 7 + k) % count)}">On</a> ' for k in range(1, 9))
        text = shop.page(number, origin).decode().partition("</h1>")[2].partition("<section")[0]
        main, script = f"<h1>Page {number}</h1>{text}{links}", "<script src=/menu.js></script>"
        if number % len(SECTIONS) == 0:
            fill = f"document.title = 'App {number}'; app.innerHTML = {json.dumps(main)}"
            main, script = "", f"<script>{fill}</script>"
        head = f"<!doctype html><title>Page {number}</title><link rel=stylesheet href=/site.css>"
        return f"{head}<main id=app>{main}</main>{script}".encode()

    files = {"/menu.js": b"document.body.className = 'js'", "/site.css": b"main { margin: 2em }"}
    return ({path(number): page(number) for number in range(count)} | files).get


def measure(command: list, given: str = "", **options) -> tuple[float, list[float]]:
    """Wall seconds, and the peak MB in each quarter of the run. Shared memory counts once."""
    started, samples = time.perf_counter(), []
    process = psutil.Popen(command, stdin=subprocess.PIPE, text=True, **options)
    process.stdin.write(given)
    process.stdin.close()
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            samples.append(sum(member.memory_full_info().pss for member in family) / 2**20)
        with suppress(psutil.TimeoutExpired):
            process.wait(2)
    size = len(samples) / 4
    quarters = [max(samples[int(k * size) : int((k + 1) * size)], default=0) for k in range(4)]
    return time.perf_counter() - started, quarters


def show(name: str, seconds: float, quarters: list[float]) -> float:
    print(f"{name:<18} {seconds:6.1f} s   MB by quarter: {', '.join(f'{q:.0f}' for q in quarters)}")
    return seconds


def ours(origin: str, folder: Path, option: str) -> tuple[float, list]:
    words = [origin, option, "--render-tabs", str(TABS), "--no-external", "--quiet"]
    words += ["--format", "json", "--save-report", "urls,links", "--output", folder]
    seconds = show(option, *measure([sys.executable, "-m", "superspider", *words]))
    rows, links = (json.loads((folder / f"{n}.json").read_text()) for n in ("urls", "links"))
    assert sum(bool(row["h1"]) for row in rows) == PAGES
    seen = [(row["address"], row["title"], row["h1"], row["h2"]) for row in rows if row["h1"]]
    return seconds, sorted(seen) + sorted(json.dumps(link) for link in links)


def main() -> int:
    with serving(PAGES, "render:site") as origin, tempfile.TemporaryDirectory() as scratch:
        urls, headings = " ".join(origin + path(n) for n in range(PAGES)), Path(scratch, "h1")
        with headings.open("w") as out:
            command = [sys.executable, "-c", BARE, shutil.which("chromium")]
            bare = show("scrapy-playwright", *measure(command, urls, stdout=out))
        assert headings.read_text().count("Page") == PAGES
        whole, seen = ours(origin, Path(scratch, "whole"), "--render")
        auto, seen_auto = ours(origin, Path(scratch, "auto"), "--render-auto")
    print(f"--render takes {whole / bare:.2f} times as long as scrapy-playwright.")
    print(f"--render-auto is {whole / auto:.1f} times as fast. The same: {seen == seen_auto}.")
    return int(whole > 1.3 * bare or whole < 3 * auto or seen != seen_auto)


if __name__ == "__main__":
    sys.exit(main())
