"""Read a sitemap: XML, an index, RSS, Atom or plain text, each perhaps gzipped.

The XML is parsed strictly, since a lenient parser silently mangles `?a=1&b=2`. What was read
before a fault is kept.
"""

import json
import zlib
from dataclasses import dataclass, field
from typing import NamedTuple
from xml.parsers import expat

from superspider.extract import sitemap_extensions as extensions
from superspider.inputs.config.model import MB
from superspider.model.urls.address import absolute

MAX_BYTES = 100 * MB
MAX_ENTRIES = 500_000
_MAX_DEPTH = 100
_MAX_ALTERNATES = 1000
_MAX_FAULTS = 50
_IGNORED = ("priority", "changefreq")

_FORMATS = {"urlset": "xml", "sitemapindex": "index", "rss": "rss", "feed": "atom", "RDF": "rss"}
_ENTRIES = {"xml": "url", "index": "sitemap", "rss": "item", "atom": "entry"}
_DATES = ("lastmod", "pubDate", "updated")


class Entry(NamedTuple):
    written: str
    address: str | None
    lastmod: str | None = None
    alternates: tuple[tuple[str, str], ...] = ()
    """Each hreflang code with its href."""


class Fault(NamedTuple):
    kind: str
    """namespace or extension."""
    entries: int
    example: str


@dataclass
class Sitemap:
    format: str | None = None
    """xml, index, rss, atom or text. None if it is no sitemap."""
    entries: list[Entry] = field(default_factory=list)
    size_bytes: int = 0
    problem: str | None = None
    has_ignored_fields: bool = False
    faults: dict[str, Fault] = field(default_factory=dict)
    """By the sentence that describes each."""
    foreign: bool = False
    """It is some other kind of file, so it hides no entries."""


class _Refused(Exception):
    pass


class _Foreign(_Refused):
    pass


def read_sitemap(body: bytes) -> Sitemap:
    sitemap = Sitemap()
    if body.startswith(b"\x1f\x8b"):
        body = _gunzip(body, sitemap)
    sitemap.size_bytes = len(body)
    content = body.removeprefix(b"\xef\xbb\xbf").lstrip()
    try:
        if content[:14].lower().startswith((b"<!doctype html", b"<html")):
            raise _Foreign("it is an HTML page")
        if b"<" in content[:4]:
            _XmlReader(sitemap).read(content)
        else:
            _read_text(body, sitemap)
    except expat.ExpatError as error:
        line = error.lineno + body.count(b"\n", 0, len(body) - len(content))
        sitemap.problem = (
            sitemap.problem or f"bad XML at line {line}: {expat.ErrorString(error.code)}"
        )
    except (_Refused, LookupError, ValueError) as error:  # The last two: an encoding expat lacks.
        sitemap.foreign = isinstance(error, _Foreign) and not sitemap.problem
        sitemap.problem = sitemap.problem or str(error)
    return sitemap


def _gunzip(body: bytes, sitemap: Sitemap) -> bytes:
    unpacked = bytearray()
    try:
        while body.startswith(b"\x1f\x8b") and not sitemap.problem:
            member = zlib.decompressobj(16 + zlib.MAX_WBITS)
            unpacked += member.decompress(body, MAX_BYTES + 1 - len(unpacked))
            body = member.unused_data
            if len(unpacked) > MAX_BYTES:
                sitemap.problem = f"it unpacks to over {MAX_BYTES // MB} MB"
            elif not member.eof:
                sitemap.problem = "the gzip file is cut off"
    except zlib.error:
        sitemap.problem = "the gzip file is corrupt"
    return bytes(unpacked)


def _add(
    sitemap: Sitemap, written: str, lastmod: str | None = None, *alternates: tuple[str, str]
) -> None:
    if len(sitemap.entries) >= MAX_ENTRIES:
        raise _Refused(f"it has over {MAX_ENTRIES:,} entries")
    sitemap.entries.append(Entry(written, absolute(written), lastmod, alternates))


def _read_text(body: bytes, sitemap: Sitemap) -> None:
    text = body.decode(json.detect_encoding(body), errors="replace").replace("\r", "\n")
    lines = text.split("\n", 2 * MAX_ENTRIES + 2)
    if sitemap.problem:
        lines.pop()  # The last line may be half an address.
    written = [line.strip() for line in lines if line.strip()]
    if not any(absolute(line) for line in written[:10]):
        raise _Foreign("it is not a sitemap, a feed or a list of URLs")
    sitemap.format = "text"
    for line in written:
        _add(sitemap, line)


class _XmlReader:
    """Only an entry's direct children in its own namespace count, so `image:loc` lists nothing."""

    def __init__(self, sitemap: Sitemap) -> None:
        self._sitemap = sitemap
        self._depth = 0
        self._entry_depth = 0
        self._entry_namespace = ""
        self._values: dict[str, str] = {}
        self._alternates: list[tuple[str, str]] = []
        self._text: list[str] = []
        self._extension: dict[str, str] | None = None
        """The values so far of the <image>, <video> or <news> that is open."""
        self._entry_faults: dict[str, str] = {}
        self._images = self._news = 0

    def read(self, content: bytes) -> None:
        parser = expat.ParserCreate(namespace_separator=" ")
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._text.append
        parser.EntityDeclHandler = self._refuse_entity
        parser.Parse(content, True)

    def _refuse_entity(self, *_: object) -> None:
        raise _Refused("it declares XML entities, which are not expanded")

    def _start(self, qualified: str, attributes: dict[str, str]) -> None:
        namespace, _, name = qualified.rpartition(" ")
        self._depth += 1
        self._text.clear()
        if self._depth == 1:
            self._sitemap.format = _FORMATS.get(name)
        if self._sitemap.format is None:
            raise _Foreign(f"it is not a sitemap or a feed: its root is <{name[:50]}>")
        is_root = self._depth == 1 and self._sitemap.format in ("xml", "index")
        if is_root and (fault := extensions.namespace_fault(name, namespace)):
            self._sitemap.faults[fault] = Fault("namespace", 1, "")
        if self._is_extension(name):
            self._extension = {}
        if self._depth > _MAX_DEPTH:
            raise _Refused(f"its XML nests over {_MAX_DEPTH} deep")
        if not self._entry_depth and self._depth <= 3 and name == _ENTRIES[self._sitemap.format]:
            self._entry_depth, self._entry_namespace, self._values = self._depth, namespace, {}
            self._alternates = []
        elif self._sitemap.format == "xml" and name == "link" and "hreflang" in attributes:
            if attributes.get("rel") == "alternate" and len(self._alternates) < _MAX_ALTERNATES:
                self._alternates.append(
                    (attributes["hreflang"].strip(), attributes.get("href", ""))
                )
        elif (
            self._sitemap.format == "atom"
            and self._is_field(namespace)
            and name == "link"
            and attributes.get("rel", "alternate") == "alternate"
        ):
            self._values.setdefault("href", attributes.get("href", "").strip())

    def _end(self, qualified: str) -> None:
        namespace, _, name = qualified.rpartition(" ")
        if self._extension is not None and self._is_extension(name):
            self._close_extension(name, namespace, self._extension)
        elif self._extension is not None:
            self._extension.setdefault(name, "".join(self._text).strip())
        elif self._is_field(namespace):
            self._values.setdefault(name, "".join(self._text).strip())
        elif self._depth == self._entry_depth:
            key = {"atom": "href", "rss": "link"}.get(self._sitemap.format or "", "loc")
            lastmod = next(filter(None, map(self._values.get, _DATES)), None)
            _add(self._sitemap, self._values.get(key, ""), lastmod, *self._alternates)
            self._sitemap.has_ignored_fields |= not self._values.keys().isdisjoint(_IGNORED)
            self._count_faults(self._values.get(key, ""))
            self._entry_depth = self._images = 0
        self._depth -= 1

    def _is_extension(self, name: str) -> bool:
        is_child = self._entry_depth > 0 and self._depth == self._entry_depth + 1
        return is_child and self._sitemap.format == "xml" and name in extensions.EXTENSIONS

    def _close_extension(self, name: str, namespace: str, values: dict[str, str]) -> None:
        self._extension = None
        self._images += name == "image"
        self._news += name == "news"
        faults = list(extensions.faults_in(name, values))
        if self._images > extensions.MOST:
            faults.append(f"A page has over {extensions.MOST:,} images")
        if name == "news" and self._news > extensions.MOST:
            faults.append(f"The file has over {extensions.MOST:,} news entries")
        self._entry_faults.update(dict.fromkeys(faults, "extension"))
        if fault := extensions.namespace_fault(name, namespace):
            self._entry_faults[fault] = "namespace"

    def _count_faults(self, entry: str) -> None:
        known = self._sitemap.faults
        for text, kind in self._entry_faults.items():
            if text in known or len(known) < _MAX_FAULTS:
                so_far = known.get(text, Fault(kind, 0, entry))
                known[text] = so_far._replace(entries=so_far.entries + 1)
        self._entry_faults.clear()

    def _is_field(self, namespace: str) -> bool:
        is_child = self._entry_depth > 0 and self._depth == self._entry_depth + 1
        return is_child and namespace == self._entry_namespace
