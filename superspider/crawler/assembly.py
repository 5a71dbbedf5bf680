"""Build the parts of one running crawl, and connect them. Components get theirs by name."""

from collections.abc import Callable
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from aiohttp import ThreadedResolver
from scrapy.crawler import Crawler

from superspider.crawler.backlog import Backlog
from superspider.crawler.bottleneck import Bottleneck
from superspider.crawler.cluster.protocol import SharedPace, Workers
from superspider.crawler.download.cookies import Cookies
from superspider.crawler.download.masks import Masks
from superspider.crawler.download.outgoing import Sender
from superspider.crawler.download.private_addresses import PrivateAddressResolver
from superspider.crawler.download.responses import Redactor
from superspider.crawler.download.throttle import Throttles
from superspider.crawler.ending import Ending
from superspider.crawler.frontier.survey import frontier_of
from superspider.crawler.incremental import PreviousCrawl
from superspider.crawler.page_writer import PageWriter
from superspider.crawler.parsing.jobs import Parser
from superspider.crawler.pausing import Pause
from superspider.crawler.progress import Progress
from superspider.crawler.progress_meter import ProgressMeter
from superspider.crawler.start.target import Run
from superspider.crawler.stats import Stats
from superspider.crawler.stopping import Stopper
from superspider.crawler.storage import Storage
from superspider.crawler.witness.witnesses import Witnesses
from superspider.inputs.config.credentials import Credentials
from superspider.providers.runner import Providers

if TYPE_CHECKING:
    from superspider.crawler.cluster.redis_state import RedisState


class Assembly:
    def __init__(
        self,
        crawler: Crawler,
        run: Run,
        on_progress: Callable[[Progress], None],
        joined: "RedisState | None" = None,
    ) -> None:
        """`joined` is the crawl that this process is a worker of."""
        file, config, meta = run.file, run.config, run.file.meta
        self.crawler, self.file, self.config = crawler, file, config
        self.stopper = Stopper()
        self.pause = Pause(run.pause)
        self.new_paces = run.new_paces
        self.backlog = Backlog(crawler.signals)
        self.storage = Storage(file, self.stopper, self._save_state)
        self.throttles = Throttles(config, self.pause.going, is_hosted=bool(meta.hosted))
        self.credentials = Credentials(config, meta.credential_origins)
        self.masks = Masks(self.credentials, config, meta.mask_salt)
        self.cookies = Cookies(config, self.credentials)
        self.sender = Sender(config, self.credentials, self.cookies, self.masks)
        self.redactor = Redactor(self.credentials, self.masks)
        self.stats = Stats(crawler)
        self.frontier = frontier_of(file, config)
        self.witnesses = Witnesses(
            crawler, file, config, self.stopper, self.pause, self.throttles, self.frontier
        )
        self.writer = PageWriter(file, self.frontier)
        self.previous = (
            PreviousCrawl(Path(meta.earlier), config)
            if meta.earlier and Path(meta.earlier).exists()
            else None
        )
        self.workers: Workers | None = None
        self.shared_pace: SharedPace | None = None
        if joined or config.redis:
            self._join_cluster(run, joined)
        self.meter = ProgressMeter(
            on_progress,
            meta.figures.get("seconds", 0.0),
            self.writer,
            self.frontier,
            self.throttles,
            self.stopper,
            self.pause,
            self.witnesses,
            self.workers,
            Bottleneck(self.throttles, self.frontier.queue, self.backlog),
        )
        self.providers = Providers(file, config, self.meter.report)
        self.ending = Ending(file.path.parent, self.stopper)

    @cached_property
    def parser(self) -> Parser:
        """It starts a process, and needs the event loop."""
        return Parser(self.config, surveys=bool(self.file.meta.survey))

    @cached_property
    def resolver(self) -> PrivateAddressResolver:
        """It needs the event loop."""

        def note(host: str, public: bool) -> None:
            with self.storage.writing():
                self.file.db.execute("REPLACE INTO named_hosts VALUES (?, ?)", (host, public))

        rows = self.file.db.execute("SELECT * FROM named_hosts")
        named = {host: None if public is None else bool(public) for host, public in rows}
        return PrivateAddressResolver(ThreadedResolver(), named, note, self.config.resolve)

    def _join_cluster(self, run: Run, joined: "RedisState | None") -> None:
        # Not at the top, since these need the cluster extra.
        from superspider.crawler.cluster.coordinator import Coordinator
        from superspider.crawler.cluster.pace import RedisPace
        from superspider.crawler.cluster.redis_state import RedisState, connect

        state = joined or RedisState(connect(str(run.config.redis)), run.id)
        self.shared_pace = RedisPace(state, self.throttles)
        if not joined:
            self.workers = Coordinator(
                self.crawler, run, state, self.throttles, self.stopper, self.pause
            )

    def _save_state(self) -> None:
        self.frontier.save()
        self.witnesses.save()
        self.file.meta.figures = asdict(self.meter.read())
