"""Run the providers that are switched on, and keep what they bring."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count

from superspider.audit.record import Recorder
from superspider.inputs.config.model import Config
from superspider.model.facts.providers import State
from superspider.model.urls.address import absolute, host_of
from superspider.model.urls.hosts import is_loopback
from superspider.providers import amp, embeddings, ga4, jev, llm, pagespeed, search_console
from superspider.providers.provider import Page, Provider, Store, Work
from superspider.providers.service import Gap, Service
from superspider.rules.registry import Scope
from superspider.store.file import CrawlFile

PROVIDERS = [
    search_console.PROVIDER,
    ga4.PROVIDER,
    search_console.INSPECTION,
    pagespeed.PROVIDER,
    jev.PROVIDER,
    llm.PROVIDER,
    embeddings.PROVIDER,
    amp.PROVIDER,
]
_KEPT_IN = "--no-external is set; superspider enrich fetches it afterwards"


def why_barred(provider: Provider, config: Config) -> Gap | None:
    access = provider.access(config)
    if access.lacks:
        return Gap(State.NO_KEY, access.lacks)
    address = access.endpoint and absolute(access.endpoint)
    if access.endpoint and config.no_external and not (address and is_loopback(host_of(address))):
        return Gap(State.FAILED, _KEPT_IN)
    return None


class Providers:
    def __init__(self, file: CrawlFile, config: Config, announce: Callable[[str], None]) -> None:
        """`config` is the one with the keys."""
        self._file, self._config, self._announce = file, config, announce
        self._on = [provider for provider in PROVIDERS if provider.is_on(config)]
        self._stopping = threading.Event()
        self._has_lists = False

    @property
    def interrupted(self) -> bool:
        return self._stopping.is_set()

    def fetch_lists(self) -> bool:
        """Those for the whole site, which may name URLs to crawl. Returns whether any came now."""
        lists = [] if self._has_lists else [provider for provider in self._on if not provider.cap]
        self._has_lists = True
        self._run(lists)
        return bool(lists)

    def fetch_all(self) -> None:
        """The link graph must be measured, to know which pages matter most."""
        self.fetch_lists()
        self._run([provider for provider in self._on if provider.cap])

    def _run(self, providers: list[Provider]) -> None:
        with self._stoppable():
            stores = list(map(self._collect, providers))
        for store in stores:
            store()
        if providers:
            names = [*self._file.meta.providers, *(provider.name for provider in providers)]
            self._file.meta.providers = list(dict.fromkeys(names))

    def _collect(self, provider: Provider) -> Store:
        access, calls = provider.access(self._config), count(1)
        self._announce(provider.label)
        service = Service(
            provider.name,
            self._file,
            secrets=[access.key],
            barred=why_barred(provider, self._config),
            per_minute=provider.per_minute,
            workers=provider.workers,
            stopping=self._stopping,
            on_answer=lambda: self._announce(f"{provider.label}, call {next(calls):,}"),
        )
        return provider.collect(
            Work(self._file, self._config, access, service, self._pages(provider))
        )

    def _pages(self, provider: Provider) -> list[Page]:
        if provider.cap is None:
            return []
        profiles = Recorder(self._file).profile_ids(Scope(provider.applies_to))
        rows = self._file.db.execute(
            "SELECT id, address FROM urls LEFT JOIN graph ON url_id = id"
            " LEFT JOIN (SELECT address, total(clicks) AS clicks FROM search_rows"
            "  WHERE list = 'now' GROUP BY 1) USING (address)"
            f" WHERE profile_id IN ({profiles}) AND {provider.where}"
            " ORDER BY crawl_depth IS NOT 0, clicks DESC, link_score DESC, listed, turn LIMIT ?",
            (provider.cap(self._config),),
        )
        return list(map(Page._make, rows))

    @contextmanager
    def _stoppable(self) -> Iterator[None]:
        """Ctrl-C ends the calls, and what came so far is kept."""
        if threading.current_thread() is not threading.main_thread() or not self._on:
            yield
            return
        before = signal.signal(signal.SIGINT, lambda *_: self._stopping.set())
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, before)
