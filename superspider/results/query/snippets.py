"""A page's search result as it would look, and the user's drafts of a better one."""

from bisect import bisect
from collections.abc import Iterator

from superspider.extract.head import DESCRIPTION_FONT_PX, TITLE_FONT_PX
from superspider.extract.pixels import width
from superspider.inputs.config.model import Config
from superspider.model.errors import InputError
from superspider.results.query.rows import Row
from superspider.results.query.urls import JOINS, ORDER
from superspider.store.file import CrawlFile

EDIT_KEYS = """address title new_title new_title_length new_title_pixels meta_description
    new_meta_description new_meta_description_length new_meta_description_pixels"""


def preview(config: Config, title: str | None, description: str | None) -> Row:
    """Each as it would be shown, and in `sizes` how it measures against the limits."""
    found: Row = {"sizes": {}}
    for name, text, font_px, most, most_characters in (
        ("title", title, TITLE_FONT_PX, config.title_max_pixels, config.title_max_chars),
        (
            "description",
            description,
            DESCRIPTION_FONT_PX,
            config.meta_description_max_pixels,
            config.meta_description_max_chars,
        ),
    ):
        text = _tidy(text)
        found[name] = _fitted(text, font_px, most)
        found["sizes"][name] = {
            "pixels": width(text or "", font_px),
            "max_pixels": most,
            "characters": len(text or ""),
            "max_characters": most_characters,
        }
    return found


def _tidy(text: str | None) -> str | None:
    return " ".join((text or "").split()) or None


def _fitted(text: str | None, font_px: int, most: int) -> str | None:
    """Cut at a word, as a search result does."""
    if text is None or width(text, font_px) <= most:
        return text
    ends = range(min(len(text), most))
    kept = text[: bisect(ends, most, key=lambda end: width(f"{text[:end]} …", font_px))]
    return f"{kept.rpartition(' ')[0] or kept[:-1]} …"


def edit_of(file: CrawlFile, address: str) -> Row | None:
    sql = "SELECT title, description FROM snippet_edits WHERE address = ?"
    found = file.db.execute(sql, (address,)).fetchone()
    return {"title": found[0], "description": found[1]} if found else None


def save_edit(file: CrawlFile, address: str, title: str | None, description: str | None) -> None:
    """What is blank, or as on the page, is no edit."""
    sql = f"SELECT title.title, meta_description FROM urls {JOINS} WHERE address = ?"
    if (live := file.db.execute(sql, (address,)).fetchone()) is None:
        raise InputError(f"{address} is not in this crawl.")
    drafts = zip(map(_tidy, (title, description)), live, strict=True)
    edits = [None if draft == now else draft for draft, now in drafts]
    file.db.execute("DELETE FROM snippet_edits WHERE address = ?", (address,))
    if any(edits):
        file.db.execute("INSERT INTO snippet_edits VALUES (?, ?, ?)", (address, *edits))


def edit_rows(file: CrawlFile) -> Iterator[Row]:
    def sized(text: str | None, font_px: int) -> tuple[object, ...]:
        return text, text and len(text), text and width(text, font_px)

    for address, title, new_title, description, new_description in file.db.execute(
        "SELECT address, title.title, edit.title, meta_description, edit.description"
        f" FROM snippet_edits AS edit LEFT JOIN urls USING (address) {JOINS} ORDER BY {ORDER}"
    ):
        titles = title, *sized(new_title, TITLE_FONT_PX)
        descriptions = description, *sized(new_description, DESCRIPTION_FONT_PX)
        yield dict(zip(EDIT_KEYS.split(), (address, *titles, *descriptions), strict=True))
