"""Turn what a page or a person wrote into an address.

An *address* is an http(s) URL as the WHATWG standard serialises it, with no fragment and no
login. The functions that take one rely on that form and so can slice instead of parsing.
"""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from urllib.parse import unquote

from ada_url import URL, join_url

from superspider.model.urls.hosts import is_loopback

TRACKING_PARAMETERS = tuple(
    "utm_* gclid gbraid wbraid gad_source srsltid fbclid msclkid mc_cid mc_eid _ga _gl".split()
)
_HAS_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)


def join(base: str, href: str) -> str | None:
    """The URL that a browser makes of `href`, of any scheme; None if it makes none."""
    try:
        return join_url(base, href)
    except ValueError:
        return None


def resolve(base: str, href: str) -> str | None:
    """The address that `href` names; None if it is not an http(s) URL."""
    url = join(base, href)
    if url is None or not url.startswith(("http://", "https://")):
        return None
    url = url.partition("#")[0]
    if "@" in url:
        scheme, _, authority, rest = url.split("/", 3)
        url = f"{scheme}//{authority.rpartition('@')[2]}/{rest}"
    return url


def absolute(url: str) -> str | None:
    """The address of a URL that must name its own scheme and host."""
    return resolve("about:blank", url)


def typed(text: str) -> tuple[str, str | None] | None:
    """The address that a person means by `text`, and the `user:password` written in it."""
    text = text.strip()
    try:
        if not _HAS_SCHEME.match(text):
            text = text.removeprefix("//")
            if text.startswith(("/", "\\", ".")):
                return None
            guess = URL(f"http://{text}")
            secure = URL(f"https://{text}")
            plain = secure.port or (is_loopback(guess.hostname) and guess.port != "443")
            text = guess.href if plain else secure.href
        url = URL(text)
    except ValueError:
        return None
    address = absolute(url.href)
    if address is None:
        return None
    has_login = url.username or url.password
    return address, f"{unquote(url.username)}:{unquote(url.password)}" if has_login else None


def host_of(address: str) -> str:
    """The host, with its port unless that is the scheme's default."""
    return address.split("/", 3)[2]


def origin_of(address: str) -> str:
    return address[: address.index("/", 8)]


def target_of(address: str) -> str:
    """The path and query, as they go on the wire."""
    return address[address.index("/", 8) :]


def path_of(address: str) -> str:
    return target_of(address).partition("?")[0]


def parameters_of(address: str) -> list[str]:
    """The `name=value` pieces of the query, undecoded."""
    return [piece for piece in address.partition("?")[2].split("&") if piece]


def strip_parameters(address: str, names: Sequence[str]) -> str:
    """Drop the parameters that match a name (`*` is a wildcard), keeping the rest as written."""
    pieces = parameters_of(address)
    kept = [
        piece
        for piece in pieces
        if not any(_is_named(unquote(piece.partition("=")[0]), name) for name in names)
    ]
    if len(kept) == len(pieces):
        return address
    return address.partition("?")[0] + ("?" + "&".join(kept) if kept else "")


def _is_named(parameter: str, name: str) -> bool:
    return fnmatchcase(parameter.lower(), name.lower().replace("[", "[[]"))


def escaped_alike(address: str) -> str:
    """One spelling for addresses that differ only in escapes, as /caf%c3%a9 and /caf%C3%A9."""

    def usual(escape: re.Match[str]) -> str:
        character = unquote(escape[0])
        return character if re.fullmatch(r"[\w~-]", character, re.ASCII) else escape[0].upper()

    return re.sub(r"%[0-9A-Fa-f]{2}", usual, address) if "%" in address else address


def is_absolute(href: str) -> bool:
    return href.lstrip()[:8].lower().startswith(("http://", "https://"))
