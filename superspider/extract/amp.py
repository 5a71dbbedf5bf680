"""The frame that every AMP page must have. The full validator is not available offline."""

import re

from superspider.extract.dom import Page
from superspider.model.facts.markup import Amp

_RUNTIME = re.compile(r"https://(?:cdn\.ampproject\.org|ampjs\.org)/(?:lts/)?v0\.m?js")
_AMP_SCRIPT = re.compile(r"https://(?:cdn\.ampproject\.org|ampjs\.org)/")
_DATA_TYPES = ("application/ld+json", "application/json", "text/plain")


def read(page: Page) -> Amp | None:
    root = page.document.root if page.document else None
    if root is None:
        return None
    is_amp = any(root.attr(name) is not None for name in ("amp", "⚡", "⚡\ufe0f"))
    runtimes = [s for s in page.select("script[src*=amp]") if _RUNTIME.match(s.attr("src") or "")]
    # An ordinary page may load the runtime for one component.
    if not is_amp and not (runtimes and page.select_one("style[amp-boilerplate]")):
        return None
    for element in root.iter_elements():
        if element.tag in ("iframe", "frame", "frameset", "object", "embed", "applet"):
            page.note("not_amp", element, f"<{element.tag}>")
        elif element.tag == "script":
            is_data = (element.attr("type") or "").lower() in _DATA_TYPES
            is_amps = (
                _AMP_SCRIPT.match(element.attr("src") or "")
                or element.attr("amp-onerror") is not None
            )
            if not is_data and not is_amps:
                page.note("not_amp", element, "A script of its own")
        for name in element.attrs:
            if name.startswith("on") and name != "on":
                page.note("not_amp", element, f"The {name} attribute")
    has_twin = any("amp-boilerplate" in e.text for e in page.select("head > noscript"))
    styles = [e.text for e in page.select("style[amp-custom]")]
    styles += [e.attr("style") or "" for e in page.select("[style]")]
    return Amp(
        is_amp=is_amp,
        has_runtime=any(script.attr("async") is not None for script in runtimes),
        has_boilerplate=root.attr("transformed") is not None
        or (has_twin and page.select_one("head > style[amp-boilerplate]") is not None),
        utf8_meta=page.select_one("head > meta[charset='utf-8' i]") is not None,
        css_bytes=sum(len(style.encode()) for style in styles),
    )
