"""The Structured Data tab. Its rules on sharing tags have their own module."""

from collections.abc import Iterator
from typing import Unpack

from superspider.model.facts.markup import Problem, StructuredData
from superspider.rules.registry import ERROR, INFO, OPPORTUNITY, WARNING, Hit, Scope, Severity, Tab
from superspider.rules.repair import Harm, Repair
from superspider.rules.shared_sql import faulty_targets, unknown_targets

TAB = Tab(
    "structured_data",
    "Structured Data",
    Scope.PAGE,
    "structured_data_types structured_data_formats schema_problems rich_result_eligible"
    " rich_result_errors rich_result_warnings og_title og_image twitter_card",
    views={
        "has_structured_data": "structured_data_formats <> '[]'",
        **{
            name: f"instr(structured_data_formats, '{name}')"
            for name in ("json_ld", "microdata", "rdfa")
        },
        "rich_result_eligible": "rich_result_eligible <> '[]'",
    },
)
_SAYS = "{message} ({where})."


def _hit(problem: Problem) -> Hit:
    return Hit(
        type=problem.type,
        property=problem.property,
        message=problem.message,
        line=problem.line,
        where=f"line {problem.line}" if problem.line else "the markup",
    )


def _problem_rule(
    code: str,
    filter: str,
    severity: Severity,
    kind: str,
    *,
    title: str,
    why: str,
    fix: str,
    version: int = 1,
    **repair: Unpack[Repair],
) -> None:
    def test(data: StructuredData) -> Iterator[Hit]:
        return (_hit(problem) for problem in data.problems if problem.kind == kind)

    test.__name__ = code
    TAB.page_rule(
        filter, severity, title=title, why=why, fix=fix, says=_SAYS, version=version, **repair
    )(test)


@TAB.page_rule(
    "missing",
    INFO,
    scope=Scope.INDEXABLE_PAGE,
    title="Page has no structured data",
    why="It is optional, but rich results need it.",
    fix="Add JSON-LD if the page is a product, an article, an event or the like.",
    says="There is no JSON-LD, Microdata or RDFa.",
)
def structured_data_missing(data: StructuredData) -> Iterator[Hit]:
    if not data.blocks:
        yield Hit()


_problem_rule(
    "structured_data_parse_error",
    "parse_error",
    ERROR,
    "parse_error",
    title="JSON-LD is not valid JSON",
    why="The whole block is lost.",
    fix="Build it with a JSON library rather than a text template.",
)
_problem_rule(
    "structured_data_no_context_or_type",
    "missing_context_or_type",
    ERROR,
    "no_context",
    title="Structured data has no context or type",
    why="Nothing can tell what the item is.",
    fix='Add "@context": "https://schema.org" and an @type.',
)
_problem_rule(
    "structured_data_unknown_type",
    "unknown_type",
    WARNING,
    "unknown_type",
    version=2,
    title="Type is not in schema.org",
    why="The item is ignored. Names are case-sensitive.",
    fix="Use a type that schema.org defines.",
)
_problem_rule(
    "structured_data_unknown_property",
    "unknown_property",
    OPPORTUNITY,
    "unknown_property",
    harm=Harm.SLIGHT,
    version=2,
    title="Property does not belong to its type",
    why="Its value is ignored.",
    fix="Fix its spelling, or move it to the item that it describes.",
)
_problem_rule(
    "structured_data_invalid_value",
    "invalid_value",
    WARNING,
    "invalid_value",
    folds_into=("rich_result_required_missing",),
    title="Value has the wrong form or type",
    why="Search engines cannot use it.",
    fix="Write dates as ISO 8601, numbers with a point and no symbols, and currencies as codes."
    " Give each object the type that its property takes.",
)
_problem_rule(
    "structured_data_superseded_term",
    "superseded_term",
    INFO,
    "superseded",
    title="Term has been superseded",
    why="It may stop being understood.",
    fix="Use its successor.",
)
_problem_rule(
    "structured_data_duplicate_key",
    "duplicate_key",
    WARNING,
    "duplicate_key",
    title="JSON-LD repeats a key",
    why="One of the values is lost, and some parsers reject the block.",
    fix="Give the key once, with an array if it has several values.",
)

TAB.site_rule(
    "structured_data_url_broken",
    "broken_url",
    WARNING,
    needs=(StructuredData,),
    title="Structured data names a broken URL",
    why="A rich result cannot show that image or link.",
    fix="Fix the URL.",
    says="{target} gives {answer}.",
    sql=faulty_targets("schema_image breadcrumb", "gone"),
    unmeasured=unknown_targets("schema_image breadcrumb", "a URL in the structured data"),
)

_problem_rule(
    "rich_result_required_missing",
    "rich_result_error",
    ERROR,
    "required",
    title="Rich result lacks a required property",
    why="Google shows no rich result for the item.",
    fix="Add the property with a valid value, or remove the item.",
)
_problem_rule(
    "rich_result_recommended_missing",
    "rich_result_warning",
    OPPORTUNITY,
    "recommended",
    title="Rich result lacks a recommended property",
    why="The result can show less.",
    fix="Add the property if you have the data.",
    folds_into=("rich_result_required_missing",),
)
_problem_rule(
    "rich_result_feature_retired",
    "retired_feature",
    INFO,
    "retired",
    title="Markup aims at a retired feature",
    why="It does no harm, and gains nothing in Google.",
    fix="Keep it only for other readers.",
)
_problem_rule(
    "rich_result_self_review",
    "self_review",
    OPPORTUNITY,
    "self_review",
    harm=Harm.SLIGHT,
    version=2,
    title="Business rates itself",
    why="Google shows no stars for reviews that a business controls about itself.",
    fix="Put ratings on the products or services that were reviewed.",
)
_problem_rule(
    "rich_result_rating_out_of_range",
    "invalid_rating",
    ERROR,
    "invalid_rating",
    title="Rating is outside its scale",
    why="Google drops the stars.",
    fix="Set bestRating and worstRating, or leave the rating out when there is none.",
)
_problem_rule(
    "rich_result_expired",
    "expired",
    WARNING,
    "expired",
    title="Offer or job has expired",
    why="Google stops showing it.",
    fix="Update the date, or remove the markup.",
)


@TAB.page_rule(
    "doubtful_date",
    OPPORTUNITY,
    title="Date is out of order or has no time zone",
    why="Google may show the wrong day. Without a zone, it takes the time for Googlebot's own.",
    fix="Add the offset, as in 2026-01-31T09:00+01:00, and put the dates in order.",
    says=_SAYS,
    harm=Harm.SLIGHT,
)
def structured_data_date_doubtful(data: StructuredData) -> Iterator[Hit]:
    return map(_hit, data.doubtful_dates)
