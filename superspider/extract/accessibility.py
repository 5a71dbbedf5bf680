"""The accessibility checks that need no browser. They bear the names of axe-core's rules."""

import re
from collections import Counter
from collections.abc import Iterator

from turbohtml import Element

from superspider.extract.dom import MAX_ITEMS, Page
from superspider.model.facts.browser import HTML_ENGINE, Accessibility, Violation
from superspider.model.facts.codes import LANGUAGES

_HIDDEN = "[hidden],[aria-hidden=true i],[style*='display:none' i],[style*='display: none' i]"
_NOT_FIELDS = ("hidden", "button", "submit", "reset", "image")
_COLOUR = r"(#[0-9a-f]{3}(?:[0-9a-f]{3})?|white|black|rgb\([\d\s,]+\))\s*(?:;|$)"
_INK = re.compile(rf"(?:^|;)\s*color\s*:\s*{_COLOUR}")
_PAPER = re.compile(rf"(?:^|;)\s*background(?:-color)?\s*:\s*{_COLOUR}")
_LEAST_CONTRAST = 3
"""That for large text, since only a browser knows a text's size."""
Fault = tuple[str, str, str, Element]
"""The rule, its impact, its WCAG criterion, and the element."""


def read(page: Page) -> Accessibility:
    checks = (*_whole_page(page), *_names(page), *_structure(page), *_contrast(page))
    faults = [fault for fault in checks if not fault[3].closest(_HIDDEN)]
    kept: Counter[str] = Counter()
    violations = []
    for rule, impact, wcag, element in faults:
        kept[rule] += 1
        if kept[rule] <= MAX_ITEMS // 10:
            violations.append(
                Violation(rule, impact, wcag, _selector(element), element.source_line)
            )
    # Only inline colours were looked at, so the rest of the text may still fail.
    return Accessibility(len(faults), HTML_ENGINE, tuple(violations), ("color-contrast",))


def _selector(element: Element) -> str:
    if name := element.attr("id"):
        return f"{element.tag}#{name[:80]}"
    return ".".join([element.tag, *(element.attr("class") or "")[:80].split()[:2]])


def _whole_page(page: Page) -> Iterator[Fault]:
    root = page.document.root if page.document else None
    if root is None:
        return
    if not any(title.text.strip() for title in page.elements("title")):
        yield "document-title", "serious", "2.4.2", root
    language = (root.attr("lang") or root.attr("xml:lang") or "").strip().lower().partition("-")[0]
    if not language:
        yield "html-has-lang", "serious", "3.1.1", root
    elif language not in LANGUAGES and not re.fullmatch("[a-z]{3}", language):
        yield "html-lang-valid", "serious", "3.1.1", root
    if not page.select_one("h1,[role=heading][aria-level='1']"):
        yield "page-has-heading-one", "moderate", "", root
    mains = [main for main in page.select("main,[role=main]") if not main.closest(_HIDDEN)]
    if not mains:
        yield "landmark-one-main", "moderate", "", root
    yield from (("landmark-no-duplicate-main", "moderate", "", main) for main in mains[1:])
    for meta in page.metas("viewport"):
        content = (meta.attr("content") or "").lower().replace(" ", "")
        if re.search(r"user-scalable=(?:no|0)\b|maximum-scale=[01](?:\.\d+)?(?![\d.])", content):
            yield "meta-viewport", "moderate", "1.4.4", meta


def _names(page: Page) -> Iterator[Fault]:
    labelled = {label.attr("for") for label in page.select("label[for]")}

    def has(element: Element, *names: str) -> bool:
        wanted = ("aria-label", "aria-labelledby", "title", *names)
        return any((element.attr(name) or "").strip() for name in wanted)

    def says_something(element: Element) -> bool:
        inner = element.select("img,svg,[aria-label],[aria-labelledby],[title]")
        return bool(element.text.strip()) or any(has(each, "alt") for each in (element, *inner))

    for image in page.select("img:not([alt],[role=presentation],[role=none])"):
        if not has(image):
            yield "image-alt", "critical", "1.1.1", image
    for rule, selector in (("area-alt", "area[href]"), ("input-image-alt", "input[type=image i]")):
        yield from (
            (rule, "critical", "1.1.1", e) for e in page.select(selector) if not has(e, "alt")
        )
    for rule, impact, wcag, selector in (
        ("link-name", "serious", "2.4.4", "a[href]"),
        ("button-name", "critical", "4.1.2", "button"),
        ("empty-heading", "minor", "", "h1,h2,h3,h4,h5,h6"),
    ):
        yield from ((rule, impact, wcag, e) for e in page.select(selector) if not says_something(e))
    for button in page.select("input[type=button i]"):
        if not has(button, "value"):
            yield "input-button-name", "critical", "4.1.2", button
    for frame in page.select("iframe,frame"):
        if not has(frame):
            yield "frame-title", "serious", "4.1.2", frame
    for field in page.select("input,textarea,select"):
        is_named = (
            has(field, "placeholder") or field.attr("id") in labelled or field.closest("label")
        )
        if not is_named and (field.attr("type") or "").lower() not in _NOT_FIELDS:
            yield "select-name" if field.tag == "select" else "label", "critical", "4.1.2", field


def _structure(page: Page) -> Iterator[Fault]:
    level = None
    for heading in page.select("h1,h2,h3,h4,h5,h6"):
        if level is not None and int(heading.tag[1]) > level + 1:
            yield "heading-order", "moderate", "", heading
        level = int(heading.tag[1])
    for element in page.select("[tabindex]"):
        if re.fullmatch(r"\s*\+?0*[1-9]\d*\s*", element.attr("tabindex") or ""):
            yield "tabindex", "serious", "", element
    references = ("for", "aria-labelledby", "aria-describedby")
    referred = {
        name
        for element in page.select("label[for],[aria-labelledby],[aria-describedby]")
        for attribute in references
        for name in (element.attr(attribute) or "").split()
    }
    seen = set()
    for element in page.select("[id]") if referred else ():
        if (name := element.attr("id")) in seen and name in referred:
            yield "duplicate-id-aria", "critical", "4.1.2", element
        seen.add(name)
    for item in page.select("li:not([role]):not(:is(ul,ol,menu,[role=list]) > li)"):
        yield "listitem", "serious", "1.3.1", item


def _contrast(page: Page) -> Iterator[Fault]:
    for element in page.select("[style*=background i]"):
        style = (element.attr("style") or "").lower()
        ink, paper = _INK.search(style), _PAPER.search(style)
        if ink and paper and element.text.strip() and not element.select_one("*"):
            dark, light = sorted((_luminance(ink[1]), _luminance(paper[1])))
            if (light + 0.05) / (dark + 0.05) < _LEAST_CONTRAST:
                yield "color-contrast", "serious", "1.4.3", element


def _luminance(colour: str) -> float:
    colour = {"white": "#fff", "black": "#000"}.get(colour, colour)
    if colour.startswith("#"):
        channels = list(
            bytes.fromhex(colour[1:] if len(colour) == 7 else re.sub(r"(\w)", r"\1\1", colour[1:]))
        )
    else:
        channels = [min(int(number), 255) for number in re.findall(r"\d{1,3}", colour)]
    linear = (c / 3294.6 if c <= 10 else ((c / 255 + 0.055) / 1.055) ** 2.4 for c in channels)
    return float(sum(w * c for w, c in zip((0.2126, 0.7152, 0.0722), linear, strict=False)))
