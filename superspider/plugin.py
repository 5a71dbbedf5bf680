"""All that a plugin may import. docs/extending.md shows it at work.

These are the declarations that Super Spider's own facts, rules, reports and providers use.
"""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from typing import TypeVar, dataclass_transform, get_args, get_type_hints

from superspider.audit.one_page import Checked, check_html
from superspider.extract.dom import Page
from superspider.inputs.config.model import Config
from superspider.model import own_code
from superspider.model.errors import InputError
from superspider.model.facts import registry
from superspider.model.facts.crawl import Fetch, Indexing, Redirect, Url
from superspider.model.facts.markup import Social, StructuredData
from superspider.model.facts.page import (
    Canonical,
    Content,
    Description,
    Directives,
    Headings,
    Images,
    Title,
)
from superspider.model.facts.providers import STATES
from superspider.model.facts.registry import EXTRACTORS, FACTS, FactType, Stage, column
from superspider.providers.plugins import Lookup
from superspider.providers.provider import Provider
from superspider.providers.runner import PROVIDERS
from superspider.providers.service import Refused
from superspider.results.export.documents import DOCUMENTS
from superspider.results.query.catalogue import REPORTS
from superspider.results.query.columns import COLUMNS
from superspider.rules.plugin_checks import check_name
from superspider.rules.registry import (
    ERROR,
    INFO,
    OPPORTUNITY,
    TABS,
    WARNING,
    Hit,
    Scope,
    Tab,
    status_table,
)
from superspider.rules.repair import Effort, Harm
from superspider.store import tables
from superspider.store.file import empty_schema
from superspider.store.plugin_record import PLUGIN_REPORTS, PluginReport

__all__ = [
    "ERROR", "INFO", "OPPORTUNITY", "TABS", "WARNING", "Canonical", "Checked", "Config", "Content",
    "Description", "Directives", "Effort", "Fetch", "Harm", "Headings", "Hit", "Images", "Indexing",
    "Page", "Redirect", "Refused", "Scope", "Social", "StructuredData", "Tab", "Title", "Url",
    "check_html", "column", "extractor", "fact", "load", "provider", "report",
]  # fmt: skip

T = TypeVar("T")
_Function = TypeVar("_Function", bound=Callable[..., object])
_TAKEN_LATER = "audited docs indexed left_behind logged pairs scope vacated".split()
"""The names of temporary tables."""


@dataclass_transform(frozen_default=True, field_specifiers=(column,))
def fact(*, group: str, version: int = 1, table: str = "") -> Callable[[type[T]], type[T]]:
    """Declare what is stored for a page. Its columns show in the tab whose label is `group`."""

    def register(cls: type[T]) -> type[T]:
        registry.fact(version=version, group=group, table=table)(cls)
        declared = FACTS.pop(cls)
        _check_fact(declared)
        FACTS[cls] = declared
        tables.add_table(cls)
        for replaced in EXTRACTORS.keys() - FACTS.keys():
            del EXTRACTORS[replaced]
        return cls

    return register


def extractor(function: _Function) -> _Function:
    """Run `function(page)` on each HTML page of the site. Its return type names its fact."""
    EXTRACTORS[_returned_by(function)] = function
    return function


def provider(
    label: str,
    *,
    endpoint: str | None,
    key_variable: str | None = None,
    max_urls: int = 100,
    per_minute: int = 0,
) -> Callable[[_Function], _Function]:
    """Run `function(address)` on the most important indexable pages, once the crawl has ended.

    Its return type names its fact. `endpoint` is the service that it calls, or None if it stays on
    this machine. `key_variable` names the environment variable that holds its key.
    """

    def register(function: _Function) -> _Function:
        kind = _returned_by(function)
        name, group = FACTS[kind].table, next((c.group for c in FACTS[kind].columns), label)
        fields = {
            f"{name}_state": column(f"{label} State", STATES),
            f"{name}_error": column(f"{label} Error", "Why it has nothing here."),
        }
        hints = dict.fromkeys(fields, str | None)
        status = type(f"{kind.__name__}Status", (), {"__annotations__": hints, **fields})
        fact(group=group, table=status_table(name))(status)
        FACTS[status] = replace(FACTS[status], stage=Stage.PROVIDER)
        FACTS[kind] = replace(FACTS[kind], stage=Stage.PROVIDER, provider=name)
        lookup = Lookup(kind, function, endpoint, key_variable)
        PROVIDERS[:] = [other for other in PROVIDERS if other.name != name]
        PROVIDERS.append(
            Provider(
                name,
                label,
                option="",
                is_on=lambda _: True,
                access=lookup.access,
                collect=lookup.collect,
                cap=lambda _: max_urls,
                cap_option=f"its plugin's limit of {max_urls:,} pages",
                per_minute=per_minute,
                table=status_table(name),
            )
        )
        return function

    return register


def report(name: str, help: str, sql: str) -> None:
    """Declare a report: one SELECT on the views `urls`, `links` and `findings`."""
    plugin = str(own_code.declarer())
    check_name("report", name, {**REPORTS, **DOCUMENTS, **PLUGIN_REPORTS}, plugin)
    PLUGIN_REPORTS[name] = PluginReport(name, help, sql.strip().rstrip(";"), plugin)


def load(*plugins: str, set: own_code.Settings = ()) -> None:
    """Do for the rest of this program what `--plugin` and `--set` do for a command."""
    own_code.load(own_code.own_code(plugins, set))


def _returned_by(function: Callable[..., object]) -> type:
    returned = get_type_hints(function).get("return")
    for kind in (returned, *get_args(returned)):
        if kind in FACTS and FACTS[kind].plugin:
            return kind  # type: ignore[no-any-return]
    raise InputError(f"the return type of {function.__name__} must be a @fact, or that | None")


def _check_fact(declared: FactType) -> None:
    plugin, name = str(declared.plugin), declared.table
    check_name("fact", name, {other.table: other for other in FACTS.values()}, plugin)
    others = (fact for fact in FACTS.values() if fact.table != name)
    keys = [c.key for c in (*COLUMNS, *(c for fact in others for c in fact.columns))]
    for key in {**declared.fields}:
        taken = keys if any(c.key == key for c in declared.columns) else ()
        check_name("column", key, dict.fromkeys([*taken, "url_id", "detail"]), plugin)
    if not declared.fields or bytes in declared.fields.values():
        raise InputError(f"{declared.cls.__name__} needs a field, and none can hold bytes")
    try:
        with closing(sqlite3.connect(":memory:")) as db:
            db.executescript(f"{empty_schema(of_plugins=False)} {tables.Table(declared).create}")
        is_free = name not in _TAKEN_LATER
    except sqlite3.Error:
        is_free = False
    if not is_free:
        raise InputError(f"a table cannot be called {name}: give @fact another with table=")
