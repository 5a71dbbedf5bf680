"""Which hosts make up the site."""

from collections.abc import Iterable

from superspider.model.urls.hosts import name_of, registrable_domain, www_twin


class SiteHosts:
    """The hosts whose URLs are internal. A port other than the default is part of the host."""

    def __init__(self, hosts: Iterable[str], *, subdomains: bool = False) -> None:
        self._hosts: set[str] = set()
        self._domains: set[tuple[str, str]] = set()
        self._subdomains = subdomains
        for host in hosts:
            self.add(host)

    def add(self, host: str) -> None:
        self._hosts |= {host, www_twin(host) or host}
        if self._subdomains:
            self._domains.add(_domain_and_port(host))

    def __contains__(self, host: str) -> bool:
        return host in self._hosts or (self._subdomains and _domain_and_port(host) in self._domains)


def _domain_and_port(host: str) -> tuple[str, str]:
    return registrable_domain(host), host.rpartition(name_of(host))[2]
