"""Judge the stored facts of every fetched URL again."""

from collections.abc import Sequence

from superspider.audit.page_runner import PageRunner
from superspider.audit.profile import profiles_in
from superspider.audit.record import Recorder
from superspider.audit.stored_facts import is_made_by_analysis, stored_facts
from superspider.model.facts.crawl import Indexing, Url
from superspider.model.facts.registry import FACTS
from superspider.rules.registry import RULES, PageRule
from superspider.store.added_facts import MADE_EARLIER, never_measured
from superspider.store.file import CrawlFile
from superspider.store.rule_record import todays_versions
from superspider.store.verdicts import forget_other_verdicts, forget_verdicts

_BATCH = 1000


def is_outdated(file: CrawlFile) -> bool:
    """Whether today's rules and analysis would make more of its facts, or something else."""
    absent = file.absent_rules
    judged_by = {code: v for code, v in file.rule_versions.items() if code not in absent}
    return judged_by != todays_versions() or any(map(is_made_by_analysis, never_measured(file.db)))


def judge_again(file: CrawlFile) -> None:
    """The analysis and the site rules must follow."""
    db = file.db
    forget_other_verdicts(db, file.absent_rules)
    file.record_rules()
    recorder, runner, profiles = Recorder(file), PageRunner(file.config), profiles_in(file)
    last = 0
    while rows := db.execute(
        "SELECT id, address, internal, profile_id FROM urls JOIN response ON url_id = id"
        " WHERE id > ? ORDER BY id LIMIT ?",
        (last, _BATCH),
    ).fetchall():
        for last, address, internal, profile_id in rows:
            facts = stored_facts(db, last, profiles[profile_id], leave_out=(Indexing,))
            facts.add(Url(address, bool(internal)))
            recorder.judgement(last, runner.judge(facts))


def judge_again_by(file: CrawlFile, codes: Sequence[str]) -> None:
    """By the page rules among these alone, reading only the facts that they need."""
    db, codes = file.db, [code for code in codes if isinstance(RULES[code], PageRule)]
    forget_verdicts(db, codes)
    recorder, runner = Recorder(file), PageRunner(file.config, codes)
    due = {}
    for profile_id, profile in profiles_in(file).items():
        if needs := runner.needs(profile):
            tables = {FACTS[kind].table for kind in needs if kind in FACTS}
            gaps = tuple(gap for gap in profile.gaps if gap[0].partition(".")[0] in tables)
            facts = tuple(tables.intersection(profile.facts))
            due[profile_id] = profile, profile._replace(facts=facts, gaps=gaps)
    sql = "SELECT id, address, internal, profile_id FROM urls WHERE profile_id IN"
    for url_id, address, internal, profile_id in db.execute(f"{sql} ({', '.join(map(str, due))})"):
        profile, needed = due[profile_id]
        stored = stored_facts(db, url_id, needed, leave_out=())
        stored.add(Url(address, bool(internal)))
        recorder.verdicts(url_id, runner.run(stored, profile))


def forget_filled_gaps(file: CrawlFile) -> None:
    """Drop the profiles from before an upgrade that no URL has any more."""
    unused = file.db.execute(
        "SELECT DISTINCT profile_id FROM gaps WHERE reason = ?"
        " AND profile_id NOT IN (SELECT profile_id FROM urls WHERE profile_id NOT NULL)",
        (MADE_EARLIER,),
    ).fetchall()
    file.db.executemany("DELETE FROM gaps WHERE profile_id = ?", unused)
    file.db.executemany("DELETE FROM profiles WHERE id = ?", unused)
