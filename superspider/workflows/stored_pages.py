"""Run the user's extractors and searches on the pages that a crawl has kept."""

import zlib
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from multiprocessing import get_context

from superspider.extract.custom import CustomJob, run_custom
from superspider.inputs.config.model import Config
from superspider.model.errors import InputError
from superspider.model.processes import cores
from superspider.results.query.rows import Row
from superspider.results.query.urls import JOINS, ORDER
from superspider.rules.registry import PAGES
from superspider.store.file import CrawlFile
from superspider.store.tables import to_json

_BATCH = 200
_WORTH_PROCESSES = 1000
_PREVIEWED = 8
_READ_WHOLE = f"{PAGES} AND response.cut IS NULL AND title.url_id NOT NULL"


def _new_in(config: Config, stored: Config) -> Config:
    """The extractors and searches that have no values yet."""
    known = {(e.name, e.kind, e.expression, e.extract) for e in stored.custom_extractors}
    extractors = (
        e
        for e in config.custom_extractors
        if (e.name, e.kind, e.expression, e.extract) not in known
    )
    searches = (s for s in config.custom_searches if s not in stored.custom_searches)
    return config.model_copy(
        update={"custom_extractors": tuple(extractors), "custom_searches": tuple(searches)}
    )


def need_pages_for(config: Config, stored: Config) -> None:
    new = _new_in(config, stored)
    needs_html = new.custom_extractors or any(s.scope == "source" for s in new.custom_searches)
    if needs_html and not stored.store_html:
        option = "--custom-extractors" if new.custom_extractors else "--custom-searches"
        raise InputError(
            f"{option} differs from the stored crawl's, which kept no HTML. It needs a new crawl,"
            " or one that was made with --store-html."
        )


def extract_again(file: CrawlFile, config: Config) -> None:
    """Bring the stored values in line with these settings."""
    new = _new_in(config, file.config)
    wanted, made = (
        [each.name for each in (*c.custom_extractors, *c.custom_searches)] for c in (config, new)
    )
    kept = to_json([name for name in wanted if name not in made])
    sql = "DELETE FROM custom_values WHERE name NOT IN (SELECT value FROM json_each(?))"
    file.db.execute(sql, (kept,))
    if not made:
        return
    ids = [i for (i,) in file.db.execute(f"SELECT id FROM urls {JOINS} WHERE {_READ_WHOLE}")]
    is_many = len(ids) > _WORTH_PROCESSES
    with ProcessPoolExecutor(cores(), get_context("spawn")) if is_many else nullcontext() as pool:
        for start in range(0, len(ids), _BATCH):
            batch = ids[start : start + _BATCH]
            found = (pool.map if pool else map)(run_custom, list(_jobs(file, new, batch)))
            file.db.executemany(
                "INSERT INTO custom_values VALUES (?, ?, ?, ?)",
                (
                    (url_id, name, None if value is None else to_json(value), error)
                    for url_id, values in zip(batch, found, strict=True)
                    for name, value, error in values
                ),
            )


def try_out(file: CrawlFile, config: Config, address: str | None) -> list[Row]:
    """The values on one page, or else on the first page of each of the largest templates."""
    need_pages_for(config, file.config)
    pages = file.db.execute(
        f"""
        SELECT id, address FROM (
            SELECT id, address, count(*) OVER (PARTITION BY template) AS alike,
                row_number() OVER (PARTITION BY template ORDER BY place) AS place FROM (
                SELECT id, address, template, row_number() OVER (ORDER BY {ORDER}) AS place
                FROM urls {JOINS} WHERE {_READ_WHOLE} AND coalesce(address = ?, 1) LIMIT 5000)
        ) ORDER BY place, alike DESC LIMIT {_PREVIEWED}
        """,
        (address,),
    ).fetchall()
    found = map(run_custom, _jobs(file, config, [url_id for url_id, _ in pages]))
    return [
        {"address": address, "values": [value._asdict() for value in values]}
        for (_, address), values in zip(pages, found, strict=True)
    ]


def _jobs(file: CrawlFile, config: Config, ids: list[int]) -> Iterator[CustomJob]:
    """A rendered page is read after its scripts, as in the crawl."""
    sql = """
        SELECT dom, sources.body, content_type, texts.body FROM response
        LEFT JOIN sources USING (url_id) LEFT JOIN renders USING (url_id)
        LEFT JOIN content USING (url_id) LEFT JOIN texts ON hash = text_hash WHERE url_id = ?
    """
    for url_id in ids:
        dom, source, kind, text = file.db.execute(sql, (url_id,)).fetchone()
        body = zlib.decompress(dom or source) if dom or source else b""
        kind = "text/html; charset=utf-8" if dom else kind
        yield CustomJob(body, kind, text, config.custom_extractors, config.custom_searches)
