"""Crawl side by side with advertools and with a Scrapy that only fetches.

usage: scripts/benchmark [--runs N] [shop] [python] [postgresql] [distant]

Exits with 1 if we miss an aim.
"""

import argparse
import csv
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil

import superspider
from benchmarks import shop
from benchmarks.nginx import nginx
from benchmarks.server import LATENCY, serving

HERE = Path(__file__).resolve().parent
DOCS = Path("/usr/share/doc/postgresql-doc-15/html")
PYTHON_DOCS = Path("/usr/share/doc/python3.11/html")
CONNECTIONS = 16
ADVERTOOLS = ("advertools==0.18.0", "scrapy==2.19.0")  # It crashes on Scrapy 2.20.
ADVERTOOLS_CRAWL = f"""
import sys, advertools
advertools.crawl(*sys.argv[1:], follow_links=True, allowed_domains="127.0.0.1", custom_settings={{
    "CONCURRENT_REQUESTS": {CONNECTIONS}, "CONCURRENT_REQUESTS_PER_DOMAIN": {CONNECTIONS},
    "LOG_LEVEL": "ERROR", "HTTPPROXY_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False,
}})
"""
ONLY_FETCHING = f"""
import sys, scrapy
from scrapy.crawler import AsyncCrawlerProcess
from benchmarks import shop

class Fetch(scrapy.Spider):
    name = "fetch"

    async def start(self):
        for number in range(shop.PAGES):
            yield scrapy.Request(sys.argv[1] + shop.path(number), dont_filter=True)

    def parse(self, response):
        assert response.status == 200

process = AsyncCrawlerProcess({{
    "CONCURRENT_REQUESTS": {CONNECTIONS}, "CONCURRENT_REQUESTS_PER_DOMAIN": {CONNECTIONS},
    "CONCURRENT_ITEMS": 1, "LOG_LEVEL": "ERROR", "DOWNLOADER_MIDDLEWARES_BASE": {{}},
    "SPIDER_MIDDLEWARES_BASE": {{}}, "EXTENSIONS_BASE": {{}},
}})
process.crawl(Fetch)
process.start()
"""


def measure(command: list, **options) -> tuple[float, float]:
    """Wall seconds, and the peak MB resident in the process and all its children together."""
    started = time.perf_counter()
    process = psutil.Popen(command, **options)
    peak = 0
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        with suppress(psutil.TimeoutExpired):
            process.wait(0.2)
    return time.perf_counter() - started, peak / 2**20


def peer_programs() -> Path:
    """advertools gets an environment of its own, so that it changes nothing in ours."""
    folder = HERE.parent / "build" / "advertools"
    programs = folder / ("Scripts" if os.name == "nt" else "bin")
    ready = folder / " ".join(ADVERTOOLS)
    if not ready.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([programs / "python", "-m", "pip", "install", "-q", *ADVERTOOLS], check=True)
        ready.touch()
    return programs


def ours(origin: str, folder: Path, pages: int, **options) -> tuple[float, float]:
    words = ["--concurrency", str(CONNECTIONS), "--no-external", "--quiet", "--output", folder]
    result = measure([sys.executable, "-m", "superspider", origin, *words], **options)
    with (folder / "urls.csv").open(encoding="utf-8-sig", newline="") as file:
        read = sum(row["Status Code"] == "200" for row in csv.DictReader(file))
    if read < pages:
        sys.exit(f"Super Spider read {read} of {pages} pages.")
    print(f"  (crawl file: {(folder / 'crawl.db').stat().st_size / 1e6:.1f} MB, {read:,} URLs)")
    return result


def theirs(origin: str, folder: Path, pages: int) -> tuple[float, float]:
    programs, output = peer_programs(), folder / "crawl.jl"
    environment = {**os.environ, "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
    command = [programs / "python", "-c", ADVERTOOLS_CRAWL, f"{origin}/", output]
    result = measure(command, env=environment, cwd=folder)
    with output.open("rb") as file:
        read = sum(1 for _ in file)
    if read < pages:
        sys.exit(f"advertools read {read} of {pages} pages.")
    return result


def only_fetching(origin: str, *_: object) -> tuple[float, float]:
    return measure([sys.executable, "-c", ONLY_FETCHING, origin], cwd=HERE.parent)


def race(crawlers: dict, origin: str, pages: int, runs: int) -> dict[str, float]:
    """Each one's median time."""
    results = {name: [] for name in crawlers}
    for _ in range(runs):
        for name, crawl in crawlers.items():
            with tempfile.TemporaryDirectory() as folder:
                results[name].append(crawl(origin, Path(folder), pages))
    seconds = {name: statistics.median(s for s, _ in found) for name, found in results.items()}
    for name, found in results.items():
        each, peak = ", ".join(f"{s:.1f}" for s, _ in found), max(mb for _, mb in found)
        print(f"{name:<13} median {seconds[name]:5.1f} s ({each})  peak {peak:4.0f} MB", flush=True)
    return seconds


def against_advertools(folder: Path | None, pages: int, runs: int, aim: int, **others) -> bool:
    peer_programs()
    with nginx(folder) as origin:
        seconds = race({"Super Spider": ours, "advertools": theirs, **others}, origin, pages, runs)
    ratio = seconds["advertools"] / seconds["Super Spider"]
    print(f"Super Spider takes 1/{ratio:.1f} of advertools' time. The aim is 1/{aim}.")
    return ratio >= aim


def distant(runs: int) -> bool:
    fetching = []

    def crawl(origin: str, folder: Path, pages: int) -> tuple[float, float]:
        result = ours(origin, folder, pages, env={**os.environ, "SSL_CERT_FILE": authority})
        with superspider.open_crawl(folder) as stored:
            fetching.append(stored.summary().seconds)
        return result

    with tempfile.TemporaryDirectory() as scratch:
        authority = str(Path(scratch, "authority.pem"))
        with serving(authority=authority) as origin:
            [seconds] = race({"Super Spider": crawl}, origin, shop.PAGES, runs).values()
    least = shop.PAGES * LATENCY / CONNECTIONS
    print(
        f"Of the rate that the connections allow, that is {least / seconds:.0%} for the whole"
        f" process and {least / statistics.median(fetching):.0%} for the crawl. The aim is 90%."
    )
    return least / seconds >= 0.9


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("names", nargs="*", metavar="NAME")
    options = parser.parse_args()
    runs, pages = options.runs, len(list(DOCS.glob("*.html")))
    races = {
        "shop": partial(against_advertools, None, shop.PAGES, runs, 15, Scrapy=only_fetching),
        "python": partial(against_advertools, PYTHON_DOCS, 500, runs, 14),
        "postgresql": partial(against_advertools, DOCS, pages - 1, runs, 5),
        "distant": partial(distant, runs),
    }
    met = [races[name]() for name in options.names or races]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
