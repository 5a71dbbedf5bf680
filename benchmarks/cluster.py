"""What the process with the crawl file spends on a page when workers do the rest.

usage: python -m benchmarks.cluster
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.run import CONNECTIONS, HERE
from benchmarks.server import serving

PAGES = 1000
_PORT = "6391"


def main() -> None:
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": HERE.parent}
    redis = f"redis://127.0.0.1:{_PORT}"
    with serving(PAGES) as origin, tempfile.TemporaryDirectory() as folder:
        store = psutil.Popen(
            ["redis-server", "--bind", "127.0.0.1", "--port", _PORT, "--save", ""], **options
        )
        time.sleep(1)
        worker = [sys.executable, "-m", "scrapy", "crawl", "worker", "-a", f"redis={redis}"]
        words = [origin, "--redis", redis, "--concurrency", str(CONNECTIONS), "--no-external"]
        crawl = [sys.executable, "-m", "superspider", *words, "--output", Path(folder)]
        started = time.perf_counter()
        family = [psutil.Popen(command, **options) for command in (crawl, worker, worker)]
        try:
            while family[0].status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.05)
            print(f"Wall time: {time.perf_counter() - started:.1f} s")
            for name, process in (("The crawl's own process", family[0]), ("Redis", store)):
                print(f"{name}: {1000 * sum(process.cpu_times()[:2]) / PAGES:.1f} ms a page")
            assert [process.wait(60) for process in family] == [0, 0, 0]
        finally:
            store.terminate()


if __name__ == "__main__":
    main()
