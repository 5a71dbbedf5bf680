"""What one crawl keeps in Redis. All of it may be lost at any time."""

import asyncio
import json
import math
import os
from types import SimpleNamespace
from typing import Any

from redis import Redis, RedisError
from scrapy import Request
from scrapy_redis.queue import FifoQueue

from superspider.crawler.cluster.wire import Message
from superspider.model.errors import InputError

BEAT = 0.5
"""Seconds between two signs of life."""
KINDS = ("fetch", "render")
_PREFIX = "superspider"
_KEPT_SECONDS = 60


def connect(address: str) -> Any:
    try:
        password = os.environ.get("SUPERSPIDER_REDIS_PASSWORD")
        server = Redis.from_url(address, password=password, socket_timeout=5, retry=None)
        server.ping()
    except (RedisError, ValueError) as error:
        raise InputError(f"Cannot use Redis: {str(error).rstrip('.')}.") from None
    return server


def running_crawls(server: Any) -> list[str]:
    return sorted(name.decode() for name in server.smembers(f"{_PREFIX}:crawls"))


class _Json:
    """In place of pickle. Of a request, only its message travels."""

    @staticmethod
    def dumps(request: dict[str, Any]) -> str:
        return json.dumps(request["meta"], separators=(",", ":"))

    @staticmethod
    def loads(text: bytes) -> dict[str, Any]:
        return {"url": "about:blank", "meta": json.loads(text)}


class RedisState:
    """Each call blocks, and may raise RedisError."""

    def __init__(self, server: Any, crawl: str) -> None:
        self.crawl = crawl
        self._server, self._key = server, f"{_PREFIX}:{crawl}"
        owner = SimpleNamespace(name=crawl)
        self._queues = {
            name: FifoQueue(server, owner, f"{self._key}:{name}", _Json)
            for name in (*KINDS, "results")
        }

    def push(self, queue: str, message: Message) -> None:
        self._queues[queue].push(Request("about:blank", meta=message))

    def pop(self, queue: str) -> Message | None:
        request = self._queues[queue].pop(timeout=1)
        return request and dict(request.meta)

    def waiting(self, queue: str) -> int:
        return len(self._queues[queue])

    def announce(self, plan: Message) -> dict[str, Message]:
        """Returns each worker's last word. What a killed crawl leaves expires."""
        steps = self._server.pipeline(transaction=False)
        steps.set(self._key, json.dumps(plan)).sadd(f"{_PREFIX}:crawls", self.crawl)
        for name in ("", ":workers", *(f":{queue}" for queue in self._queues)):
            steps.expire(self._key + name, _KEPT_SECONDS)
        words = steps.hgetall(f"{self._key}:workers").execute()[-1]
        return {name.decode(): json.loads(word) for name, word in words.items()}

    def end(self) -> None:
        steps = self._server.pipeline(transaction=False)
        steps.set(self._key, json.dumps({"ended": True}), ex=_KEPT_SECONDS)
        steps.delete(*(f"{self._key}:{name}" for name in ("workers", *self._queues)))
        steps.srem(f"{_PREFIX}:crawls", self.crawl).execute()

    def plan(self) -> Message | None:
        text = self._server.get(self._key)
        return dict(json.loads(text)) if text else None

    def report(self, worker: str, word: Message) -> None:
        key = f"{self._key}:workers"
        steps = self._server.pipeline(transaction=False)
        steps.hset(key, worker, json.dumps(word)).expire(key, _KEPT_SECONDS).execute()

    async def take_turn(self, lane: str, interval: float) -> None:
        """Wait until no process of this crawl has asked that server within the interval."""
        key, milliseconds = f"{self._key}:pace:{lane}", math.ceil(1000 * interval)

        def wait() -> float | None:
            try:
                if self._server.set(key, 1, nx=True, px=milliseconds):
                    return None
                return float(max(self._server.pttl(key), 1) / 1000)
            except RedisError:
                return BEAT

        while milliseconds and (seconds := await asyncio.to_thread(wait)) is not None:
            await asyncio.sleep(seconds)
