"""What a crawl's plugins declared, kept in its file, so that it opens whole without them.

All of it is data. A report's statement runs as a user's own does: read-only, on the public views.
"""

import sqlite3
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from superspider.model.errors import InputError
from superspider.model.facts.registry import FACTS, Column
from superspider.model.own_code import PLUGINS
from superspider.rules.plugin_checks import NAME
from superspider.rules.registry import TABS, Scope, Tab
from superspider.store.meta import Meta

_TYPES = {kind.__name__: kind for kind in (bool, int, float, str, list)}
_Name = Annotated[str, Field(pattern=f"^{NAME}$")]


@dataclass(frozen=True)
class PluginReport:
    name: _Name
    help: str
    sql: str
    plugin: str


PLUGIN_REPORTS: dict[str, PluginReport] = {}


@dataclass
class Declared:
    """What plugins add to the names of one crawl."""

    columns: dict[str, Column] = field(default_factory=dict)
    tabs: dict[str, Tab] = field(default_factory=lambda: dict(TABS))
    reports: dict[str, PluginReport] = field(default_factory=lambda: dict(PLUGIN_REPORTS))
    providers: dict[str, str] = field(default_factory=dict)
    """By the table of its fact."""


class _Record(BaseModel):
    """Names from a file go into SQL, so each is checked."""

    model_config = ConfigDict(defer_build=True)
    columns: list[
        tuple[_Name, str, str, str, Literal["bool", "int", "float", "str", "list"], _Name]
    ]
    tabs: list[tuple[_Name, str, Scope, str]]
    reports: list[tuple[_Name, str, str]]
    providers: dict[_Name, _Name]


def record_plugins(db: sqlite3.Connection) -> None:
    """Those that are loaded. The record of any other stays."""
    meta = Meta(db)
    meta.plugins = meta.plugins | {name: _record_of(name) for name in PLUGINS}


def loaded() -> Declared:
    """For a crawl that is yet to be made."""
    return declared({name: _record_of(name) for name in PLUGINS})


def declared(records: dict[str, Any]) -> Declared:
    """The file has no columns but those recorded. A loaded tab or report wins over its record."""
    found = Declared()
    for plugin, stored in records.items():
        try:
            record = _Record.model_validate(stored)
        except ValidationError:
            raise InputError(f"The crawl's record of the plugin {plugin} is damaged.") from None
        for key, label, help, group, kind, table in record.columns:
            found.columns[key] = Column(key, label, help, group, _TYPES[kind], table)
        for id, label, scope, columns in record.tabs:
            found.tabs.setdefault(
                id, Tab(id, label, scope, columns, plugin=plugin, is_recorded=True)
            )
        for name, help, sql in record.reports:
            found.reports.setdefault(name, PluginReport(name, help, sql, plugin))
        found.providers |= record.providers
    return found


def _record_of(plugin: str) -> dict[str, Any]:
    facts = [fact for fact in FACTS.values() if fact.plugin == plugin]
    return {
        "columns": [
            (c.key, c.label, c.help, c.group, c.type.__name__, c.table)
            for fact in facts
            for c in fact.columns
        ],
        "tabs": [(t.id, t.label, t.scope, t.columns) for t in TABS.values() if t.plugin == plugin],
        "reports": [(r.name, r.help, r.sql) for r in PLUGIN_REPORTS.values() if r.plugin == plugin],
        "providers": {fact.table: fact.provider for fact in facts if fact.provider},
    }
