"""The addresses that each bot comes from: read from the user's files, or fetched."""

import json
import os
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from ipaddress import IPv4Network, IPv6Network, collapse_addresses, ip_network
from pathlib import PurePosixPath
from typing import Any

from superspider.model.errors import InputError
from superspider.model.robots.bots import BOTS
from superspider.model.urls.hosts import ip_of

Network = IPv4Network | IPv6Network
MIRROR = "SUPERSPIDER_BOT_RANGES_URL"
_ADDRESS = re.compile(
    r"(?<![\w.:])(?:[\d.]{7,15}|[\da-fA-F:]*:[\da-fA-F:]*:[\da-fA-F:.]*)(?:/\d+)?"
)


class Ranges:
    def __init__(self, networks: Iterable[Network]) -> None:
        given = list(networks)
        self._by_version: dict[int, tuple[list[int], list[int]]] = {}
        for version in (4, 6):
            joined: list[Any] = [network for network in given if network.version == version]
            joined = list(collapse_addresses(joined))
            self._by_version[version] = [int(n[0]) for n in joined], [int(n[-1]) for n in joined]

    def holds(self, client: str) -> bool | None:
        """None for what is no IP address."""
        if (ip := client_ip(client)) is None:
            return None
        firsts, lasts = self._by_version[ip.version]
        place = bisect_right(firsts, int(ip))
        return bool(place) and int(ip) <= lasts[place - 1]


def client_ip(client: str) -> Any:
    """It may be logged with its port."""
    ip = ip_of(client) or ip_of(client.rpartition(":")[0].strip("[]"))
    return getattr(ip, "ipv4_mapped", None) or ip


def read_ranges(name: str, text: str, bot: str | None = None) -> dict[str | None, list[Network]]:
    """By bot. Those under None are in a file that does not say whose they are.

    The bot is `bot`, or is named beside a range, above it, or by the file's own name.
    """
    found: dict[str | None, list[Network]] = defaultdict(list)
    stem = PurePosixPath(name).stem.lower()
    by_file = [each.name for each in BOTS if PurePosixPath(each.ranges or "").stem == stem]
    usual = [bot] if bot else by_file or bots_named(stem)
    for label, written in _entries(text):
        with suppress(ValueError):
            network = ip_network(written, strict=False)
            for owner in (not bot and bots_named(label)) or usual or [None]:  # type: ignore[list-item]
                found[owner].append(network)
    if not found:
        raise InputError(f"{name} holds no address range, such as 66.249.64.0/27.")
    return found


def bots_named(text: str) -> list[str]:
    """By their own names, or else by their operator's."""
    words = set(re.findall("[a-z]+", text.lower())) | set(re.findall("[a-z-]+", text.lower()))
    own = [bot.name for bot in BOTS if bot.name.lower() in words]
    return own or [bot.name for bot in BOTS if bot.operator.lower() in words and bot.ranges]


def fetch_ranges(bots: Iterable[str]) -> Iterator[tuple[str, list[Network] | str]]:
    """For each bot whose operator publishes them: its ranges, or why they are not known."""
    import httpx2

    def fetch(address: str) -> list[Network] | str:
        if mirror := os.environ.get(MIRROR):
            address = f"{mirror.rstrip('/')}/{address.partition('://')[2]}"
        try:
            reply = httpx2.get(address, timeout=20, follow_redirects=True).raise_for_status()
            return read_ranges("The reply", json.dumps(reply.json()), "it")["it"]
        except httpx2.HTTPStatusError as error:
            return f"{address} answered {error.response.status_code}"
        except (httpx2.HTTPError, httpx2.InvalidURL):
            return f"{address} could not be reached"
        except (InputError, ValueError):
            return f"{address} holds no ranges"

    wanted = {bot.name: bot.ranges for bot in BOTS if bot.name in bots and bot.ranges}
    with ThreadPoolExecutor() as threads:
        replies = {address: threads.submit(fetch, address) for address in {*wanted.values()}}
    return ((bot, replies[address].result()) for bot, address in wanted.items())


def _entries(text: str) -> Iterator[tuple[str, str]]:
    """Each range, with the words that go with it."""
    try:
        yield from _in_json(json.loads(text), "")
    except (ValueError, RecursionError):
        heading = ""
        for line in text.splitlines():
            ranges = _ADDRESS.findall(line.partition("#")[0])
            heading = line if not ranges and bots_named(line) else heading
            yield from ((line if bots_named(line) else heading, each) for each in ranges)


def _in_json(value: Any, label: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield label, value.strip()
    elif isinstance(value, list):
        for inner in value:
            yield from _in_json(inner, label)
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from _in_json(inner, key if bots_named(key) else label)
