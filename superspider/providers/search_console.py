"""Search Console: clicks by page and by query, and URL Inspection."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any
from urllib.parse import quote

from superspider.inputs.config.model import Config
from superspider.inputs.files.search_console_export import read_search_export
from superspider.model.facts.providers import Inspection, State
from superspider.model.urls.address import absolute, strip_parameters
from superspider.providers import google
from superspider.providers.provider import Access, Provider, Store, Work, storing
from superspider.providers.service import Call, Gap

ROWS_A_PAGE = 25_000
_MOST_ROWS = 1_000_000
_ALWAYS_EXPOSED = 50_000
"""Google exposes this many rows of each day, so a longer list may lack some."""
_IN_THE_PROPERTY = """
    instr(address, (SELECT iif(site LIKE 'http%', site, 'http') FROM (
        SELECT json_extract(value, '$.search_console') AS site FROM meta WHERE key = 'config'))) = 1
"""


def _access(config: Config) -> Access:
    endpoint = "https://searchconsole.googleapis.com"
    return google.access(config, "SUPERSPIDER_SEARCH_CONSOLE_URL", endpoint)


class _Listing:
    """It is asked for once, and then read again from the cache, so that it never fills memory."""

    def __init__(self, work: Work, dimensions: list[str], back: int = 0) -> None:
        self._work, self._client = work, google.Client(work)
        self._body = {**google.window(work, back), "dimensions": dimensions, "type": "web"}
        self._starts: list[int] = []
        self.gap: Gap | None = None
        self.count = 0
        try:
            while self.count < _MOST_ROWS and (rows := self._page(self.count)):
                self._starts.append(self.count)
                self.count += len(rows)
        except Gap as gap:
            self.gap = gap
        if self.count >= _ALWAYS_EXPOSED and not self.gap:
            self.gap = Gap(State.OVER_CAP, "Google lists only the top rows of so large a site")

    def __iter__(self) -> Iterator[list[Any]]:
        return (row for start in self._starts for row in self._page(start))

    def _page(self, start: int) -> list[Any]:
        site = quote(str(self._work.config.search_console), safe="")
        body = {**self._body, "rowLimit": ROWS_A_PAGE, "startRow": start}

        def fetch() -> list[Any]:
            reply = self._client.post(f"webmasters/v3/sites/{site}/searchAnalytics/query", body)
            rows = list(map(self._row, reply.get("rows", ())))
            if not rows and not start and self._body["dimensions"] == ["page"] and self._is_now:
                raise Gap(State.FAILED, "it has no rows for this property and these 90 days")
            return rows

        rows: list[Any] = self._work.service.ask(Call((site, body), fetch))
        return rows

    @property
    def _is_now(self) -> bool:
        return self._body["endDate"] == google.window(self._work)["endDate"]

    def _row(self, row: dict[str, Any]) -> list[Any]:
        address, query = [*map(str, row["keys"]), ""][:2]
        return [address, query, int(row["clicks"]), int(row["impressions"]), float(row["position"])]


def _collect(work: Work) -> Store:
    config, db = work.config, work.file.db
    lists: dict[str, Any]
    if config.search_console_file:
        lists = {"now": _exported(work)}
        no_api = Gap(State.OVER_CAP, "an export holds only the top pages of one period")
        gaps = dict.fromkeys(("now", "before", "queries"), no_api)
    else:
        lists = {
            "now": _Listing(work, ["page"]),
            "before": _Listing(work, ["page"], back=1),
            "queries": _Listing(work, ["page", "query"]),
        }
        gaps = {name: listing.gap for name, listing in lists.items() if listing.gap}

    def store() -> None:
        db.execute("DELETE FROM search_rows")
        for name, rows in lists.items():
            for written, query, clicks, impressions, position in rows:
                # A jump link is shown within its page's result, which has counted the impression.
                figures = (query, clicks, 0 if "#" in written else impressions, position)
                if address := absolute(written):
                    address = strip_parameters(address, config.strip_param)
                    db.execute(
                        "INSERT INTO search_rows VALUES (?, ?, ?, ?, ?, ?)",
                        (name, address, *figures),
                    )
        shares_a_host = work.file.scalar(
            "SELECT 1 FROM search_rows WHERE list = 'now'"
            " AND origin_of(address) IN (SELECT origin_of(address) FROM urls WHERE internal)"
        )
        if not shares_a_host and ("now" not in gaps or config.search_console_file):
            gaps["now"] = Gap(State.FAILED, "none of its pages is on this site's hosts")
        work.file.meta.gsc_gaps = {name: (gap.state, gap.reason) for name, gap in gaps.items()}

    return store


def _exported(work: Work) -> list[Any]:
    """The crawl keeps its rows, so that the file may be moved afterwards."""
    path = work.config.search_console_file
    assert path
    key = work.service.key_of(str(path))
    if path.exists() or not work.service.recall(key):
        work.service.keep([(key, json.dumps(read_search_export(path)))])
    rows: list[Any] = json.loads(work.service.recall(key))
    return rows


def _inspect(work: Work) -> Store:
    client, site = google.Client(work), work.config.search_console

    def inspect(address: str) -> list[str | None]:
        body = {"inspectionUrl": address, "siteUrl": site, "languageCode": "en-US"}
        result = client.post("v1/urlInspection/index:inspect", body)["inspectionResult"]
        status = result["indexStatusResult"]
        if status["verdict"] not in ("PASS", "PARTIAL", "NEUTRAL", "FAIL"):
            raise Gap(State.FAILED, "Google gave no verdict")
        names = "verdict coverageState googleCanonical lastCrawlTime userCanonical robotsTxtState"
        others = ("richResultsResult", "ampResult", "mobileUsabilityResult")
        values = [
            *map(status.get, names.split()),
            *(result.get(n, {}).get("verdict") for n in others),
        ]
        return [None if value is None else str(value)[:2000] for value in values]

    calls = (
        (page, Call((site, page.address), partial(inspect, page.address))) for page in work.pages
    )
    answers = work.service.ask_each(calls)
    return storing(
        work, Inspection, ((p, a if isinstance(a, Gap) else Inspection(*a)) for p, a in answers)
    )


PROVIDER = Provider(
    "gsc",
    "Search Console",
    "--search-console",
    lambda config: config.search_console or config.search_console_file,
    lambda config: Access(None) if config.search_console_file else _access(config),
    _collect,
    applies_to="internal",
    where=_IN_THE_PROPERTY,
    per_minute=1200,
)
INSPECTION = Provider(
    "inspection",
    "URL Inspection",
    "--inspect-urls",
    lambda config: config.inspect_urls,
    _access,
    _inspect,
    applies_to="page",
    where=_IN_THE_PROPERTY,
    cap=lambda config: config.inspect_urls,
    cap_option="--inspect-urls",
    per_minute=600,
)
