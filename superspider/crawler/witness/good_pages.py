"""The pages that worked most recently, from which a witness is chosen."""

from collections import deque
from dataclasses import replace

from superspider.crawler.witness.look import Kind, Look
from superspider.model.urls.sections import section_of

_REMEMBERED = 200
_SAVED = 20


class GoodPages:
    def __init__(self) -> None:
        self._first: Look | None = None
        self._recent: deque[Look] = deque(maxlen=_REMEMBERED)

    def __bool__(self) -> bool:
        return self._first is not None

    def add(self, page: Look) -> None:
        if not (page.may_stand_in and self):  # A login form works with or without a login.
            self._recent.append(replace(page, body=b""))
            self._first = self._first or self._recent[-1]

    def elsewhere(self, address: str) -> list[Look]:
        """Two from other sections of the site if possible, so that one broken section is no outage.

        Not the start page if it can be helped: a CDN may serve that while the site is down.
        """
        chosen: dict[str, Look] = {}
        for page in reversed(self._recent):
            chosen.setdefault(section_of(page.address), page)
        avoided = section_of(address)
        ranked = sorted(
            chosen.items(), key=lambda each: (each[0] == avoided, each[1] is self._first)
        )
        return [page for _, page in ranked[:2]]

    def beside(self, address: str) -> list[Look]:
        """The pages most likely to need the same login as this address."""
        assert self._first
        nearest = max(reversed(self._recent), key=lambda p: _shared_start(p.address, address))
        return list({p.address: p for p in (nearest, self._recent[-1], self._first)}.values())

    def saved(self) -> list[tuple[str, str, int]]:
        pages = [self._first, *list(self._recent)[-_SAVED:]]
        return [(page.address, page.key, page.size) for page in pages if page]

    def restore(self, address: str, title: str, size: int) -> None:
        self.add(Look(Kind.PAGE, address, title, size))


def _shared_start(one: str, other: str) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((place for place, (a, b) in pairs if a != b), min(len(one), len(other)))
