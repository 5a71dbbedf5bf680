"""A part of a crawl: the URLs of a segment or template, in a folder, that meet a condition."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from superspider.inputs.config.custom import Segment
from superspider.model.errors import InputError, unknown
from superspider.model.urls.address import absolute
from superspider.results.query.cache import cached_for_the_whole
from superspider.results.query.views import Matches, matching
from superspider.store.file import CrawlFile

TEMPLATE_SEGMENT = "template:"


@dataclass(frozen=True)
class Part:
    segment: str | None = None
    """The name of one of the user's, or `template:` and a template's."""
    folder: str | None = None
    """The start of an address."""
    where: str | None = None
    """A condition on the columns of `urls`."""

    def __bool__(self) -> bool:
        return bool(self.segment or self.folder or (self.where or "").strip())


class Members(NamedTuple):
    mask: bytes
    """By URL id: 1 for a member."""
    unmeasured: int
    """The URLs that are left out only because a condition's column was not measured on them."""


def members_of(file: CrawlFile, part: Part) -> Members:
    import numpy as np

    tests = []
    if part.folder:
        start = absolute(part.folder) or part.folder
        sql = "SELECT id FROM urls WHERE address >= ?1 AND address < ?1 || char(127)"
        tests.append(Matches([url_id for (url_id,) in file.db.execute(sql, (start,))], []))
    if part.segment:
        tests.append(_in_segment(file, part.segment))
    if part.where and part.where.strip():
        tests.append(matching(file, part.where))
    # Asked last, since a running crawl may have added URLs meanwhile.
    size = (file.scalar("SELECT max(id) FROM urls") or 0) + 1
    mask, may_be = np.ones(size, np.bool_), np.ones(size, np.bool_)
    for ids, unmeasured in tests:
        own = np.zeros(size, np.bool_)
        own[ids] = True
        mask &= own
        own[unmeasured] = True
        may_be &= own
    return Members(mask.tobytes(), int(may_be.sum() - mask.sum()))


def ids_in(file: CrawlFile, segments: Iterable[Segment]) -> Matches:
    """The URLs in any of these."""
    found: set[int] = set()
    unmeasured: set[int] = set()
    for segment in segments:
        if segment.match_type == "where":
            matches = matching(file, segment.pattern)
            found.update(matches.ids)
            unmeasured.update(matches.unmeasured)
        else:
            rows = file.db.execute("SELECT id, address FROM urls WHERE profile_id")
            found.update(url_id for url_id, address in rows if segment.holds(address))
    return Matches(list(found), list(unmeasured - found))


def _in_segment(file: CrawlFile, name: str) -> Matches:
    if name.startswith(TEMPLATE_SEGMENT):
        if name not in template_segments(file):
            raise unknown("segment", name, template_segments(file) or ["none"])
        sql = "SELECT url_id FROM templating WHERE template = ?"
        rows = file.db.execute(sql, (name.removeprefix(TEMPLATE_SEGMENT),))
        return Matches([url_id for (url_id,) in rows], [])
    if segments := [segment for segment in file.config.segments if segment.name == name]:
        return ids_in(file, segments)
    names = ", ".join(segment.name for segment in file.config.segments) or "none"
    raise InputError(f"There is no segment {name!r}. The crawl has: {names}.")


def segments_of(file: CrawlFile) -> Callable[[int, str], list[str]]:
    """Gives the names of the user's segments that hold a URL, by its id and address."""
    segments = file.config.segments
    met = {s: set(matching(file, s.pattern).ids) for s in segments if s.match_type == "where"}

    def names(url_id: int, address: str) -> list[str]:
        own = (s for s in segments if (url_id in met[s] if s in met else s.holds(address)))
        return list(dict.fromkeys(segment.name for segment in own))

    return names


def segments_reader(file: CrawlFile) -> Callable[[str], list[str]]:
    """For the `segments` column, whose SQL gives an id, a space and an address."""
    names = segments_of(file) if file.config.segments else None

    def read(stored: str) -> list[str]:
        url_id, _, address = stored.partition(" ")
        return names(int(url_id), address) if names else []

    return read


@cached_for_the_whole
def template_segments(file: CrawlFile) -> list[str]:
    """Each template is a segment too. The largest come first."""
    sql = "SELECT template FROM templating GROUP BY 1 ORDER BY count(*) DESC, 1"
    return [TEMPLATE_SEGMENT + name for (name,) in file.db.execute(sql)]
