"""Crawl generated sites at two sizes, to see how time and memory grow.

usage: python -m benchmarks.scale [NAME...] [--million]
"""

import argparse
import csv
import resource
import sys
import tempfile
from datetime import datetime
from pathlib import Path

import superspider
from benchmarks.run import measure
from benchmarks.server import serving

SIZES = {
    "large": (15_000, 150_000),
    "identical": (10_000, 50_000),
    "inlinks": (200_000, 1_000_000),
    "sitemap_index": (10_000, 50_000),
    "hreflang": (400, 2000),
    "chain": (2000, 10_000),
    "outside_hosts": (1000, 5000),
}


def crawl(shape: str, size: int) -> tuple[float, float]:
    with serving(size, f"shapes:{shape}") as origin, tempfile.TemporaryDirectory() as folder:
        words = [origin, "--max-urls", "0", "--quiet"]
        words += ["--timeout", "3"] if shape == "outside_hosts" else []
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        seconds, peak = measure([sys.executable, "-m", "superspider", *words, "--output", folder])
        ended, processor = (
            datetime.now().astimezone(),
            sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]),
        )
        with Path(folder, "urls.csv").open(encoding="utf-8-sig", newline="") as file:
            rows = sum(1 for _ in csv.reader(file)) - 1
        with superspider.open_crawl(folder) as stored:
            summary, began = stored.summary(), datetime.fromisoformat(stored.started_at)
        finishing = (ended - began).total_seconds() - summary.seconds
        print(
            f"{shape:<14}{size:>10,}: {rows:>9,} rows {seconds:7.1f} s, {processor - before:7.1f} s"
            f" of processor, {finishing / seconds:4.0%} finishing, {peak:4.0f} MB",
            flush=True,
        )
    return seconds, peak


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(SIZES))
    parser.add_argument("--million", action="store_true", help="Only the large site, at that size.")
    options = parser.parse_args()
    if options.million:
        return int(crawl("large", 1_000_000)[1] >= 350)
    missed = False
    for shape in options.names or SIZES:
        (time, memory), (more_time, more_memory) = (crawl(shape, size) for size in SIZES[shape])
        growth = SIZES[shape][1] / SIZES[shape][0]
        print(
            f"  {growth:g} times the size: {more_time / time:.1f} times the time,"
            f" {more_memory / memory:.2f} times the memory"
        )
        missed |= more_time > 1.2 * growth * time
        missed |= more_memory > (1.5 * memory if shape == "large" else 500)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
