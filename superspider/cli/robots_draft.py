"""`robots DRAFT --load-crawl CRAWL`."""

import json
from collections.abc import Iterator
from pathlib import Path

from superspider.cli.display import show_lines
from superspider.model.errors import Exit
from superspider.results.query.rows import Row
from superspider.workflows.compare import try_draft

_SHOWN = 50
_HEADINGS = {
    "blocked": "Newly blocked",
    "cut_off": "Cut off: allowed, but every path from the start URL is blocked",
    "unblocked": "Newly allowed",
}


def show_what_if(draft: Path, crawl: str, agent: str, *, as_json: bool) -> int:
    found = try_draft(draft, crawl, agent)
    if as_json:
        print(json.dumps(found, indent=1))
    else:
        show_lines(_lines(found))
    return Exit.FINISHED


def _lines(found: Row) -> Iterator[tuple[str, str]]:
    yield f"{found['urls']:,} stored URLs of {found['origin']}, for {found['agent']}", "plain"
    for kind, heading in _HEADINGS.items():
        rows = found[kind]
        count = "not measured, as the crawl has no start URL" if rows is None else f"{len(rows):,}"
        yield from (("", "plain"), (f"{heading}: {count}", "heading"))
        for row in (rows or [])[:_SHOWN]:
            notes = [
                row.get("line") and f"line {row['line_number']}: {row['line']}",
                row["indexability"] == "indexable" and "indexable today",
                row["in_sitemap"] and "in a sitemap",
            ]
            told = "; ".join(filter(None, notes))
            yield f"  {row['address']}{f'  ({told})' if told else ''}", "plain"
        if rows and rows[_SHOWN:]:
            yield f"  and {len(rows) - _SHOWN:,} more, which --json lists", "plain"
