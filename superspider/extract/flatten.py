"""Put text where a browser shows it, without running a script."""

import re
from collections import defaultdict

from turbohtml import Document, Element, Node

_LINKS_OF_A_PAGE = 3
_STREAMED = re.compile(r"(.*)S:([0-9a-f]+)")


def place_streamed_content(document: Document) -> None:
    """React sends late parts in hidden elements, for a script to move to their placeholders."""
    parts = document.select('[hidden][id*="S:"]')
    places = {each.attr("id"): each for each in document.select("template[id]")} if parts else {}
    for part in parts:
        if not (named := _STREAMED.fullmatch(part.attr("id") or "")):
            continue
        boundary, slot = (places.get(f"{named[1]}{kind}:{named[2]}") for kind in "BP")
        if boundary:
            _remove_fallback(boundary)
        if (place := boundary or slot) and part not in place.ancestors:
            for child in list(part.children):
                place.insert_before(child)


def show_fallback_page(document: Document) -> None:
    """Forums such as Discourse send the whole page in a <noscript>, for crawlers to read."""
    for fallback in [] if document.select_one("h1") else document.select("body noscript"):
        markup = fallback.text
        if "<h1" in markup and markup.count("<a ") >= _LINKS_OF_A_PAGE:
            fallback.insert_adjacent_html("afterend", markup)


def _remove_fallback(boundary: Element) -> None:
    """It runs to the comment that closes the boundary."""
    fallback: list[Node] = []
    depth = 0
    for node in boundary.next_siblings:
        mark = "" if isinstance(node, Element) else node.html
        depth += mark.startswith("<!--$") - (mark == "<!--/$-->")
        if depth < 0:
            for each in fallback:
                each.extract()
            return
        fallback.append(node)


def flatten_shadow_trees(document: Document) -> None:
    """For a document parsed with its declarative shadow roots left as templates."""
    selector = "template:is([shadowrootmode=open i],[shadowrootmode=closed i])"
    for template in reversed(document.select(selector)):
        if not isinstance(host := template.parent, Element):
            continue
        template.extract()
        by_slot = defaultdict(list)
        for child in list(host.children):
            by_slot[(child.attr("slot") if isinstance(child, Element) else None) or ""].append(
                child
            )
            child.extract()
        host.extend([node for content in template.children for node in content.children])
        for slot in host.select("slot"):
            if assigned := by_slot.pop(slot.attr("name") or "", None):
                slot.clear()
                slot.extend(assigned)
            slot.unwrap()
