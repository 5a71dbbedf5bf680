"""Compare two stored crawls."""

from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from superspider.finish.baseline import compare_files, page_diff
from superspider.finish.opening import open_crawl
from superspider.inputs.config.values import names
from superspider.model.errors import InputError
from superspider.model.robots.file import RobotsFile, RobotsState, read_draft
from superspider.model.urls.address import resolve, typed
from superspider.results.compare.comparison import Comparison
from superspider.results.compare.robots_draft import what_if
from superspider.results.query.rows import Row
from superspider.store.file import CrawlFile, storage_errors

Stored = str | Path | None


def compare_crawls(
    old: Stored,
    new: Stored,
    map_host: str | Sequence[str] = (),
    announce: Callable[[str], None] = lambda _: None,
    map: str | Path | None = None,
) -> Comparison:
    """Raises InputError for crawls of two sites that neither `map_host` nor `map` pairs."""
    with storage_errors(later := _path(new)):
        return compare_files(_path(old), later, names(map_host), announce, _map(map))


def diff_page(
    old: Stored, new: Stored, url: str, map_host: Sequence[str] = (), map: str | Path | None = None
) -> list[str]:
    with open_crawl(new) as later:
        address = address_in(later.origin, url)
    return page_diff(_path(old), later.path, address, names(map_host), _map(map))


def try_draft(draft: Path, crawl: Stored, agent: str) -> Row:
    robots = RobotsFile("", RobotsState.SUBSTITUTE, body=read_draft(draft))
    with storage_errors(path := _path(crawl)), closing(CrawlFile.open(path)) as file:
        return what_if(file, robots, agent)


def address_in(origin: str | None, url: str) -> str:
    """A path is taken as the site's."""
    address = resolve(f"{origin}/", url) if url.startswith("/") else (typed(url) or [None])[0]
    if address is None:
        raise InputError(f"'{url.rpartition('@')[2]}' is not an http or https URL, or a path.")
    return address


def _map(written: str | Path | None) -> Path | None:
    return Path(written).expanduser() if written else None


def _path(crawl: Stored) -> Path:
    with open_crawl(crawl) as opened:
        return opened.path
