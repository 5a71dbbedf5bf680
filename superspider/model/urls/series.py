"""The addresses of one list: its numbered pages, and its other orders."""

import re

from superspider.model.urls.address import parameters_of

_DIGITS = re.compile(r"\d+")
_PAGE_WORDS = "page|pagina|seite|strona|strana|sayfa|sida|side|oldal|halaman|trang"
_PAGE_IN_PATH = re.compile(rf"(?<=/)(?:{_PAGE_WORDS})[-_/]?\d+(?:\.html?|/)?$", re.IGNORECASE)
# A prefix names one of a page's lists, as in Webflow's 3f2a9c1e_page and WordPress's query-7-page.
PAGE_PARAMETER = re.compile(
    rf"(?:(?!.*per[_-]page)(?:[\w-]+[_-]|current)?page|{_PAGE_WORDS}|paged|pg|pagen_\d+"
    r"|page_?(?:no|num|number|index)|offset|(?:limit)?start)=\d+",
    re.IGNORECASE,
)
_NUMBER_ADDED = re.compile(r"[/?&_,-]*(?:[a-z]{1,6}[=/_-]?)?[12](?:/|\.html?)?")
_ENDING = re.compile(r"(?:/|\.html?)$")
SORTING = re.compile(
    r"(?:product_list_)?(?:sort|order)(?:_?(?:by|dir))?|dir|view|per_?page|page_?size|limit",
    re.IGNORECASE,
)


def _numbering(address: str, parameter: str | None) -> list[str]:
    return [
        piece
        for piece in parameters_of(address)
        if PAGE_PARAMETER.fullmatch(piece)
        or (piece.partition("=")[0] == parameter and piece.partition("=")[2].isdecimal())
    ]


def page_number(address: str, parameter: str | None = None) -> int | None:
    """An offset gives 1 for the first page, and else None, as the page's size is unknown.

    `parameter` is one that this site is known to number pages with, besides the usual ones.
    """
    written = next(iter(_numbering(address, parameter)), None)
    if written is None and (in_path := _PAGE_IN_PATH.search(address.partition("?")[0])):
        written = in_path[0]
    if written is None:
        return None
    number = int(_DIGITS.findall(written)[-1][:9])
    if written.lower().startswith(("offset", "start", "limitstart")):
        return None if number else 1
    return number


def series_of(address: str, parameter: str | None = None) -> str | None:
    """The address without its page number; None if it has none."""
    numbering = _numbering(address, parameter)
    path, numbered = _PAGE_IN_PATH.subn("", address.partition("?")[0])
    if not numbered and not numbering:
        return None
    kept = [piece for piece in parameters_of(address) if piece not in numbering]
    return path + ("?" + "&".join(kept) if kept else "")


def is_next_page(address: str, other: str) -> bool:
    """Whether the other address continues this one, rather than being the next post."""
    if series := series_of(other):
        return _ENDING.sub("", series) == _ENDING.sub("", series_of(address) or address)
    if _DIGITS.split(address) == _DIGITS.split(other):
        pairs = zip(_DIGITS.findall(address), _DIGITS.findall(other), strict=True)
        return [int(b[:9]) - int(a[:9]) for a, b in pairs if a != b] == [1]
    stem = _ENDING.sub("", address)
    added = other.removeprefix(address if other.startswith(address) else stem)
    return other.startswith(stem) and _NUMBER_ADDED.fullmatch(added) is not None


def only_sorts(address: str, plain: str) -> bool:
    """Whether it is the plain list in another order, layout or length."""
    added = set(parameters_of(address)) - set(parameters_of(plain))
    return (
        address.partition("?")[0] == plain.partition("?")[0]
        and bool(added)
        and all(SORTING.fullmatch(piece.partition("=")[0]) for piece in added)
    )
