"""Make a provider of a plugin's function, which looks up one page."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from superspider.model.facts.providers import State
from superspider.providers.provider import Access, Page, Store, Work, keyed, storing
from superspider.providers.service import Call, Gap, Refused
from superspider.store.tables import TABLES, checked_record


@dataclass(frozen=True)
class Lookup:
    kind: type
    function: Callable[[str], Any]
    endpoint: str | None
    key_variable: str | None

    def access(self, _: object) -> Access:
        if self.key_variable:
            return keyed("", self.key_variable)._replace(endpoint=self.endpoint)
        return Access(self.endpoint)

    def collect(self, work: Work) -> Store:
        table = TABLES[self.kind]

        def call(page: Page) -> Call:
            about = (page.address, table.create, table.version)
            return Call(about, partial(self._ask, work, page.address))

        def facts() -> Iterator[tuple[Page, object]]:
            for page, answer in work.service.ask_each((page, call(page)) for page in work.pages):
                yield (
                    page,
                    answer if isinstance(answer, Gap) else answer and table.from_record(answer),
                )

        return storing(work, self.kind, facts())

    def _ask(self, work: Work, address: str) -> dict[str, Any] | None:
        try:
            return checked_record(self.kind, self.function(address))
        except (Refused, TimeoutError, ConnectionError):
            raise  # The service tries these again.
        except (Exception, SystemExit) as error:  # noqa: BLE001
            said = work.service.redacted(f"{type(error).__name__}: {error}")
            raise Gap(State.FAILED, f"its plugin raised {said[:200]}") from None
