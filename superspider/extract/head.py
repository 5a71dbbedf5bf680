"""The title and the description."""

from superspider.extract.dom import MAX_ITEMS, Page, collapse, in_head
from superspider.extract.pixels import width
from superspider.facts.page import Description, Tag, Title

TITLE_FONT_PX = 20
DESCRIPTION_FONT_PX = 14


def title(page: Page) -> Title:
    tags = [Tag(collapse(e.text), e.source_line, in_head(e)) for e in page.elements("title")]
    return Title(*_measure(tags, TITLE_FONT_PX))


def description(page: Page) -> Description:
    tags = [
        Tag(collapse(e.attr("content") or ""), e.source_line, in_head(e))
        for e in page.metas("description")
    ]
    return Description(*_measure(tags, DESCRIPTION_FONT_PX))


def _measure(
    tags: list[Tag], font_px: int
) -> tuple[str | None, int | None, int | None, int, tuple[Tag, ...]]:
    kept = tuple(tags[:MAX_ITEMS])
    if not tags or not (text := tags[0].text):
        return None, None, None, len(tags), kept
    return text, len(text), width(text, font_px), len(tags), kept
