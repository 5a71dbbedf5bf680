"""Facts about how a page is written."""

from typing import NamedTuple

from superspider.model.facts.registry import column, fact

FETCH_LIMIT = 2 * 1024 * 1024
"""Googlebot reads this many bytes of a page, a script or a stylesheet."""


class Note(NamedTuple):
    """One element that a rule may want to point at."""

    kind: str
    line: int | None
    text: str = ""
    target: str | None = None


@fact(version=2, group="Content")
class Notes:
    notes: tuple[Note, ...]
    ids: tuple[str, ...]
    """What a link's fragment can point at."""


@fact(version=2, group="Validation")
class Source:
    doctype: str | None = column("Doctype", "Its public identifier, or html.")
    quirks_mode: bool = column("Quirks Mode", "Browsers lay the page out by legacy rules.")
    header_charset: str | None = column("Header Charset", "The encoding that the header names.")
    meta_charset: str | None = column("Meta Charset", "The one named in the first 1,024 bytes.")
    has_bom: bool
    invalid_bytes: bool
    head_tags: int
    body_tags: int
    past_fetch_limit: tuple[str, ...]
    """The tags that only come after the part of the file that Googlebot reads."""


@fact(version=1, group="Validation")
class Structure:
    element_count: int = column("Elements", "In the document.")
    dom_depth: int = column("DOM Depth", "The deepest nesting.")
    base_href: str | None = column("Base URL", "The first <base href>, as written.")
    script_count: int = column("Scripts", "Script elements that run.", group="JavaScript")
    inline_script_bytes: int = column("Inline Script (bytes)", "In all.", group="JavaScript")
    stylesheet_count: int = column("Stylesheets", "Linked ones.", group="Content")
    frame_count: int = column("Frames", "<iframe> and <frame> elements.", group="Content")
    app_mount: str | None = column(
        "Empty App Mount", "The empty element that a script is to fill.", group="JavaScript"
    )
    viewport: str | None = column("Viewport", "The first viewport tag.", group="Mobile")
    generator: str | None = column("Generator", "The generator tag.", group="Content")
    analytics_ids: tuple[str, ...] = column(
        "Analytics IDs", "Google measurement and container ids.", group="Analytics"
    )
    viewports: tuple[str, ...] = ()
    has_media: bool = False
    """An image, a player, a frame or a form outside the page's furniture."""
    crowded_line: int | None = None
    """Where a parent has its 61st child."""
    blocking_scripts: tuple[Note, ...] = ()
    """Those in the head that must be loaded and run before anything is shown."""


class Region(NamedTuple):
    """A run of a page's links that stand in one menu, header, sidebar or footer, or in none."""

    selector: str
    position: str
    first: int
    """The place of its first link among the page's links. It lasts until the next region's."""


@fact(version=1, group="Content")
class Skeleton:
    """What a page's template and components are told by."""

    parts: str
    regions: tuple[Region, ...]


SOCIAL_IMAGE_KEYS = ("og:image", "og:image:url", "twitter:image", "twitter:image:src")


class SocialTag(NamedTuple):
    key: str
    value: str
    attribute: str
    line: int | None
    in_head: bool


@fact(version=1, group="Social")
class Social:
    og_title: str | None = column("og:title", "The first one.")
    og_description: str | None = column("og:description", "The first one.")
    og_type: str | None = column("og:type", "The first one.")
    og_url: str | None = column("og:url", "The first one, resolved.")
    og_image: str | None = column("og:image", "The first one.")
    twitter_card: str | None = column("twitter:card", "The first one.")
    twitter_title: str | None = column("twitter:title", "The first one.")
    twitter_description: str | None = column("twitter:description", "The first one.")
    twitter_image: str | None = column("twitter:image", "The first one.")
    tags: tuple[SocialTag, ...] = ()


@fact(version=2, group="Annotations")
class Amp:
    """Only a page with the AMP attribute, or the runtime and the boilerplate, has this fact."""

    is_amp: bool = column("AMP", "The page has the amp attribute. Null if it is no AMP page.")
    has_runtime: bool
    has_boilerplate: bool
    utf8_meta: bool
    css_bytes: int


class Block(NamedTuple):
    syntax: str
    """json_ld, microdata or rdfa."""
    source: str
    """JSON-LD as written; the other two in the same shape."""
    line: int | None


class Problem(NamedTuple):
    kind: str
    type: str
    property: str
    message: str
    line: int | None


@fact(version=2, group="Structured Data")
class StructuredData:
    structured_data_types: tuple[str, ...] = column(
        "Structured Data Types", "Sorted, distinct top-level type names."
    )
    structured_data_formats: tuple[str, ...] = column(
        "Structured Data Formats", "json_ld, microdata and rdfa, as used."
    )
    structured_data_items: int = column("Structured Data Items", "Typed items, nested ones too.")
    schema_problems: int = column("Schema.org Problems", "Syntax and vocabulary faults.")
    rich_result_features: tuple[str, ...] = column(
        "Rich Result Features", "Google's features that the markup aims at."
    )
    rich_result_eligible: tuple[str, ...] = column(
        "Rich Result Eligible", "Those of them whose required properties are all there."
    )
    rich_result_errors: int = column("Rich Result Errors", "Required properties that are lacking.")
    rich_result_warnings: int = column("Rich Result Warnings", "Recommended ones that are absent.")
    blocks: tuple[Block, ...] = ()
    problems: tuple[Problem, ...] = ()
    doubtful_dates: tuple[Problem, ...] = ()


class Slip(NamedTuple):
    kind: str
    excerpt: str


@fact(version=2, group="Content")
class Prose:
    sentence_count: int = column("Sentences", "In running text, without code and labels.")
    words_per_sentence: float | None = column("Words per Sentence", "The mean.")
    longest_sentence: int | None = column("Longest Sentence", "In words.")
    paragraph_count: int = column("Paragraphs", "Blocks of running text.")
    grammar_error_count: int = column("Grammar Errors", "Slips that need no dictionary to find.")
    detected_language: str | None = column(
        "Detected Language", "Of 40 or more words of running text. Null if it is unsure."
    )
    text_language: str | None = None
    """The declared language, else the detected one."""
    slips: tuple[Slip, ...] = ()


@fact(version=1, group="Content")
class Readability:
    flesch_reading_ease: float = column(
        "Flesch Reading Ease", "Of 100 or more words of English. Syllables are estimated."
    )
    readability: str = column("Readability", "The score's band, from very easy to very difficult.")
