"""The filters of each tab, as conditions on URLs."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from superspider.inputs.config.model import Config
from superspider.model.errors import unknown
from superspider.results.query.columns import columns_in
from superspider.results.query.urls import ROWS
from superspider.rules.registry import RULES, Rule, Tab
from superspider.store.file import CrawlFile

_OWN = {
    "custom_extractors": "SELECT url_id FROM custom_values WHERE name = :name AND value <> '[]'",
    "custom_searches": "SELECT url_id FROM custom_results WHERE name = :name"
    " AND kind LIKE '%contain%'",
    "custom_assertions": "SELECT url_id FROM custom_results WHERE name = :name AND kind = 'failed'",
}


def _id(name: str) -> str:
    return re.sub(r"\W+", "_", name.strip().lower())


@dataclass(frozen=True)
class View:
    tab: Tab
    filter: str
    where: str
    name: str | None = None
    """Of the rule, or of the user's search, extractor or assertion."""
    is_rule: bool = False

    def keys(self, file: CrawlFile) -> list[str]:
        """A plugin's columns are in its own tabs, or else in Custom."""
        known, tabs = columns_in(file), file.declared.tabs.values()
        keys = ["address", *(key for key in self.tab.columns.split() if key in known)]
        for key, column in file.declared.columns.items():
            homes = [t.id for t in tabs if key in t.columns.split() or t.label == column.group]
            keys += [key] * (self.tab.id in (homes or ["custom"]) and key not in keys)
        if self.tab.id == "custom":
            keys += [e.name for e in (*file.config.custom_extractors, *file.config.custom_searches)]
        return keys


def views_of(tab: Tab, config: Config, known: Mapping[str, Rule] = RULES) -> dict[str, View]:
    def with_findings(codes: str) -> str:
        return f"urls.id IN (SELECT url_id FROM findings WHERE code IN ({codes}))"

    rules = [rule for rule in known.values() if rule.tab == tab.id]
    codes = ", ".join(f"'{rule.code}'" for rule in rules)
    views = [View(tab, "all", f"({ROWS} AND {tab.rows} OR {with_findings(codes)})")]
    views += [
        View(tab, name, f"{ROWS} AND {tab.rows} AND {where}") for name, where in tab.views.items()
    ]
    views += [View(tab, r.filter, with_findings(":name"), r.code, is_rule=True) for r in rules]
    for setting, ids in _OWN.items() if tab.id == "custom" else ():
        views += [
            View(tab, _id(each.name), f"urls.id IN ({ids})", each.name)
            for each in getattr(config, setting)
        ]
    return {view.filter: view for view in views}


def view_in(file: CrawlFile, written: str) -> View:
    return find_view(written, file.config, file.rules, file.declared.tabs)


def find_view(
    written: str, config: Config, known: Mapping[str, Rule], tabs: Mapping[str, Tab]
) -> View:
    """`page_titles:missing`, or with the labels; a bare tab means its `all`."""
    tab, _, name = map(_id, written.partition(":"))
    if tab not in tabs:
        raise unknown("tab", tab, tabs)
    views = views_of(tabs[tab], config, known)
    if (name or "all") not in views:
        raise unknown(f"filter of {tab}", name, views)
    return views[name or "all"]
