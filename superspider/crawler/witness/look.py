"""What an answer looks like from outside, so that a run of like answers can be noticed."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from urllib.parse import quote

from superspider.extract.challenge import bot_challenge, raw_title
from superspider.model.facts.crawl import REDIRECT_CODES, Cut, Fetch
from superspider.model.urls.address import path_of, resolve, target_of

_TOKEN = re.compile(rb"\b[\w-]*\d[\w-]*")
"""A request's id, or the time."""
_COMPARED_BYTES = 100_000
_STAND_IN = re.compile(
    r"maint[ae]n|mantenim|manuten|wartung|onderhoud|unavailable|be (?:right )?back|back soon"
    r"|access denied|blocked|captcha|verif|too many|log ?in|sign ?in",
    re.IGNORECASE,
)
_LOGIN = re.compile(r"log[-_]?[io]n|sign[-_]?in|auth|sso|saml|session|anmeld|connexion", re.I)


class Kind(Enum):
    PAGE = auto()
    FILE = auto()
    """Files often still work while the pages do not, so they prove nothing."""
    REDIRECT = auto()
    MISSING = auto()
    REFUSED = auto()
    FAILED = auto()
    SILENT = auto()


@dataclass
class Look:
    kind: Kind
    address: str
    key: str = ""
    """A page's title, or a redirect's target without its query."""
    size: int = 0
    body: bytes = field(default=b"", repr=False)

    def resembles(self, other: "Look") -> bool:
        """Roughly: by its kind, its key and its size."""
        is_near = abs(self.size - other.size) <= 100 + self.size // 50
        return is_near and self.key == other.key and self.kind is other.kind

    def repeats(self, other: "Look") -> bool:
        """It is the same answer, given for another address."""
        return self.resembles(other) and self.address != other.address and self.gist == other.gist

    @property
    def may_stand_in(self) -> bool:
        """Its title is one that maintenance, ban and login pages have. It is only a hint."""
        return self.kind is Kind.PAGE and _STAND_IN.search(self.key) is not None

    @property
    def leads_to_login(self) -> bool:
        return self.kind is Kind.REDIRECT and _LOGIN.search(self.key) is not None

    @cached_property
    def gist(self) -> int:
        """A hash of the body without what differs from one request to the next."""
        body, target = self.body[:_COMPARED_BYTES], target_of(self.address)
        for echo in (quote(target, safe=""), target) if target != "/" else ():
            body = body.replace(echo.encode(), b"")
        return hash(_TOKEN.sub(b"", body))


def look_of(address: str, response: Fetch, body: bytes) -> Look:
    status = response.status_code
    if status is None:
        return Look(Kind.SILENT, address)
    if status in REDIRECT_CODES:
        target = resolve(address, response.header("location") or "") or ""
        return Look(Kind.REDIRECT, address, target.partition("?")[0])
    if status in (404, 410):
        return Look(Kind.MISSING, address)
    if 400 <= status < 500 or bot_challenge(response, body):
        return Look(Kind.REFUSED, address)
    if status >= 500 or response.cut is Cut.BROKEN_OFF:
        return Look(Kind.FAILED, address)
    if response.kind != "html":
        return Look(Kind.FILE, address)
    title, path = raw_title(body), path_of(address)
    size = response.size_bytes or len(body)  # After a 304 there is no body.
    return Look(Kind.PAGE, address, title.replace(path, "") if path != "/" else title, size, body)


def in_words(look: Look, response: Fetch, body: bytes) -> str:
    """To follow "a page that had worked"."""
    if look.kind is Kind.SILENT:
        return f"gives no answer ({response.status})"
    if look.kind is Kind.REDIRECT:
        return f"redirects to {look.key}"
    if vendor := bot_challenge(response, body):
        return f"gives a bot challenge ({vendor})"
    if look.kind is Kind.PAGE:
        return "gives the same stand-in page as other URLs" + f" (“{look.key}”)" * bool(look.key)
    return f"answers {response.outcome}"
