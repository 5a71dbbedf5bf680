"""Ways to slice the site's URLs. One expression both counts a bar and selects its rows."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from superspider.model.errors import unknown
from superspider.results.query.cache import cached_in_file
from superspider.results.query.rows import Row
from superspider.results.query.urls import JOINS, ROWS
from superspider.rules.registry import PAGES
from superspider.store.file import CrawlFile

_DEEPEST = 10
_MILLISECONDS = (0, 100, 200, 500, 1000, 2000)


@dataclass(frozen=True)
class Chart:
    label: str
    sql: str
    """Gives a URL's bar, or null if it is in none."""
    bars: dict[str, tuple[str, str]]
    """Each with its label and its tone: good, fair, poor, bad, plain or unknown."""


def has(severity: str, but: Iterable[str] = ()) -> str:
    """`but` are the codes of rules that do not count."""
    return (
        f"EXISTS (SELECT 1 FROM findings WHERE url_id = urls.id AND severity = '{severity}'"
        f" AND code NOT IN ({', '.join(map(repr, but))}))"
    )


CHARTS = {
    "health": Chart(
        "Health",
        f"""CASE WHEN response.url_id IS NULL THEN NULL WHEN {has("error")} THEN 'errors'
            WHEN {has("warning")} THEN 'warnings'
            WHEN {PAGES} AND content.url_id NOT NULL THEN 'clean' END""",
        {
            "clean": ("No error or warning", "good"),
            "warnings": ("Warnings only", "poor"),
            "errors": ("Errors", "bad"),
        },
    ),
    "status": Chart(
        "Status",
        """CASE WHEN response.url_id IS NULL THEN 'not_fetched'
            WHEN status_code IS NULL THEN 'no_response'
            WHEN status_code BETWEEN 200 AND 599 THEN (status_code / 100) || 'xx'
            ELSE 'other' END""",
        {
            "2xx": ("2xx success", "good"),
            "3xx": ("3xx redirect", "fair"),
            "4xx": ("4xx client error", "bad"),
            "5xx": ("5xx server error", "bad"),
            "other": ("Other status", "bad"),
            "no_response": ("No response", "bad"),
            "not_fetched": ("Not fetched", "unknown"),
        },
    ),
    "indexability": Chart(
        "Indexability",
        """CASE WHEN status_code = 200 AND response.kind NOT IN ('html', 'pdf') THEN NULL
            ELSE coalesce(indexability_reason, indexability, 'unknown') END""",
        {
            "indexable": ("Indexable", "good"),
            "canonicalised": ("Canonicalised", "fair"),
            "redirect": ("Redirect", "fair"),
            "meta_refresh": ("Meta refresh", "fair"),
            "noindex": ("Noindex", "poor"),
            "robots_blocked": ("Blocked by robots.txt", "poor"),
            "client_error": ("Client error", "bad"),
            "server_error": ("Server error", "bad"),
            "no_response": ("No response", "bad"),
            "unknown": ("Not measured", "unknown"),
        },
    ),
    "depth": Chart(
        "Clicks from the start page",
        f"""CASE WHEN {PAGES} AND graph.url_id NOT NULL
            THEN coalesce('' || min(crawl_depth, {_DEEPEST}), 'none') END""",
        {
            **{str(depth): (str(depth), "plain") for depth in range(_DEEPEST)},
            str(_DEEPEST): (f"{_DEEPEST} or more", "plain"),
            "none": ("No path known", "unknown"),
        },
    ),
    "response_time": Chart(
        "Time to first byte",
        "CASE "
        + " ".join(f"WHEN first_byte_ms >= {ms} THEN '{ms}'" for ms in reversed(_MILLISECONDS))
        + " END",
        {
            **{
                str(low): (f"{low:,}–{high - 1:,} ms", "plain" if low < 1000 else "poor")
                for low, high in pairwise(_MILLISECONDS)
            },
            str(_MILLISECONDS[-1]): (f"{_MILLISECONDS[-1]:,} ms or more", "bad"),
        },
    ),
}
OF_THE_SITE = f"{ROWS} AND urls.internal"
# In the treemap and the link graph, images, scripts and styles would drown the pages.
IS_PICTURED = f"{OF_THE_SITE} AND ({CHARTS['indexability'].sql}) NOT NULL"
_OF_TILES = {
    "pictured": ("Without images, scripts and styles", IS_PICTURED),
    "no_template": ("Of no template", f"{IS_PICTURED} AND templating.template IS NULL"),
}
_SLICES = {f"{name}:{bar}": (chart, bar) for name, chart in CHARTS.items() for bar in chart.bars}


def find_slice(written: str) -> tuple[str, str]:
    """The label and the condition of a bar, such as `status:4xx`."""
    if written in _OF_TILES:
        return _OF_TILES[written]
    if written not in _SLICES:
        raise unknown("slice", written, _SLICES)
    chart, bar = _SLICES[written]
    return f"{chart.label}: {chart.bars[bar][0]}", f"{OF_THE_SITE} AND ({chart.sql}) = '{bar}'"


@cached_in_file
def bar_counts(file: CrawlFile) -> dict[str, int]:
    counts: Counter[str] = Counter()
    bars = ", ".join(f"{chart.sql} AS by_{name}" for name, chart in CHARTS.items())
    # Under an aggregate SQLite would keep the unused joins. The LIMIT keeps the two apart.
    for *found, urls in file.db.execute(
        f"SELECT *, count(*) FROM (SELECT {bars} FROM urls {JOINS}"
        f" WHERE {file.within()} AND {OF_THE_SITE} LIMIT -1)"
        f" GROUP BY {', '.join(f'by_{name}' for name in CHARTS)}"
    ):
        counts.update({f"{name}:{bar}": urls for name, bar in zip(CHARTS, found, strict=True)})
    return counts


def charts(file: CrawlFile) -> dict[str, Row]:
    counts = bar_counts(file)
    return {
        name: {
            "label": chart.label,
            "bars": [
                {"slice": key, "label": label, "tone": tone, "urls": counts[key]}
                for bar, (label, tone) in chart.bars.items()
                if (key := f"{name}:{bar}") in counts
            ],
        }
        for name, chart in CHARTS.items()
    }
