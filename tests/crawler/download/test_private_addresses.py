"""The guard, with a made-up DNS. Nothing here opens a connection."""

import asyncio
import socket

import pytest

from superspider.crawler.download.private_addresses import PrivateAddress, PrivateAddressResolver

PUBLIC = "93.184.215.14"
PRIVATE = [
    "10.0.0.5",
    "127.0.0.1",
    "169.254.0.7",
    "192.168.1.1",
    "100.64.0.1",
    "0.0.0.0",
    "::1",
    "fd00::1",
    "fe80::1",
    "::ffff:10.0.0.5",
    "64:ff9b::a00:5",
    "64:ff9b:1::a00:5",
    "fec0::1",
    "::10.0.0.5",
    "::ffff:0:a00:5",
]


class FakeDns:
    def __init__(self, records):
        self.records = records

    async def resolve(self, host, port=0, family=0):
        ips = self.records.get(host, [host] if host[0].isdigit() else None)
        if ips is None:
            raise socket.gaierror(socket.EAI_NONAME, "unknown")
        return [{"hostname": host, "host": ip, "port": port} for ip in ips]


def reaches(guard, host, proxy=False):
    async def connect():
        await guard.check(host, is_proxied=proxy)
        if not proxy and host[0].isalpha():
            name, _, port = host.partition(":")
            await guard.resolve(name, int(port or 443))

    try:
        asyncio.run(connect())
    except PrivateAddress:
        return False
    return True


def guard_for(records, start="site.test", proxy=False, **options):
    guard = PrivateAddressResolver(FakeDns(records), {start: None}, lambda *_: None, **options)
    assert reaches(guard, start, proxy)
    return guard


@pytest.mark.parametrize("ip", PRIVATE)
def test_a_public_crawl_reaches_no_private_address(ip):
    guard = guard_for({"site.test": [PUBLIC], "evil.test": [PUBLIC, ip], "fine.test": [PUBLIC]})
    assert not reaches(guard, "evil.test")
    assert not reaches(guard, f"[{ip}]" if ":" in ip else ip)
    assert reaches(guard, "fine.test")


def test_the_start_host_cannot_turn_private():
    records = {"site.test": [PUBLIC]}
    guard = guard_for(records)
    records["site.test"] = ["127.0.0.1"]
    assert not reaches(guard, "site.test")
    assert not reaches(guard, "site.test:6379")


def test_nor_can_it_across_a_resume():
    guard = PrivateAddressResolver(
        FakeDns({"site.test": ["127.0.0.1"]}), {"site.test": True}, lambda *_: None
    )
    assert not reaches(guard, "site.test")


def test_an_intranet_crawl_reaches_its_neighbours_but_nothing_link_local():
    guard = guard_for({"site.test": ["10.0.0.1"], "wiki.test": ["10.0.0.2"]})
    assert reaches(guard, "wiki.test")
    assert not reaches(guard, "169.254.0.7")


def test_an_override_opens_only_its_own_host():
    guard = guard_for({"other.test": ["10.0.0.1"]}, overrides=["site.test:10.0.0.1"])
    assert not reaches(guard, "other.test")
    assert not reaches(guard, "10.0.0.1")


def test_a_proxy_is_not_asked_for_private_hosts():
    guard = guard_for({"proxy.test": ["10.0.0.1"], "evil.test": ["10.0.0.2"]}, proxy=True)
    assert not reaches(guard, "proxy.test")  # A link to it is a link like any other.
    assert not any(
        reaches(guard, host, proxy=True) for host in ("evil.test", "localhost", "10.0.0.1")
    )
