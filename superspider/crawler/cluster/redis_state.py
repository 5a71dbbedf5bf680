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

from superspider.crawler.cluster.wire import Message, pack, unpack
from superspider.model.errors import InputError

BEAT = 0.5
"""Seconds between two signs of life."""
KINDS = ("fetch", "render")
_PARTS = (*KINDS, "results", "workers")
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
    """In place of pickle. No callback or class travels, so nothing that is read is ever run."""

    @staticmethod
    def dumps(request: dict[str, Any]) -> str:
        headers = {
            name.decode("latin-1"): [line.decode("latin-1") for line in lines]
            for name, lines in request["headers"].items()
        }
        plain = {key: request[key] for key in ("url", "method", "cookies", "meta")}
        return json.dumps({**plain, "headers": headers, "body": pack(request["body"])})

    @staticmethod
    def loads(text: bytes) -> dict[str, Any]:
        sent = json.loads(text)
        headers = {
            name.encode("latin-1"): [line.encode("latin-1") for line in lines]
            for name, lines in sent["headers"].items()
        }
        plain = {key: sent[key] for key in ("url", "method", "cookies", "meta")}
        return {**plain, "headers": headers, "body": unpack(sent["body"])}


class RedisState:
    """Each call blocks, and may raise RedisError."""

    def __init__(self, server: Any, crawl: str) -> None:
        self.crawl = crawl
        self._server, self._key = server, f"{_PREFIX}:{crawl}"
        owner = SimpleNamespace(name=crawl)
        self._queues = {
            kind: FifoQueue(server, owner, f"{self._key}:{kind}", _Json) for kind in KINDS
        }

    def push(self, kind: str, request: Request) -> None:
        self._queues[kind].push(request)

    def pop(self, kind: str) -> Request | None:
        request: Request | None = self._queues[kind].pop(timeout=1)
        return request

    def answer(self, result: Message) -> None:
        self._server.lpush(f"{self._key}:results", json.dumps(result, separators=(",", ":")))

    def next_answer(self) -> Message | None:
        popped = self._server.brpop(f"{self._key}:results", 1)
        return popped and dict(json.loads(popped[1]))

    def waiting(self, queue: str) -> int:
        return len(self._queues[queue])

    def announce(self, plan: Message) -> dict[str, Message]:
        """Returns each worker's last word. What a killed crawl leaves expires."""
        steps = self._server.pipeline(transaction=False)
        steps.set(self._key, json.dumps(plan)).sadd(f"{_PREFIX}:crawls", self.crawl)
        for name in ("", *(f":{part}" for part in _PARTS)):
            steps.expire(self._key + name, _KEPT_SECONDS)
        words = steps.hgetall(f"{self._key}:workers").execute()[-1]
        return {name.decode(): json.loads(word) for name, word in words.items()}

    def end(self) -> None:
        steps = self._server.pipeline(transaction=False)
        steps.set(self._key, json.dumps({"ended": True}), ex=_KEPT_SECONDS)
        steps.delete(*(f"{self._key}:{name}" for name in _PARTS))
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
