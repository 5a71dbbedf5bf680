"""What a change of settings calls for on a stored crawl, short of judging all of it again."""

from typing import NamedTuple

from superspider.audit.jev_overrides import OVERRULED
from superspider.audit.rejudge import is_outdated
from superspider.audit.rule_settings import Choices
from superspider.inputs.config.model import OPTIONS, Config
from superspider.inputs.config.option import Effect, Group
from superspider.model.own_code import PLUGINS
from superspider.rules.registry import RULES
from superspider.rules.thresholds import settings_read_by
from superspider.store.file import CrawlFile

_THRESHOLDS = {name for name, option in OPTIONS.items() if option.group is Group.THRESHOLDS}
FOR_RULES_ALONE = {"enable", "disable", "severity", "mute", *_THRESHOLDS} - {
    "near_duplicates_threshold"
}
"""No step of the analysis reads these."""
_WEIGHED = {"baseline", "map", "map_host", "custom_extractors", "custom_searches"} | {
    name for name, option in OPTIONS.items() if Effect.JUDGING in option.effect
}


class Revision(NamedTuple):
    codes: list[str]
    """The rules that may come to another verdict by the settings themselves."""
    newly_muted: list[str]
    """Other rules, which have only gained a mute, and so need not run."""
    needs_analysis: bool


def revision_since(before: Config, file: CrawlFile) -> Revision | None:
    """None if everything must be done again."""
    now = file.config
    changed = {name for name in _WEIGHED if getattr(before, name) != getattr(now, name)}
    chosen = (*before.enable, *before.disable, *before.severity, *(m.code for m in before.mute))
    is_foreign = any(each.partition("=")[0] not in RULES for each in chosen)
    # A plugin may have been edited, and may read any setting.
    if PLUGINS or is_foreign or is_outdated(file):
        return None
    choices = Choices(before), Choices(now)

    overruled = OVERRULED.values() if file.scalar("SELECT 1 FROM decisions") else ()
    # A word list may have been edited. So may a map or a baseline, if no setting has changed.
    reads_files = bool(now.word_list or (not changed and (now.map or now.baseline)))
    revision = Revision([], [], reads_files or not changed <= FOR_RULES_ALONE)
    for code, rule in RULES.items():
        then, today = ((each.why_off(rule), each.severity(rule)) for each in choices)
        had, has = (each.mutes_of(code) for each in choices)
        # What Jev retracts is stored as muted too, and a mute's own reason takes its place.
        may_move = has[: len(had)] == had and code not in overruled
        is_touched = then != today or not changed.isdisjoint(settings_read_by(rule))
        if is_touched or (had != has and not may_move):
            revision.codes.append(code)
        elif had != has:
            revision.newly_muted.append(code)
    return revision
