"""The title, the description and the keywords."""

from turbohtml import Element

from superspider.extract.dom import MAX_ITEMS, Page, collapse, in_head
from superspider.extract.pixels import width
from superspider.model.facts.page import Description, Keywords, Tag, Title

TITLE_FONT_PX = 20
DESCRIPTION_FONT_PX = 14
_ATTRIBUTES = ("content", "name", "property", "itemprop", "lang", "id", "class")


def title(page: Page) -> Title:
    tags = [Tag(collapse(e.text), e.source_line, in_head(e)) for e in page.elements("title")]
    return Title(*_measure(tags, TITLE_FONT_PX))


def description(page: Page) -> Description:
    measured = _measure(_contents(page, "description"), DESCRIPTION_FONT_PX)
    return Description(*measured, next(map(_cut_off, page.metas("description")), None))


def _cut_off(meta: Element) -> str | None:
    """After a quote that ends the content early, the parser takes each word for an attribute."""
    words = [name for name in meta.attrs if not meta.attr(name) and name not in _ATTRIBUTES]
    words = [word for word in words if not word.startswith(("data-", "ng-", "_ng"))]
    is_cut = len(words) > 1 or any(word.endswith(('"', "'")) for word in words)
    return " ".join(words).strip("\"'") or None if is_cut else None


def keywords(page: Page) -> Keywords:
    tags = _contents(page, "keywords")[:MAX_ITEMS]
    return Keywords((tags[0].text or None) if tags else None, tuple(tags))


def _contents(page: Page, name: str) -> list[Tag]:
    metas = page.metas(name)
    return [Tag(collapse(e.attr("content") or ""), e.source_line, in_head(e)) for e in metas]


def _measure(
    tags: list[Tag], font_px: int
) -> tuple[str | None, int | None, int | None, int, tuple[Tag, ...]]:
    kept = tuple(tags[:MAX_ITEMS])
    if not tags or not (text := tags[0].text):
        return None, None, None, len(tags), kept
    return text, len(text), width(text, font_px), len(tags), kept
