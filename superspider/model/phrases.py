"""Text as a reader should see it."""

import re
from urllib.parse import unquote

from ada_url import idna_to_unicode

_ESCAPED_LETTERS = re.compile(r"(?:%[89A-Fa-f][0-9A-Fa-f])+")


def readable(text: str) -> str:
    """Addresses with the letters of their own script: /köln, not /k%C3%B6ln."""

    def unescaped(found: re.Match[str]) -> str:
        letters = unquote(found[0])
        # Invisible characters could disguise an address.
        return letters if letters.isprintable() and "\ufffd" not in letters else found[0]

    return _ESCAPED_LETTERS.sub(unescaped, text)


def readable_origin(origin: str) -> str:
    """https://köln.example, not https://xn--kln-sna.example."""
    scheme, _, host = origin.partition("://")
    name, colon, port = host.partition(":")
    return f"{scheme}://{idna_to_unicode(name)}{colon}{port}" if "xn--" in name else origin


def clipped(text: str, most: int) -> str:
    """Shortened between words, or between the parts of an address."""
    if len(text) <= most:
        return text
    kept = re.sub(r"[^\s/?&_-]*$", "", text[:most]) or text[:most]
    return f"{kept.rstrip(' ,;:|–-')}…"
