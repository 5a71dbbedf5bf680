import asyncio
import os
import re
from functools import partial

from superspider.crawler.parsing.pool import ParseFailed, ParserPool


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


def test_a_second_process_starts_only_when_the_first_is_behind(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    slow_pid = "__import__('time').sleep(0.02) or __import__('os').getpid()"

    async def processes_used(at_once):
        pool, used = ParserPool(), set()

        async def ask(times):
            for _ in range(times):
                used.add(await pool.run(eval, slow_pid))

        try:
            await asyncio.gather(*(ask(60 // at_once) for _ in range(at_once)))
        finally:
            pool.close()
        return len(used)

    assert [asyncio.run(processes_used(at_once)) for at_once in (2, 20)] == [1, 2]


def test_a_parser_loads_no_heavy_library():
    async def loaded():
        pool = ParserPool()
        try:
            return await pool.run(eval, "set(__import__('sys').modules)")
        finally:
            pool.close()

    assert asyncio.run(loaded()) & {"superspider.model.minhash", "scipy", "scrapy"} == {
        "superspider.model.minhash"
    }
