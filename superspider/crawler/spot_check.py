"""Decide whether a 304 can be believed, by fetching a sample of each kind of page in full.

A 304 need not repeat a page's headers, so it hides a new X-Robots-Tag.
"""

import asyncio
from collections import Counter
from contextlib import suppress

from xxhash import xxh3_128_hexdigest

from superspider.crawler.incremental import Stored, type_of
from superspider.crawler.items import Visit
from superspider.model.facts.crawl import Fetch
from superspider.model.urls.address import path_of

_ONE_IN = 25
_LONGEST_WAIT = 60
_JUDGED_HEADERS = """
    content-security-policy strict-transport-security x-content-type-options x-frame-options
""".split()


class SpotCheck:
    def __init__(self, *, is_trusting: bool) -> None:
        self._is_trusting = is_trusting
        self._met: Counter[object] = Counter()
        self._first: dict[object, asyncio.Event] = {}
        self._sample: dict[Visit, asyncio.Event] = {}

    async def allows_condition(self, visit: Visit, stored: Stored) -> bool:
        """Waits until the first page of its kind has been checked."""
        if not (visit.internal and stored.response.kind in ("html", "pdf")):
            return True
        if visit in self._sample or not self._is_trusting:
            return False
        *folders, _ = path_of(visit.address).strip("/").split("/")
        kind = (stored.response.kind, visit.lane, *folders[:1], len(folders), "?" in visit.address)
        self._met[kind] += 1
        if self._met[kind] % _ONE_IN == 1:
            self._sample[visit] = asyncio.Event()
            self._first.setdefault(kind, self._sample[visit])
            return False
        if not self._first[kind].is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(self._first[kind].wait(), _LONGEST_WAIT)
        return self._is_trusting and self._first[kind].is_set()

    def check(self, visit: Visit, body: bytes | None) -> None:
        """`body` is None if there was no answer."""
        if not (checked := self._sample.pop(visit, None)):
            return
        checked.set()
        stored, answer = visit.stored, visit.response
        if body is None or not (stored and answer and answer.status_code == 200):
            return
        before = stored.response
        same_validators = all(
            answer.header(n) == before.header(n) for n in ("etag", "last-modified")
        )
        is_rewritten = same_validators and xxh3_128_hexdigest(body) != stored.artifact.content_hash
        if is_rewritten or _headers(answer) != _headers(before):
            self._is_trusting = False


def _headers(response: Fetch) -> object:
    return type_of(response, True), [bool(response.header(name)) for name in _JUDGED_HEADERS]
