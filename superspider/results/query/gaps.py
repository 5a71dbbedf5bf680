"""Which nulls of a row mean "not measured" rather than "absent"."""

import json
from collections import defaultdict
from collections.abc import Sequence

from superspider.model.facts.browser import FROM_A_RENDER, RenderAttempt
from superspider.model.facts.providers import FROM_PROVIDERS
from superspider.model.facts.registry import FACTS, Stage
from superspider.results.query.columns import columns_of
from superspider.store.file import CrawlFile
from superspider.store.status import Mode, Status

_OF_THE_WHOLE = {fact.table for fact in FACTS.values() if fact.stage is Stage.ANALYSIS}
_FROM_A_PAGE = {"duplicates", "spelling", "carbon", "versioning", "paging", "accessibility"}


def unmeasured_keys(file: CrawlFile, ids: Sequence[int], keys: Sequence[str]) -> list[list[str]]:
    """For each URL, the keys whose value was not measured if it is null."""
    config, mode = file.config, file.meta.mode
    everywhere = {"lab_inp_ms"}
    everywhere |= set() if mode == Mode.SITE else {"crawl_depth", "link_score", "pagerank"}
    tables = set(_OF_THE_WHOLE) if file.meta.status == Status.RUNNING else set()
    for table, measured in (
        ("listing", file.meta.sitemaps_complete),
        ("carbon", config.carbon),
        ("accessibility", config.accessibility),
        ("phone", config.renders_phone),
        *((FACTS[kind].table, config.renders) for kind in (RenderAttempt, *FROM_A_RENDER)),
        ("spelling", config.word_list),
    ):
        tables |= set() if measured else {table}
    gaps: dict[int, set[str]] = defaultdict(set)
    for url_id, fact in file.db.execute(
        "SELECT id, fact FROM urls JOIN gaps USING (profile_id)"
        " WHERE id IN (SELECT value FROM json_each(?))",
        (json.dumps(list(ids)),),
    ):
        gaps[url_id] |= {fact, *(_FROM_A_PAGE if fact == "content" else ())}
        if fact == "response":
            gaps[url_id] |= {"indexing", "chain", "image_file"}
    for provider, kind in FROM_PROVIDERS.items():
        for (url_id,) in file.db.execute(
            "SELECT value FROM json_each(?) LEFT JOIN outside ON url_id = value"
            f" WHERE coalesce({provider}_state, 'off') NOT IN ('collected', 'not_applicable')",
            (json.dumps(list(ids)),),
        ):
            gaps[url_id].add(FACTS[kind].table)
    columns = columns_of(config)
    sources = {k: "title" if columns[k].group == "Custom" else columns[k].table for k in keys}
    return [
        [
            k
            for k, table in sources.items()
            if k in everywhere or table in tables or gaps[i] & {table, f"{table}.{k}"}
        ]
        for i in ids
    ]
