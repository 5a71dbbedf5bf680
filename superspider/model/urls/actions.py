"""Recognise the links that do something, which a crawler with a login must not follow."""

import re
from urllib.parse import unquote_plus

from superspider.model.urls.address import target_of

_LEAVE = r"(?:log|sign) ?(?:out|off)|abmelden|(?:se )?d[eé]conne\w+|cerrar sesi[oó]n|unsubscribe"
_DESTROY = r"delete|remove|destroy|trash"
_CART = r"(?:shopping )?(?:cart|basket|bag|wishlist)"
_CHANGE = r"add|change|clear|empty|update"
# Each part of the address is matched alone, as words: /api/deleteOrder is "api", "delete order".
_PART = re.compile(
    rf"(?:\w+ ){{0,2}}(?:{_LEAVE})(?: \w+)?|(?:\w+ )?(?:{_DESTROY})(?: \w+){{0,2}}"
    rf"|(?:\w+ )?(?:{_CHANGE}) ?(?:to ?)?{_CART}(?: \w+)?|{_CART} (?:{_CHANGE})(?: \w+)?"
)
_ANCHOR = re.compile(
    rf"(?:{_LEAVE})(?: .{{0,30}})?|(?:{_CHANGE}) (?:to )?(?:my |your )?{_CART}"
    rf"|(?:{_DESTROY})(?: (?:this|my|all|from|account|comment|item|post|permanently)\b.{{0,20}})?"
)


def changes_state(address: str, anchor: str = "") -> bool:
    """Whether following the link may log out, delete something or change a cart."""
    parts = [_words(part) for part in re.split(r"[/?&=.;:]", unquote_plus(target_of(address)))]
    in_cart = any(re.fullmatch(_CART, part) for part in parts)
    return (
        any(map(_PART.fullmatch, parts))
        or (in_cart and any(re.match(rf"(?:{_CHANGE})\b", part) for part in parts))
        or _ANCHOR.fullmatch(_words(anchor)) is not None
    )


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()))
