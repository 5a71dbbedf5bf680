"""The Custom tab: the user's own searches, extractors and assertions."""

from superspider.model.facts.page import Title
from superspider.rules.registry import ERROR, INFO, WARNING, Requirement, Scope, Tab

TAB = Tab("custom", "Custom", Scope.PAGE, "segments")
_FAILED = (
    "SELECT url_id, 'a selector or pattern failed to run' FROM custom_results"
    " JOIN scope USING (url_id) WHERE kind = 'error'"
)


def _results(kind: str) -> str:
    return (
        "SELECT url_id, name, value FROM custom_results JOIN scope USING (url_id)"
        f" WHERE kind = '{kind}'"
    )


def _needs(*settings: str) -> Requirement:
    return lambda config: (
        None
        if any(getattr(config, name) for name in settings)
        else f"it needs {' or '.join(settings)}"
    )


TAB.site_rule(
    "custom_search_matched",
    "contains",
    INFO,
    needs=(Title,),
    requires=_needs("custom_searches"),
    title="Page matches a custom search",
    why="You asked where this occurs.",
    fix="That depends on the search.",
    says="Matches of “{name}”: {value}.",
    sql=_results("contains"),
    unmeasured=_FAILED,
)
TAB.site_rule(
    "custom_search_absent",
    "does_not_contain",
    INFO,
    needs=(Title,),
    requires=_needs("custom_searches"),
    title="Page lacks what a custom search looks for",
    why="You asked where this is absent.",
    fix="That depends on the search.",
    says="“{name}” has no match.",
    sql=_results("does_not_contain"),
    unmeasured=_FAILED,
)
TAB.site_rule(
    "custom_extraction_empty",
    "extraction_empty",
    WARNING,
    needs=(Title,),
    requires=_needs("custom_extractors"),
    title="Required value is missing",
    why="An extractor that you marked as required found nothing.",
    fix="Add the value to the page, or fix the selector.",
    says="“{name}” found nothing.",
    sql=_results("empty"),
    unmeasured=_FAILED,
)
TAB.site_rule(
    "custom_assertion_failed",
    "assertion_failed",
    ERROR,
    scope=Scope.INTERNAL,
    requires=_needs("custom_assertions"),
    only="SELECT url_id FROM custom_results WHERE kind IN ('held', 'failed', 'unmeasured')",
    title="Custom assertion does not hold",
    why="The URL is not as you said that it must be.",
    fix="Fix the page, or the assertion.",
    says="“{name}” fails: {value}.",
    sql=_results("failed"),
    unmeasured="SELECT url_id, 'an asserted column was not measured' FROM custom_results"
    " JOIN scope USING (url_id) WHERE kind = 'unmeasured'",
)
TAB.site_rule(
    "custom_rule_failed_to_run",
    "rule_error",
    WARNING,
    needs=(Title,),
    requires=_needs("custom_extractors", "custom_searches"),
    title="Custom selector or pattern failed to run",
    why="Its column is not measured on this page.",
    fix="Simplify it. Nested repetition, as in (a+)+, is the usual cause.",
    says="“{name}”: {value}.",
    sql=_results("error"),
)
