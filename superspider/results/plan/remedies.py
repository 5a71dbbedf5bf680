"""Remedies that are ready to paste. What we cannot know is marked to fill in, never invented."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from html import escape
from typing import NamedTuple

from superspider.model.facts.markup import StructuredData
from superspider.results.plan.json_ld import FILL_IN, completed
from superspider.results.query.rows import Row
from superspider.rules.registry import Hit
from superspider.store import tables
from superspider.store.file import CrawlFile


class Subject(NamedTuple):
    id: int
    row: Row
    hits: list[Hit]


class Remedy(NamedTuple):
    where: str
    language: str
    text: str


KEYS = ("address", "title", "h1")
Maker = Callable[[CrawlFile, list[Subject]], Iterator[Remedy]]
_MAKERS: dict[str, Maker] = {}
_EVERY_PAGE = "In the <head> of each page"
_FIXED = {
    "viewport_missing viewport_not_responsive viewport_blocks_zoom": Remedy(
        _EVERY_PAGE, "html", '<meta name="viewport" content="width=device-width, initial-scale=1">'
    ),
    "charset_missing": Remedy(
        "First in the <head>, if the pages are UTF-8", "html", '<meta charset="utf-8">'
    ),
    "doctype_missing": Remedy("As the first line of each page", "html", "<!doctype html>"),
    "html_lang_missing html_lang_invalid": Remedy(
        "On each page", "html", f'<html lang="{FILL_IN}">'
    ),
    "meta_description_missing": Remedy(
        _EVERY_PAGE, "html", f'<meta name="description" content="{FILL_IN}">'
    ),
    "h1_missing": Remedy("Above each page's main text", "html", f"<h1>{FILL_IN}</h1>"),
}


def remedies(file: CrawlFile, code: str, subjects: list[Subject]) -> list[Row]:
    found = [remedy for codes, remedy in _FIXED.items() if code in codes.split()]
    if code in _MAKERS:
        found += _MAKERS[code](file, subjects)
    return [remedy._asdict() for remedy in dict.fromkeys(found)]


def _for(codes: str) -> Callable[[Maker], Maker]:
    def register(maker: Maker) -> Maker:
        _MAKERS.update(dict.fromkeys(codes.split(), maker))
        return maker

    return register


@_for(
    "title_missing title_duplicate title_placeholder title_too_short title_too_long title_too_wide"
)
def _titles(file: CrawlFile, subjects: list[Subject]) -> Iterator[Remedy]:
    """The H1 is the page's own words, so it will do if it fits and is no other page's."""
    uses = Counter(subject.row["h1"] for subject in subjects)
    for _, row, _ in subjects:
        h1 = (row["h1"] or "").rstrip("¶#🔗 ")
        fits = 0 < len(h1) <= file.config.title_max_chars and uses[row["h1"]] == 1
        if fits and h1 != row["title"]:
            yield Remedy(
                f"{row['address']}, from its H1", "html", f"<title>{escape(h1, False)}</title>"
            )
        else:
            yield Remedy("On each page whose H1 would not do", "html", f"<title>{FILL_IN}</title>")


@_for("canonical_missing canonical_invalid_url")
def _own_canonicals(_: CrawlFile, subjects: list[Subject]) -> Iterator[Remedy]:
    for subject in subjects:
        address = subject.row["address"]
        yield Remedy(f"{address}, unless it copies another page", "html", _canonical(address))


@_for("canonical_target_redirects")
def _final_canonicals(file: CrawlFile, subjects: list[Subject]) -> Iterator[Remedy]:
    for _, row, hits in subjects:
        yield Remedy(row["address"], "html", _canonical(_working_end(file, hits[0]["target"])))


@_for("link_to_redirect link_to_canonicalised_page hreflang_target_redirects")
def _final_targets(file: CrawlFile, subjects: list[Subject]) -> Iterator[Remedy]:
    for hit in (hit for subject in subjects for hit in subject.hits):
        final = _working_end(file, hit.get("canonical") or hit["target"])
        yield Remedy(f"In place of each link to {hit['target']}", "html", f'href="{escape(final)}"')


@_for("image_missing_alt_attribute image_missing_alt_text image_alt_not_descriptive")
def _alt_texts(_: CrawlFile, subjects: list[Subject]) -> Iterator[Remedy]:
    for hit in (hit for subject in subjects for hit in subject.hits):
        yield Remedy(f"On {hit['image'][:300]}", "html", f'alt="{FILL_IN}"')


@_for("image_missing_dimensions")
def _dimensions(file: CrawlFile, subjects: list[Subject]) -> Iterator[Remedy]:
    sql = "SELECT image_width, image_height FROM image_file JOIN urls ON id = url_id"
    sql += " WHERE address = ?"
    for hit in (hit for subject in subjects for hit in subject.hits):
        size = file.db.execute(sql, (hit["image"],)).fetchone() or (None, None)
        width, height = (value or FILL_IN for value in size)
        yield Remedy(f"On {hit['image'][:300]}", "html", f'width="{width}" height="{height}"')


@_for("page_missing_from_sitemap")
def _new_entries(_: CrawlFile, subjects: list[Subject]) -> Iterator[Remedy]:
    entries = "\n".join(_entry(subject.row["address"]) for subject in subjects)
    yield Remedy("In the sitemap", "xml", entries)


@_for("sitemap_url_redirects sitemap_url_canonicalised")
def _final_entries(file: CrawlFile, subjects: list[Subject]) -> Iterator[Remedy]:
    for _, row, hits in subjects:
        entry = _entry(_working_end(file, hits[0]["target"]))
        yield Remedy(f"In place of the entry for {row['address']}", "xml", entry)


@_for(
    "hreflang_missing_return_link hreflang_missing_self_reference hreflang_missing_x_default"
    " hreflang_cluster_incomplete"
)
def _hreflang_blocks(file: CrawlFile, subjects: list[Subject]) -> Iterator[Remedy]:
    sql = """
        WITH members AS (SELECT target_id AS id FROM versions WHERE url_id = ?1 UNION SELECT ?1)
        SELECT DISTINCT written_code, address FROM members JOIN hreflang ON url_id = members.id
        JOIN urls ON urls.id = target_id WHERE source <> 'body'
        ORDER BY url_id <> ?1, written_code, address
    """
    for url_id, row, _ in subjects:
        versions: dict[str, tuple[str, str]] = {}
        for code, address in file.db.execute(sql, (url_id,)):
            valid = not file.scalar("SELECT hreflang_fault(?)", code.lower())
            versions.setdefault(code.lower(), (code if valid else FILL_IN, address))
        pairs = sorted(versions.values())
        if not any(address == row["address"] and code != "x-default" for code, address in pairs):
            pairs.append((FILL_IN, row["address"]))
        if "x-default" not in versions:
            pairs.append(("x-default", FILL_IN))
        lines = (
            f'<link rel="alternate" hreflang="{escape(c)}" href="{escape(a)}">' for c, a in pairs
        )
        yield Remedy("The same on every page that it names", "html", "\n".join(lines))


@_for("rich_result_required_missing rich_result_recommended_missing")
def _structured_data(file: CrawlFile, subjects: list[Subject]) -> Iterator[Remedy]:
    for url_id, row, hits in subjects:
        data = tables.load(file.db, StructuredData, url_id)
        for block in data.blocks if data else ():
            if found := completed(block.source, hits):
                # Escaped, so that no value can end the script element.
                text = json.dumps(found, indent=2, ensure_ascii=False).replace("<", "\\u003c")
                where = f"{row['address']}, in place of the markup at line {block.line}"
                yield Remedy(
                    where, "html", f'<script type="application/ld+json">\n{text}\n</script>'
                )


def _canonical(address: str) -> str:
    return f'<link rel="canonical" href="{escape(address)}">'


def _entry(address: str) -> str:
    return f"<url><loc>{escape(address)}</loc></url>"


def _working_end(file: CrawlFile, address: str) -> str:
    """Where its redirects end, if we saw that answer 200."""
    end: str | None = file.scalar(
        "SELECT coalesce(final_url, address) FROM urls LEFT JOIN chain ON chain.url_id = id"
        " JOIN response ON response.url_id = coalesce(final_id, id)"
        " WHERE address = ? AND status_code = 200",
        address,
    )
    return end or FILL_IN
