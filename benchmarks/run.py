"""Crawl the generated shop with Super Spider and with advertools, side by side.

usage: scripts/benchmark [--runs N]

Exits with 1 if we miss the aim: a tenth of advertools' time, in under 400 MB.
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
from pathlib import Path

import psutil

from benchmarks import shop
from benchmarks.server import serving

HERE = Path(__file__).resolve().parent
CONNECTIONS = 16
ADVERTOOLS = "advertools==0.18.0"
ADVERTOOLS_CRAWL = f"""
import sys, advertools
advertools.crawl(*sys.argv[1:], follow_links=True, allowed_domains="127.0.0.1", custom_settings={{
    "CONCURRENT_REQUESTS": {CONNECTIONS}, "CONCURRENT_REQUESTS_PER_DOMAIN": {CONNECTIONS},
    "LOG_LEVEL": "ERROR", "HTTPPROXY_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False,
}})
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
    if not (folder / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([programs / "python", "-m", "pip", "install", "-q", ADVERTOOLS], check=True)
        (folder / "ready").touch()
    return programs


def ours(origin: str, folder: Path) -> tuple[float, float]:
    options = ["--concurrency", str(CONNECTIONS), "--no-external", "--quiet", "--output", folder]
    result = measure([sys.executable, "-m", "superspider", origin, *options])
    with (folder / "urls.csv").open(encoding="utf-8-sig", newline="") as file:
        pages = sum(row["Status Code"] == "200" for row in csv.DictReader(file))
    if pages != shop.PAGES:
        sys.exit(f"Super Spider read {pages} of {shop.PAGES} pages.")
    return result


def theirs(origin: str, folder: Path) -> tuple[float, float]:
    programs, output = peer_programs(), folder / "crawl.jl"
    environment = {**os.environ, "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
    command = [programs / "python", "-c", ADVERTOOLS_CRAWL, f"{origin}/", output]
    result = measure(command, env=environment, cwd=folder)
    with output.open("rb") as file:
        pages = sum(1 for _ in file)
    if pages < shop.PAGES:
        sys.exit(f"advertools read {pages} of {shop.PAGES} pages.")
    return result


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=3)
    runs = parser.parse_args().runs
    peer_programs()
    results = {"Super Spider": [], "advertools": []}
    with serving() as origin:
        for _ in range(runs):
            for name, crawl in zip(results, (ours, theirs), strict=True):
                with tempfile.TemporaryDirectory() as folder:
                    results[name].append(crawl(origin, Path(folder)))

    seconds = {name: statistics.median(s for s, _ in runs) for name, runs in results.items()}
    memory = {name: max(mb for _, mb in runs) for name, runs in results.items()}
    for name, runs in results.items():
        each = ", ".join(f"{s:.1f}" for s, _ in runs)
        print(f"{name:<13} median {seconds[name]:5.1f} s ({each})  peak {memory[name]:4.0f} MB")
    ratio = seconds["advertools"] / seconds["Super Spider"]
    print(f"Super Spider takes 1/{ratio:.1f} of advertools' time.")
    return int(ratio < 10 or memory["Super Spider"] >= 400)


if __name__ == "__main__":
    sys.exit(main())
