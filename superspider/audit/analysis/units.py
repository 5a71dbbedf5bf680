"""The site, its hosts and its files, and the URL that carries the findings of each."""

from superspider.model.robots.bots import BOTS
from superspider.model.robots.file import RobotsState
from superspider.model.urls.address import origin_of
from superspider.store.file import CrawlFile
from superspider.store.robots_files import SiteFiles


def find_units(file: CrawlFile) -> None:
    db = file.db
    for table in ("units", "robots_notes", "bot_access"):
        db.execute(f"DELETE FROM {table}")
    first = (
        "SELECT id, address FROM urls WHERE internal AND profile_id {} ORDER BY listed NULLS LAST,"
        " turn NULLS LAST, address"
    )
    start = db.execute(first.format("")).fetchone()
    carriers = {}
    if start:
        landing = file.scalar("SELECT address FROM urls WHERE id = ?", file.meta.landing_id)
        origin = origin_of(landing or start[1])
        carriers[origin] = start[0]
        db.execute("INSERT INTO units VALUES ('site', ?, ?)", (start[0], origin))
    # An origin that only redirects, as the http one does, is not a host of its own.
    of_origin = (
        "AND address >= ?1 || '/' AND address < ?1 || '0' AND id NOT IN (SELECT url_id FROM chain)"
    )
    site_files = SiteFiles(file)
    for (origin,) in db.execute("SELECT origin FROM robots_files").fetchall():
        if carrier := carriers.get(origin) or file.scalar(first.format(of_origin), origin):
            db.execute("INSERT OR IGNORE INTO units VALUES ('host', ?, ?)", (carrier, origin))
            _read_robots(file, site_files, origin)
    # A usual path that holds no sitemap is no file of the site's.
    sql = (
        "SELECT address FROM sitemaps WHERE redirect_url IS NULL AND (NOT guessed"
        " OR format NOT NULL) OR problem LIKE '%loop' AND NOT guessed"
    )
    for (address,) in db.execute(sql).fetchall():
        _add_file(file, "sitemap_file", address)


def _read_robots(file: CrawlFile, site_files: SiteFiles, origin: str) -> None:
    robots = site_files.robots(origin)
    if robots is None or robots.state not in (
        RobotsState.FOUND,
        RobotsState.SUBSTITUTE,
        RobotsState.MISSING,
    ):
        return
    if robots.state is not RobotsState.MISSING:
        _add_file(file, "robots_file", f"{origin}/robots.txt")
    notes = robots.parsed.notes
    if (
        robots.body.removeprefix(b"\xef\xbb\xbf")
        .lstrip()[:14]
        .lower()
        .startswith((b"<!doctype html", b"<html"))
    ):
        notes = [("malformed", 1, "an HTML page")]
    file.db.executemany(
        "INSERT INTO robots_notes VALUES (?, ?, ?, ?)", [(origin, *note) for note in notes[:1000]]
    )
    for bot in BOTS:
        verdict = robots.parsed.verdict(f"{origin}/", bot.name)
        row = (origin, bot.name, bot.operator, bot.purpose, verdict.allowed, verdict.line)
        file.db.execute("INSERT INTO bot_access VALUES (?, ?, ?, ?, ?, ?)", row)


def _add_file(file: CrawlFile, scope: str, address: str) -> None:
    file.db.execute(
        "INSERT OR IGNORE INTO urls (address, internal, state) VALUES (?, 1, 'file')", (address,)
    )
    file.db.execute(
        "INSERT OR IGNORE INTO units SELECT ?, id, ? FROM urls WHERE address = ?",
        (scope, origin_of(address), address),
    )
