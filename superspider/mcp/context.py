"""Which crawl the tools read, and which private hosts the live ones may reach."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from threading import Lock

from superspider.crawler.start.target import NamedHosts
from superspider.finish.opening import open_crawl, reading
from superspider.inputs.config.values import hosts
from superspider.model.errors import InputError
from superspider.results.query.crawl import Crawl


class ToolContext:
    def __init__(self, loaded: str | None, allowed: Sequence[str]) -> None:
        try:
            self._named: dict[str, bool | None] = dict.fromkeys(hosts(list(allowed)))
        except ValueError as error:
            raise InputError(f"Bad value for --allow-private: {error}.") from None
        self.current: Path | None = None
        self.previous: Path | None = None
        self.fetching = Lock()
        """One live tool runs at a time, so that an agent cannot multiply the pace."""
        with suppress(*() if loaded else (InputError,)), open_crawl(loaded, live=True) as crawl:
            self.current = crawl.path
            self._named = {**dict(crawl.named_hosts()), **self._named}

    @property
    def named_hosts(self) -> NamedHosts:
        """With one public host among them, the guard refuses every other private address."""
        return [*self._named.items(), ("", True)]

    def path(self, crawl: str | None) -> Path:
        if crawl is None and self.current:
            return self.current
        try:
            with open_crawl(crawl, live=True) as opened:
                return opened.path
        except InputError as error:
            if crawl is None:
                raise InputError(
                    "No crawl is loaded. Call crawl_site, or name a crawl's folder."
                ) from None
            raise InputError(f"{error} list_reports names the stored crawls.") from None

    def open(self, crawl: str | None) -> AbstractContextManager[Crawl]:
        return reading(self.path(crawl))

    def load(self, path: Path) -> None:
        self.previous, self.current = self.current, path
