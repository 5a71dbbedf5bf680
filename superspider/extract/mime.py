"""What kind of thing a response is. The Content-Type decides, as in a browser."""

import re

_CHARSET = re.compile(r""";\s*charset=\s*["']?([^\s;,"']+)""", re.IGNORECASE)
_UNKNOWN = ("", "unknown/unknown", "application/unknown", "*/*")
# The openings by which WHATWG MIME Sniffing knows HTML that came with no type.
_HTML = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*<(?:!--|(?:!doctype html|html|head|script|iframe|h1|div|font|table|a"
    rb"|style|title|b|body|br|p)[\s>])",
    re.IGNORECASE,
)


def charset_of(content_type: str | None) -> str | None:
    found = _CHARSET.search(content_type or "")
    return found[1] if found else None


def kind_of(content_type: str | None, opening: bytes = b"") -> str:
    essence = re.split("[;,]", content_type or "", maxsplit=1)[0].strip().lower()
    family, slash, subtype = essence.partition("/")
    if essence in _UNKNOWN or not slash:
        return "html" if _HTML.match(opening) else "unknown"
    if essence in ("text/html", "application/xhtml+xml"):
        return "html"
    if family in ("image", "font"):
        return family
    if family in ("audio", "video"):
        return "media"
    if subtype.endswith(("javascript", "ecmascript")):
        return "javascript"
    if subtype in ("css", "pdf"):
        return subtype
    if "font" in subtype:
        return "font"
    return "xml" if subtype == "xml" or subtype.endswith("+xml") else "other"
