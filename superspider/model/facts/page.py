"""Facts read from a page's markup and headers."""

from typing import NamedTuple

from superspider.model.facts.markup import Notes, Prose, Social, Source, Structure, StructuredData
from superspider.model.facts.registry import column, fact

Link = tuple[str, str, str, str, str, int]
"""Address, kind, anchor, rel, position and source line (0 for a header).

A bare tuple, because millions cross between processes and a class costs several times as much.
"""

HYPERLINK = "link"
SENDS_METHOD = "data-method"
"""Added to the rel of a link that a script turns into a POST or a DELETE."""
IN_CSS = "css"
"""The position of a file that a style rule names, and that a browser loads only if it applies."""
REDIRECT_KINDS = frozenset({"redirect", "refresh"})
IMAGE_KINDS = frozenset({"image", "icon", "social_image", "schema_image"})
RESOURCE_KINDS = IMAGE_KINDS | {"script", "stylesheet", "font", "media", "frame"}
VERSION_KINDS = frozenset({"canonical", "hreflang", "amphtml", "mobile"})
"""Other versions of a page. They are read also on other hosts, to see what they say back."""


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
    cut_off: str | None = None
    """The words that a stray quote left outside the first tag's content."""


@fact(version=1, group="Content")
class Keywords:
    meta_keywords: str | None = column("Meta Keywords", "The first tag's. Null if blank.")
    tags: tuple[Tag, ...] = ()


class Heading(NamedTuple):
    level: int
    text: str
    alt: str
    """The alt text of the images inside it."""
    line: int | None
    starts_at: int | None = None
    """Its line in the main text, if it is part of that."""


@fact(version=1, group="Content")
class Headings:
    h1: str | None = column("H1", "The first one as a browser shows it. Null if absent.")
    h1_count: int = column("H1 Count", "<h1> elements.")
    h2: str | None = column("H2", "The first one as a browser shows it. Null if absent.")
    h2_count: int = column("H2 Count", "<h2> elements.")
    h1_length: int | None = column("H1 Length", "Of the first one, in characters.", default=None)
    heading_count: int = column("Headings", "Of all six levels.", default=0)
    main_h2: str | None = None
    """The first in the main text."""
    outline: tuple[Heading, ...] = ()


@fact(version=2, group="Content")
class Content:
    word_count: int = column(
        "Word Count", "Of the main text: the page's own content, without its template or comments."
    )
    text_hash: str = column("Text Hash", "Equal for pages whose main text is equal.")
    character_count: int = column("Characters", "Of the main text.")
    text_ratio: float = column("Text Ratio (%)", "The main text's share of the page's bytes.")
    simhash: str | None = column("SimHash", "64 bits, close for close texts. From 50 words up.")
    body_hash: str | None = None
    """What exact duplicates share. A page of few words is its images too."""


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
    max_snippet: str | None = column("Max Snippet", "The value of max-snippet.")
    max_image_preview: str | None = column("Max Image Preview", "The rule's value.")
    max_video_preview: str | None = column("Max Video Preview", "The rule's value.")
    unavailable_after: str | None = column("Unavailable After", "The date, as written.")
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


@fact(version=2, group="Annotations")
class Annotations:
    hreflang_codes: tuple[str, ...] = column("Hreflang", "The codes in the markup and headers.")
    rel_next: str | None = column("Next Page", "The first rel=next target.")
    rel_prev: str | None = column("Previous Page", "The first rel=prev target.")
    amphtml: str | None = column("AMP URL", "The first rel=amphtml target.")
    mobile_alternate: str | None = column("Mobile URL", "A separate one, if declared.", "Mobile")
    alternates: tuple[Alternate, ...] = ()
    all_next: tuple[str, ...] = ()
    all_prev: tuple[str, ...] = ()


class Image(NamedTuple):
    src: str | None
    srcset: tuple[str, ...]
    alt: str | None
    width: str | None
    height: str | None
    loading: str | None
    line: int | None
    has_source: bool
    has_title: bool
    decorative: bool
    """Marked so, or no content by nature: hidden, an empty slot, or another site's badge."""
    has_aspect_ratio: bool


@fact(version=2, group="Images")
class Images:
    image_count: int = column("Images", "<img> elements.")
    images_without_alt: int = column("Images Without Alt", "Those with no alt attribute.")
    lazy_images: int = column("Lazy Images", "Those with loading=lazy.")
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
    password_line: int | None = None


@fact(version=1, group="Graph")
class Outlinks:
    outlinks: int = column("Outlinks", "Links to http(s) addresses.")
    unique_outlinks: int = column(
        "Unique Outlinks", "Distinct addresses linked to, its own and external ones included."
    )
    links_dropped: int = column("Links Dropped", "Links and resources past the limit for a page.")


PAGE_FACTS = (
    *(Title, Description, Keywords, Headings, Content, Document, Directives, Canonical),
    *(
        Annotations,
        Images,
        Forms,
        Outlinks,
        Notes,
        Source,
        Structure,
        Social,
        StructuredData,
        Prose,
    ),
)
"""Those that every page has."""
