"""Time the commands that work on a stored crawl of 150,000 URLs.

usage: python -m benchmarks.stored_work [--keep FOLDER]
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.run import measure
from benchmarks.server import serving

URLS = 150_000
PROGRAM = [sys.executable, "-m", "superspider"]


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


if __name__ == "__main__":
    main()
