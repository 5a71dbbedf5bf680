"""Judge the stored facts of every fetched URL again."""

from superspider.audit.page_runner import PageRunner
from superspider.audit.record import Recorder
from superspider.inputs.config.model import OPTIONS, Group
from superspider.model.facts.crawl import Indexing, Url
from superspider.model.facts.registry import FACTS, Facts
from superspider.rules.registry import RULES
from superspider.store import tables
from superspider.store.file import CrawlFile

_KINDS = {fact.table: kind for kind, fact in FACTS.items() if kind not in (Url, Indexing)}
_BATCH = 1000
NEED_A_CRAWL = (
    "render",
    "render_auto",
    "render_mobile",
    "structured_data",
    "mobile_parity",
    "custom_extractors",
    "custom_searches",
)
JUDGING_SETTINGS = tuple(
    name
    for name, option in OPTIONS.items()
    if option.group in (Group.MODULES, Group.CUSTOM, Group.RULES, Group.THRESHOLDS)
    and name not in NEED_A_CRAWL
)


def rule_versions() -> dict[str, int]:
    return {code: rule.version for code, rule in RULES.items()}


def judge_again(file: CrawlFile) -> None:
    db = file.db
    for table in ("findings", "undecided", "muted"):
        db.execute(f"DELETE FROM {table}")
    recorder, runner = Recorder(file), PageRunner(file.config)
    profiles = {profile_id: profile for profile, profile_id in recorder.profiles.items()}
    last = 0
    while rows := db.execute(
        "SELECT id, address, internal, profile_id FROM urls JOIN response ON url_id = id"
        " WHERE id > ? ORDER BY id LIMIT ?",
        (last, _BATCH),
    ).fetchall():
        for last, address, internal, profile_id in rows:
            profile = profiles[profile_id]
            facts = Facts(Url(address, bool(internal)))
            facts.add(
                *(tables.load(db, _KINDS[name], last) for name in profile.facts if name in _KINDS)
            )
            facts.gaps.update(
                {_KINDS[name]: reason for name, reason in profile.gaps if name in _KINDS}
            )
            recorder.judgement(last, runner.judge(facts))
