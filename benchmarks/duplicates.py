"""Time the search for near duplicates where every page is alike, at growing sizes.

usage: python -m benchmarks.duplicates
"""

import random
import tempfile
import time
from contextlib import closing
from pathlib import Path

import superspider
from superspider.audit.analysis.duplicates import find_duplicates
from superspider.audit.record import Recorder
from superspider.rules.registry import Scope
from superspider.store.file import CrawlFile

SIZES = (1000, 4000, 16000)
WORDS = [f"word{n}" for n in random.Random(1).choices(range(5000), k=600)]


def write_site(folder: Path, pages: int) -> None:
    """Each page has the same 600 words, but for two of its own."""
    rng = random.Random(2)
    for number in range(pages):
        words = list(WORDS)
        for place in rng.sample(range(len(words)), 2):
            words[place] = f"own{number}"
        links = "".join(f'<a href="{n}.html"></a>' for n in range(number * 50, pages)[1:51])
        name = f"{number}.html" if number else "index.html"
        (folder / name).write_text(f"<title>{number}</title><p>{' '.join(words)}</p>{links}")


def main() -> None:
    for pages in SIZES:
        with tempfile.TemporaryDirectory() as site, tempfile.TemporaryDirectory() as output:
            write_site(Path(site), pages)
            with superspider.crawl(Path(site), output=output, max_urls_per_pattern=0) as crawl:
                clustered = sum("near_duplicate" in " ".join(r["issues"]) for r in crawl.urls())
            with closing(CrawlFile.open(crawl.path, write=True)) as file:
                started = time.perf_counter()
                find_duplicates(file.db, Recorder(file).profile_ids(Scope.INDEXABLE_PAGE), 0.9)
                seconds = time.perf_counter() - started
        print(f"{pages:>6,} pages: {seconds:5.1f} s, {clustered:,} found alike")


if __name__ == "__main__":
    main()
