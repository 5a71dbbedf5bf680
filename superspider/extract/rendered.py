"""The effective page: what its scripts made of it, with what only its source can tell."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

from superspider.extract.response import Extracted, ParseJob, extract
from superspider.model.facts.browser import RENDERED_ONLY, Layout, Load, Oversized, Phone, Rendering
from superspider.model.facts.crawl import Delivery, Redirect
from superspider.model.facts.files import Protections
from superspider.model.facts.markup import Amp, Notes, Source, StructuredData
from superspider.model.facts.page import (
    HYPERLINK,
    Annotations,
    Canonical,
    Content,
    Description,
    Directives,
    Document,
    Headings,
    Images,
    Title,
)
from superspider.model.facts.registry import Facts
from superspider.model.facts.text import unpack, words
from superspider.model.urls.address import absolute, host_of
from superspider.model.urls.hosts import registrable_domain

_OF_THE_SOURCE = (Delivery, Redirect, Source, Protections, Amp)
_PRICE = re.compile(r'"(?:price|lowPrice)"\s*:\s*\[?\s*"?(\d+(?:\.\d+)?)(?![\d,])')
_AMOUNT = re.compile(r"\d[\d.,'’\u00a0\u202f ]*")
_KEPT = 50
_SPARE_BYTES = 4096
_PARITY = 0.8
_SAME_TEXT_PERCENT = 10
Seen = dict[str, Any]
"""What the script that measures a page returns."""


class Unreadable(Exception):
    pass


@dataclass(frozen=True)
class RenderJob:
    job: ParseJob
    raw: Extracted
    desktop: Seen
    loads: tuple[Load, ...]
    phone: Seen | None


def as_utf8(job: ParseJob, html: str) -> ParseJob:
    body = html.encode(errors="replace")
    response = replace(job.response, content_type="text/html; charset=utf-8", read_bytes=len(body))
    return replace(job, body=body, response=response, is_rendered=True)


def effective(render: RenderJob) -> Extracted:
    raw, page = render.raw, extract(as_utf8(render.job, render.desktop["html"]))
    before, facts = raw.facts, page.facts
    if facts.get(Content) is None:
        raise Unreadable
    linked = {link[0] for link in raw.links if link[1] == HYPERLINK}
    now_linked = {link[0] for link in page.links if link[1] == HYPERLINK}
    facts.add(_differences(raw, page, now_linked - linked, linked - now_linked))
    facts.add(_layout(render, facts))
    if render.phone:
        facts.add(_phone(render, page))
    # Google follows the links of the raw HTML too.
    page.links = [
        (*link[:3], f"{link[3]} {RENDERED_ONLY}".lstrip(), *link[4:])
        if link[1] == HYPERLINK and link[0] not in linked
        else link
        for link in page.links
    ] + [(*link[:5], 0) for link in raw.links if link[1] == HYPERLINK and link[0] not in now_linked]
    facts.add(*filter(None, map(before.get, _OF_THE_SOURCE)))
    facts.add(replace(facts[Document], encoding=before[Document].encoding))
    facts.add(replace(facts[Notes], notes=(*raw.source_notes, *facts[Notes].notes)))
    if before[Directives].noindex and not facts[Directives].noindex:
        facts.add(before[Directives])  # Google may never render such a page.
    return page


def _words(extracted: Extracted) -> Counter[str]:
    return Counter(words(unpack(extracted.text.body).casefold()) if extracted.text else ())


def _signals(facts: Facts) -> dict[str, Any]:
    data = facts.get(StructuredData)
    return {
        "title": facts[Title].title,
        "description": facts[Description].meta_description,
        "H1": facts[Headings].h1,
        "canonical": facts[Canonical].canonical,
        "noindex": facts[Directives].noindex,
        "nofollow": facts[Directives].nofollow,
        "hreflang": " ".join(
            sorted({f"{a.code.lower()}={a.url}" for a in facts[Annotations].alternates})
        ),
        "amphtml": facts[Annotations].amphtml is not None,
        "types": set(data.structured_data_types if data else ()),
        "headings": [heading[:2] for heading in facts[Headings].outline],
    }


def _differences(raw: Extracted, page: Extracted, added: set[str], lost: set[str]) -> Rendering:
    before, after = _signals(raw.facts), _signals(page.facts)
    had, has = _words(raw), _words(page)
    new, gone = (100 * (a - b).total() // max(a.total(), 1) for a, b in ((has, had), (had, has)))
    return Rendering(
        rendered_title=after["title"],
        rendered_meta_description=after["description"],
        rendered_h1=after["H1"],
        rendered_word_count=page.facts[Content].word_count,
        raw_title=before["title"],
        raw_meta_description=before["description"],
        raw_h1=before["H1"],
        raw_word_count=raw.facts[Content].word_count,
        raw_canonical=before["canonical"],
        script_text_percent=new,
        script_links=len(added),
        rendered_canonical=after["canonical"],
        noindexes=(before["noindex"], after["noindex"]),
        nofollows=(before["nofollow"], after["nofollow"]),
        hreflangs=(before["hreflang"], after["hreflang"]),
        has_amphtml=(before["amphtml"], after["amphtml"]),
        added_types=tuple(sorted(after["types"] - before["types"])),
        raw_text_hash=raw.facts[Content].text_hash,
        differs=before != after or bool(added or lost) or max(new, gone) > _SAME_TEXT_PERCENT,
    )


def _layout(render: RenderJob, facts: Facts) -> Layout:
    seen, own = render.desktop, registrable_domain(host_of(render.job.address))
    sizes = {load.address: load.bytes for load in render.loads}
    oversized = []
    for image, natural, shown in seen["images"]:
        spare = (sizes.get(image) or 0) * (1 - shown[0] * shown[1] / (natural[0] * natural[1]))
        if spare >= _SPARE_BYTES:
            texts = ("×".join(map(str, size)) for size in (natural, shown))
            oversized.append(Oversized(image, next(texts), next(texts), int(spare // 1024)))
    in_markup = {source for image in facts[Images].images for source in (image.src, *image.srcset)}
    foreign = {
        registrable_domain(host_of(address)): address
        for address in filter(None, map(absolute, reversed(seen["offscreen"])))
    }
    data = facts.get(StructuredData)
    prices = {
        price for block in (data.blocks if data else ()) for price in _PRICE.findall(block.source)
    }
    priced = [price for price in prices if float(price)]
    is_shown = any(_shows(seen["text"], price) for price in priced[:_KEPT])
    return Layout(
        tuple(oversized[:_KEPT]),
        tuple(image for image in seen["backgrounds"] if image not in in_markup)[:_KEPT],
        seen["lazyLcp"],
        tuple(address for domain, address in sorted(foreign.items()) if domain != own)[:_KEPT],
        () if is_shown else tuple(sorted(priced))[:_KEPT],
    )


def _shows(text: str, price: str) -> bool:
    """By its digits alone, so that 1299.5 is also 1,299.50 and 1.299,50."""
    whole, _, cents = price.partition(".")
    cents = cents.rstrip("0")
    spellings = {whole + cents, whole + cents.ljust(2, "0")}
    for amount in _AMOUNT.findall(text):
        pieces = [amount, *amount.split(" ")]
        if spellings & {re.sub(r"\D", "", piece) for piece in pieces}:
            return True
    return False


def _phone(render: RenderJob, desktop: Extracted) -> Phone:
    assert render.phone
    seen, page = render.phone, extract(as_utf8(render.job, render.phone["html"]))
    if page.facts.get(Content) is None:
        raise Unreadable
    wide, narrow = _signals(desktop.facts), _signals(page.facts)
    losses = [
        f"another {name}"
        for name in ("title", "canonical", "noindex")
        if wide[name] != narrow[name]
    ]
    losses += [f"no {kind} markup" for kind in sorted(wide["types"] - narrow["types"])]
    for name, count in (
        ("words", lambda each: each.facts[Content].word_count),
        ("links", lambda each: len({link[0] for link in each.links if link[1] == HYPERLINK})),
    ):
        if count(page) < _PARITY * count(desktop):
            losses.append(f"{count(page):,} {name} of {count(desktop):,}")
    return Phone(
        seen["overflow"],
        len(seen["tapTargets"]),
        seen["smallTextPercent"],
        page.facts[Content].word_count,
        tuple(seen["tapTargets"][:_KEPT]),
        tuple(losses),
    )


def csp_weaknesses(policies: list[str]) -> tuple[str, ...]:
    """A script must get past every policy, so only a weakness that all of them have counts."""
    each = [_weaknesses(policy) for line in policies for policy in line.lower().split(",")]
    return tuple(sorted(set.intersection(*each))) if each else ("there is no policy",)


def _weaknesses(policy: str) -> set[str]:
    parts = (directive.split() for directive in reversed(policy.split(";")))
    sources = {name: values for name, *values in filter(None, parts)}
    scripts = sources.get("script-src", sources.get("default-src"))
    found = {
        "plug-ins are not restricted": not sources.keys() & {"object-src", "default-src"},
        "scripts are not restricted": scripts is None,
    }
    scripts = ["'unsafe-inline'", "'unsafe-eval'", "*"] if scripts is None else scripts
    vouched = any(source.startswith(("'nonce-", "'sha")) for source in scripts)
    found["inline scripts may run"] = "'unsafe-inline'" in scripts and not vouched
    found["eval may run"] = "'unsafe-eval'" in scripts
    found["scripts may come from any host"] = "'strict-dynamic'" not in scripts and bool(
        {"*", "http:", "https:", "data:"}.intersection(scripts)
    )
    found["<base> may redirect nonced scripts"] = vouched and "base-uri" not in sources
    return {weakness for weakness, holds in found.items() if holds}
