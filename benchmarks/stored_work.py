"""Time the commands, and the dashboard's changes, on a stored crawl of 150,000 URLs.

usage: python -m benchmarks.stored_work [--keep FOLDER]
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx2

import superspider
from benchmarks.run import measure
from benchmarks.server import serving

URLS = 150_000
PROGRAM = [sys.executable, "-m", "superspider"]


def change_in_the_dashboard(folder: Path) -> None:
    """From the request until the findings are read again, and until all that follows is done."""
    with superspider.open_crawl(folder) as crawl:
        site = crawl.origin
    serve = [*PROGRAM, "serve", "--load-crawl", folder, "--no-open", "--port", "0"]
    changes = {
        "A mute of some pages": ("audit", {"settings": {"mute": ["low_word_count /ro/ Short"]}}),
        "A mute of every page": ("audit", {"settings": {"mute": ["low_word_count . Short"]}}),
        "Lifting both": ("audit", {"unmute": ["low_word_count"]}),
        "Fetching a page again": ("recheck", {"urls": [f"{site}/"]}),
    }
    with (
        serving(URLS, "shapes:large", port=int(site.rpartition(":")[2])),
        subprocess.Popen(serve, stdout=subprocess.PIPE, cwd=folder, text=True) as server,
    ):
        try:
            origin, _, token = server.stdout.readline().split()[-1].partition("/?token=")
            client = httpx2.Client(headers={"Authorization": f"Bearer {token}"}, timeout=600)
            crawls = f"{origin}/api/crawls"
            api = f"{crawls}/{client.get(crawls).json()['crawls'][0]['id']}"
            for name, (route, body) in changes.items():
                started = time.perf_counter()
                client.post(f"{api}/{route}", json=body).raise_for_status()
                for view in ("layout", "rules", "totals"):
                    client.get(f"{api}/{view}").raise_for_status()
                shown = time.perf_counter() - started
                while client.get(api).json()["activity"]:
                    time.sleep(0.5)
                done = time.perf_counter() - started
                print(f"{name:<26}{shown:6.1f} s, and all in {done:.0f} s", flush=True)
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--keep", type=Path, help="Make the crawl here, or use the one there.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch, "crawl")
        if not (folder / "crawl.db").exists():
            with serving(URLS, "shapes:large") as origin:
                words = [origin, "--max-urls", "0", "--quiet", "--output", folder]
                subprocess.run([*PROGRAM, *words], check=True)
        print(f"The crawl file has {(folder / 'crawl.db').stat().st_size / 1e6:.0f} MB.")
        elsewhere = ["--quiet", "--overwrite", "--output", scratch]
        for words in (
            ["audit", "--mute", "low_word_count . Short on purpose", "--quiet"],
            ["audit", "--title-max-chars", "50", "--quiet"],
            ["audit", "--title-max-chars", "60", "--unmute", "low_word_count", "--quiet"],
            ["export", *elsewhere],
            ["export", "--xlsx", *elsewhere],
            ["ask", "zuzu kupi"],
        ):
            command = [*PROGRAM, *words, "--load-crawl", folder]
            seconds, peak = measure(command, stdout=subprocess.DEVNULL)
            print(f"{' '.join(words[:2]):<26}{seconds:6.1f} s {peak:4.0f} MB", flush=True)
        change_in_the_dashboard(folder.resolve())


if __name__ == "__main__":
    main()
