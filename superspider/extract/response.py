"""Everything that one response tells us."""

from dataclasses import dataclass, field, replace

from superspider.extract import (
    accessibility,
    amp,
    annotations,
    css,
    directives,
    exposure,
    files,
    fingerprints,
    head,
    media,
    pager,
    prose,
    protections,
    social,
    source,
    stack,
    structure,
    text,
)
from superspider.extract.challenge import bot_challenge
from superspider.extract.content import Overrides
from superspider.extract.custom import CustomValue
from superspider.extract.dom import Page, parse
from superspider.extract.fingerprints import StoredText
from superspider.extract.links import hyperlinks
from superspider.extract.redirects import http_redirect, refresh
from superspider.extract.schema import page as schema
from superspider.extract.sessions import without_session_ids
from superspider.extract.skeleton import skeleton
from superspider.model.facts.browser import Accessibility
from superspider.model.facts.crawl import REDIRECT_CODES, Delivery, Fetch, Redirect
from superspider.model.facts.files import Pdf, Protections, Stylesheet
from superspider.model.facts.markup import (
    Amp,
    Note,
    Prose,
    Readability,
    Skeleton,
    Slip,
    Structure,
    StructuredData,
)
from superspider.model.facts.page import (
    PAGE_FACTS,
    Annotations,
    Content,
    Document,
    Images,
    Link,
    Outlinks,
)
from superspider.model.facts.registry import Facts

OUTSIDE = "only the status of an external URL is checked"
CHALLENGED = "a bot challenge stood in for the page"
RATE_LIMITED = "the server still answered 429"
NO_RESPONSE = "there was no response"
TOO_DEEP = "the markup nests over 512 deep, where browsers flatten it"
NOT_ENGLISH = "only English is scored"
FROM_ANY_RESPONSE = (Delivery, Redirect, Protections)
FROM_A_BODY = (*PAGE_FACTS, Readability, Amp, Pdf, Skeleton, Stylesheet)


@dataclass(frozen=True)
class ParseJob:
    address: str
    response: Fetch
    body: bytes
    wanted: bool = True
    """Its content matters, not only its status."""
    max_links: int = 10_000
    strip: tuple[str, ...] = ()
    structured_data: bool = True
    accessibility: bool = False
    content: Overrides = Overrides()  # noqa: RUF009
    is_start: bool = False
    is_surveyed: bool = False
    is_rendered: bool = False
    """The body is a browser's DOM, which says nothing of how the source was written."""

    @property
    def is_heavy(self) -> bool:
        return self.wanted and self.response.kind in ("html", "pdf", "css") and bool(self.body)


@dataclass
class Extracted:
    facts: Facts
    links: list[Link] = field(default_factory=list)
    text: StoredText | None = None
    custom: list[CustomValue] = field(default_factory=list)
    source_notes: list[Note] = field(default_factory=list)
    """Those of its notes that are about the source."""


def extract(job: ParseJob) -> Extracted:
    response, status = job.response, job.response.status_code
    result = Extracted(facts := Facts())
    if status is None:
        facts.lack((*FROM_ANY_RESPONSE, *FROM_A_BODY), NO_RESPONSE)
        return result

    challenge = bot_challenge(response, job.body)
    whole = response.cut is None and len(job.body) == (response.read_bytes or 0)
    blank = whole and not job.body.lstrip(b" \t\r\n\x00\xef\xbb\xbf")
    facts.add(Delivery(challenge, blank, files.signature_of(job.body)), Redirect())
    headers_only = Page(job.address, response, None)
    if response.kind == "image" and status == 200:
        facts.add(files.image_file(job.body, response.content_type))
    if status in REDIRECT_CODES:
        facts.add(http_redirect(job.address, response))
    elif challenge or status == 429:
        facts.lack(FROM_A_BODY, CHALLENGED if challenge else RATE_LIMITED)
    elif not job.wanted:
        facts.lack(FROM_A_BODY, OUTSIDE)
    elif response.kind != "html":
        _read_annotations(headers_only, result)
        if response.kind == "pdf" and status == 200:
            _read_pdf(job, facts)
        elif response.kind == "css" and status == 200:
            _read_stylesheet(job, result)
    elif response.cut and not job.body:
        facts.lack(FROM_A_BODY, response.cut.value)
    else:
        _read_page(job, result)
    if not facts.get(Protections):
        facts.add(protections.read(headers_only))

    if status >= 300:
        result.links.clear()  # Search engines drop an error page, and its links with it.
    redirect = facts[Redirect]
    if redirect.redirect_url:
        kind = "redirect" if redirect.redirect_type == "http" else "refresh"
        result.links.insert(0, (redirect.redirect_url, kind, "", "", "head", redirect.line or 0))
    return result


def unparsed(job: ParseJob, reason: str) -> Extracted:
    """What the headers still tell when the parser gave up on the body."""
    result = extract(replace(job, body=b"", wanted=False))
    if of_file := {"pdf": Pdf, "css": Stylesheet}.get(job.response.kind or ""):
        result.facts.gaps.clear()
        _read_annotations(Page(job.address, job.response, None), result)
    result.facts.lack((of_file,) if of_file else FROM_A_BODY, reason)
    return result


def _read_stylesheet(job: ParseJob, result: Extracted) -> None:
    if cut := job.response.cut:
        result.facts.lack((Stylesheet,), cut.value)
    else:
        links = css.stylesheet_links(Page(job.address, job.response, None, job.strip), job.body)
        result.links += links[: job.max_links]
        result.facts.add(Stylesheet(len(links)))


def _read_pdf(job: ParseJob, facts: Facts) -> None:
    if job.response.cut or not job.body:
        facts.lack((Pdf,), job.response.cut.value if job.response.cut else "its body was not kept")
    else:
        facts.add(files.pdf_file(job.body))


def _read_annotations(page: Page, result: Extracted) -> None:
    canonical, annotated, links = annotations.read(page)
    result.facts.add(directives.read(page), canonical, annotated)
    result.links += links
    if (page.response.status_code or 0) < 300:
        result.facts.add(refresh(page))


def _read_page(job: ParseJob, result: Extracted) -> None:
    """The steps go in this order because the later ones cut the tree down."""
    facts = result.facts
    document = parse(job.body, job.response.content_type)
    page = Page(job.address, job.response, document, job.strip)
    _read_annotations(page, result)
    if not job.is_rendered:
        noted = len(page.notes)
        facts.add(source.read(page, job.body))
        result.source_notes = page.notes[noted:]
    if job.accessibility:
        facts.add(accessibility.read(page))
    if job.is_start:
        facts.add(stack.read(page))
    resources = _read_tree(job, page, facts)
    ids = structure.fragment_targets(page)

    text.drop_unrendered(document)
    links, regions, stand_ins = hyperlinks(page)
    links = without_session_ids(page, links)
    facts.add(Skeleton(skeleton(page), tuple(regions)))
    kept = links[: job.max_links] + resources[: job.max_links]
    result.links += kept
    dropped = len(links) + len(resources) - len(kept)
    pager.note_paging(page, links, facts[Annotations].rel_next)
    targets = [*(link[0] for link in links), *stand_ins]
    facts.add(Outlinks(len(targets), len(set(targets)), dropped), structure.notes(page, ids))

    if job.is_surveyed:
        facts.add(exposure.read(page, facts.get(StructuredData)))
    headings, marked, accidents = text.headings_and_main_text(page, job.content)
    facts.add(headings)
    if job.response.cut:
        # What was seen is shown, but no rule may conclude anything from a part of a page.
        facts.lack((*FROM_A_BODY, *[Accessibility] * job.accessibility), job.response.cut.value)
    elif facts[Structure].dom_depth >= structure.BROWSER_DEPTH:
        facts.lack((Content, Prose, Readability), TOO_DEEP)
    else:
        _read_text(job, marked, accidents, result)


def _read_tree(job: ParseJob, page: Page, facts: Facts) -> list[Link]:
    """Returns the resources."""
    root = page.document.root if page.document else None
    language = (root.attr("lang") or root.attr("xml:lang")) if root else None
    images, resources = media.read(page)
    tags, shared = social.read(page)
    facts.add(head.title(page), head.description(page), head.keywords(page), images, tags)
    facts.add(Document(language, page.encoding), media.forms(page), protections.read(page))
    facts.add(structure.read(page))
    if is_amp := amp.read(page):
        facts.add(is_amp)
    if not job.structured_data:
        facts.lack((StructuredData,), "--no-structured-data is set")
        return resources + shared
    data, named = schema.read(page)
    facts.add(data)
    return resources + shared + named


def _read_text(job: ParseJob, marked: str, accidents: list[Slip], result: Extracted) -> None:
    facts = result.facts
    wording = fingerprints.Wording(marked)
    content, result.text = fingerprints.content(wording, len(job.body), facts[Images])
    is_query = "?" in job.address or "/search" in job.address
    running, readability, scorable = prose.read(
        wording, job.body, facts[Document].language, is_query, accidents
    )
    facts.add(content, running)
    if readability:
        facts.add(readability)
    elif scorable:
        facts.lack((Readability,), NOT_ENGLISH)
