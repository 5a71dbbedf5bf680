"""Learn the families of URLs that cannot rank, such as a reply link for each comment.

Each family gets a sample, and the rest of it waits. That rest is never fetched if the sample shows
that the site keeps the family out of the index, and that it leads to no new indexable page.
"""

from superspider.model.urls.address import origin_of
from superspider.model.urls.shape import family_of
from superspider.store.file import CrawlFile

SAMPLE = 10
_THEN_ONE_IN = 40
_BEHIND = " behind pages that cannot rank"
"""Ends the name of one family for all that only such pages link to, as it has endless shapes."""
_MAY_RANK = """
    SELECT 1 FROM urls LEFT JOIN indexing ON indexing.url_id = id
    LEFT JOIN response ON response.url_id = id
    WHERE id = ? AND indexability IS NOT 'non_indexable' AND kind IN ('html', 'pdf')
"""
_KEPT_OUT = "indexability_reason IN ('noindex', 'canonicalised')"


class Variants:
    def __init__(self, file: CrawlFile) -> None:
        self._file, self._db = file, file.db
        self._is_on = bool(file.config.max_urls_per_pattern) and not file.config.staging

    def allows(self, url_id: int, address: str, source_id: int | None) -> bool:
        """Ask for each linked URL that is about to be queued."""
        family = family_of(address) if self._is_on else None
        if family is None:
            return True
        if not self._is_open(family) and self._is_barren(source_id):
            family = origin_of(address) + _BEHIND
        sql = "SELECT family FROM family_members WHERE url_id = ? AND part = 'waiting'"
        waits_in = self._file.scalar(sql, url_id)
        if waits_in and (waits_in == family or not waits_in.endswith(_BEHIND)):
            return False
        met, allowance, is_open = self._db.execute(
            "INSERT INTO families VALUES (?, 1, ?, 0) ON CONFLICT DO UPDATE SET met = met + 1"
            " RETURNING met, allowance, is_open",
            (family, SAMPLE),
        ).fetchone()
        is_allowed = bool(is_open or met <= allowance or not met % _THEN_ONE_IN)
        if waits_in or not is_open:
            sql = "REPLACE INTO family_members VALUES (?, ?, ?)"
            self._db.execute(sql, (url_id, family, "sampled" if is_allowed else "waiting"))
        return is_allowed

    def freed_by(self, url_id: int, address: str) -> list[int]:
        """Ask for each URL in its turn. One that may rank frees the rest of its family."""
        family = family_of(address) if self._is_on else None
        if not family or self._is_open(family) or not self._file.scalar(_MAY_RANK, url_id):
            return []
        self._open(family)
        return self._take(family) + self._take(origin_of(address) + _BEHIND, of=family)

    def still_in_doubt(self) -> list[int]:
        """When all else is fetched: more of each family that its sample has not settled."""
        taken = []
        for family, is_kept_out, is_fruitful in self._db.execute(
            f"""
            SELECT family,
                EXISTS (SELECT 1 FROM family_members AS member JOIN indexing USING (url_id)
                        WHERE part IN ('sampled', 'weighed') AND family = waiting.family
                        AND {_KEPT_OUT}),
                family IN (SELECT family FROM urls JOIN content ON content.url_id = id
                           JOIN indexing USING (url_id) JOIN family_members AS member
                           ON member.url_id IN (via, id) AND part = 'sampled'
                           WHERE internal AND indexability = 'indexable')
            FROM (SELECT DISTINCT family FROM family_members WHERE part = 'waiting') AS waiting
            ORDER BY 1
            """
        ).fetchall():
            weigh = (
                "UPDATE family_members SET part = 'weighed' WHERE part = 'sampled' AND family = ?"
            )
            self._db.execute(weigh, (family,))
            if is_fruitful or not is_kept_out:
                sql = "UPDATE families SET allowance = 2 * allowance WHERE family = ?"
                self._db.execute(sql, (family,))
                sql = "SELECT allowance FROM families WHERE family = ?"
                taken += self._take(family, most=self._file.scalar(sql, family))
        return taken

    def _is_open(self, family: str) -> bool:
        return bool(self._file.scalar("SELECT is_open FROM families WHERE family = ?", family))

    def _open(self, family: str) -> None:
        sql = "INSERT INTO families VALUES (?, 0, 0, 1) ON CONFLICT DO UPDATE SET is_open = 1"
        self._db.execute(sql, (family,))

    def _is_barren(self, url_id: int | None) -> bool:
        """It is a generated page, and is kept out of the index."""
        sql = f"SELECT address FROM urls JOIN indexing ON url_id = id WHERE id = ? AND {_KEPT_OUT}"
        address = self._file.scalar(sql, url_id)
        return bool(address and family_of(address))

    def _take(self, family: str, *, most: int | None = None, of: str | None = None) -> list[int]:
        """`of` narrows the waiting members to those that are of this family by their address."""
        rows = self._db.execute(
            "SELECT id, address FROM family_members JOIN urls ON id = url_id WHERE family = ?"
            " AND part = 'waiting' AND skip = 'variant' ORDER BY depth, address",
            (family,),
        )
        ids = [url_id for url_id, address in rows if of in (None, family_of(address))][:most]
        sql = "UPDATE family_members SET part = 'sampled' WHERE url_id = ?"
        self._db.executemany(sql, ((url_id,) for url_id in ids))
        return ids
