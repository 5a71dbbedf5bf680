"""The Validation tab."""

import re
from collections.abc import Iterator

from superspider.inputs.config.model import MB, Config
from superspider.model.facts.codes import LANGUAGES, REGIONS, languages_differ
from superspider.model.facts.crawl import Cut, Fetch
from superspider.model.facts.markup import FETCH_LIMIT, Prose, Source, Structure
from superspider.model.facts.page import Document, Outlinks
from superspider.rules.registry import ERROR, INFO, OPPORTUNITY, WARNING, Hit, Scope, Tab
from superspider.rules.repair import Effort, Harm

TAB = Tab(
    "validation",
    "Validation",
    Scope.PAGE,
    "doctype encoding header_charset meta_charset language element_count dom_depth size_bytes"
    " carbon_rating",
)
_BCP_47 = re.compile(
    r"([a-z]{2,3})(?:-[a-z]{3}){0,3}(?:-[a-z]{4})?(?:-([a-z]{2})|-\d{3})?"
    r"(?:-(?:[a-z\d]{5,8}|\d[a-z\d]{3}))*(?:-[a-z\d](?:-[a-z\d]{1,8})+)*"
)
_FIX_HEAD = "Move it into the body. If a script injects it, place that script last in the head."


def _oversize(response: Fetch, limit: int) -> Iterator[Hit]:
    size = response.size_bytes or max(response.read_bytes or 0, response.transfer_bytes or 0)
    if size > limit:
        yield Hit(megabytes=round(size / MB, 1))


TAB.note_rule(
    "head_invalid_element",
    "invalid_head_element",
    WARNING,
    "invalid_in_head",
    title="Head holds something that belongs in the body",
    why="Parsers end the head there, so the search and sharing tags after it are in the body.",
    fix=_FIX_HEAD,
    says="{text} at line {line}.",
    folds_into=("head_closed_before_seo_tags",),
)
TAB.note_rule(
    "head_closed_before_seo_tags",
    "head_closed_early",
    ERROR,
    "head_closed_early",
    title="Head ends before its search tags",
    why="Google ends the head at the stray element, and may miss the tags after it.",
    fix=_FIX_HEAD,
    says="At line {line}, {text}.",
)
TAB.note_rule(
    "head_noscript_before_seo_tags",
    "noscript_before_tags",
    WARNING,
    "noscript_before_tags",
    title="A noscript ends the head before its search tags",
    why="For a crawler without scripts, the head ends at the image or frame inside it.",
    fix="Move the <noscript> to the top of the body.",
    says="It holds {text}, at line {line}.",
    folds_into=("head_closed_before_seo_tags",),
)
TAB.note_rule(
    "head_noscript_has_body_content",
    "noscript_in_head",
    INFO,
    "noscript_in_head",
    title="A noscript in the head holds an image or a frame",
    why="For a crawler without scripts the head ends there, so a tag added after it would be lost.",
    fix="Move the <noscript> to the top of the body.",
    says="It holds {text}, at line {line}.",
    folds_into=("head_noscript_before_seo_tags", "head_closed_before_seo_tags"),
)


@TAB.page_rule(
    "missing_head",
    INFO,
    title="There is no <head> tag",
    why="HTML allows that, and parsers supply one. Some tools do not.",
    fix="Nothing is needed.",
    says="The source has none.",
)
def head_tag_missing(source: Source) -> Iterator[Hit]:
    if not source.head_tags:
        yield Hit()


@TAB.page_rule(
    "multiple_head",
    OPPORTUNITY,
    harm=Harm.SLIGHT,
    version=2,
    title="There are several <head> tags",
    why="Only the first makes a head. The contents of the others land in the body.",
    fix="Look for a whole document that is included in the page.",
    says="The source has {count}.",
)
def head_tag_multiple(source: Source) -> Iterator[Hit]:
    if source.head_tags > 1:
        yield Hit(count=source.head_tags)


TAB.note_rule(
    "head_not_first",
    "head_not_first",
    WARNING,
    "before_head",
    title="Something comes before the head",
    why="Parsers begin the document there, and may put the whole head in the body.",
    fix="Let <head> follow <html> directly.",
    says="{text} at line {line}.",
)


@TAB.page_rule(
    "missing_body",
    INFO,
    title="There is no <body> tag",
    why="HTML allows that, and parsers supply one. Some tools do not.",
    fix="Nothing is needed.",
    says="The source has none.",
)
def body_tag_missing(source: Source) -> Iterator[Hit]:
    if not source.body_tags:
        yield Hit()


@TAB.page_rule(
    "multiple_body",
    OPPORTUNITY,
    harm=Harm.SLIGHT,
    folds_into=("head_tag_multiple",),
    version=2,
    title="There are several <body> tags",
    why="Parsers merge them, which can give a page that nobody designed.",
    fix="Look for a whole document that is included in the page.",
    says="The source has {count}.",
)
def body_tag_multiple(source: Source) -> Iterator[Hit]:
    if source.body_tags > 1:
        yield Hit(count=source.body_tags)


TAB.note_rule(
    "body_content_before_html",
    "body_before_html",
    WARNING,
    "before_html",
    title="Content comes before <html>",
    why="Parsers open the body there, so the whole head lands in it.",
    fix="Look for stray output, such as a warning, at the top of the template.",
    says="{text} at line {line}.",
)


@TAB.page_rule(
    "missing_doctype",
    OPPORTUNITY,
    title="Doctype is missing or outdated",
    why="Browsers lay the page out in quirks mode.",
    fix="Begin the page with <!doctype html>.",
    says="The doctype is {doctype}.",
    harm=Harm.SLIGHT,
)
def doctype_missing(source: Source) -> Iterator[Hit]:
    if source.quirks_mode:
        yield Hit(doctype=f"“{source.doctype}”" if source.doctype else "absent")


@TAB.page_rule(
    "missing_charset",
    WARNING,
    title="Encoding is not declared",
    why="Browsers and crawlers must guess it, and accents break when they guess wrong.",
    fix='Put <meta charset="utf-8"> first in the head.',
    says="Neither the header nor the first 1,024 bytes name one.",
)
def charset_missing(source: Source) -> Iterator[Hit]:
    if not (source.has_bom or source.header_charset or source.meta_charset):
        yield Hit()


@TAB.page_rule(
    "charset_conflict",
    WARNING,
    version=2,
    title="Encoding is declared wrongly",
    why="Some readers get garbled text.",
    fix="Use UTF-8, and say so in the header and the tag alike.",
    says="{fault}.",
)
def charset_conflict(source: Source, document: Document) -> Iterator[Hit]:
    header, meta = source.header_charset, source.meta_charset
    # The header wins, so a stale tag does no harm while the bytes are sound UTF-8.
    if header and meta and header != meta and (header != "UTF-8" or source.invalid_bytes):
        yield Hit(fault=f"The header says {header}, the tag {meta}")
    elif source.invalid_bytes and (header or meta or source.has_bom):
        yield Hit(fault=f"Some bytes are not valid {document.encoding}")


@TAB.page_rule(
    "missing_lang",
    OPPORTUNITY,
    title="Page does not declare its language",
    why="Screen readers may pronounce it as another. Google does not use it for ranking.",
    fix='Write <html lang="en">, with the page\'s language.',
    says="<html> has no lang.",
    folds_into=("accessibility_html_has_lang",),
)
def html_lang_missing(document: Document) -> Iterator[Hit]:
    if not (document.language or "").strip():
        yield Hit()


@TAB.page_rule(
    "invalid_lang",
    OPPORTUNITY,
    title="Declared language is invalid",
    why="Browsers and screen readers ignore it.",
    fix="Use a BCP 47 tag, such as en or pt-BR.",
    says="It is “{text}”.",
)
def html_lang_invalid(document: Document) -> Iterator[Hit]:
    if tag := (document.language or "").strip().lower():
        parts = _BCP_47.fullmatch(tag)
        language_known = parts and (
            len(parts[1]) == 3 or parts[1] in LANGUAGES or parts[1] in ("iw", "in", "ji")
        )
        if not (
            parts
            and language_known
            and (parts[2] in REGIONS or parts[2] in (None, "eu", "un", "xk"))
        ):
            yield Hit(text=document.language)


@TAB.page_rule(
    "wrong_lang",
    WARNING,
    scope=Scope.INDEXABLE_PAGE,
    title="Declared language is not that of the text",
    why="Screen readers mispronounce the page, browsers offer to translate it wrongly, and Bing"
    " takes the attribute as a hint.",
    fix="Set lang to the language of the text, or translate the text.",
    says="lang is “{text}”, but the text is in “{detected}”.",
    folds_into=("hreflang_contradicts_text",),
)
def html_lang_contradicts_text(document: Document, prose: Prose) -> Iterator[Hit]:
    if languages_differ(document.language, prose.detected_language):
        yield Hit(text=document.language, detected=prose.detected_language)


TAB.note_rule(
    "base_url_invalid",
    "invalid_base",
    WARNING,
    "invalid_base",
    title="Base URL is unusable",
    why="Relative links do not resolve as the template intends.",
    fix="Give <base> a whole URL, or remove it.",
    says="“{text}” at line {line}.",
)
TAB.note_rule(
    "base_url_multiple",
    "multiple_base",
    WARNING,
    "another_base",
    title="There are several base URLs",
    why="Only the first applies.",
    fix="Keep one.",
    says="“{text}” at line {line} is ignored.",
)
TAB.note_rule(
    "duplicate_element_id",
    "duplicate_id",
    INFO,
    "duplicate_id",
    title="An id is used twice",
    why="Links, labels and scripts reach only the first element.",
    fix="Make each id unique.",
    says="“{text}” is used again at line {line}.",
)


@TAB.page_rule(
    "large_dom",
    OPPORTUNITY,
    title="Page has a large DOM",
    why="Every element costs memory and layout time, most of all on phones.",
    fix="Remove wrappers, and page or defer long lists.",
    says="{fault}.",
    effort=Effort.ENGINEERING,
    harm=Harm.SLIGHT,
    folds_into=("html_over_fetch_limit", "too_many_internal_links"),
)
def dom_too_large(structure: Structure, limits: Config) -> Iterator[Hit]:
    if structure.element_count > limits.dom_max_elements:
        yield Hit(fault=f"{structure.element_count:,} elements, over {limits.dom_max_elements:,}")
    if structure.dom_depth > limits.dom_max_depth:
        yield Hit(fault=f"Nesting of {structure.dom_depth}, over {limits.dom_max_depth}")
    if structure.crowded_line is not None:
        yield Hit(fault=f"An element has over 60 children, at line {structure.crowded_line}")


@TAB.page_rule(
    "html_too_large",
    ERROR,
    title="HTML is over 2 MB",
    why="Googlebot reads the first 2 MB, and never sees the text and links after that.",
    fix="Move inline data, styles and images into files, or split the page.",
    says="It has at least {megabytes} MB uncompressed.",
    effort=Effort.ENGINEERING,
)
def html_over_fetch_limit(response: Fetch) -> Iterator[Hit]:
    return _oversize(response, FETCH_LIMIT)


@TAB.page_rule(
    "tags_past_limit",
    ERROR,
    title="Search tags lie past the first 2 MB",
    why="Googlebot stops reading before it reaches them.",
    fix="Put them above inline styles, scripts and data, or move those into files.",
    says="Past the limit: {tags}.",
    folds_into=("html_over_fetch_limit",),
)
def tags_past_fetch_limit(source: Source) -> Iterator[Hit]:
    if source.past_fetch_limit:
        yield Hit(tags=list(source.past_fetch_limit))


@TAB.page_rule(
    "resource_too_large",
    ERROR,
    scope=Scope.FILE,
    title="Script or stylesheet is over 2 MB",
    why="Googlebot cuts it at 2 MB, and a cut script does not run.",
    fix="Split the bundle.",
    says="It has at least {megabytes} MB uncompressed.",
    effort=Effort.ENGINEERING,
)
def resource_over_fetch_limit(response: Fetch) -> Iterator[Hit]:
    if response.kind in ("javascript", "css"):
        yield from _oversize(response, FETCH_LIMIT)


@TAB.page_rule(
    "pdf_too_large",
    WARNING,
    scope=Scope.FILE,
    title="PDF is over 64 MB",
    why="Googlebot does not read the rest.",
    fix="Compress its images, or split it.",
    says="It has at least {megabytes} MB.",
)
def pdf_over_fetch_limit(response: Fetch) -> Iterator[Hit]:
    if response.kind == "pdf":
        yield from _oversize(response, 64 * MB)


@TAB.page_rule(
    "truncated",
    WARNING,
    scope=Scope.INTERNAL,  # With none of its body, it is not known to be a page.
    title="Page did not arrive whole",
    why="Visitors may get only a part of it too. Its content rules were not measured.",
    fix="Look for a crash, a time-out or a loop in what generates it.",
    says="{cause}.",
)
def response_truncated(response: Fetch) -> Iterator[Hit]:
    is_page = response.kind == "html" and response.status_code == 200
    if is_page and response.cut and response.cut is not Cut.NOT_NEEDED:
        yield Hit(cause=response.cut.capitalize())


TAB.site_rule(
    "high_carbon_rating",
    "high_carbon",
    OPPORTUNITY,
    needs=(Outlinks,),
    requires=lambda config: None if config.carbon else "it needs --carbon",
    title="Page has a high carbon estimate",
    why="Its weight costs energy, and visitors' time and data.",
    fix="Shrink its images, and drop the scripts that it does not need.",
    says="About {grams:.2f} g per view, in band {rating}.",
    sql="""
        SELECT url_id, carbon_grams AS grams, carbon_rating AS rating FROM carbon
        JOIN scope USING (url_id)
        WHERE carbon_rating IN ('E', 'F')
    """,
    unmeasured="SELECT url_id, 'the size of a resource is unknown' FROM carbon"
    " JOIN scope USING (url_id) WHERE unweighed_resources",
    effort=Effort.ENGINEERING,
    harm=Harm.SLIGHT,
)
