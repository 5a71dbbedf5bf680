import asyncio
import os
import re
from functools import partial

from superspider.crawling.pool import ParseFailed, ParserPool


def test_a_job_that_hangs_crashes_or_throws_costs_only_itself():
    hang = partial(re.match, "(a+)+b")  # It holds the GIL, as a parser in C would.

    async def run():
        pool = ParserPool()
        jobs = [(abs, -1), (hang, "a" * 99), (abs, -2), (os._exit, 1), (int, "x"), (abs, -3)]
        try:
            return await asyncio.gather(
                *(pool.run(*job, 1) for job in jobs), return_exceptions=True
            )
        finally:
            pool.close()

    results = [str(r) if isinstance(r, ParseFailed) else r for r in asyncio.run(run())]
    gave_up = "parsing it took too much time or memory"
    assert results == [1, gave_up, 2, gave_up, "parsing it failed with ValueError", 3]
