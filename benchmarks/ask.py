"""Ask 30 questions of Debian's postgresql-doc-15.

usage: python -m benchmarks.ask

The questions and their right pages are model-labelled, and were written before any tuning.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import superspider
from benchmarks.run import DOCS


def main() -> int:
    lines = Path(__file__).with_name("questions.tsv").read_text(encoding="utf-8").splitlines()
    right, seconds = 0, []
    with tempfile.TemporaryDirectory() as folder:
        superspider.crawl(DOCS, output=folder, no_external=True).close()
        for question, pages in (line.split("\t") for line in lines):
            command = [sys.executable, "-m", "superspider", "ask", question, "--json"]
            started = time.perf_counter()
            answer = subprocess.check_output([*command, "--load-crawl", folder])
            seconds.append(time.perf_counter() - started)
            found = dict.fromkeys(Path(p["url"]).stem for p in json.loads(answer)["passages"])
            if set(pages.split()) & set(list(found)[:5]):
                right += 1
            else:
                print(f"Missed: {question} {list(found)[:5]}")
    print(f"The right page is in the first five for {right} of {len(lines)}.")
    first, *rest = seconds
    print(f"The first, which builds the graph, takes {first:.2f} s.")
    print(f"The rest: median {statistics.median(rest):.2f} s, longest {max(rest):.2f} s.")
    return int(right < 0.8 * len(lines) or max(rest) >= 1)


if __name__ == "__main__":
    sys.exit(main())
