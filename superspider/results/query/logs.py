"""What the server logs say, summed up."""

from collections.abc import Iterator

from superspider.audit.analysis.logs import has_logs
from superspider.model.facts.logs import USE_LABELS, WASTED
from superspider.results.query.cache import cached_for_the_whole
from superspider.results.query.catalogue.logs import BY_CLASS, CLASSES, IS_REAL, bot_rows
from superspider.results.query.catalogue.registry import query
from superspider.results.query.guard import quoted
from superspider.results.query.rows import Row
from superspider.results.query.views import run_sql
from superspider.store.file import CrawlFile
from superspider.store.status import Mode

FILE_KEYS = "name format lines unreadable first_day last_day is_cut?"
HIT_KEYS = "address bot status hits in_crawl"
_PAGES = "internal AND kind = 'html' AND status_code = 200 AND googlebot_hits NOT NULL"
_TEMPLATES = 15
_DEEPEST = 8
_SECONDS = 600


@cached_for_the_whole
def log_summary(file: CrawlFile) -> Row | None:
    """Each `where` is the condition that gives those rows in the Server Logs tab."""
    if not has_logs(file):
        return None
    first, last, days = file.db.execute(
        "SELECT min(day), max(day), count(DISTINCT day) FROM log_days"
    ).fetchone()
    by_use = dict(
        file.db.execute("SELECT use, sum(hits) FROM log_totals WHERE bot = 'Googlebot' GROUP BY 1")
    )
    by_day = f"SELECT day, bot, {BY_CLASS} FROM log_hits WHERE {IS_REAL} GROUP BY 1, 2"
    return {
        "first_day": first,
        "last_day": last,
        "days": days,
        "hosts": [h for (h,) in file.db.execute("SELECT DISTINCT host FROM log_days") if h],
        "files": list(query(file, FILE_KEYS, "SELECT * FROM log_files ORDER BY first_day, name")),
        "logged_days": [
            d for (d,) in file.db.execute("SELECT DISTINCT day FROM log_days ORDER BY 1")
        ],
        "bots": list(bot_rows(file)),
        "by_day": list(query(file, f"day bot {' '.join(CLASSES)}", by_day)),
        "googlebot_spent": [
            {"use": use, "label": label, "hits": by_use[use], "is_wasted": use in WASTED}
            for use, label in USE_LABELS.items()
            if use in by_use
        ],
        **_of_the_pages(file),
    }


def hit_rows(
    file: CrawlFile, bot: str | None, day: str | None, answer: str | None, use: str | None
) -> Iterator[Row]:
    """The URLs behind a figure of the summary, the most fetched first."""
    of_the_day = (
        "(SELECT *, NULL AS use FROM log_hits JOIN log_addresses ON id = address_id"
        " WHERE day = :day)"
    )
    source = of_the_day if day else "log_totals"
    sql = f"""
        SELECT address, bot, status, sum(hits),
               EXISTS (SELECT 1 FROM urls WHERE urls.address = log.address AND profile_id)
        FROM {source} AS log
        WHERE coalesce(bot = :bot, 1) AND (:use IS NULL OR use = :use)
        AND {CLASSES.get(answer or "", 1)}
        GROUP BY 1, 2, 3 ORDER BY 4 DESC, 1, 2, 3
    """
    rows = file.db.execute(sql, {"bot": bot, "day": day, "use": use})
    return (dict(zip(HIT_KEYS.split(), (*row, bool(known)), strict=True)) for *row, known in rows)


def _of_the_pages(file: CrawlFile) -> Row:
    sets = {"fetched_by_google": "googlebot_hits > 0"}
    if file.meta.mode is Mode.SITE:
        sets = {"linked": "crawl_depth NOT NULL", **sets}
    if file.meta.sitemaps_complete:
        sets["listed"] = "in_sitemap"
    if file.scalar("SELECT 1 FROM search"):
        sets["clicked"] = "coalesce(gsc_clicks, 0) > 0"
    tests = ", ".join(f"({test}) IS TRUE AS {name}" for name, test in sets.items())
    groups = list(
        run_sql(
            file,
            f"SELECT template, min(crawl_depth, {_DEEPEST}) AS depth, {tests}, count(*) AS pages,"
            " sum(googlebot_hits) AS googlebot_hits, sum(ai_bot_hits) AS ai_bot_hits FROM urls"
            f" WHERE {_PAGES} AND indexability = 'indexable'"
            f" GROUP BY template, depth, {', '.join(sets)}",
            _SECONDS,
        ).rows
    )

    def summed(keys: list[str]) -> list[Row]:
        rows: dict[tuple[object, ...], Row] = {}
        for group in groups:
            key = tuple(group[name] for name in keys)
            sums = dict.fromkeys(("pages", "fetched", "googlebot_hits", "ai_bot_hits"), 0)
            row = rows.setdefault(key, {**dict(zip(keys, key, strict=True)), **sums})
            for name in sums:
                row[name] += group.get(name, group["pages"] * group["fetched_by_google"])
        return sorted(rows.values(), key=lambda row: -row["pages"])

    def where(*conditions: str) -> str:
        return " AND ".join(("indexability = 'indexable'", "googlebot_hits NOT NULL", *conditions))

    templates = [row for row in summed(["template"]) if row["template"]][:_TEMPLATES]
    depths = sorted(
        (r for r in summed(["depth"]) if r["depth"] is not None), key=lambda r: r["depth"]
    )
    overlap = summed(list(sets))
    for row in templates:
        row["where"] = where(f"template = {quoted(row['template'], chr(39))}")
    for row in depths:
        row["where"] = where(
            f"crawl_depth {'>=' if row['depth'] == _DEEPEST else '='} {row['depth']}"
        )
        row["label"] = f"{row['depth']}{' or more' * (row['depth'] == _DEEPEST)}"
    for row in overlap:
        row["where"] = where(*(f"({sets[n]}) IS {'' if row[n] else 'NOT '}TRUE" for n in sets))
    unlinked = "SELECT count(*) FROM findings WHERE code = 'log_unlinked_url_fetched'"
    return {
        "indexable_pages": sum(row["pages"] for row in overlap),
        "fetched_by_googlebot": sum(row["fetched"] for row in overlap),
        "by_template": templates,
        "by_depth": depths,
        "sets": list(sets),
        "overlap": overlap,
        "unlinked": file.scalar(unlinked),
        "not_crawled": file.scalar(f"{unlinked} AND url_id NOT IN (SELECT url_id FROM indexing)"),
    }
