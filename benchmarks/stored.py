"""A stored crawl of any size: a real crawl of 1,000 shop pages, copied into as many sections."""

import shutil
from contextlib import closing
from pathlib import Path

import superspider
from benchmarks.server import serving
from superspider.results.plan.ranking import store_plan
from superspider.results.query.cache import fill_cache
from superspider.store.file import CrawlFile

PAGES = 1000
_IDS = {"id", "url_id", "source_id", "target_id", "via", "parent_id", "final_id", "turn"}


def stored_crawl(folder: Path, urls: int, links: int = 10) -> Path:
    """The copies keep this many of each page's 120 links, its own before its navigation."""
    shutil.rmtree(folder, ignore_errors=True)
    with serving(PAGES) as origin:
        superspider.crawl(origin, output=folder, no_external=True).close()
    with closing(CrawlFile.open(folder / "crawl.db", write=True)) as file:
        _multiply(file, origin, urls // PAGES, links)
        fill_cache(file)
        store_plan(file)
        file.commit()
    return folder


def _multiply(file: CrawlFile, origin: str, copies: int, links: int) -> None:
    db = file.db
    step = file.scalar("SELECT max(id) + 1 FROM urls")
    db.execute("CREATE TEMP TABLE copies (n INTEGER PRIMARY KEY)")
    db.executemany("INSERT INTO copies VALUES (?)", ((n,) for n in range(1, copies)))
    special = {
        **{name: f"{name} + n * {step}" for name in _IDS},
        "address": f"replace(address, '{origin}/', '{origin}/section-' || n || '/')",
        "title": "title || ' ' || n",
        "listed": "NULL",
    }
    for (table,) in db.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall():
        columns = [row[1] for row in db.execute(f"PRAGMA table_info({table})")]
        if table == "urls" or (columns[0] in ("url_id", "source_id")):
            where = f"WHERE (ordinal + 60) % 121 <= {links}" if table == "link_rows" else ""
            values = ", ".join(special.get(name, f'"{name}"') for name in columns)
            db.execute(f"CREATE TEMP TABLE original AS SELECT * FROM {table} {where}")
            db.execute(f"INSERT INTO {table} SELECT {values} FROM copies CROSS JOIN original")
            db.execute("DROP TABLE original")
            file.commit()
    db.execute("UPDATE coverage SET passed = passed * ?1, failed = failed * ?1", (copies,))
    file.meta.figures = {**file.meta.figures, "crawled": PAGES * copies}
