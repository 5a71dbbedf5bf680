"""Which origin of a later crawl takes the place of which of an earlier one."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from superspider.model.errors import InputError
from superspider.model.urls.address import host_of, origin_of, typed
from superspider.model.urls.hosts import www_twin
from superspider.store.file import CrawlFile

_DESTINATIONS = """
    SELECT * FROM (SELECT final_url FROM urls JOIN chain ON url_id = id
        WHERE address BETWEEN ?1 || '/' AND ?1 || '0' AND final_url NOT NULL LIMIT 1000)
    UNION ALL SELECT * FROM (SELECT at FROM probes WHERE name = 'baseline' AND hops
        AND address BETWEEN ?1 || '/' AND ?1 || '0' LIMIT 1000)
"""


class Origins(NamedTuple):
    stand_ins: dict[str, str]
    """The user takes one for the other, as staging for live. No page has moved by that."""
    moved: dict[str, str]
    """The site has changed its host or scheme."""

    @property
    def both(self) -> dict[str, str]:
        return self.moved | self.stand_ins


class DifferentSites(InputError):
    def __init__(self, ours: dict[str, str], theirs: dict[str, str]) -> None:
        self.pair = f"{next(iter(ours))}={next(iter(theirs))}"
        super().__init__(
            f"These are crawls of different sites: {_some(ours)} and {_some(theirs)}. To compare"
            f" them, add --map-host {self.pair}"
        )


def origins_between(old: CrawlFile, new: CrawlFile, written: Sequence[str]) -> Origins:
    """Refuses crawls of two different sites."""
    ours, theirs = origins_of(old), origins_of(new)
    named = stand_ins(old, theirs, written, is_hosted=bool(new.meta.hosted))
    moved = {}
    for host, origin in ours.items():
        if origin in named or not _serves(old, origin):
            continue
        led_to = Counter(origin_of(at) for (at,) in new.db.execute(_DESTINATIONS, (origin,)))
        still_here = _serves(new, origin)
        shown = [each for each, count in led_to.most_common(1) if count > still_here]
        alike = [] if still_here else [theirs.get(host), theirs.get(www_twin(host) or "")]
        if target := next((o for o in (*shown, *alike) if o and _serves(new, o)), None):
            moved[origin] = target
    if not named and not moved:
        check_one_site(old, theirs)
    return Origins(named, {source: target for source, target in moved.items() if source != target})


def check_one_site(old: CrawlFile, theirs: dict[str, str]) -> None:
    ours = origins_of(old)
    if {*ours, *map(www_twin, ours)}.isdisjoint(theirs):
        raise DifferentSites(ours, theirs)


def stand_ins(
    old: CrawlFile, theirs: dict[str, str], written: Sequence[str], *, is_hosted: bool
) -> dict[str, str]:
    """`theirs` has the later crawl's origins by host, and `written` is --map-host."""
    ours = origins_of(old)
    mapping: dict[str, str] = {}
    if old.meta.hosted and is_hosted and not written:  # Each had a port of its own.
        mapping = dict(zip(ours.values(), theirs.values(), strict=False))
    for pair in written:
        one, other = _sides(pair)
        if host_of(one) not in ours:
            one, other = other, one
        if host_of(one) not in ours or host_of(other) not in theirs:
            raise InputError(
                f"--map-host {pair} does not pair a host of the earlier crawl ({_some(ours)})"
                f" with one of the later ({_some(theirs)})."
            )
        source, target = (
            origin_of(side) if origin_of(side) in pair else known[host_of(side)]
            for side, known in ((one, ours), (other, theirs))
        )
        mapping[source] = target
        if host_of(one) != host_of(other):
            mapping[_other_scheme(source)] = _other_scheme(target)
    return {source: target for source, target in mapping.items() if source != target}


def _serves(file: CrawlFile, origin: str) -> int:
    """How many pages, counted as far as the redirects are."""
    sql = (
        "SELECT count(*) FROM (SELECT 1 FROM urls JOIN response ON url_id = id WHERE internal"
        " AND status_code = 200 AND kind = 'html'"
        " AND address BETWEEN ?1 || '/' AND ?1 || '0' LIMIT 1000)"
    )
    return int(file.scalar(sql, origin))


def origins_of(file: CrawlFile) -> dict[str, str]:
    """By host, with the scheme on which the host answers."""
    sql = (
        "SELECT address FROM urls LEFT JOIN response ON url_id = id WHERE address BETWEEN ?1 AND ?2"
        " OR address BETWEEN ?3 AND ?4 ORDER BY status_code IS NOT 200, id LIMIT 1"
    )
    origins = {}
    hosts = [host for (host,) in file.db.execute("SELECT host FROM main.hosts")]
    for host in filter(None, [*hosts, *map(www_twin, hosts)]):
        bounds = (f"{scheme}://{host}{end}" for scheme in ("http", "https") for end in "/0")
        if (address := file.scalar(sql, *bounds)) or host in hosts:
            origins[host] = origin_of(address or f"https://{host}/")
    return origins


def _sides(pair: str) -> list[str]:
    urls = [url[0] for side in pair.split("=") if (url := typed(side))]
    if len(urls) != 2:
        raise InputError("Write --map-host as OLD=NEW, such as staging.example.com=example.com")
    return urls


def _some(origins: dict[str, str]) -> str:
    return ", ".join(list(origins)[:3])


def _other_scheme(origin: str) -> str:
    scheme, _, host = origin.partition("://")
    return f"{'http' if scheme == 'https' else 'https'}://{host}"
