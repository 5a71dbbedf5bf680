"""Facts read from a page's markup and headers."""

from typing import NamedTuple

from superspider.facts.registry import column, fact

Link = tuple[str, str, str, str, str, int]
"""Address, kind, anchor, rel, position and source line (0 for a header).

A bare tuple, because millions cross between processes and a class costs several times as much.
"""

HYPERLINK = "link"
SENDS_METHOD = "data-method"
"""Added to the rel of a link that a script turns into a POST or a DELETE."""
REDIRECT_KINDS = frozenset({"redirect", "refresh"})
RESOURCE_KINDS = frozenset({"image", "script", "stylesheet", "font", "media", "icon", "frame"})


class Tag(NamedTuple):
    text: str
    line: int | None
    in_head: bool


@fact(version=1, group="Content")
class Title:
    title: str | None = column("Title", "The first one, whitespace collapsed. Null if blank.")
    title_length: int | None = column("Title Length", "In characters.")
    title_pixels: int | None = column("Title Width (px, estimated)", "In Arial at 20 px.")
    title_count: int = column("Title Count", "HTML <title> elements.")
    tags: tuple[Tag, ...] = ()


@fact(version=1, group="Content")
class Description:
    meta_description: str | None = column(
        "Meta Description", "The first one, whitespace collapsed. Null if blank."
    )
    meta_description_length: int | None = column("Meta Description Length", "In characters.")
    meta_description_pixels: int | None = column(
        "Meta Description Width (px, estimated)", "In Arial at 14 px."
    )
    meta_description_count: int = column("Meta Description Count", "Description tags.")
    tags: tuple[Tag, ...] = ()


class Heading(NamedTuple):
    level: int
    text: str
    alt: str
    """The alt text of the images inside it."""
    line: int | None


@fact(version=1, group="Content")
class Headings:
    h1: str | None = column("H1", "The first one as a browser shows it. Null if absent.")
    h1_count: int = column("H1 Count", "<h1> elements.")
    h2: str | None = column("H2", "The first one as a browser shows it. Null if absent.")
    h2_count: int = column("H2 Count", "<h2> elements.")
    outline: tuple[Heading, ...] = ()


@fact(version=1, group="Content")
class Content:
    word_count: int = column(
        "Word Count", "Of the main text: the visible body less navigation and footers."
    )
    text_hash: str = column("Text Hash", "Equal for pages whose main text is equal.")


@fact(version=1, group="Content")
class Document:
    language: str | None = column("Language", "The lang attribute of <html>.")
    encoding: str = column("Encoding", "The one that a browser would use.")


class Directive(NamedTuple):
    rule: str
    source: str
    """robots, googlebot or header."""
    line: int | None
    in_head: bool


@fact(version=1, group="Directives")
class Directives:
    noindex: bool = column("Noindex", "A meta tag or header says so to Google.")
    nofollow: bool = column("Nofollow", "A meta tag or header says so to Google.")
    meta_robots: str | None = column("Meta Robots", "The rules of the robots and googlebot tags.")
    x_robots_tag: str | None = column("X-Robots-Tag", "The header's rules that bind Google.")
    rules: tuple[Directive, ...] = ()


class Declaration(NamedTuple):
    href: str
    url: str | None
    place: str
    """head, body or header."""
    line: int | None
    disqualifiers: tuple[str, ...]


@fact(version=1, group="Annotations")
class Canonical:
    canonical: str | None = column(
        "Canonical", "The first one declared in the head, else in the Link header, resolved."
    )
    effective: str | None = None
    """The one that Google would take: None if there is none, or they contradict each other."""
    declarations: tuple[Declaration, ...] = ()


class Alternate(NamedTuple):
    code: str
    href: str
    url: str | None
    place: str
    line: int | None


@fact(version=1, group="Annotations")
class Annotations:
    hreflang_codes: tuple[str, ...] = column("Hreflang", "The codes in the markup and headers.")
    rel_next: str | None = column("Next Page", "The first rel=next target.")
    rel_prev: str | None = column("Previous Page", "The first rel=prev target.")
    amphtml: str | None = column("AMP URL", "The first rel=amphtml target.")
    alternates: tuple[Alternate, ...] = ()


class Image(NamedTuple):
    src: str | None
    srcset: tuple[str, ...]
    alt: str | None
    width: str | None
    height: str | None
    loading: str | None
    line: int | None


@fact(version=1, group="Images")
class Images:
    image_count: int = column("Images", "<img> elements.")
    images: tuple[Image, ...] = ()


class Form(NamedTuple):
    action: str | None
    method: str
    has_password: bool
    line: int | None


@fact(version=1, group="Content")
class Forms:
    form_count: int = column("Forms", "<form> elements.")
    forms: tuple[Form, ...] = ()


class JsonLd(NamedTuple):
    source: str
    error: str | None
    line: int | None


@fact(version=1, group="Structured Data")
class StructuredData:
    structured_data_types: tuple[str, ...] = column(
        "Structured Data Types", "Sorted, distinct top-level type names."
    )
    json_ld: tuple[JsonLd, ...] = ()


@fact(version=1, group="Graph")
class Outlinks:
    outlinks: int = column("Outlinks", "Links to http(s) addresses.")
    unique_outlinks: int = column(
        "Unique Outlinks", "Distinct addresses linked to, its own and external ones included."
    )
    links_dropped: int = column("Links Dropped", "Links and resources past the limit for a page.")


FROM_HEADERS_TOO = (Directives, Canonical, Annotations)
FROM_MARKUP = (
    Title,
    Description,
    Headings,
    Content,
    Document,
    Images,
    Forms,
    StructuredData,
    Outlinks,
)
PAGE_FACTS = (*FROM_MARKUP, *FROM_HEADERS_TOO)
