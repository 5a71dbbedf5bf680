"""Write what the rules concluded."""

from collections.abc import Sequence
from functools import partial

from superspider.audit.page_runner import Judgement
from superspider.audit.profile import Profile, profiles_in
from superspider.audit.rule_settings import Choices
from superspider.inputs.config.patterns import matches
from superspider.rules.registry import RULES, Hit, Outcome, Scope
from superspider.store.file import CrawlFile
from superspider.store.tables import to_json
from superspider.store.verdicts import FindingWriter

_KEPT_HITS = 100
_KEPT_CHARACTERS = 1000


class Recorder:
    def __init__(self, file: CrawlFile) -> None:
        self._db = file.db
        self._findings = FindingWriter(file.db)
        self.choices = Choices(file.config)
        self.profiles = {profile: id for id, profile in profiles_in(file).items()}

    def profile_ids(self, scope: Scope) -> str:
        """For SQL."""
        return ", ".join(
            str(id) for profile, id in self.profiles.items() if scope in profile.scopes
        )

    def judgement(self, url_id: int, judgement: Judgement) -> None:
        profile_id = self.profiles.get(judgement.profile) or self._add(judgement.profile)
        self._db.execute("UPDATE urls SET profile_id = ? WHERE id = ?", (profile_id, url_id))
        self.verdicts(url_id, judgement)

    def verdicts(self, url_id: int, judgement: Judgement) -> None:
        for code, hits in judgement.hits.items():
            self.finding(url_id, code, hits)
        for code, verdict in judgement.undecided.items():
            self.undecided(url_id, code, *verdict)

    def finding(self, url_id: int, code: str, hits: Sequence[Hit]) -> None:
        if code in self.choices.muted_codes:
            (address,) = self._db.execute(
                "SELECT address FROM urls WHERE id = ?", (url_id,)
            ).fetchone()
            if reason := self.choices.why_muted(code, address):
                self._db.execute("INSERT INTO muted VALUES (?, ?, ?)", (url_id, code, reason))
                return
        evidence = to_json([_shortened(hit) for hit in hits[:_KEPT_HITS]])
        severity = self.choices.severity(RULES[code]).value
        self._findings.add(url_id, code, severity, len(hits), evidence)

    def mute(self, code: str, before: Choices) -> None:
        """Set aside the rule's stored findings that its new mutes cover. Those come last."""
        for mute in self.choices.mutes_of(code)[len(before.mutes_of(code)) :]:
            self._db.create_function("is_covered", 1, partial(matches, mute.pattern))
            self._db.execute(
                "INSERT OR IGNORE INTO muted SELECT url_id, code, ? FROM findings"
                " JOIN urls ON id = url_id WHERE code = ? AND is_covered(address)",
                (mute.reason, code),
            )
        self._findings.drop_muted(code)

    def retract(self, url_ids: Sequence[int], code: str, reason: str) -> None:
        """Set these findings aside, as a mute does."""
        rows = [(url_id, code, reason) for url_id in url_ids]
        self._db.executemany("INSERT INTO muted VALUES (?, ?, ?)", rows)
        self._findings.drop_muted(code)

    def undecided(self, url_id: int, code: str, outcome: Outcome, reason: str) -> None:
        """A finding stands: part of the evidence was enough for it."""
        self._db.execute(
            "INSERT OR IGNORE INTO undecided SELECT ?1, ?2, ?3, ?4"
            " WHERE NOT EXISTS (SELECT 1 FROM findings WHERE url_id = ?1 AND code = ?2)"
            " AND NOT EXISTS (SELECT 1 FROM muted WHERE url_id = ?1 AND code = ?2)",
            (url_id, code, outcome, reason),
        )

    def _add(self, profile: Profile) -> int:
        sql = "INSERT INTO profiles VALUES (NULL, ?)"
        profile_id = self.profiles[profile] = (
            self._db.execute(sql, (to_json(profile),)).lastrowid or 0
        )
        gaps = [(profile_id, *gap) for gap in profile.gaps]
        self._db.executemany("INSERT INTO gaps VALUES (?, ?, ?)", gaps)
        return profile_id


def _shortened(hit: Hit) -> Hit:
    text = hit.get("text")
    if isinstance(text, str) and len(text) > _KEPT_CHARACTERS:
        return {**hit, "text": text[:_KEPT_CHARACTERS] + "…"}
    return hit
