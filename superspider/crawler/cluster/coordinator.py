"""The process that holds the crawl file, and so the frontier, the leases and the pace."""

import asyncio
from time import monotonic
from typing import Any

from scrapy import Request, signals
from scrapy.crawler import Crawler

from superspider.crawler.cluster import wire
from superspider.crawler.cluster.leases import Leases
from superspider.crawler.cluster.redis_state import RedisState
from superspider.crawler.download.throttle import Throttles
from superspider.crawler.items import Item, Skipped, visit_of
from superspider.crawler.pausing import Pause
from superspider.crawler.start.target import Run
from superspider.crawler.stopping import Stopper
from superspider.inputs.config.credentials import has_login
from superspider.inputs.config.model import OPTIONS
from superspider.inputs.config.option import Group
from superspider.model import own_code
from superspider.model.facts.skip import Skip

_ALONE_SECONDS = 600
_NOT_FOR_WORKERS = (Group.OUTPUT, Group.EXPORT, Group.CHANGE, Group.PROVIDERS, Group.CLUSTER)


class Coordinator:
    def __init__(
        self,
        crawler: Crawler,
        run: Run,
        state: RedisState,
        throttles: Throttles,
        stopper: Stopper,
        pause: Pause,
    ) -> None:
        self._throttles, self._stopper, self._pause = throttles, stopper, pause
        file, config = run.file, run.config
        stored = file.config.model_dump(mode="json").items()  # These hold no secret.
        plan = {
            "version": wire.version(),
            "plugins": list(own_code.PLUGINS),
            "middlewares": own_code.middlewares(),
            "config": {n: v for n, v in stored if OPTIONS[n].group not in _NOT_FOR_WORKERS},
            "hosts": [host for (host,) in file.db.execute("SELECT host FROM hosts")],
            "named_hosts": file.db.execute("SELECT * FROM named_hosts").fetchall(),
            "meta": {key: getattr(file.meta, key) for key in wire.SHARED_META},
        }
        self._leases = Leases(state, plan)
        self._login = has_login(config)
        crawler.signals.connect(self._leases.close, signals.spider_closed)

    @property
    def count(self) -> int:
        return self._leases.workers

    @property
    def trouble(self) -> str | None:
        if not self._leases.is_connected:
            return "Waiting for Redis"
        refused = f" (one was refused: {self._leases.refusal})" * bool(self._leases.refusal)
        return None if self.count else f"Waiting for workers{refused}"

    async def fetch(self, request: Request) -> bytes:
        visit = visit_of(request)
        result = await self._run("fetch", self._for_a_worker(request))
        if fault := result.get("fault"):
            raise ValueError(fault)
        if result["skip"]:
            raise Skipped(Skip(result["skip"]))
        visit.response, visit.set_cookies = (
            wire.load_response(result["response"]),
            result["cookies"],
        )
        visit.extracted = wire.load_extracted(result["extracted"])
        return wire.unpack(result["body"])

    async def render(self, item: Item) -> None:
        cookies = [] if self._login else item.visit.set_cookies
        job = self._for_a_worker(item.visit.request())
        job.meta.update(page=wire.pack(item.body), set_cookies=cookies)
        with self._pause.flying():
            wire.load_rendered(item, await self._run("render", job))

    async def _run(self, kind: str, job: Request) -> wire.Message:
        result = asyncio.ensure_future(self._leases.run(kind, job))
        try:
            while not (await asyncio.wait([result], timeout=1))[0]:
                if monotonic() - self._leases.worked_at > _ALONE_SECONDS:
                    self._stopper.stop(f"{self.trouble} came to nothing in ten minutes.")
            return result.result()
        finally:
            result.cancel()

    def _for_a_worker(self, request: Request) -> Request:
        """As the middlewares left it, with only what JSON can hold."""
        visit = visit_of(request)
        meta: dict[str, Any] = {
            **{key: request.meta[key] for key in ("proxy", "verbatim_url") if key in request.meta},
            "visit": wire.dump_visit(visit),
            "interval": self._throttles.of(visit).interval,
        }
        return request.replace(meta=meta, callback=None, errback=None)
