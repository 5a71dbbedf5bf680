"""Keep a crawl of a public site away from private networks."""

import socket
from collections.abc import Callable, Iterable, Mapping

from aiohttp.abc import AbstractResolver, ResolveResult

from superspider.model.urls.hosts import ip_of, is_link_local, is_loopback, is_private, name_of


class PrivateAddress(Exception):
    pass


def leads_to_loopback(host: str, overrides: Iterable[str]) -> bool:
    """`overrides` are those of --resolve."""
    override = ip_of(_by_name(overrides).get(name_of(host), ""))
    return override.is_loopback if override else is_loopback(host)


def _by_name(overrides: Iterable[str]) -> dict[str, str]:
    return dict(override.split(":", 1) for override in overrides)


class PrivateAddressResolver(AbstractResolver):
    """It is the connector's resolver, so the addresses that it checks are the ones dialled."""

    def __init__(
        self,
        resolver: AbstractResolver,
        named: Mapping[str, bool | None],
        on_first_lookup: Callable[[str, bool], None],
        overrides: Iterable[str] = (),
    ) -> None:
        """`named` has the hosts that the user gave, with whether each is public, if known."""
        self._resolver = resolver
        self._named = dict(named)
        self._on_first_lookup = on_first_lookup
        self._overrides = _by_name(overrides)
        self._public = any(named.values())

    async def check(self, host: str, *, is_proxied: bool) -> None:
        """Cover the two ways that pass a resolver by: an IP address, and a proxy."""
        name = name_of(host)
        if ip_of(name):
            self._permit(host, [name])
        elif is_proxied:
            try:
                ips = [
                    found["host"]
                    for found in await self._resolver.resolve(name, 0, socket.AF_UNSPEC)
                ]
            except OSError:
                ips = ["127.0.0.1"] if is_loopback(host) else []  # Only the proxy may know it.
            self._permit(host, ips)

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        with_port = host if port in (80, 443) else f"{host}:{port}"
        if override := self._overrides.get(host):
            # The user named this address, but the site's links are still a public site's.
            self._note(with_port, public=not is_loopback(host))
            results = await self._resolver.resolve(override, port, family)
            return [{**result, "hostname": host} for result in results]
        results = await self._resolver.resolve(host, port, family)
        self._permit(with_port, [result["host"] for result in results])
        return results

    async def close(self) -> None:
        await self._resolver.close()

    def _note(self, host: str, *, public: bool) -> None:
        """The first answer holds, so that a public name cannot turn private in mid-crawl."""
        if self._named.get(host, False) is None:
            self._named[host] = public
            self._public |= public
            self._on_first_lookup(host, public)

    def _permit(self, host: str, ips: list[str]) -> None:
        parsed = [ip for ip in map(ip_of, ips) if ip]
        private = [ip for ip in parsed if is_private(ip)]
        self._note(host, public=not private or len(private) < len(parsed))
        if not private or self._named.get(host) is False:
            return
        # Cloud metadata services are link-local, and no site has a reason to link to one.
        if self._public or any(map(is_link_local, private)):
            raise PrivateAddress(host)
