"""The rules that test a migration's map. Each finding sits on the old URL."""

from typing import Unpack

from superspider.rules.baseline import needs_baseline
from superspider.rules.registry import ERROR, WARNING, AboutSiteRule, Scope, Severity
from superspider.rules.response_codes import TAB

TOO_MANY_HOPS = 3
VERDICTS = f"""
    SELECT map_rows.rowid AS place, map_rows.*, redirect_hops AS hops,
        CASE WHEN kind = 'pattern' THEN 'not_measured'
        WHEN old_id IS NULL OR new_id IS NULL THEN 'invalid'
        WHEN conflict THEN 'conflict' WHEN not_redirected THEN 'not_redirected'
        WHEN wrong_target THEN 'wrong_target'
        WHEN target_not_indexable THEN 'target_not_indexable'
        WHEN not_permanent THEN 'not_permanent'
        WHEN redirect_hops >= {TOO_MANY_HOPS} THEN 'too_many_hops'
        WHEN wrong_target + target_not_indexable IS NULL THEN 'not_measured'
        ELSE 'ok' END AS verdict
    FROM map_rows LEFT JOIN chain ON chain.url_id = old_id
"""
"""Each row of the map, with the first of its faults."""


def _rule(
    code: str, filter: str, severity: Severity, fault: str, **about: Unpack[AboutSiteRule]
) -> None:
    """`fault` is a column of `map_rows`: true, false, or null if it was not measured."""
    about["scope"], about["needs_map"] = Scope.INTERNAL, True
    about["only"] = "SELECT old_id FROM map_rows WHERE new_id"
    about["unmeasured"] = (
        "SELECT old_id, 'a URL on the way was not fetched, or turned the crawler away'"
        f" FROM map_rows JOIN scope ON url_id = old_id WHERE new_id AND {fault} IS NULL"
    )
    sql = f"""
        SELECT url_id, line AS map_line, target.address AS target, answer, ends_at, target_state,
               hop_status
        FROM scope JOIN map_rows ON old_id = url_id JOIN urls AS target ON target.id = new_id
        WHERE {fault}
    """
    TAB.site_rule(code, filter, severity, sql=sql, **about)


_rule(
    "mapped_url_not_redirected",
    "map_not_redirected",
    ERROR,
    "not_redirected",
    title="Old URL does not redirect",
    why="Its rank and its visitors do not pass to the new URL.",
    fix="Add the redirect that the map plans.",
    says="It gives {answer}, and should lead to {target}",
)
_rule(
    "mapped_url_wrong_target",
    "map_wrong_target",
    ERROR,
    "wrong_target",
    title="Old URL ends somewhere else than planned",
    why="Rank passes only to a page that replaces the old one.",
    fix="Fix the rule that catches it first, or the map.",
    says="It ends at {ends_at} instead of {target}",
)
_rule(
    "mapped_url_not_permanent",
    "map_not_permanent",
    WARNING,
    "not_permanent",
    title="Old URL does not redirect permanently",
    why="Search engines tend to keep the old URL in their results.",
    fix="Answer 301 or 308 at every hop.",
    says="A hop to {target} is {hop_status}.",
)
_rule(
    "mapped_target_not_indexable",
    "map_target_non_indexable",
    ERROR,
    "target_not_indexable",
    title="Planned target is not indexable",
    why="The old URL leaves the index, and nothing takes its place.",
    fix="Make the target indexable, or map to the page that is.",
    says="{target} is not indexable: {target_state}.",
)
_rule(
    "redirect_map_conflict",
    "map_conflict",
    ERROR,
    "conflict",
    title="Redirect map contradicts itself",
    why="A URL with two targets, or on a cycle, cannot be redirected as planned.",
    fix="Give it one target that does not lead back to it.",
    says="Row {map_line} sends it to {target}",
)
_UNMAPPED = (
    "SELECT id FROM earlier JOIN urls USING (address) WHERE was_indexable"
    " AND id NOT IN (SELECT old_id FROM map_rows WHERE old_id AND new_id)"
)
TAB.site_rule(
    "old_url_missing_from_map",
    "map_gap",
    ERROR,
    sql="""
        SELECT scope.url_id, status_code FROM scope JOIN endings USING (url_id)
        JOIN response ON response.url_id = final_id
        WHERE endings.state = 'broken' AND status_code BETWEEN 400 AND 499
    """,
    unmeasured="SELECT url_id, 'it was not fetched, or turned the crawler away'"
    " FROM scope JOIN endings USING (url_id) WHERE endings.state = 'unknown'",
    scope=Scope.INTERNAL,
    only=_UNMAPPED,
    needs_map=True,
    requires=needs_baseline,
    title="Old URL is missing from the map",
    why="It was indexable and now is gone, along with its rank and its links.",
    fix="Add it to the map. The redirect_suggestions report proposes a target.",
    says="It was indexable, is not in the map, and gives {status_code}.",
)
