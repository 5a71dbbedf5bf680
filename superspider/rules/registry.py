"""Declare a rule once; its filter, its coverage and its docs follow.

A rule only tests. Whom it applies to, and what becomes of a missing fact, is the runner's job.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NotRequired, Unpack, get_type_hints

from superspider.inputs.config.model import Config
from superspider.model.facts.markup import Notes
from superspider.model.facts.registry import FACTS
from superspider.model.own_code import declarer
from superspider.rules.plugin_checks import check_name, check_needs, checked
from superspider.rules.repair import Breakage, Effort, Harm, Repair


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    OPPORTUNITY = "opportunity"
    INFO = "info"


ERROR, WARNING = Severity.ERROR, Severity.WARNING
OPPORTUNITY, INFO = Severity.OPPORTUNITY, Severity.INFO


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    NOT_APPLICABLE = "not_applicable"
    NOT_MEASURED = "not_measured"
    ERROR = "error"


class Scope(StrEnum):
    ANY = "any"
    EXTERNAL = "external"
    INTERNAL = "internal"
    """Every URL of the site."""
    FILE = "file"
    """Anything internal that answers 200."""
    DOCUMENT = "document"
    """A page, a PDF, or any other such file that declares a canonical."""
    PAGE = "page"
    """Internal HTML that answers 200."""
    INDEXABLE_PAGE = "indexable_page"
    SITE = "site"
    """Once in a site crawl, on the start URL."""
    HOST = "host"
    """Once for each of the site's origins, on its first URL."""
    ROBOTS_FILE = "robots_file"
    SITEMAP_FILE = "sitemap_file"
    EARLIER = "earlier"
    """Each of the site's URLs in the baseline, whether or not it was found again."""
    LOGGED = "logged"
    """Each page that a bot fetched with success, whether or not the crawl came across it."""


OF_THE_WHOLE = frozenset({Scope.SITE, Scope.HOST, Scope.ROBOTS_FILE, Scope.SITEMAP_FILE})
UNITS = OF_THE_WHOLE | {Scope.EARLIER, Scope.LOGGED}

Hit = dict[str, Any]
"""The evidence for one fault."""
INFERRED = "inferred"
"""The key of a hit that a model raised, and that brings its own sentence."""
CAVEAT = "caveat"
"""The key of a sentence that follows the rule's own, on what was not read."""
PageTest = Callable[..., Iterator[Hit]]
Requirement = Callable[[Config], str | None]
"""Says what the settings lack for a rule to run."""


def live_server(config: Config) -> str | None:
    """A folder is served by us, so its headers and its speed say nothing of the site's."""
    return "the folder was not crawled on its own server" if config.base_url else None


@dataclass(frozen=True, kw_only=True)
class Rule:
    code: str
    tab: str
    filter: str
    severity: Severity
    scope: Scope
    needs: tuple[str, ...] = ()
    """The names of the facts that a URL must have."""
    title: str
    why: str
    fix: str
    says: str
    """The sentence for one hit, with its evidence in braces."""
    quiet_on_staging: bool = False
    """Info on a staging site, which hides from search engines on purpose."""
    off_by_default: bool = False
    requires: Requirement | None = None
    version: int = 1
    """Raised whenever the same facts would get another verdict, or other evidence."""
    effort: Effort = Effort.MARKUP
    harm: Harm = Harm.USUAL
    breaks: Breakage | None = None
    about_part_of_file: bool = False
    """A fault in a few lines of robots.txt or a sitemap, which does not affect the whole site."""
    folds_into: tuple[str, ...] = ()
    """If one of these rules fires on the same URL, it is the cause, and they share a ticket."""
    folds_into_site: str | None = None
    """The same, for a rule that fires once for the whole site."""
    plugin: str | None = None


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
    only: str | None = None
    """Selects the ids to which the scope is narrowed, from stored tables and with no parameters."""
    needs_start: bool = False
    needs_whole_site: bool = False
    needs_map: bool = False
    needs_logs: bool = False
    compares: bool = False
    """It may pass only because the other URLs that made it fire were not fetched."""
    is_event: bool = False
    """It tells of a change since the baseline, so that a later pass resolves nothing."""
    is_outside: bool = False
    """It takes a provider's data."""


class _About(Repair):
    title: str
    why: str
    fix: str
    says: str
    scope: NotRequired[Scope]
    quiet_on_staging: NotRequired[bool]
    off_by_default: NotRequired[bool]
    requires: NotRequired[Requirement]
    version: NotRequired[int]


class AboutSiteRule(_About, total=False):
    needs: tuple[type, ...]
    unmeasured: str
    only: str
    needs_start: bool
    needs_whole_site: bool
    needs_map: bool
    needs_logs: bool
    compares: bool
    is_event: bool
    is_outside: bool


RULES: dict[str, Rule] = {}
TABS: dict[str, "Tab"] = {}
PAGES = "urls.internal AND response.kind = 'html' AND response.status_code = 200"


def status_table(provider: str) -> str:
    """That of a plugin's provider. Ours share `outside`."""
    return f"{provider}_status"


def from_provider(provider: str, table: str, about: AboutSiteRule) -> AboutSiteRule:
    """What makes a rule not measured where the provider did not collect."""
    state = f"{provider}_state"
    gaps = (
        f"SELECT url_id, {provider}_error FROM scope JOIN {table} USING (url_id)"
        f" WHERE {state} NOT IN ('collected', 'not_applicable')"
    )
    if also := about.get("unmeasured"):
        collected = f"SELECT url_id FROM {table} WHERE {state} = 'collected'"
        gaps += f" UNION ALL SELECT * FROM ({also}) WHERE url_id IN ({collected})"
    due = f"SELECT url_id FROM {table} WHERE {state} <> 'not_applicable'"
    if narrower := about.get("only"):
        due += f" AND ({state} <> 'collected' OR url_id IN ({narrower}))"
    return {**about, "unmeasured": gaps, "only": due, "is_outside": True}


@dataclass(frozen=True)
class Tab:
    id: str
    label: str
    scope: Scope = Scope.PAGE
    """Of its rules, unless one names another."""
    columns: str = ""
    rows: str = PAGES
    """Which URLs its `all` filter lists, as a condition on `urls` and the tables of facts."""
    views: dict[str, str] = field(default_factory=dict)
    """Filters that list some of those rows without raising anything."""
    usual: Repair = field(default_factory=Repair)
    """For its rules, unless one says otherwise."""
    plugin: str | None = field(default_factory=declarer)
    is_recorded: bool = False
    """It stands in for that of a plugin that is not loaded, in one crawl alone."""

    def __post_init__(self) -> None:
        if self.is_recorded:
            return
        if self.plugin:
            check_name("tab", self.id, TABS, self.plugin)
        TABS[self.id] = self

    def page_rule(
        self, filter: str, severity: Severity, **about: Unpack[_About]
    ) -> Callable[[PageTest], PageRule]:
        """The function's name is the code, and its parameter types are its needs."""

        def register(test: PageTest) -> PageRule:
            parameters = tuple(t for name, t in get_type_hints(test).items() if name != "return")
            needs = [kind for kind in parameters if kind is not Config]
            if declarer():
                check_needs(test.__name__, needs)
                test = checked(test)
            fields = self._fields(test.__name__, filter, severity, {**about, "needs": needs})
            RULES[test.__name__] = rule = PageRule(**fields, test=test, parameters=parameters)
            return rule

        return register

    def site_rule(
        self,
        code: str,
        filter: str,
        severity: Severity,
        *,
        sql: str,
        **about: Unpack[AboutSiteRule],
    ) -> None:
        for provider in [p for kind in about.get("needs", ()) if (p := FACTS[kind].provider)]:
            about["needs"] = tuple(k for k in about["needs"] if FACTS[k].provider != provider)
            about.update(from_provider(provider, status_table(provider), about))
        RULES[code] = SiteRule(**self._fields(code, filter, severity, about), sql=sql)

    def note_rule(
        self,
        code: str,
        filter: str,
        severity: Severity,
        kind: str,
        where: str = "1",
        **about: Unpack[AboutSiteRule],
    ) -> None:
        """Raise each element that extraction noted as `kind`. `linked` is its target's row."""
        about.setdefault("needs", (Notes,))
        sql = f"""
            SELECT url_id, line, text, target FROM noted JOIN scope USING (url_id)
            LEFT JOIN urls AS linked ON linked.id = target_id WHERE kind = '{kind}' AND {where}
        """
        self.site_rule(code, filter, severity, sql=sql, **about)

    def _fields(
        self, code: str, filter: str, severity: Severity, about: Mapping[str, Any]
    ) -> dict[str, Any]:
        if plugin := declarer():
            check_name("rule", code, RULES, plugin)
            beside = (rule for rule in RULES.values() if rule.tab == self.id and rule.code != code)
            check_name(
                "filter", filter, dict.fromkeys(["all", *(r.filter for r in beside)]), plugin
            )
            severity = Severity(severity)
        return {
            "plugin": plugin,
            "code": code,
            "tab": self.id,
            "filter": filter,
            "severity": severity,
            "scope": self.scope,
            **self.usual,
            **about,
            "needs": tuple(FACTS[kind].table for kind in about.get("needs", ())),
        }
