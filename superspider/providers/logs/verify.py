"""Say of each client that names a bot whether it is that bot."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from ipaddress import ip_network
from typing import NamedTuple

from superspider.model.facts.logs import Standing
from superspider.model.robots.bots import BOTS
from superspider.providers.logs.ranges import Network, Ranges, fetch_ranges

_PROXIES = Ranges(
    map(ip_network, "10.0.0.0/8 127.0.0.0/8 172.16.0.0/12 192.168.0.0/16 ::1 fc00::/7".split())
)
_TOO_MANY_TO_BE_FAKES = 50
_OPERATORS = {bot.name: bot.operator for bot in BOTS}


class Client(NamedTuple):
    bot: str
    address: str
    hits: int


class Verifier:
    def __init__(
        self, given: Mapping[str, Mapping[str | None, list[Network]]], fetches: bool
    ) -> None:
        """`given` has the ranges of each of the user's files."""
        self._given, self._fetches = given, fetches
        self.notes: list[str] = []

    def __bool__(self) -> bool:
        return bool(self._given) or self._fetches

    def standings(self, clients: list[Client]) -> dict[Client, Standing]:
        """A client that is left out stays claimed."""
        ranges = {bot: Ranges(networks) for bot, networks in self._networks(clients).items()}
        held = {c: ranges[c.bot].holds(c.address) for c in clients if c.bot in ranges}
        checked = {client: is_in for client, is_in in held.items() if is_in is not None}
        if unchecked := sorted({client.bot for client in clients} - ranges.keys()):
            self.notes.append(
                f"With no ranges for them, these stay claimed: {', '.join(unchecked)}."
            )
        are_many = sum(client.hits for client in checked) >= _TOO_MANY_TO_BE_FAKES
        are_ours = all(_PROXIES.holds(client.address) for client in checked)
        if held and not any(checked.values()) and (are_many or are_ours):
            self.notes.append(
                "No hit came from a bot's own ranges. The log seems to hold a proxy's address and"
                " not the client's, so all hits stay claimed."
            )
            return {}
        return {
            c: Standing.VERIFIED if is_in else Standing.IMPOSTOR for c, is_in in checked.items()
        }

    def _networks(self, clients: list[Client]) -> dict[str, list[Network]]:
        known: dict[str, list[Network]] = defaultdict(list)
        for name, by_bot in self._given.items():
            for bot, networks in by_bot.items():
                for owner in [bot] if bot else self._owners(name, Ranges(networks), clients):
                    known[owner] += networks
        wanted = {client.bot for client in clients} - known.keys()
        for bot, fetched in fetch_ranges(wanted) if self._fetches else ():
            if isinstance(fetched, str):
                self.notes.append(f"The ranges of {bot} are not known: {fetched}.")
            else:
                known[bot] = fetched
        return known

    def _owners(self, name: str, ranges: Ranges, clients: list[Client]) -> list[str]:
        """For a file that does not say whose ranges it has: the bots that came from them."""
        inside: Counter[str] = Counter()
        for client in clients:
            inside[client.bot] += client.hits * bool(ranges.holds(client.address))
        if not (inside := +inside):
            self.notes.append(
                f"{name} was not used: it names no bot, and none came from its ranges."
            )
            return []
        operator = _OPERATORS[inside.most_common(1)[0][0]]
        owners = [bot for bot in inside if _OPERATORS[bot] == operator]
        self.notes.append(f"{name} names no bot. Its ranges were taken for {', '.join(owners)}'s.")
        return owners
