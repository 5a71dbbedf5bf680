"""Microdata and RDFa as Google reads them, which is more than the parser does.

Each function rewrites what the parser would miss into a form that it reads.
"""

from turbohtml import Element

from superspider.extract.dom import Page


def honour_content(page: Page) -> None:
    """The standard reads `content` on <meta> alone. Google reads it on any element."""
    for element in page.select("[itemprop][content]:not(meta,[itemscope])"):
        copied = {name: element.attr(name) or "" for name in ("itemprop", "content")}
        element.insert_before(Element("meta", copied))
        del element.attrs["itemprop"]


def follow_rel(page: Page) -> None:
    """RDFa's `rel` is a property whose value is its own resource, or else each item inside it."""
    for element in page.select("[typeof] [rel]:not([property]), [typeof][rel]:not([property])"):
        is_link = element.tag in ("a", "area", "link")
        # On a link, a bare word such as nofollow is HTML's own.
        terms = [term for term in (element.attr("rel") or "").split() if ":" in term or not is_link]
        is_value = any(
            element.attr(name) is not None for name in ("typeof", "resource", "href", "src")
        )
        for value in [element] if is_value else _items_directly_in(element):
            if terms and value.attr("property") is None:
                value.attrs["property"] = " ".join(terms)


def _items_directly_in(element: Element) -> list[Element]:
    return [
        item
        for item in element.select("[typeof]")
        if isinstance(item.parent, Element) and item.parent.closest("[typeof],[rel]") == element
    ]
