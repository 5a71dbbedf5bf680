"""Let Jev's confident decisions raise or retract the findings of our heuristics."""

import json

from superspider.audit.record import Recorder
from superspider.rules.registry import INFERRED, RULES, Hit
from superspider.store.file import CrawlFile

RETRACTED = "retracted by Jev's decision, which is inferred"
OVERRULED = {
    "soft_404": "soft_404",
    "furniture": "no_main_content",
    "unsatisfying": "low_word_count",
}
"""The heuristic finding that each Jev question can confirm or retract."""


def overrule(file: CrawlFile, recorder: Recorder) -> None:
    db = file.db
    for question, code in OVERRULED.items():
        if recorder.choices.why_off(RULES[code]):
            continue
        retracted = []
        for url_id, chance, is_yes, evidence in db.execute(
            f"SELECT url_id, jev_{question}, instr(affirmed, ?1),"
            " (SELECT evidence FROM findings WHERE url_id = decisions.url_id AND code = ?2)"
            " FROM decisions WHERE instr(affirmed || denied, ?1) AND NOT EXISTS ("
            "  SELECT 1 FROM muted WHERE muted.url_id = decisions.url_id AND muted.code = ?2)",
            (question, code),
        ).fetchall():
            if is_yes and evidence is None and question != "unsatisfying":
                said = f"Inferred: Jev puts the chance at {chance:.0%}."
                recorder.finding(url_id, code, [Hit({INFERRED: said})])
            elif not is_yes and evidence and not _is_observed(json.loads(evidence)[0]):
                retracted.append(url_id)
        recorder.retract(retracted, code, RETRACTED)


def _is_observed(hit: Hit) -> bool:
    """That a page has the very text of the error page is no guess."""
    return str(hit.get("sign")).startswith("Its text is")
