"""Google Analytics 4: visits by page and by landing page, joined by host and path."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from superspider.model.facts.providers import State
from superspider.model.urls.address import TRACKING_PARAMETERS, absolute, host_of, strip_parameters
from superspider.model.urls.hosts import name_of
from superspider.providers import google
from superspider.providers.provider import Provider, Store, Work
from superspider.providers.service import Call, Gap

ROWS_A_PAGE = 100_000
_PAGES = (
    "hostName pagePath",
    "sessions totalUsers screenPageViews bounceRate averageSessionDuration keyEvents",
)
_LANDINGS = ("hostName landingPagePlusQueryString sessionDefaultChannelGroup", "sessions")
_CAVEATS = {
    "samplingMetadatas": "sampled",
    "subjectToThresholding": "thresholded",
    "dataLossFromOtherRow": "condensed",
    "dataTruncationReasons": "truncated",
}


class _Report:
    """It is asked for once, and then read again from the cache."""

    def __init__(self, work: Work, dimensions: str, metrics: str) -> None:
        self._work, self._client = work, google.Client(work)
        self._dimensions, self._metrics = dimensions.split(), metrics.split()
        self._offsets: list[int] = []
        self.caveats: set[str] = set()
        self.gap: Gap | None = None
        offset, total = 0, 1
        try:
            while offset < total:
                page = self._page(offset)
                self._offsets.append(offset)
                self.caveats.update(page["caveats"])
                offset, total = offset + len(page["rows"]), page["total"]
        except Gap as gap:
            self.gap = gap

    def __iter__(self) -> Iterator[list[Any]]:
        return (row for offset in self._offsets for row in self._page(offset)["rows"])

    def _page(self, offset: int) -> Any:
        body = {
            "dateRanges": [google.window(self._work)],
            "dimensions": [{"name": name} for name in self._dimensions],
            "metrics": [{"name": name} for name in self._metrics],
            "orderBys": [{"dimension": {"dimensionName": name}} for name in self._dimensions],
            "limit": ROWS_A_PAGE,
            "offset": offset,
        }
        return self._work.service.ask(
            Call((self._work.config.ga4, body), partial(self._fetch, body))
        )

    def _fetch(self, body: dict[str, Any]) -> dict[str, Any]:
        reply = self._client.post(f"v1beta/properties/{self._work.config.ga4}:runReport", body)
        if not reply.get("rows"):
            raise Gap(State.FAILED, "it sent no rows" + " past the first" * bool(body["offset"]))
        headers = [header["name"] for header in reply["metricHeaders"]]
        places = [headers.index(name) for name in self._metrics]
        rows = [
            [str(row["dimensionValues"][k]["value"]) for k in range(len(self._dimensions))]
            + [float(row["metricValues"][place]["value"]) for place in places]
            for row in reply["rows"]
        ]
        caveats = [word for key, word in _CAVEATS.items() if reply.get("metadata", {}).get(key)]
        return {"rows": rows, "total": int(reply["rowCount"]), "caveats": caveats}


def _collect(work: Work) -> Store:
    db = work.file.db
    pages, landings = _Report(work, *_PAGES), _Report(work, *_LANDINGS)
    # GA4 knows neither scheme nor port. A host's are those at which most of its pages answered.
    origins = {
        name_of(host_of(f"{origin}/")): origin
        for (origin,) in db.execute(
            "SELECT origin_of(address) FROM urls JOIN response ON url_id = id WHERE internal"
            " GROUP BY 1 ORDER BY total(status_code = 200), count(*), 1"
        )
    }

    def address_of(host: str, path: str) -> str | None:
        origin = origins.get(host.lower())
        return absolute(origin + path) if origin and path[:1] == "/" else None

    def page_landed_on(written: str) -> str:
        """A query may name the page, as in /item.php?id=7, or only decorate it."""
        address = strip_parameters(written, (*TRACKING_PARAMETERS, *work.config.strip_param))
        plain = address.partition("?")[0]
        is_decoration = address != plain and not is_a_page(address) and is_a_page(plain)
        return plain if is_decoration else address

    def is_a_page(address: str) -> bool:
        sql = (
            "SELECT 1 FROM urls JOIN indexing ON url_id = id WHERE address = ? AND indexability = ?"
        )
        return bool(work.file.scalar(sql, address, "indexable"))

    def store() -> None:
        db.execute("DELETE FROM visit_rows")
        db.execute("DELETE FROM landing_rows")
        joined = 0
        for host, path, *figures in pages:
            if address := address_of(host, path.partition("?")[0]):
                joined += 1
                db.execute(
                    "INSERT INTO visit_rows VALUES (?, ?, ?, ?, ?, ?, ?)", (address, *figures)
                )
        for host, path, channel, sessions in landings:
            if address := address_of(host, path):
                row = (page_landed_on(address), sessions, sessions * (channel == "Organic Search"))
                db.execute("INSERT INTO landing_rows VALUES (?, ?, ?)", row)
        caveat = ", ".join(sorted(pages.caveats | landings.caveats)) or None
        gaps = {"now": pages.gap, "landings": landings.gap}
        if not joined and not pages.gap:
            elsewhere = Gap(State.FAILED, "none of the property's pages is on this site's hosts")
            gaps = dict.fromkeys(gaps, elsewhere)
        elif caveat:
            partial_list = Gap(State.OVER_CAP, f"its data is {caveat}, so it may leave pages out")
            gaps = {name: gap or partial_list for name, gap in gaps.items()}
        listed = {name: (gap.state, gap.reason) for name, gap in gaps.items() if gap}
        work.file.meta.ga_gaps = listed
        work.file.meta.ga_caveat = caveat

    return store


PROVIDER = Provider(
    "ga",
    "GA4",
    "--ga4",
    lambda config: config.ga4,
    lambda config: google.access(
        config, "SUPERSPIDER_GA4_URL", "https://analyticsdata.googleapis.com"
    ),
    _collect,
    applies_to="internal",
    where="NOT instr(address, '?')",
)
