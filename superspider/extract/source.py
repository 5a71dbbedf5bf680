"""What only the source shows. A parser fixes these faults without a trace in the tree."""

import re
from collections import Counter
from functools import lru_cache

import turbohtml
from turbohtml import Token, TokenType

from superspider.extract.dom import Page, codec_of, parse
from superspider.extract.mime import charset_of
from superspider.model.facts.markup import FETCH_LIMIT, Source

_FRAME_TAG = re.compile(r"<(?:[hH][tT][mM][lL]|[hH][eE][aA][dD]|[bB][oO][dD][yY])[\s>/]")
_META_CHARSET = re.compile(rb"""<meta\s[^>]*?charset\s*=\s*["']?\s*([\w.:-]+)""", re.IGNORECASE)
_UNSHOWN = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1|\Z)", re.DOTALL | re.IGNORECASE
)
_FOR_SEARCH = {
    "the title": "title:not(svg *)",
    "the description": "meta[name=description i]",
    "a robots tag": "meta:is([name=robots i],[name=googlebot i])",
    "the canonical": "link[rel~=canonical i]",
    "hreflang": "link[hreflang]",
    "the H1": "h1",
    "structured data": "script[type='application/ld+json' i]",
}
_BOMS = (b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")
_IN_HEAD = frozenset({"title", "meta", "link", "script", "style", "base", "noscript", "template"})
_RAW_TEXT = frozenset({"title", "script", "style", "noscript"})


def read(page: Page, body: bytes) -> Source:
    codec = codec_of(page.encoding)
    try:
        text, invalid = body.decode(codec), False
    except UnicodeDecodeError:
        # Browsers give every byte of a single-byte encoding a character.
        single_byte = page.encoding.lower().startswith(("windows-", "iso-8859"))
        text = body.decode(codec, "replace")
        invalid = not single_byte and "\ufffd" in _UNSHOWN.sub("", text)
    walk = _Walk(page)
    walk.run(text.removeprefix("\ufeff"))
    meta = _META_CHARSET.search(body, 0, 1024)
    doctype = walk.doctype
    return Source(
        doctype=doctype and (doctype.public_id or doctype.name),
        quirks_mode=doctype is None
        or doctype.force_quirks
        or _is_quirky(doctype.name, doctype.public_id, doctype.system_id),
        header_charset=_encoding_named(charset_of(page.response.content_type)),
        meta_charset=_encoding_named(meta[1].decode() if meta else None),
        has_bom=body.startswith(_BOMS),
        invalid_bytes=invalid,
        head_tags=walk.tags["head"],
        body_tags=walk.tags["body"],
        past_fetch_limit=_past_fetch_limit(page, body),
    )


def _past_fetch_limit(page: Page, body: bytes) -> tuple[str, ...]:
    if len(body) <= FETCH_LIMIT:
        return ()
    fetched = parse(body[:FETCH_LIMIT], page.response.content_type)
    return tuple(
        name
        for name, selector in _FOR_SEARCH.items()
        if len(fetched.select(selector)) < len(page.select(selector))
    )


@lru_cache(maxsize=64)
def _encoding_named(label: str | None) -> str | None:
    try:
        return turbohtml.parse(b"", encoding=label).encoding if label else None
    except LookupError:
        return None


@lru_cache(maxsize=64)
def _is_quirky(name: str | None, public_id: str | None, system_id: str | None) -> bool:
    """Ask the parser: only in quirks mode does a table stay inside a paragraph."""
    ids = "".join(f' "{part}"' for part in (public_id, system_id) if part is not None)
    keyword = " PUBLIC" if public_id is not None else " SYSTEM" * bool(ids)
    return (
        turbohtml.parse(f"<!DOCTYPE {name}{keyword}{ids}><p><table>").select_one("p table")
        is not None
    )


class _Walk:
    """Go through the tokens until the last <html>, <head> or <body> tag, which comes early."""

    def __init__(self, page: Page) -> None:
        self.doctype: Token | None = None
        self.tags: Counter[str] = Counter()
        self._page = page
        self._in_head = False
        self._templates = 0
        self._raw: str | None = None
        self._stray: tuple[int, str] | None = None
        """The first thing since the last of those tags that belongs in the body."""
        self._in_head_notes: list[tuple[str, int, str]] = []
        self._harmless: list[tuple[str, int, str]] = []
        """What ends the head does no harm until a tag follows that must be in it."""

    def run(self, text: str) -> None:
        written = len(_FRAME_TAG.findall(text))
        for token in turbohtml.tokenize(text):
            kind = token.type
            if kind is TokenType.START_TAG:
                self._start(token, token.tag or "")
            elif kind is TokenType.END_TAG:
                self._end(token.tag)
            elif kind is TokenType.DOCTYPE:
                self.doctype = None if self.tags or self._stray else self.doctype or token
            elif kind is TokenType.TEXT and (data := token.data or "").strip():
                self._text(token, data)
            else:
                continue
            if self.tags.total() >= written and not self._in_head:
                return

    def _start(self, token: Token, tag: str) -> None:
        self._raw = tag if tag in _RAW_TEXT else None
        if self._templates or tag == "template":
            self._templates += tag == "template"
        elif tag in ("html", "head", "body"):
            self._frame_tag(tag)
        elif tag not in _IN_HEAD:
            self._belongs_in_body(token.line, f"<{tag}>")
        elif self._in_head and (self._harmless or self._stray):
            self._after_the_heads_end(token)

    def _after_the_heads_end(self, token: Token) -> None:
        name = _seo_tag(token)
        key = (token.attr("property") or token.attr("name") or "").lower()
        harmed = {
            "invalid_in_head": name or key.startswith(("og:", "twitter:")),
            "noscript_before_tags": name or key in ("robots", "googlebot"),
        }
        self._in_head_notes += [note for note in self._harmless if harmed[note[0]]]
        self._harmless = [note for note in self._harmless if not harmed[note[0]]]
        if self._stray and name:
            line, stray = self._stray
            self._in_head_notes.append(
                ("head_closed_early", line, f"{stray} comes before the {name}")
            )

    def _frame_tag(self, tag: str) -> None:
        self.tags[tag] += 1
        if self.tags[tag] > 1:
            return
        if tag == "body":
            self._end("head")
        elif self._stray and not self.tags["body"] and (tag == "html" or self.tags["html"]):
            self._page.note("before_html" if tag == "html" else "before_head", *self._stray)
        self._stray = None
        self._in_head = tag == "head" and not self.tags["body"]

    def _end(self, tag: str | None) -> None:
        self._raw = None
        if self._templates:
            self._templates -= tag == "template"
        elif tag == "head" and self._in_head:
            # Only now is it sure that these were meant for the head: both its tags are optional.
            self._in_head = False
            for note in self._in_head_notes:
                self._page.note(*note)

    def _text(self, token: Token, data: str) -> None:
        if self._raw == "noscript" and self._in_head:
            found = re.search(r"<(img|iframe)\b", data, re.IGNORECASE)
            if found and len(self._harmless) + len(self._in_head_notes) < 100:
                where = token.line, f"<{found[1].lower()}>"
                self._in_head_notes.append(("noscript_in_head", *where))
                self._harmless.append(("noscript_before_tags", *where))
        elif not self._raw and not self._templates and not self._stray:
            self._belongs_in_body(token.line, f"The text “{data.strip()[:40]}”")

    def _belongs_in_body(self, line: int, what: str) -> None:
        self._stray = self._stray or (line, what)
        if self._in_head and len(self._harmless) < 100:
            self._harmless.append(("invalid_in_head", line, what))


def _seo_tag(token: Token) -> str | None:
    if token.tag == "title":
        return "title"
    if token.tag == "meta" and (token.attr("name") or "").lower() == "description":
        return "description"
    if token.tag == "link" and "canonical" in (token.attr("rel") or "").lower().split():
        return "canonical"
    return "hreflang" if token.tag == "link" and token.attr("hreflang") else None
