"""Crawl servers of limited capacity with --rate auto.

usage: python -m benchmarks.pace

Exits with 1 if we use under 70% of one, are refused 1% of the time, or double its response time.
"""

import sys
import tempfile
from statistics import fmean

import superspider
from tests.crawler.download.limited import Queueing, Refusing
from tests.serving import Server

SERVERS = {
    "Queues: 1 worker, 40 ms": Queueing(800, 1, 0.04),
    "Queues: 4 workers, 50 ms": Queueing(2000, 4, 0.05),
    "Queues: 12 workers, 300 ms": Queueing(2000, 12, 0.3),
    "429 over 30 a second": Refusing(1000, 30, 30, 0.05),
    "429 over 100 a second": Refusing(3000, 100, 10, 0.02),
}


def main() -> int:
    missed = False
    for name, site in SERVERS.items():
        with Server(site) as server, tempfile.TemporaryDirectory() as folder:
            superspider.crawl(server.origin, rate="auto", output=folder).close()
        used, refused = site.rate() / site.capacity, site.refused / len(server.seen)
        slower = fmean(seconds for _, seconds in site.served) / site.seconds
        print(
            f"{name:<28}{used:4.0%} of its capacity, {refused:5.2%} refused,"
            f" {slower:.2f} times its response time",
            flush=True,
        )
        missed |= used < 0.7 or refused >= 0.01 or slower >= 2
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
