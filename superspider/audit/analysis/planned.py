"""Where a redirect map sends each page of an earlier crawl."""

from pathlib import Path

from superspider.audit.analysis.origins import origins_of
from superspider.inputs.files import table
from superspider.inputs.files.redirect_map import read_map, with_matches
from superspider.inputs.text import read_file
from superspider.model.errors import InputError
from superspider.model.urls.address import host_of, origin_of, target_of
from superspider.store.file import CrawlFile

OLD_PAGES = """
    SELECT address FROM urls JOIN response ON response.url_id = id
    LEFT JOIN indexing ON indexing.url_id = id
    WHERE internal AND status_code = 200 AND kind IN ('html', 'pdf')
"""
_TESTED = """
    SELECT old.address, new.address FROM main.map_rows JOIN main.urls AS old ON old.id = old_id
    JOIN main.urls AS new ON new.id = new_id WHERE NOT conflict
"""
_KEPT = "SELECT old_url, new_url FROM main.migration WHERE via = 'map'"


def planned_for(old: CrawlFile, new: CrawlFile, path: Path | None) -> dict[str, str]:
    """By that file, or else by the map that the later crawl was given."""
    own = new.config.map
    if path := path or (own if own and own.is_file() else None):
        return read_planned(old, path)
    return dict(new.db.execute(_KEPT if own else _TESTED))


def read_planned(old: CrawlFile, path: Path, name: str = "") -> dict[str, str]:
    origin, hosts = old.scalar("SELECT origin FROM units WHERE scope = 'site'"), origins_of(old)
    pages = [address for (address,) in old.db.execute(OLD_PAGES)]
    try:
        rows = read_map(read_file(path, table.MAX_BYTES), earlier_origin=origin)
    except InputError as error:
        reason = str(error).rstrip(".")
        raise InputError(f"Cannot use {name or path.name} as a redirect map: {reason}.") from None
    known, planned = set(pages), {}
    for row in reversed(with_matches(rows, pages)):  # The first row for an address wins.
        if row.old and row.new:
            served = hosts.get(host_of(row.old), origin_of(row.old)) + target_of(row.old)
            if source := next((each for each in (row.old, served) if each in known), None):
                planned[source] = row.new
    return planned
