"""Take the results of a small, fresh crawl into a stored one."""

import json
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from superspider.audit.page_runner import PageRunner
from superspider.audit.profile import profiles_in
from superspider.audit.record import Recorder
from superspider.audit.stored_facts import stored_facts
from superspider.crawler.frontier.addresses import Addresses
from superspider.finish.run import follow_up
from superspider.finish.steps import owe
from superspider.model.errors import SuperSpiderError
from superspider.model.facts.crawl import Indexing, Url
from superspider.model.facts.registry import Stage
from superspider.model.facts.skip import Skip
from superspider.results.query.urls import JOINS
from superspider.rules.registry import RULES, SiteRule
from superspider.store import tables
from superspider.store.file import CrawlFile, storage_errors
from superspider.store.links import links_of
from superspider.store.status import Mode, Owed

_OF_THESE = "SELECT id FROM urls WHERE address IN (SELECT value FROM json_each(?1))"
_FAILS = (
    "coalesce(status_code, 500) >= 500 OR status_code IN (401, 403, 429) OR bot_challenge NOT NULL"
)
_COPIED = ("sources", "renders", "screenshots", "custom_values", "artifacts")


def worth_fetching(file: CrawlFile, addresses: Sequence[str]) -> list[str]:
    """These, and what they point to that is broken: the repair may have been made at either end."""
    broken = file.db.execute(
        "SELECT DISTINCT address FROM links JOIN endings ON url_id = target_id JOIN urls"
        f" ON id = target_id WHERE endings.state = 'broken' AND source_id IN ({_OF_THESE})",
        (json.dumps(list(addresses)),),
    )
    return list(dict.fromkeys([*addresses, *(address for (address,) in broken)]))


def passed_over(file: CrawlFile, addresses: Sequence[str]) -> list[str]:
    """What they are likely to link to, and the stored crawl has decided on already."""
    known = file.db.execute(
        "SELECT DISTINCT address FROM links JOIN urls ON id = target_id WHERE profile_id"
        " AND kind NOT IN ('redirect', 'refresh')"
        f" AND source_id IN ({_OF_THESE} UNION SELECT ?2)",
        (json.dumps(list(addresses)), file.meta.landing_id),
    )
    return sorted({address for (address,) in known}.difference(addresses))


def take_in(stored: Path, fresh: Path, *, leaves_the_rest: bool) -> None:
    """All or nothing."""
    with (
        storage_errors(stored),
        closing(CrawlFile.open(stored, write=True)) as file,
        closing(CrawlFile.open(fresh)) as new,
    ):
        _refuse_if_shut_out(file, new)
        _Update(file, new).run()
        owe(file, Owed.ANALYSIS)
        file.commit() if leaves_the_rest else follow_up(file, file.config)


def _refuse_if_shut_out(file: CrawlFile, new: CrawlFile) -> None:
    """With no page that works among them, failures may be those of this minute alone."""
    sql = f"SELECT address, {_FAILS} FROM urls {JOINS} WHERE internal AND response.url_id NOT NULL"
    now = dict(new.db.execute(sql))
    then = file.db.execute(f"{sql} AND urls.id IN ({_OF_THESE})", (json.dumps(list(now)),))
    if all(now.values()) and not all(failed for _, failed in then):
        raise SuperSpiderError(
            "Each of these URLs now fails or turns the crawler away, so the site may be down."
            " The crawl was left as it is. If the site is up, add a URL that works."
        )


class _Update:
    def __init__(self, file: CrawlFile, new: CrawlFile) -> None:
        self._file, self._db, self._new = file, file.db, new
        self._addresses = Addresses(file)
        self._recorder, self._runner = Recorder(file), PageRunner(file.config)
        self._profiles = profiles_in(new)
        self._site_rules = [code for code, rule in RULES.items() if isinstance(rule, SiteRule)]
        self._once_linked: set[int] = set()

    def run(self) -> None:
        last_id = self._file.scalar("SELECT max(id) FROM urls")
        for row in self._new.db.execute(
            "SELECT id, address, profile_id FROM urls JOIN response ON url_id = id ORDER BY id"
        ):
            self._take(*row)
        if self._file.meta.mode is Mode.SITE:
            sql = "SELECT address FROM urls WHERE id > ? AND state = 'seen'"
            for (address,) in self._db.execute(sql, (last_id,)).fetchall():
                self._set_aside(address)
        self._drop_unlinked()

    def _take(self, new_id: int, address: str, profile_id: int) -> None:
        db, new, url_id = self._db, self._new.db, self._addresses.id_of(address)
        sql = "SELECT internal, state FROM urls WHERE id = ?"
        internal, state = db.execute(sql, (url_id,)).fetchone()
        if state == "queued":  # It stays in the queue of a crawl that can be resumed.
            return
        sql = "SELECT target_id FROM links WHERE source_id = ?"
        self._once_linked.update(target for (target,) in db.execute(sql, (url_id,)))
        # What the analysis and the site rules said of it stands until they have run again.
        tables.forget(db, url_id, stages=(Stage.FETCH,), but_for_rules=self._site_rules)
        facts = stored_facts(new, new_id, self._profiles[profile_id], leave_out=(Indexing,))
        facts.add(Url(address, bool(internal)))
        self._recorder.judgement(url_id, self._runner.judge(facts))
        tables.save(db, url_id, facts)
        db.execute("UPDATE urls SET state = 'done', skip = NULL WHERE id = ?", (url_id,))
        self._addresses.save_links(url_id, links_of(new, new_id))
        for table in _COPIED:
            for _, *values in new.execute(f"SELECT * FROM {table} WHERE url_id = ?", (new_id,)):
                marks = ", ?" * len(values)
                db.execute(f"INSERT INTO {table} VALUES (?{marks})", (url_id, *values))
        texts = new.execute(
            "SELECT * FROM texts WHERE hash IN (SELECT text_hash FROM content WHERE url_id = ?1"
            " UNION SELECT raw_text_hash FROM rendering WHERE url_id = ?1)",
            (new_id,),
        )
        db.executemany("INSERT OR IGNORE INTO texts VALUES (?, ?, ?)", texts)

    def _set_aside(self, address: str) -> None:
        """A URL that is new to the crawl and was not fetched."""
        own = self._new.scalar("SELECT skip FROM urls WHERE address = ?", address)
        sql = "UPDATE urls SET state = 'deferred', skip = ? WHERE address = ?"
        self._db.execute(sql, (own or Skip.FOUND_LATER, address))

    def _drop_unlinked(self) -> None:
        """A crawl made now would not come across them. A page that works stays, as an orphan."""
        while self._once_linked:
            url_id = self._once_linked.pop()
            is_unknown = self._file.scalar(
                """
                SELECT 1 FROM urls LEFT JOIN response ON url_id = id
                WHERE id = ?1 AND listed IS NULL AND state <> 'queued' AND state <> 'file'
                AND NOT (internal AND status_code IS 200 AND kind IS 'html')
                AND NOT EXISTS (SELECT 1 FROM links WHERE target_id = ?1 AND source_id <> ?1)
                AND id NOT IN (SELECT url_id FROM sitemap_entries WHERE url_id = ?1)
                AND address NOT IN (SELECT address FROM search_rows UNION ALL
                    SELECT address FROM landing_rows)
                """,
                url_id,
            )
            if is_unknown:
                sql = "SELECT target_id FROM links WHERE source_id = ?"
                self._once_linked.update(to for (to,) in self._db.execute(sql, (url_id,)))
                tables.forget(self._db, url_id)
                self._db.execute("DELETE FROM urls WHERE id = ?", (url_id,))
                self._db.execute("DELETE FROM family_members WHERE url_id = ?", (url_id,))
