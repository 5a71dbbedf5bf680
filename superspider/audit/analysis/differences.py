"""What differs between two paired crawls: in the facts of their pages, and in their reach."""

from collections.abc import Iterator
from typing import NamedTuple

from superspider.audit.analysis.pairing import Pairing
from superspider.inputs.config.model import settings_that
from superspider.inputs.config.option import Effect
from superspider.store.file import CrawlFile

FIELDS = {
    "response": ("status_code",),
    "indexing": ("indexability", "indexability_reason"),
    "redirect": ("redirect_url",),
    "title": ("title",),
    "description": ("meta_description",),
    "headings": ("h1",),
    "canonical": ("canonical",),
    "directives": ("meta_robots", "x_robots_tag"),
    "annotations": ("hreflang_codes",),
    "structured_data": ("structured_data_types",),
}


class FieldChange(NamedTuple):
    url_id: int
    address: str
    field: str
    before: object
    after: object


def field_changes(new: CrawlFile) -> Iterator[FieldChange]:
    """Only what both crawls measured whole can have changed."""
    for table, fields in FIELDS.items():
        for field in fields:
            rows = new.db.execute(
                f"SELECT new_id, pairs.address, '{field}', mapped(was.{field}), now.{field}"
                f" FROM {both_measured(table, field)} AND was.{field} IS NOT now.{field}"
                f" AND mapped(was.{field}) IS NOT now.{field} ORDER BY old_id"
            )
            yield from map(FieldChange._make, rows)


def both_measured(table: str, field: str) -> str:
    """The site's URLs with a fact in both crawls, as `was` and `now`. It ends in a WHERE clause.

    An error page's title is not the page's, so what a body tells needs a 200 both times.
    """
    gap = f"fact IN ('{table}', '{table}.{field}')"
    both_work = """
        AND (SELECT status_code FROM old.response WHERE url_id = old_id) = 200
        AND (SELECT status_code FROM main.response WHERE url_id = new_id) = 200
    """
    return f"""
        pairs JOIN old.{table} AS was ON was.url_id = old_id
        JOIN main.{table} AS now ON now.url_id = new_id
        JOIN old.urls AS old_url ON old_url.id = old_id
        JOIN main.urls AS new_url ON new_url.id = new_id
        WHERE old_url.internal AND new_url.internal
        AND old_url.profile_id NOT IN (SELECT profile_id FROM old.gaps WHERE {gap})
        AND new_url.profile_id NOT IN (SELECT profile_id FROM main.gaps WHERE {gap})
        {both_work * (table not in ("response", "indexing", "redirect"))}
    """


def scope_changes(old: CrawlFile, new: CrawlFile, pairing: Pairing) -> dict[str, list[object]]:
    """By name, the value before and after, of all that decides which URLs are looked at."""

    def scope_of(file: CrawlFile) -> dict[str, object]:
        settings = file.config.model_dump(mode="json", include=settings_that(Effect.REACH))
        start = file.scalar("SELECT address FROM urls WHERE listed = 0")
        return {
            "mode": file.meta.mode,
            "start": start if file.meta.mode == "site" else None,
            "login": file.meta.had_login,
            **settings,
        }

    before, after = scope_of(old), scope_of(new)
    before["start"] = (
        pairing.mapped(before["start"]) if before["start"] != after["start"] else after["start"]
    )
    return {name: [before[name], after[name]] for name in before if before[name] != after[name]}


def same_text_method(old: CrawlFile, new: CrawlFile) -> bool:
    """If not, a difference in the main text may be ours and not the site's."""
    one, other = (
        (
            file.meta.fact_versions.get("content"),
            file.config.content_selector,
            file.config.content_exclude,
        )
        for file in (old, new)
    )
    return one == other
