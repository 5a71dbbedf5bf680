"""Everything that one response tells us."""

from dataclasses import dataclass, field

from superspider.extract import annotations, directives, media, structured, text
from superspider.extract.challenge import bot_challenge
from superspider.extract.dom import Page, nests_too_deep, parse
from superspider.extract.head import description, title
from superspider.extract.links import hyperlinks
from superspider.extract.redirects import http_redirect, refresh
from superspider.facts.crawl import REDIRECT_CODES, Delivery, Redirect, Response
from superspider.facts.page import PAGE_FACTS, Content, Document, Link, Outlinks
from superspider.facts.registry import Facts
from superspider.facts.text import pack

OUTSIDE = "only the status of an outside URL is checked"
CHALLENGED = "a bot challenge stood in for the page"
RATE_LIMITED = "the server still answered 429"
NO_RESPONSE = "there was no response"
TOO_DEEP = "the markup nests over 512 deep, where browsers flatten it"
FROM_ANY_RESPONSE = (Delivery, Redirect)


@dataclass(frozen=True)
class Job:
    address: str
    response: Response
    body: bytes
    internal: bool = True
    max_links: int = 10_000
    strip: tuple[str, ...] = ()


@dataclass
class Extracted:
    facts: Facts
    links: list[Link] = field(default_factory=list)
    text: bytes | None = None
    """The main text, packed."""


def extract(job: Job) -> Extracted:
    response, status = job.response, job.response.status_code
    result = Extracted(facts := Facts())
    if status is None:
        facts.lack((*FROM_ANY_RESPONSE, *PAGE_FACTS), NO_RESPONSE)
        return result

    challenge = bot_challenge(response, job.body)
    whole = response.cut is None and len(job.body) == (response.read_bytes or 0)
    blank = whole and not job.body.lstrip(b" \t\r\n\x00\xef\xbb\xbf")
    facts.add(Delivery(challenge, blank), Redirect())
    if status in REDIRECT_CODES:
        facts.add(http_redirect(job.address, response))
    elif challenge or status == 429:
        facts.lack(PAGE_FACTS, CHALLENGED if challenge else RATE_LIMITED)
    elif not job.internal:
        facts.lack(PAGE_FACTS, OUTSIDE)
    elif response.kind != "html":
        _read_annotations(Page(job.address, response, None), result)
    elif response.cut and not job.body:
        facts.lack(PAGE_FACTS, response.cut.value)
    else:
        _read_page(job, result)

    if status >= 300:
        result.links.clear()  # Search engines drop an error page, and its links with it.
    redirect = facts[Redirect]
    if redirect.redirect_url:
        kind = "redirect" if redirect.redirect_type == "http" else "refresh"
        result.links.insert(0, (redirect.redirect_url, kind, "", "", "head", redirect.line or 0))
    return result


def unparsed(reason: str) -> Extracted:
    """What stands when the parser gave up on the body."""
    result = Extracted(Facts(Delivery(None, False), Redirect()))
    result.facts.lack(PAGE_FACTS, reason)
    return result


def _read_annotations(page: Page, result: Extracted) -> None:
    canonical, annotated, links = annotations.read(page)
    result.facts.add(directives.read(page), canonical, annotated)
    result.links += links
    if (page.response.status_code or 0) < 300:
        result.facts.add(refresh(page))


def _read_page(job: Job, result: Extracted) -> None:
    """The steps go in this order because the later ones cut the tree down."""
    facts = result.facts
    document = parse(job.body, job.response.content_type)
    page = Page(job.address, job.response, document, job.strip)
    too_deep = nests_too_deep(document)
    language = document.root.attr("lang") if document.root else None
    images, resources = media.read(page)
    facts.add(title(page), description(page), structured.read(page), images, media.forms(page))
    facts.add(Document(language, page.encoding))
    _read_annotations(page, result)

    text.drop_unrendered(document)
    links = hyperlinks(page)
    kept = links[: job.max_links] + resources[: job.max_links]
    result.links += kept
    dropped = len(links) + len(resources) - len(kept)
    facts.add(Outlinks(len(links), len({link[0] for link in links}), dropped))

    headings, main_text = text.headings_and_main_text(page)
    facts.add(headings)
    if job.response.cut:
        # What was seen is shown, but no rule may conclude anything from a part of a page.
        facts.lack(PAGE_FACTS, job.response.cut.value)
    elif too_deep:
        facts.lack((Content,), TOO_DEEP)
    else:
        facts.add(text.content(main_text))
        result.text = pack(main_text)
