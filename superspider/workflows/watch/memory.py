"""Each page's last sound state, so that a change behind a bad run is still noticed."""

from collections.abc import Iterator, Mapping

from superspider.results.compare.comparison import Comparison
from superspider.results.query.crawl import Crawl
from superspider.results.query.rows import Row

FIELDS = ("status_code", "indexability_reason", "title", "meta_description", "h1", "canonical")
_OF_THE_BODY = FIELDS[2:]
_TURNED_AWAY = (401, 403, 408, 429)


def sound_states(crawl: Crawl) -> Iterator[tuple[str, Row]]:
    """By address, for the site's URLs whose answer or whose robots.txt said something of them."""
    keys = ["address", "internal", "indexability", "bot_challenge", "issues", *FIELDS]
    for row in crawl.urls(keys):
        fails = row["indexability_reason"] in ("no_response", "server_error")
        is_barred = row["status_code"] in _TURNED_AWAY or row["bot_challenge"]
        if row["internal"] and row["indexability"] and not (fails or is_barred):
            yield row["address"], {key: row[key] for key in ("issues", *FIELDS)}


class Recall:
    """Changes to the pages that the last run could not read, but an earlier one did."""

    def __init__(self, remembered: Mapping[str, Row], now: Mapping[str, Row]) -> None:
        self._then = remembered
        self._now = now

    def fields_changed(self, comparison: Comparison) -> Iterator[Row]:
        told = {(row["address"], row["field"]) for row in comparison.rows("fields_changed")}
        for address in sorted(self._then.keys() & self._now.keys()):
            then, now = self._then[address], self._now[address]
            were_pages = then["status_code"] == now["status_code"] == 200
            for field in FIELDS:
                is_comparable = were_pages or field not in _OF_THE_BODY
                if is_comparable and then[field] != now[field] and (address, field) not in told:
                    yield {
                        "address": address,
                        "field": field,
                        "before": then[field],
                        "after": now[field],
                    }

    def findings_introduced(self, comparison: Comparison) -> Iterator[Row]:
        for row in comparison.rows("newly_measured"):
            if (then := self._then.get(row["address"])) and row["code"] not in then["issues"]:
                yield row
