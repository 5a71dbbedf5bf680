"""The ways to declare a report."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain

from superspider.model.errors import InputError, SuperSpiderError
from superspider.results.query.columns import COLUMNS, Reader, columns_in
from superspider.results.query.findings import finding_rows
from superspider.results.query.rows import Field, Record, Row, Rows
from superspider.results.query.urls import ROWS, url_rows
from superspider.results.query.views import run_sql
from superspider.store.file import CrawlFile
from superspider.store.plugin_record import Declared, PluginReport, loaded

_ACRONYMS = {
    "Url": "URL",
    "Urls": "URLs",
    "Ms": "(ms)",
    "Bytes": "(bytes)",
    "Html": "HTML",
    "Tls": "TLS",
    "Id": "ID",
    "Ids": "IDs",
}


@dataclass(frozen=True)
class Report:
    name: str
    help: str
    keys: Callable[[CrawlFile | None], dict[str, str]]
    """Each key with its heading in a spreadsheet. Some keys come from the crawl's own data."""
    rows: Callable[[CrawlFile], Iterator[Row]]
    default: bool = False


class ReportFailed(SuperSpiderError):
    """It is a plugin's, and the other reports can still be written."""


REPORTS: dict[str, Report] = {}
_PLUGIN_SECONDS = 300


def declared_in(file: CrawlFile | None) -> Declared:
    """What plugins add to a crawl, or to one that is yet to be made."""
    return file.declared if file else loaded()


def reports_of(declared: Declared) -> dict[str, Report]:
    """Ours, then the plugins'."""
    return REPORTS | {name: _of_a_plugin(each) for name, each in declared.reports.items()}


def _of_a_plugin(declared: PluginReport) -> Report:
    @contextmanager
    def blamed() -> Iterator[None]:
        try:
            yield
        except InputError as error:
            problem = f"The report {declared.name} of the plugin {declared.plugin} failed: {error}"
            raise ReportFailed(problem) from None

    def headings(file: CrawlFile | None) -> dict[str, str]:
        assert file
        with blamed():
            answer = run_sql(file, f"SELECT * FROM ({declared.sql}\n) LIMIT 0")
            answer.rows.close()
        known = columns_in(file)
        return {k: known[k].label if k in known else labels(k).get(k, k) for k in answer.keys}

    def rows(file: CrawlFile) -> Iterator[Row]:
        with blamed():
            yield from run_sql(file, declared.sql, _PLUGIN_SECONDS).rows

    return Report(declared.name, declared.help, headings, rows)


def labels(keys: str) -> dict[str, str]:
    def label(key: str) -> str:
        return " ".join(_ACRONYMS.get(word, word) for word in key.title().split("_"))

    return {key: label(key) for key in (written.rstrip("?[]") for written in keys.split())}


def report(
    name: str,
    help: str,
    keys: str,
    rows: Callable[[CrawlFile], Iterator[Row]],
    *,
    default: bool = False,
) -> None:
    REPORTS[name] = Report(name, help, lambda _: labels(keys), rows, default)


def query(file: CrawlFile, keys: str, sql: str, *parameters: object) -> Iterator[Row]:
    """A key that ends in `?` is a truth value, and one that ends in `[]` is a JSON array."""
    readers: dict[str, Reader] = {"?": bool, "]": json.loads}
    written = enumerate(zip(labels(keys), keys.split(), strict=True))
    fields = {name: Field(place, readers.get(key[-1])) for place, (name, key) in written}

    def records() -> Iterator[Record]:
        # Not from the cursor itself: after an interruption, it would be closed later than its file.
        yield from chain(file.db.execute(sql, parameters))

    return Rows(records(), fields)


def sql_report(name: str, help: str, keys: str, sql: str, *, default: bool = False) -> None:
    report(name, help, keys, lambda file: query(file, keys, sql), default=default)


def url_report(name: str, help: str, keys: str, where: str) -> None:
    """Some columns of some URLs."""
    chosen = ["address", *keys.split()]

    def headings(_: CrawlFile | None) -> dict[str, str]:
        columns = {column.key: column for column in COLUMNS}
        return {key: columns[key].label for key in chosen}

    REPORTS[name] = Report(
        name, help, headings, lambda file: url_rows(file, f"{ROWS} AND {where}", keys=chosen)
    )


def evidence_report(name: str, help: str, codes: str, keys: str) -> None:
    """A row for each piece of evidence of some rules."""

    def rows(file: CrawlFile) -> Iterator[Row]:
        for finding in finding_rows(file, codes.split()):
            for hit in finding["evidence"]:
                about = {key: finding[key] for key in ("address", "code", "severity")}
                yield {**about, **{key: hit.get(key) for key in keys.split()}}

    report(name, help, f"address code severity {keys}", rows)


def fields(*places: int) -> str:
    """Some fields of each tuple in a fact's list, which the query has joined as `item`."""
    return ", ".join(f"json_extract(item.value, '$[{place}]')" for place in places)


def items(table: str, column: str) -> str:
    """The site's URLs, joined with each tuple in a list of one of their facts."""
    return (
        f"urls JOIN {table} ON {table}.url_id = urls.id AND urls.internal,"
        f" json_each({table}.{column}) AS item"
    )
