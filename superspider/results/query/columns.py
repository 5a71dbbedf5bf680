"""Every column of the `urls` report, and where its value comes from."""

import json
from collections.abc import Callable
from typing import Any

from superspider.inputs.config.model import Config
from superspider.model.facts.providers import Outside, State
from superspider.model.facts.registry import FACTS, Column
from superspider.model.facts.skip import Skip
from superspider.model.urls.address import host_of, parameters_of, path_of
from superspider.rules.registry import RULES, Severity
from superspider.store.file import CrawlFile
from superspider.store.plugin_record import Declared

_RULE_ORDER = {code: place for place, code in enumerate(RULES)}
_FIRST = """
    address status_code status indexability indexability_reason issues title meta_description h1
    canonical word_count crawl_depth inlinks unique_inlinks link_score in_sitemap redirect_url
    final_url internal found_on skip_reason not_measured
""".split()

Reader = Callable[[Any], Any]
SOURCES: dict[str, tuple[str, Reader | None]] = {}
"""By key: the SQL, and what is made of a value that is not null."""
_columns: list[Column] = []


def _add(column: Column, sql: str, reader: Reader | None = None) -> None:
    _columns.append(column)
    SOURCES[column.key] = sql, reader


def _rule_order(code: str) -> tuple[int, str]:
    return _RULE_ORDER.get(code, len(_RULE_ORDER)), code


def read_list(stored: str) -> list[Any]:
    return [] if stored == "[]" else json.loads(stored)


def _from_address(key: str, label: str, help: str, kind: type, reader: Reader) -> None:
    _add(Column(key, label, help, "Address", kind), "urls.address", reader)


_add(
    Column("address", "Address", "The URL as a browser requests it.", "Address", str),
    "urls.address",
)
_add(
    Column("internal", "Internal", "On one of the site's hosts.", "Address", bool),
    "urls.internal",
    bool,
)
_add(
    Column("found_on", "Found On", "The URL that first led to it.", "Address", str),
    "(SELECT address FROM urls AS finder WHERE finder.id = urls.via)",
)
_add(
    Column("skip_reason", "Skip Reason", "Why it was not fetched.", "Address", str),
    "urls.skip",
    lambda skip: f"{skip}: {Skip(skip).text}",
)
_from_address("host", "Host", "With its port, unless that is the default.", str, host_of)
_from_address("url_length", "URL Length", "In characters, as escaped.", int, len)
_from_address(
    "folder_depth", "Folder Depth", "Folders in its path.", int, lambda a: path_of(a).count("/") - 1
)
_from_address(
    "parameter_count", "Parameters", "In its query.", int, lambda a: len(parameters_of(a))
)
_add(
    Column("segments", "Segments", "Those of the user's that hold it.", "Address", list),
    "urls.id || ' ' || urls.address",
)
_add(
    Column("issues", "Issues", "Codes of the findings on this URL.", "Issues", list),
    "(SELECT coalesce(group_concat(code), '') FROM findings WHERE url_id = urls.id)",
    lambda codes: sorted(codes.split(","), key=_rule_order) if codes else [],
)
_add(
    Column("not_measured", "Not Measured", "What could not be measured, and why.", "Issues", list),
    """json_array(urls.profile_id, outlinks.links_dropped, urls.internal AND listing.url_id IS NULL,
        (SELECT json_group_array(json_array(code, reason))
         FROM undecided WHERE url_id = urls.id))""",
)
for _severity in Severity:
    _add(
        Column(
            f"{_severity}_count", f"{_severity.title()} Findings", "On this URL.", "Issues", int
        ),
        f"(SELECT count(*) FROM findings WHERE url_id = urls.id AND severity = '{_severity}')",
    )
_READERS: dict[type, Reader] = {bool: bool, list: read_list}
for _fact in FACTS.values():
    for _column in () if _fact.plugin else _fact.columns:
        _sql = f"{_column.table}.{_column.key}"
        if _fact.cls is Outside and _column.key.endswith("_state"):
            _sql = f"coalesce({_sql}, '{State.OFF}')"
        elif _fact.cls is Outside:
            _sql = f"iif({_sql.removesuffix('error')}state = '{State.FAILED}', {_sql}, NULL)"
        _add(_column, _sql, _READERS.get(_column.type))

COLUMNS = tuple(
    sorted(_columns, key=lambda c: _FIRST.index(c.key) if c.key in _FIRST else len(_FIRST))
)


def plugin_source(column: Column) -> tuple[str, Reader | None]:
    """With no join, as SQLite allows only 64 tables in one."""
    sql = f'(SELECT "{column.key}" FROM {column.table} AS own WHERE own.url_id = urls.id)'
    return sql, _READERS.get(column.type)


def columns_in(file: CrawlFile) -> dict[str, Column]:
    return columns_of(file.config, file.declared)


def columns_of(config: Config, declared: Declared) -> dict[str, Column]:
    """The built-in columns, the plugins', then one for each extractor and search."""
    custom = [
        Column(e.name, e.name, e.expression, "Custom", list) for e in config.custom_extractors
    ]
    custom += [Column(s.name, s.name, s.pattern, "Custom", int) for s in config.custom_searches]
    return {column.key: column for column in (*COLUMNS, *declared.columns.values(), *custom)}
