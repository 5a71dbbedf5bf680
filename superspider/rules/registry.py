"""Declare a rule once; its filter, its coverage and its docs follow.

A rule only tests. Whom it applies to, and what becomes of a missing fact, is the runner's job.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, TypedDict, Unpack, get_type_hints

from superspider.config.model import Config


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    OPPORTUNITY = "opportunity"
    INFO = "info"


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    NOT_APPLICABLE = "not_applicable"
    NOT_MEASURED = "not_measured"
    ERROR = "error"


class Scope(StrEnum):
    INTERNAL = "internal"
    """Every URL of the site."""
    DOCUMENT = "document"
    """A page, a PDF, or any other file that answers 200 and declares a canonical."""
    PAGE = "page"
    """Internal HTML that answers 200."""
    INDEXABLE_PAGE = "indexable_page"


Hit = dict[str, Any]
"""The evidence for one fault."""
PageTest = Callable[..., Iterator[Hit]]


@dataclass(frozen=True)
class Rule:
    code: str
    tab: str
    filter: str
    severity: Severity
    scope: Scope
    needs: tuple[type, ...]
    title: str
    why: str
    fix: str
    says: str
    """The sentence for one hit, with its evidence in braces."""
    quiet_on_staging: bool = False
    """Info on a staging site, which hides from search engines on purpose."""

    def severity_in(self, config: Config) -> Severity:
        return Severity.INFO if config.staging and self.quiet_on_staging else self.severity


@dataclass(frozen=True, kw_only=True)
class PageRule(Rule):
    test: PageTest
    parameters: tuple[type, ...]


@dataclass(frozen=True, kw_only=True)
class SiteRule(Rule):
    sql: str
    """Selects `url_id` and its evidence. `scope` holds the URLs that the rule applies to."""
    unmeasured: str | None = None
    """Selects `url_id` and a reason, where the rule would need something that was not fetched."""
    needs_whole_site: bool = False


class _Text(TypedDict):
    title: str
    why: str
    fix: str
    says: str


RULES: dict[str, Rule] = {}


@dataclass(frozen=True)
class Tab:
    id: str
    scope: Scope
    """Of its rules, unless one names another."""

    def page_rule(
        self,
        filter: str,
        severity: Severity,
        *,
        scope: Scope | None = None,
        quiet_on_staging: bool = False,
        **text: Unpack[_Text],
    ) -> Callable[[PageTest], PageRule]:
        """The function's name is the code, and its parameter types are its needs."""

        def register(test: PageTest) -> PageRule:
            parameters = tuple(t for name, t in get_type_hints(test).items() if name != "return")
            needs = tuple(kind for kind in parameters if kind is not Config)
            rule = PageRule(
                test.__name__,
                self.id,
                filter,
                severity,
                scope or self.scope,
                needs,
                **text,
                quiet_on_staging=quiet_on_staging,
                test=test,
                parameters=parameters,
            )
            RULES[rule.code] = rule
            return rule

        return register

    def site_rule(
        self,
        code: str,
        filter: str,
        severity: Severity,
        *,
        needs: tuple[type, ...],
        sql: str,
        unmeasured: str | None = None,
        scope: Scope | None = None,
        needs_whole_site: bool = False,
        quiet_on_staging: bool = False,
        **text: Unpack[_Text],
    ) -> None:
        RULES[code] = SiteRule(
            code,
            self.id,
            filter,
            severity,
            scope or self.scope,
            needs,
            **text,
            quiet_on_staging=quiet_on_staging,
            sql=sql,
            unmeasured=unmeasured,
            needs_whole_site=needs_whole_site,
        )
