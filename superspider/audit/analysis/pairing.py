"""Lay an earlier crawl beside a later one, as the schema `old`, and pair their URLs."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from superspider.inputs.config.model import Effect, settings_that
from superspider.model.errors import InputError
from superspider.model.urls.address import host_of, origin_of, typed
from superspider.model.urls.hosts import www_twin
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


def origin_map(old: CrawlFile, new: CrawlFile, written: Sequence[str]) -> dict[str, str]:
    """From the old crawl's origins to the new one's. Refuses crawls of two different sites."""
    return map_onto(old, _origins(new), written, is_hosted=bool(new.meta.hosted))


def map_onto(
    old: CrawlFile, theirs: dict[str, str], written: Sequence[str], *, is_hosted: bool
) -> dict[str, str]:
    """`theirs` has the later crawl's origins by host."""
    ours = _origins(old)
    mapping: dict[str, str] = {}
    if old.meta.hosted and is_hosted and not written:  # Each had a port of its own.
        mapping = dict(zip(ours.values(), theirs.values(), strict=False))
    for pair in written:
        one, other = _sides(pair)
        if host_of(one) not in ours:
            one, other = other, one
        if host_of(one) not in ours or host_of(other) not in theirs:
            raise InputError(
                f"--map-host {pair} does not pair a host of the earlier crawl ({_some(ours)})"
                f" with one of the later ({_some(theirs)})."
            )
        source, target = (
            origin_of(side) if origin_of(side) in pair else known[host_of(side)]
            for side, known in ((one, ours), (other, theirs))
        )
        mapping[source] = target
        if host_of(one) != host_of(other):
            mapping[_other_scheme(source)] = _other_scheme(target)
    if not mapping and {*ours, *map(www_twin, ours)}.isdisjoint(theirs):
        raise InputError(
            f"These are crawls of different sites: {_some(ours)} and {_some(theirs)}. To compare"
            f" them, add --map-host {next(iter(ours))}={next(iter(theirs))}"
        )
    return {source: target for source, target in mapping.items() if source != target}


def _origins(file: CrawlFile) -> dict[str, str]:
    """By host, with the scheme on which the host answers."""
    sql = (
        "SELECT address FROM urls LEFT JOIN response ON url_id = id WHERE address BETWEEN ?1 AND ?2"
        " OR address BETWEEN ?3 AND ?4 ORDER BY status_code IS NOT 200, id LIMIT 1"
    )
    origins = {}
    hosts = [host for (host,) in file.db.execute("SELECT host FROM hosts")]
    for host in filter(None, [*hosts, *map(www_twin, hosts)]):
        bounds = (f"{scheme}://{host}{end}" for scheme in ("http", "https") for end in "/0")
        if (address := file.scalar(sql, *bounds)) or host in hosts:
            origins[host] = origin_of(address or f"https://{host}/")
    return origins


def _sides(pair: str) -> list[str]:
    urls = [url[0] for side in pair.split("=") if (url := typed(side))]
    if len(urls) != 2:
        raise InputError("Write --map-host as OLD=NEW, such as staging.example.com=example.com")
    return urls


def _some(origins: dict[str, str]) -> str:
    return ", ".join(list(origins)[:3])


def _other_scheme(origin: str) -> str:
    scheme, _, host = origin.partition("://")
    return f"{'http' if scheme == 'https' else 'https'}://{host}"


def mapped(mapping: dict[str, str], text: Any) -> Any:
    if not mapping or not isinstance(text, str):
        return text
    return re.sub(r"https?://[\w.:\[\]-]*[\w\]]", lambda m: mapping.get(m[0], m[0]), text)


def pair_up(new: CrawlFile, old: CrawlFile, mapping: dict[str, str]) -> None:
    """Makes `pairs`: each old URL with its address now, and its id now or null."""
    db = new.db
    new.attach(old, "old")
    db.create_function("mapped", 1, partial(mapped, mapping), deterministic=True)
    address = "mapped(was.address)" if mapping else "was.address"
    db.execute(
        "CREATE TEMP TABLE pairs (old_id INTEGER PRIMARY KEY, new_id INTEGER, address, internal)"
    )
    db.execute(
        f"INSERT INTO pairs SELECT was.id, now.id, {address}, was.internal FROM old.urls AS was"
        f" LEFT JOIN main.urls AS now ON now.address = {address}"
    )
    db.execute("CREATE INDEX temp.pairs_by_new ON pairs (new_id)")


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


def scope_changes(
    old: CrawlFile, new: CrawlFile, mapping: dict[str, str]
) -> dict[str, list[object]]:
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
    before["start"] = mapped(mapping, before["start"])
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
