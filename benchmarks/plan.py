"""Time the plan and the MCP server's tools on a stored crawl of 100,000 URLs.

usage: python -m benchmarks.plan [--urls N]

Exits with 1 if the plan takes 15 s, or a tool 1 s.
"""

import argparse
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import anyio
from mcp import Client, StdioServerParameters

from benchmarks.run import measure
from benchmarks.stored import stored_crawl
from superspider.results.plan.ranking import store_plan
from superspider.store.file import CrawlFile

QUESTIONS = [
    ("crawl_summary", {}),
    ("issue_summary", {}),
    ("query_urls", {"filter": "uncompressed", "offset": 50_000}),
    ("query_urls", {"tab": "page_titles", "sort": "title"}),
    ("query_urls", {"search": "section-77/"}),
    ("get_url", {"url": "/section-77/"}),
    ("get_url", {"url": "category"}),
    ("get_links", {"url": "/section-77/", "direction": "out"}),
    ("cluster_issues", {}),
    ("action_plan", {}),
]


async def slowest_tool(folder: Path) -> float:
    arguments = ["-m", "superspider", "mcp", "--load-crawl", str(folder)]
    times = []
    async with Client(StdioServerParameters(command=sys.executable, args=arguments)) as client:
        for tool, question in QUESTIONS:
            started = time.perf_counter()
            result = await client.call_tool(tool, question)
            times.append(time.perf_counter() - started)
            if result.is_error:
                sys.exit(result.content[0].text)
            print(f"{times[-1]:5.2f} s  {tool} {question or ''}")
    return max(times)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--urls", type=int, default=100_000)
    urls = parser.parse_args().urls
    with tempfile.TemporaryDirectory() as scratch:
        folder = stored_crawl(Path(scratch, "crawl"), urls)
        with closing(CrawlFile.open(folder / "crawl.db", write=True)) as file:
            started = time.perf_counter()
            store_plan(file)
            finding = time.perf_counter() - started
        command = [sys.executable, "-m", "superspider", "ai", "--load-crawl", folder, "--quiet"]
        writing, _ = measure(command)
        print(f"{finding:5.2f} s  to find the causes\n{writing:5.2f} s  to write the plan's files")
        return int(finding + writing >= 15 or anyio.run(slowest_tool, folder) >= 1)


if __name__ == "__main__":
    sys.exit(main())
