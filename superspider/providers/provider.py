"""Declare a provider once: its states, its line in the summary and `doctor` follow."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from typing import NamedTuple

from superspider.inputs.config.model import Config
from superspider.model.facts.providers import State
from superspider.model.facts.text import unpack
from superspider.providers.service import Gap, Service
from superspider.store import tables
from superspider.store.file import CrawlFile


class Access(NamedTuple):
    endpoint: str | None
    """None for what runs on this machine."""
    key: str = ""
    lacks: str | None = None


class Page(NamedTuple):
    id: int
    address: str


Store = Callable[[], None]
"""Writes what was collected. All of these run in one transaction, with the analysis."""


@dataclass(frozen=True)
class Work:
    file: CrawlFile
    config: Config
    access: Access
    service: Service
    pages: list[Page]
    """Within the cap, the most important first."""

    def text_of(self, page: Page, characters: int) -> dict[str, str | None]:
        title, packed = self.file.db.execute(
            "SELECT title, body FROM title LEFT JOIN content USING (url_id)"
            " LEFT JOIN texts ON hash = text_hash WHERE url_id = ?",
            (page.id,),
        ).fetchone()
        return {"title": title, "text": unpack(packed)[:characters] if packed else ""}


@dataclass(frozen=True)
class Provider:
    name: str
    """The start of its state and error columns."""
    label: str
    option: str
    is_on: Callable[[Config], object]
    access: Callable[[Config], Access]
    collect: Callable[[Work], Store]
    applies_to: str = "indexable_page"
    """A scope of the rules."""
    where: str = "1"
    cap: Callable[[Config], int] | None = None
    """Without one, it brings a list for the whole site."""
    cap_option: str = ""
    per_minute: int = 0
    workers: int = 4
    table: str = "outside"
    """That of its state and error columns."""


def missing(package: str, extra: str) -> str | None:
    try:
        found = find_spec(package)
    except ModuleNotFoundError:
        found = None
    return None if found else f"{package} is not installed (pip install 'superspider[{extra}]')"


def keyed(endpoint: str, variable: str, package: str | None = None) -> Access:
    key = os.environ.get(variable, "").strip()
    lacks = None if key else f"{variable} is not set"
    return Access(endpoint, key, lacks or (missing(package, "ai") if package else None))


def storing(work: Work, kind: type, results: Iterator[tuple[Page, object]]) -> Store:
    """Each result is the page's fact, or its Gap."""
    found = list(results)

    def store() -> None:
        db, name = work.file.db, work.service.name
        db.execute(f"DELETE FROM {tables.TABLES[kind].name}")
        db.execute("DELETE FROM provider_states WHERE provider = ?", (name,))
        for page, result in found:
            gap = result if isinstance(result, Gap) else None
            state = (gap.state, gap.reason) if gap else (State.COLLECTED, None)
            db.execute("INSERT INTO provider_states VALUES (?, ?, ?, ?)", (name, page.id, *state))
            tables.save(db, page.id, [] if gap else [result])

    return store
