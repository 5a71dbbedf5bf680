"""What to crawl, and a crawl that is ready to go."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from secrets import token_hex
from threading import Event
from typing import Any

from superspider.inputs.config.model import Config
from superspider.model.robots.file import read_draft
from superspider.store.file import CrawlFile
from superspider.store.status import Mode


@dataclass(frozen=True)
class Upload:
    """A list that is in no file."""

    name: str
    content: bytes


Source = str | Path | Upload | Sequence[str]
"""A URL; or for a list its file, `-` for standard input, or the URLs themselves."""
NamedHosts = Sequence[tuple[str, bool | None]]


@dataclass(frozen=True)
class Run:
    file: CrawlFile
    config: Config
    """With the credentials, which the file's own copy lacks."""
    pause: Event = field(default_factory=Event)
    """While it is set, no request starts."""
    new_paces: deque[dict[str, Any]] = field(default_factory=deque)
    """Values of `rate` and `max_workers` that the user has asked for since it began."""
    id: str = field(default_factory=lambda: token_hex(8))
    """By which its workers know it."""


@dataclass(frozen=True)
class Target:
    mode: Mode
    source: Source
    hosted: dict[str, Any] | None = None
    """What we serve at the URL ourselves, so that `resume` can serve it again."""
    is_map: bool = False
    """The list is a redirect map."""
    hosts: Sequence[str] = ()
    """The site's hosts, if not those that the source names."""
    named_hosts: NamedHosts = ()
    """Those that the user named for that site, with whether each was public."""
    credential_origins: Sequence[str] = ()
    """Where credentials may go, if not to the hosts that the source names."""
    passed_over: Sequence[str] = ()
    """Addresses that are not to be fetched, as another crawl has them."""
    survey: dict[str, int] | None = None
    """Read only the root, this many more `pages`, and sitemaps up to a `sitemap_limit`."""
    host_led_to: Callable[[str], str | None] = lambda _: None
    """Asks for an address, and tells on which host its redirects end."""

    @property
    def is_list_file(self) -> bool:
        return (self.mode is Mode.LIST or self.is_map) and isinstance(self.source, str | Path)

    def is_read_from(self, path: Path) -> bool:
        return self.is_list_file and Path(str(self.source)).expanduser().resolve() == path.resolve()


def substitute_robots(config: Config) -> str | None:
    """The bytes of --robots-file, in a form that JSON can hold."""
    return read_draft(config.robots_file).decode("latin-1") if config.robots_file else None
