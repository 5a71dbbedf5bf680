"""What asking a host for its robots.txt came to, and what follows for its addresses."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from pathlib import Path

from superspider.model.errors import InputError
from superspider.model.robots.parser import MAX_BYTES, OUR_AGENT, RobotsTxt, Verdict

MAX_REDIRECTS = 5


class RobotsState(StrEnum):
    FOUND = "found"
    SUBSTITUTE = "substitute"
    MISSING = "missing"
    """4xx other than 429, or too many redirects: everything is allowed."""
    UNREACHABLE = "unreachable"
    """5xx, 429 or no complete answer: nothing is allowed (RFC 9309 section 2.3.1.4)."""
    HOST_DOWN = "host_down"
    """No connection could be made, so no address of the host can answer either."""
    NOT_READ = "not_read"
    """It is on, or redirects to, a host that the crawl may not contact."""


@dataclass(frozen=True)
class RobotsFile:
    origin: str
    state: RobotsState
    status_code: int | None = None
    problem: str | None = None
    body: bytes = b""

    @cached_property
    def parsed(self) -> RobotsTxt:
        return RobotsTxt(self.body)

    @cached_property
    def our_delay(self) -> float:
        return self.parsed.crawl_delay(OUR_AGENT)

    def verdict(self, address: str, agent: str) -> Verdict | None:
        """None when the file was not seen, so that nothing is known."""
        if self.state in (RobotsState.HOST_DOWN, RobotsState.NOT_READ):
            return None
        if self.state is RobotsState.UNREACHABLE:
            return Verdict(False)
        return self.parsed.verdict(address, agent)


def read_draft(path: Path) -> bytes:
    """A local robots.txt. In another encoding it would silently match nothing, here or live."""
    try:
        with path.open("rb") as file:
            body = file.read(MAX_BYTES + 4) + file.readline(MAX_BYTES)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    for number, line in enumerate(body.splitlines(), 1):
        try:
            line.partition(b"#")[0].decode()
        except UnicodeDecodeError:
            raise InputError(
                f"Line {number} of {path} is not UTF-8, which search engines require. "
                "Save the file as UTF-8."
            ) from None
    return body


def state_for(status_code: int) -> RobotsState:
    if 200 <= status_code < 300:
        return RobotsState.FOUND
    if status_code == 429 or status_code >= 500:
        return RobotsState.UNREACHABLE
    return RobotsState.MISSING
