"""Which nulls of a row mean "not measured" rather than "absent"."""

import json
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from superspider.model.facts.browser import FROM_A_RENDER, RenderAttempt
from superspider.model.facts.providers import FROM_PROVIDERS
from superspider.model.facts.registry import FACTS, Stage
from superspider.results.query.columns import columns_in
from superspider.rules.registry import status_table
from superspider.store.file import CrawlFile
from superspider.store.status import Mode, Status

_OF_THE_WHOLE = {fact.table for fact in FACTS.values() if fact.stage is Stage.ANALYSIS}
_FROM_A_PAGE = {"duplicates", "spelling", "carbon", "versioning", "paging", "accessibility"}
NOT_MEASURED = "not measured"
_FROM_A_RESPONSE = {"indexing", "chain", "image_file"}


class Gaps:
    def __init__(self, file: CrawlFile, *, is_analysed: bool = False) -> None:
        """`is_analysed` is for the end of the analysis, when the file still says that it runs."""
        self._file, self._columns = file, columns_in(file)
        config, meta = file.config, file.meta
        ours = {FACTS[kind].table: provider for provider, kind in FROM_PROVIDERS.items()}
        self._providers = ours | file.declared.providers
        self._everywhere = {"lab_inp_ms"}
        if meta.mode != Mode.SITE:
            self._everywhere |= {"crawl_depth", "link_score", "pagerank"}
        is_early = meta.status == Status.RUNNING and not is_analysed
        self._tables = set(_OF_THE_WHOLE) if is_early else set()
        for table, measured in (
            ("listing", meta.sitemaps_complete),
            ("carbon", config.carbon),
            ("accessibility", config.accessibility),
            ("phone", config.renders_phone),
            *((FACTS[kind].table, config.renders) for kind in (RenderAttempt, *FROM_A_RENDER)),
            ("spelling", config.word_list),
        ):
            self._tables |= set() if measured else {table}
        self._profiles: dict[str, set[int]] = defaultdict(set)
        following = {"content": _FROM_A_PAGE, "response": _FROM_A_RESPONSE}
        for profile_id, fact in file.db.execute("SELECT profile_id, fact FROM gaps"):
            for name in (fact, *following.get(fact, ())):
                self._profiles[name].add(profile_id)

    def sql(self, key: str) -> str:
        """A test on `urls`: if this column is null there, it was not measured."""
        if key not in self._columns:  # A stored setting may name another version's column.
            return "1"
        is_custom = self._columns[key].group == "Custom" and not self._columns[key].table
        table = "title" if is_custom else self._columns[key].table
        if key in self._everywhere or table in self._tables:
            return "1"
        if table == "bot_hits":  # There is no log of its host.
            return "NOT EXISTS (SELECT 1 FROM bot_hits AS own WHERE own.url_id = urls.id)"
        ids = self._profiles[str(table)] | self._profiles[f"{table}.{key}"]
        tests = [f"urls.profile_id IN ({', '.join(map(str, sorted(ids)))})"] * bool(ids)
        if is_custom:
            tests.append(
                "EXISTS (SELECT 1 FROM custom_values WHERE url_id = urls.id AND error NOT NULL)"
            )
        if provider := self._providers.get(str(table)):
            states = "outside" if provider in FROM_PROVIDERS else status_table(provider)
            tests.append(
                f"NOT EXISTS (SELECT 1 FROM {states} WHERE url_id = urls.id"
                f" AND {provider}_state IN ('collected', 'not_applicable'))"
            )
        return f"({' OR '.join(tests)})" if tests else "0"

    def keys_of(self, ids: Sequence[int], keys: Sequence[str]) -> list[list[str]]:
        """For each URL, the keys whose value was not measured if it is null."""
        tests = {key: self.sql(key) for key in keys}
        places = {sql: place for place, sql in enumerate(dict.fromkeys(["0", *tests.values()]))}
        rows = self._file.db.execute(
            f"SELECT {', '.join(places)} FROM json_each(?) CROSS JOIN urls ON urls.id = value",
            (json.dumps(list(ids)),),
        )

        @cache
        def lacking(row: tuple[int, ...]) -> list[str]:
            return [key for key, sql in tests.items() if row[places[sql]]]

        return list(map(lacking, rows))
