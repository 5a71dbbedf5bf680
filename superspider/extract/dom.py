"""Parse a page as a browser does, and resolve the URLs in it."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property, lru_cache, partial
from urllib.parse import quote

import turbohtml
from turbohtml import Document, Element, Namespace

from superspider.extract.flatten import (
    flatten_shadow_trees,
    place_streamed_content,
    show_fallback_page,
)
from superspider.extract.mime import charset_of
from superspider.model.facts.crawl import Fetch
from superspider.model.facts.markup import Note
from superspider.model.urls.address import host_of, join, origin_of, resolve, strip_parameters
from superspider.model.urls.hosts import registrable_domain

PARSER_VERSION = turbohtml.__version__
MAX_ITEMS = 1000
"""Of each kind of element on a page, so that a fact stays small. Counts are not capped."""

_HTML = Namespace.HTML
ROOTED = ("/", "https://", "http://")
"""How an href starts that means the same on every page of an origin."""
_PLAIN_PATH = re.compile(r"[\w.-]", re.ASCII)
# XHTML may close these at once, where the HTML parser would take the rest of the page into them.
_EMPTY_IN_XML = re.compile(rb"<(a|div|h[1-6]|iframe|script|span|style|textarea|title)(\s[^<>]*)?/>")
_NON_ASCII = re.compile(r"[^\x00-\x7f]")
# The WHATWG encodings that Python knows by another name, or only as a subset.
_CODECS = {
    "big5": "big5hkscs",
    "euc-kr": "cp949",
    "iso-8859-8-i": "iso-8859-8",
    "shift_jis": "cp932",
    "windows-874": "cp874",
    "x-mac-cyrillic": "mac-cyrillic",
    "x-user-defined": "cp1252",
    "replacement": "utf-8",
}
_parse = partial(turbohtml.parse, scripting=True, allow_declarative_shadow_roots=False)
_resolve_cached = lru_cache(maxsize=20_000)(resolve)


def parse(body: bytes, content_type: str | None) -> Document:
    if "xhtml" in (content_type or "").lower():
        body = _EMPTY_IN_XML.sub(rb"<\1\2></\1>", body)
    try:
        document = _parse(body, encoding=charset_of(content_type))
    except LookupError:  # A browser ignores a label that it does not know.
        document = _parse(body)
    flatten_shadow_trees(document)
    place_streamed_content(document)
    show_fallback_page(document)
    return document.remove("template")


def codec_of(encoding: str) -> str:
    return _CODECS.get(encoding.lower(), encoding)


def collapse(text: str) -> str:
    return " ".join(text.split())


def in_head(element: Element) -> bool:
    parent = element.parent
    return isinstance(parent, Element) and parent.tag == "head"


class Page:
    """A response and its tree. There is no tree for a PDF or an image, only headers."""

    def __init__(
        self, address: str, response: Fetch, document: Document | None, strip: Iterable[str] = ()
    ) -> None:
        self.address = address
        self.response = response
        self.document = document
        self.encoding = (document.encoding if document else None) or "UTF-8"
        self.notes: list[Note] = []
        self.noted = 0
        """How many notes were made, whether or not they were kept."""
        self._noted: Counter[str] = Counter()
        self._strip = tuple(strip)
        hrefs = (element.attr("href") for element in self.elements("base"))
        declared = next((href for href in hrefs if href is not None), "")
        base = join(address, declared) or address
        self._base = address if base.startswith(("data:", "javascript:")) else base
        self._folder = join(self._base, ".") or self._base
        self._root = join(self._base, "/") or origin_of(address)

    def note(
        self, kind: str, where: Element | int | None, text: str = "", target: str | None = None
    ) -> None:
        self.noted += 1
        self._noted[kind] += 1
        if self._noted[kind] <= MAX_ITEMS:
            line = where.source_line if isinstance(where, Element) else where
            self.notes.append(Note(kind, line, text[:300], target))

    @property
    def resolution(self) -> Hashable:
        """Pages with equal values take an href that starts at the root to the same address."""
        return self._root, origin_of(self.address), self.encoding, self._strip

    def elements(self, *tags: str) -> Iterator[Element]:
        """The HTML elements with these names, in document order."""
        if self.document is None:
            return iter(())
        return (e for e in self.document.iter_elements(tags) if e.namespace is _HTML)

    def select_one(self, selector: str) -> Element | None:
        return self.document.select_one(selector) if self.document else None

    def select(self, selector: str) -> list[Element]:
        return self.document.select(selector) if self.document else []

    def metas(self, *names: str) -> list[Element]:
        return [element for name, element in self._metas if name in names]

    @cached_property
    def _metas(self) -> list[tuple[str, Element]]:
        return [((e.attr("name") or "").strip().lower(), e) for e in self.elements("meta")]

    @cached_property
    def fallbacks(self) -> str:
        """The markup of every <noscript>."""
        return "".join(element.text for element in self.elements("noscript"))

    @cached_property
    def link_elements(self) -> list[tuple[list[str], Element]]:
        """Each <link> with the words of its rel."""
        return [((e.attr("rel") or "").lower().split(), e) for e in self.elements("link")]

    def resolve(self, href: str) -> str | None:
        if not href.isascii():
            href = self._encode_query(href)
        if len(href) > 300:
            return resolve(self._base, href)
        return _resolve_cached(self.base_for(href), href.partition("#")[0] + "#" * ("#" in href))

    def base_for(self, href: str) -> str:
        """As little of the base as will do, so that more pages share a cached answer."""
        if href.startswith(ROOTED):
            return self._root
        return self._folder if _PLAIN_PATH.match(href) and ":" not in href else self._base

    def follow(self, href: str) -> str | None:
        """Resolve a link or a resource, less the parameters that the user strips."""
        address = self.resolve(href)
        if self._strip and address and "?" in address and self.is_own(address):
            return strip_parameters(address, self._strip)
        return address

    def is_own(self, address: str) -> bool:
        host, own = host_of(address), host_of(self.address)
        return host == own or registrable_domain(host) == registrable_domain(own)

    def _encode_query(self, href: str) -> str:
        """Browsers encode a path as UTF-8, but a query in the page's own encoding."""
        path, mark, query = href.partition("#")[0].partition("?")
        if not mark or self.encoding.startswith("UTF-"):
            return href
        codec = codec_of(self.encoding)

        def escape(character: re.Match[str]) -> str:
            encoded = character[0].encode(codec, "xmlcharrefreplace")
            return quote(encoded, safe="" if encoded.startswith(b"&#") else "@[\\]^`{|}")

        return f"{path}?{_NON_ASCII.sub(escape, query)}"
