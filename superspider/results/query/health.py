"""One figure for the state of what was measured."""

from superspider.results.query.cache import cached_in_file
from superspider.results.query.charts import CHARTS, OF_THE_SITE, charts
from superspider.results.query.findings import is_repeat
from superspider.results.query.rows import Row
from superspider.results.query.urls import JOINS
from superspider.store.file import CrawlFile
from superspider.store.status import Status

_ERROR, _WARNING = 30, 10
FORMULA = (
    f"the mean over the measured URLs of 100 − {_ERROR} for each error − {_WARNING} for each"
    " warning, and 0 for a URL that fails to load. Measured are the pages that were read whole,"
    " and other fetched URLs with an error or a warning."
)
_POINTS = f"""
    iif(coalesce(status_code, 500) >= 400, 0, max(0, 100 - (
        SELECT total(CASE severity WHEN 'error' THEN {_ERROR} WHEN 'warning' THEN {_WARNING} END)
        FROM findings WHERE url_id = urls.id
          AND +severity IN ('error', 'warning') AND NOT {{is_repeat}})))
"""


@cached_in_file
def health_score(file: CrawlFile) -> int | None:
    """Rounded down, so that 100 means no error and no warning."""
    points = _POINTS.format(is_repeat=is_repeat(file))
    mean = file.scalar(
        f"SELECT avg(points) FROM (SELECT {points} AS points FROM urls {JOINS}"
        f" WHERE {file.within()} AND {OF_THE_SITE} AND ({CHARTS['health'].sql}) NOT NULL LIMIT -1)"
    )
    return None if mean is None else int(mean)


def health(file: CrawlFile) -> Row:
    """There is no score before the site rules have run, or with nothing measured."""
    analysed = file.meta.status != Status.RUNNING
    bars = charts(file)["health"]["bars"] if analysed else []
    return {
        "score": health_score(file) if analysed else None,
        "measured": sum(bar["urls"] for bar in bars),
        "formula": FORMULA,
        "bars": bars,
    }
