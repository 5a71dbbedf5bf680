"""What a host name says about where it leads."""

from functools import cache, lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

_WRAPPERS = tuple(map(ip_network, ("64:ff9b::/96", "::ffff:0:0:0/96")))
"""NAT64 and SIIT, which carry an IPv4 address in their last four bytes."""
_LOCAL_USE = tuple(map(ip_network, ("fec0::/10", "::/96", "64:ff9b:1::/48")))
"""Site-local, IPv4-compatible and local NAT64 addresses, some of which Python calls global."""
_PRIVATE_ENDINGS = frozenset(
    {"corp", "example", "home", "internal", "lan", "local", "localhost", "test"}
)


def name_of(host: str) -> str:
    """The host without its port, and without the brackets of an IPv6 address."""
    return host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]


def ip_of(name: str) -> IPv4Address | IPv6Address | None:
    """The IP address that `name` spells, with an IPv4 address inside an IPv6 one unwrapped."""
    try:
        ip = ip_address(name)
    except ValueError:
        return None
    if isinstance(ip, IPv6Address):
        is_wrapped = any(ip in network for network in _WRAPPERS)
        return IPv4Address(ip.packed[12:]) if is_wrapped else ip.ipv4_mapped or ip.sixtofour or ip
    return ip


def is_private(ip: IPv4Address | IPv6Address) -> bool:
    return not ip.is_global or ip.is_multicast or any(ip in network for network in _LOCAL_USE)


def is_link_local(ip: IPv4Address | IPv6Address) -> bool:
    """Also when a local translator would turn it into a link-local IPv4 address."""
    is_translated = any(ip in network for network in _LOCAL_USE[1:])
    return ip.is_link_local or (is_translated and IPv4Address(ip.packed[12:]).is_link_local)


@lru_cache(maxsize=4096)
def is_loopback(host: str) -> bool:
    name = name_of(host).rstrip(".")
    ip = ip_of(name)
    return ip.is_loopback or ip.is_unspecified if ip else f".{name}".endswith(".localhost")


@lru_cache(maxsize=4096)
def is_local(host: str) -> bool:
    """Whether the name alone shows that the host cannot be reached from the internet."""
    ip = ip_of(name_of(host))
    return is_loopback(host) or (ip is not None and is_private(ip))


def www_twin(host: str) -> str | None:
    if ip_of(name_of(host)) or "." not in host:
        return None
    return host.removeprefix("www.") if host.startswith("www.") else f"www.{host}"


@lru_cache(maxsize=4096)
def registrable_domain(host: str) -> str:
    """`example.co.uk` for `shop.example.co.uk:8080`. An IP address is its own domain."""
    name = name_of(host)
    return name if ip_of(name) else _suffixes().privatesuffix(name) or name


def looks_like_host(host: str) -> bool:
    """Whether a bare word such as `example.com` is a host, unlike `report.pdf` or `Total`."""
    name = name_of(host).rstrip(".")
    if ip_of(name) or is_loopback(host):
        return True
    if "." not in name:
        return False
    return (
        name.rpartition(".")[2] in _PRIVATE_ENDINGS
        or _suffixes().publicsuffix(name, accept_unknown=False) is not None
    )


@cache
def _suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList  # Parsing the list takes 30 ms.

    return PublicSuffixList()
