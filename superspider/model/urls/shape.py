"""What the shape of an address suggests about the page behind it."""

import re

from superspider.model.urls.address import origin_of, parameters_of, path_of, target_of
from superspider.model.urls.series import PAGE_PARAMETER, series_of

_DIGITS = re.compile(r"\d+")
_DATED = re.compile(
    r"calendar|kalender|agenda|[?&/](?:[a-z_-]*date|day|week|month|year|ym)[=/]"
    r"|(?<!\d)\d{4}[-/_](?:0?[1-9]|1[0-2])(?!\d)",
    re.IGNORECASE,
)
_SESSION = re.compile(r"[?&;](?:sid|[a-z]*sess(?:ion)?_?(?:id)?)=", re.IGNORECASE)
_NAMESPACE = re.compile(r"[^:]*/[^/:]+:(?=[^/])(?:[^/]+/(?=.))?")


def pattern_of(address: str) -> str:
    """A label shared by the addresses that one page template is likely to make."""
    segments = path_of(address).strip("/").split("/")
    rest = ["*"] * (len(segments) - 1) if len(segments) < 4 else ["**"]
    path = "/".join([_DIGITS.sub("{n}", segments[0].partition(";")[0]), *rest])
    parameters = parameters_of(address)
    if len(parameters) > 1:
        path += "?*&*"
    elif parameters:
        name, has_value, _ = parameters[0].partition("=")
        path += f"?{name}=*" if has_value else "?*"
    return f"{origin_of(address)}/{path}"


def is_endless(address: str) -> bool:
    """Whether the address holds a date, a session or a page parameter, which never run out."""
    target = target_of(address)
    numbered = any(map(PAGE_PARAMETER.fullmatch, parameters_of(address)))
    return numbered or bool(_DATED.search(target) or _SESSION.search(target))


def can_explode(address: str) -> bool:
    """Whether the address has the shape of a facet, a calendar or a session."""
    parameters = parameters_of(address)
    return (
        len(parameters) > 1
        or any("," in piece or "%2C" in piece for piece in parameters)
        or path_of(address).strip("/").count("/") > 2
        or is_endless(address)
    )


def repeats_itself(address: str) -> bool:
    """Whether the path grew by resolving one relative link again and again: /a/b/a/b/a/b/a/b."""
    segments = [segment for segment in path_of(address).split("/") if segment]
    if len(segments) < 4:
        return False
    words = [segment for segment in segments if not segment.isdigit() and len(segment) > 1]
    return any(words.count(word) > 3 for word in set(words[-4:])) or (
        len(segments) > 12 and len(set(segments)) * 4 <= len(segments)
    )


def family_of(address: str) -> str | None:
    """A label for URLs of one generated kind: /shop/*?colour&size, or a wiki's /wiki/Talk:*.

    None for any other URL, and for a page of a series.
    """
    if "?" not in address:
        namespace = _NAMESPACE.match(path_of(address)) if address.count(":") > 1 else None
        return f"{origin_of(address)}{namespace[0]}*" if namespace else None
    if series_of(address):
        return None
    names = sorted({piece.partition("=")[0][:30] for piece in parameters_of(address)})
    top, *below = path_of(address).strip("/").split("/")
    path = f"{_DIGITS.sub('{n}', top)}/*" if below else top if "." in top else "*"
    return f"{origin_of(address)}/{path}?{'&'.join(names)}" if names else None
