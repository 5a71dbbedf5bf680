"""Time the dashboard in Chromium, on a stored crawl of a million URLs.

usage: python -m benchmarks.dashboard [--urls N] [--keep FOLDER]

Exits with 1 if a first screen takes 2 s, a window 200 ms, or the lower pane 150 ms.
"""

import argparse
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks.stored import stored_crawl

ROW = "tbody td a"
FIRST_SCREENS = {
    "Overview": ("", ".faults li"),
    "A tab of every URL": ("/tabs/internal", ROW),
    "A rule that fired on every URL": ("/tabs/internal?filter=uncompressed", ROW),
    "A condition on two columns": (
        "/tabs/internal?where=word_count > 300 AND unique_inlinks < 200",
        ROW,
    ),
}
OTHERS = {
    "Sorted by title": ("/tabs/page_titles?sort=title", ROW),
    "Searched": ("/tabs/internal?search=section-77/", ROW),
    "Treemap": ("/folders", ".treemap a"),
    "Link graph": ("/graph", ".dots circle"),
}


def seconds_to(page: Page, address: str, selector: str) -> float:
    started = time.perf_counter()
    page.goto(address, wait_until="commit")
    # Waiting for a selector would look only twice a second, and this looks at each frame.
    page.wait_for_function("(s) => !!document.querySelector(s)", arg=selector, timeout=120_000)
    seconds = time.perf_counter() - started
    page.wait_for_load_state("networkidle", timeout=120_000)
    return seconds


def scroll(page: Page, share: float) -> float:
    """Milliseconds from moving the scrollbar until the rows there are drawn."""
    return page.evaluate(
        """async (share) => {
            const grid = document.querySelector(".grid");
            const first = () => grid.querySelector("tbody a")?.href;
            const [before, started] = [first(), performance.now()];
            grid.scrollTop = share * grid.scrollHeight;
            do await new Promise(requestAnimationFrame);
            while (first() === before || grid.querySelector(".waiting"));
            return performance.now() - started;
        }""",
        share,
    )


def press(page: Page) -> float:
    """Milliseconds from an arrow key until the lower pane shows that row."""
    return page.evaluate(
        """async () => {
            const pane = document.querySelector(".pane-body");
            const [before, started] = [pane.dataset.address, performance.now()];
            const key = new KeyboardEvent("keydown", { key: "ArrowDown" });
            document.querySelector("#rows").dispatchEvent(key);
            do await new Promise(requestAnimationFrame);
            while (pane.dataset.address === before);
            return performance.now() - started;
        }"""
    )


def measure(origin: str) -> bool:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        seconds = {"Overview": seconds_to(page, origin, FIRST_SCREENS["Overview"][1])}
        crawl = page.url
        for name, (path, selector) in [*FIRST_SCREENS.items(), *OTHERS.items()][1:]:
            seconds[name] = seconds_to(page, crawl + path, selector)
        seconds_to(page, f"{crawl}/tabs/page_titles?sort=title", ROW)
        rng = random.Random(1)
        windows = [scroll(page, share) for share in (1, *(rng.random() for _ in range(49)))]
        seconds_to(page, f"{crawl}/tabs/internal", ROW)
        keys = []
        for panel in ("findings", "inlinks", "outlinks", "resources", "snippet"):
            page.evaluate("panel => localStorage.pane = panel", panel)
            keys += [press(page) for _ in range(10)]
    for name, taken in seconds.items():
        print(f"{name:<32} {taken:5.2f} s")
    print(f"A window: median {statistics.median(windows):.0f} ms, longest {max(windows):.0f} ms")
    print(f"The pane: median {statistics.median(keys):.0f} ms, longest {max(keys):.0f} ms")
    first_screens = max(seconds[name] for name in FIRST_SCREENS)
    return first_screens < 2 and max(windows) < 200 and max(keys) < 150


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--urls", type=int, default=1_000_000)
    parser.add_argument("--keep", type=Path, help="Make the crawl here, or use the one there.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch, "crawl")).resolve()
        if not (folder / "crawl.db").exists():
            stored_crawl(folder, options.urls)
        serve = ["serve", "--load-crawl", folder, "--no-open", "--port", "0"]
        with subprocess.Popen(
            [sys.executable, "-m", "superspider", *serve], stdout=subprocess.PIPE, cwd=scratch
        ) as server:
            try:
                return int(not measure(server.stdout.readline().decode().split()[-1]))
            finally:
                server.terminate()


if __name__ == "__main__":
    sys.exit(main())
