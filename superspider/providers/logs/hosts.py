"""Which of the crawl's origins a line of a log is about."""

import re
from collections.abc import Iterable, Mapping

from superspider.model.errors import InputError
from superspider.model.urls.address import absolute, escaped_alike, host_of, path_of
from superspider.model.urls.hosts import name_of
from superspider.store.file import CrawlFile

Place = tuple[str | None, str | None]
"""A host and a scheme, as far as the log has them."""
_NO_NAME = (None, "_", "default", "default_server")
_ON_ANY_SITE = re.compile(r"/(?:robots\.txt|favicon\.ico|sitemap[^/]*|index\.\w+)?")
_ENOUGH_TO_TELL = 5
_LEAST_SHARED = 0.1


def address_of(origin: str, target: str | None) -> str | None:
    """With no origin, its path and query. None for a request that names no URL."""
    if target is None or target[:1] not in ("/", "?", ""):
        return None
    # Apache and nginx write a byte that is not printable as \xHH, and Apache a quote as \".
    target = re.sub(r"\\x([0-9A-Fa-f]{2})", r"%\1", target).replace('\\"', '"')
    address = absolute((origin or "http://host") + target)
    return address and escaped_alike(address if origin else address.removeprefix("http://host"))


class Site:
    """The crawl's side of it."""

    def __init__(self, file: CrawlFile, host: str | None, host_map: Iterable[str]) -> None:
        """`host` is that of lines which name none."""
        rows = file.db.execute(
            "SELECT origin_of(address) FROM urls JOIN response ON url_id = id WHERE internal"
            " GROUP BY 1 ORDER BY sum(status_code IS 200) DESC, 1 DESC"
        )
        self._file = file
        self._origins: dict[str, str] = {}
        for (origin,) in rows:
            self._origins.setdefault(host_of(f"{origin}/"), origin)
        if not self._origins:
            raise InputError("That crawl fetched nothing. For the logs alone, add --no-crawl.")
        self._is_told = host is not None
        self._usual = (
            self._known(host, "--log-host") if host else next(iter(self._origins.values()))
        )
        self._mapped = {}
        for pair in host_map:
            theirs, _, ours = pair.partition("=")
            self._mapped[_name(theirs)] = self._known(ours, "--map-host")

    def origins(self, places: Iterable[Place]) -> dict[Place, str]:
        """Those of another site are left out. Raises InputError if all are."""
        logged = list(places)
        names = {_name(host) for host, _ in logged if host}
        found = {place: origin for place in logged if (origin := self._origin(place[0], names))}
        if not found:
            shown = ", ".join(sorted(names)[:3])
            ours = next(iter(self._origins))
            raise InputError(
                f"The log is of {shown}, and the crawl of {ours}. If they are one site, add"
                f" --map-host {min(names)}={ours}"
            )
        # Behind a proxy all lines may say http. A scheme counts only where the log tells two apart.
        seen = {(origin, scheme) for (_, scheme), origin in found.items()}
        for (host, scheme), origin in found.items():
            if scheme in ("http", "https") and {(origin, "http"), (origin, "https")} <= seen:
                found[host, scheme] = f"{scheme}://{host_of(f'{origin}/')}"
        return found

    def refuse_if_another(self, working: Iterable[str | None]) -> None:
        """For lines that name no host. `working` has the targets that bots fetched with success."""
        theirs = {path_of(a) for t in working if (a := address_of(self._usual, t))}
        theirs = {path for path in theirs if not _ON_ANY_SITE.fullmatch(path)}
        if self._is_told or len(theirs) < _ENOUGH_TO_TELL:
            return
        rows = self._file.db.execute("SELECT address FROM urls WHERE internal AND state <> 'file'")
        ours = {escaped_alike(path_of(address)) for (address,) in rows}
        if len(theirs & ours) < _LEAST_SHARED * min(len(theirs), len(ours)):
            host = host_of(f"{self._usual}/")
            raise InputError(
                f"The log seems to be of another site: of the {len(theirs):,} paths that bots"
                f" fetched, the crawl of {host} knows {len(theirs & ours):,}. If it is of this"
                f" site, add --log-host {host}"
            )

    def _origin(self, host: str | None, names: set[str]) -> str | None:
        if host is None or (name := _name(host)) in _NO_NAME:
            return self._usual
        if found := self._mapped.get(name) or self._origins.get(host) or self._by_name(name):
            return found
        # Apache logs its ServerName, also for a request to an alias.
        twin = name.removeprefix("www.") if name.startswith("www.") else f"www.{name}"
        return None if twin in names else self._by_name(twin)

    def _by_name(self, name: str) -> str | None:
        return next((o for host, o in self._origins.items() if name_of(host) == name), None)

    def _known(self, host: str, option: str) -> str:
        if found := self._origins.get(host.lower()) or self._by_name(_name(host)):
            return found
        known = ", ".join(list(self._origins)[:5])
        raise InputError(f"Bad value for {option}: the crawl has no {host!r}. It has {known}.")


def origins_alone(places: Iterable[Place], host: str | None) -> Mapping[Place, str]:
    """With no crawl, every host counts. A line that names none has only a path."""

    def origin(logged: str | None, scheme: str | None) -> str:
        named = host if logged is None or _name(logged) in _NO_NAME else logged
        named = re.sub(":(?:80|443)$", "", named or "")
        address = named and absolute(f"{'http' if scheme == 'http' else 'https'}://{named}/")
        return address[:-1] if address else ""

    return {place: origin(*place) for place in places}


def _name(host: str) -> str:
    return name_of(host.strip().lower().rpartition("://")[2].rstrip("/")).rstrip(".")
