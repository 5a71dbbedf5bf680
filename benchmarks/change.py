"""Measure an incremental crawl of the unchanged shop, and a comparison of two large crawls.

usage: python -m benchmarks.change [--urls N]

Exits with 1 if we miss an aim: under 5% of the bytes, no page parsed and less processor time; and
a comparison in under 30 s and 300 MB.
"""

import argparse
import http.client
import resource
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import superspider
from benchmarks.run import CONNECTIONS, measure
from benchmarks.server import COUNTER, serving
from benchmarks.stored import stored_crawl

PROGRAM = [sys.executable, "-m", "superspider"]
# A release that mends one fault everywhere, brings in another, edits every tenth page and moves
# every thousandth.
RELEASE = """
    UPDATE urls SET address = address || '-moved' WHERE id % 1000 = 500;
    UPDATE title SET title = 'New ' || title WHERE url_id % 10 = 0;
    UPDATE content SET text_hash = 'edited' WHERE url_id % 10 = 0;
    UPDATE link_rows SET target_id = 1 WHERE source_id % 10 = 0 AND ordinal = 65;
    UPDATE finding_rows SET evidence = '[{}]', hits = 1
    WHERE kind_id IN (SELECT id FROM finding_kinds WHERE code = 'open_graph_incomplete');
    UPDATE finding_kinds SET code = 'h1_missing' WHERE code = 'open_graph_incomplete';
"""


# Every page gets a new address. The baseline's probes say where the old ones lead.
MIGRATION = """
    INSERT INTO probes (name, address, at, hops, done, status_code)
    SELECT 'baseline', address, address || '-moved', 1, 1, 200 FROM urls WHERE internal;
    UPDATE urls SET address = address || '-moved' WHERE internal;
    UPDATE canonical SET canonical = canonical || '-moved', effective = effective || '-moved';
    UPDATE title SET title = 'New ' || title WHERE url_id % 10 = 0;
"""


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def incremental(scratch: Path) -> bool:
    results = []
    with serving() as origin:
        for name, options in (("full", []), ("incremental", ["--incremental"])):
            before = processor_seconds()
            options += ["--concurrency", str(CONNECTIONS), "--no-external", "--quiet"]
            seconds, _ = measure([*PROGRAM, origin, *options, "--output", name], cwd=scratch)
            used = processor_seconds() - before
            with closing(http.client.HTTPConnection(origin.removeprefix("http://"))) as counter:
                counter.request("GET", COUNTER)
                moved = int(counter.getresponse().read())
            with superspider.open_crawl(scratch / name) as crawl:
                parsed = crawl.summary().parsed_pages
            print(
                f"{name:<12} {moved / 1e6:6.1f} MB  {parsed:>5} parsed"
                f"  {used:4.1f} s of processor  {seconds:4.1f} s"
            )
            results.append((moved, used, parsed))
    (all_bytes, all_used, _), (moved, used, parsed) = results
    return moved < all_bytes / 20 and used < all_used and not parsed


def comparison(old: Path, name: str, sql: str, urls: int) -> bool:
    new = shutil.copytree(old, old.with_name(name))
    with closing(sqlite3.connect(new / "crawl.db")) as db:
        db.executescript(sql)
    with (new / "changes.json").open("w+") as output:
        seconds, memory = measure([*PROGRAM, "compare", old, new, "--json"], stdout=output)
        output.seek(0)
        changes = sum(line.startswith(" {") for line in output)
    print(f"compare --json, {name}, {changes:,} changes: {seconds:.1f} s, {memory:.0f} MB")
    return changes > urls and seconds < 30 and memory < 300


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--urls", type=int, default=100_000)
    urls = parser.parse_args().urls
    with tempfile.TemporaryDirectory() as scratch:
        old = stored_crawl(Path(scratch, "old"), urls, links=120)
        changes = {"a release": RELEASE, "a migration": MIGRATION}
        met = [comparison(old, name, sql, urls) for name, sql in changes.items()]
        return int(not all([*met, incremental(Path(scratch))]))


if __name__ == "__main__":
    sys.exit(main())
