"""The Directives tab: robots meta tags and headers."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from superspider.model.facts.crawl import Fetch, Redirect, RobotsAccess
from superspider.model.facts.page import Directive, Directives
from superspider.rules import wording
from superspider.rules.registry import INFO, WARNING, Hit, Scope, Tab

TAB = Tab(
    "directives",
    "Directives",
    Scope.FILE,
    "meta_robots x_robots_tag noindex nofollow robots_line indexability indexability_reason",
    views={
        "index": "NOT noindex",
        "follow": "NOT nofollow",
        **{
            name: f"{name} NOT NULL"
            for name in ("max_snippet", "max_image_preview", "max_video_preview")
        },
    },
)
_OBSOLETE = ("noodp", "noydir", "nositelinkssearchbox")
_KNOWN = re.compile(
    r"all|none|(?:no)?(?:index|follow|snippet|imageindex|translate|archive|cache|odp|ydir)|indexifembedded"
    r"|nositelinkssearchbox|noai|noimageai|noyaca|nopagereadaloud"
    r"|max-(?:snippet|video-preview):(?:-1|\d+)|max-image-preview:(?:none|standard|large)"
)
_LIMITS_PREVIEW = re.compile(
    r"max-snippet:[1-9]\d*|max-image-preview:(?:none|standard)|max-video-preview:\d+"
)
_OPPOSITES = (({"index", "all"}, {"noindex", "none"}), ({"follow", "all"}, {"nofollow", "none"}))


def _hit(directive: Directive) -> Hit:
    return Hit(
        rule=directive.rule,
        where=f"line {directive.line}" if directive.line else "the header",
        line=directive.line,
    )


def _found(directives: Directives, *names: str) -> list[Hit]:
    return [_hit(d) for d in directives.rules if d.rule in names] if directives.rules else []


def _moment(written: str | None) -> datetime | None:
    readers = (
        datetime.fromisoformat,
        parsedate_to_datetime,
        lambda day: parsedate_to_datetime(f"{day} 00:00"),
    )
    for read in readers if written else ():
        with suppress(ValueError, OverflowError):
            moment: datetime = read((written or "").upper())
            return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None


def _expiry(directives: Directives, response: Fetch, *, past: bool) -> Iterator[Hit]:
    if (
        (until := _moment(directives.unavailable_after))
        and (now := _moment(response.fetched_at))
        and (until < now) == past
    ):
        yield Hit(date=until.date().isoformat())


@TAB.page_rule(
    "noindex",
    INFO,
    quiet_on_staging=True,
    title="URL is noindexed",
    why="It is kept out of search results. That is an error only on an important page.",
    fix="Remove the rule if the URL should rank.",
    says="“{rule}” in {where}.",
    folds_into=("important_page_not_indexable",),
    folds_into_site="site_mostly_noindex",
)
def directive_noindex(directives: Directives) -> Iterator[Hit]:
    return iter(_found(directives, "noindex", "none"))


@TAB.page_rule(
    "nofollow",
    WARNING,
    quiet_on_staging=True,
    title="Page is nofollow",
    why="None of its links passes weight, or helps search engines find other pages.",
    fix="Remove the rule, and mark single links if you must.",
    folds_into=("directive_noindex",),
    says="“{rule}” in {where}.",
)
def directive_nofollow(directives: Directives) -> Iterator[Hit]:
    return iter(_found(directives, "nofollow", "none"))


@TAB.page_rule(
    "none",
    WARNING,
    quiet_on_staging=True,
    title="Page has the robots rule none",
    why="It reads like “no rules”, but means noindex and nofollow.",
    fix="Remove it, or spell out what you mean.",
    says="“{rule}” in {where}.",
)
def directive_none(directives: Directives) -> Iterator[Hit]:
    return iter(_found(directives, "none"))


@TAB.page_rule(
    "conflicting",
    WARNING,
    title="Robots rules contradict each other",
    why="The stricter one wins, which may not be the one that you edited.",
    fix="Set the rules in one place.",
    says="“{rule}” in {where} is overruled by “{stricter}”.",
)
def directive_conflict(directives: Directives) -> Iterator[Hit]:
    for open_rules, closed_rules in _OPPOSITES if directives.rules else ():
        if (opening := _found(directives, *open_rules)) and (
            closing := _found(directives, *closed_rules)
        ):
            yield Hit(opening[0], stricter=closing[0]["rule"])


@TAB.page_rule(
    "repeated",
    INFO,
    title="Robots rule is repeated",
    why="A later change may reach only one of the copies.",
    fix="Set the rules in one place.",
    says="“{rule}” occurs {count} times.",
)
def directive_repeated(directives: Directives) -> Iterator[Hit]:
    if len(directives.rules) > 1:
        counts = Counter(directive.rule for directive in directives.rules)
        yield from (Hit(rule=rule, count=count) for rule, count in counts.items() if count > 1)


@TAB.page_rule(
    "outside_head",
    WARNING,
    version=2,
    title="Robots tag is outside the head",
    why="Google obeys it there too, though it often comes with embedded markup by accident.",
    fix="Move it into the head, or remove it.",
    says="“{rule}” in {where} is in the body.",
    folds_into=wording.HEAD_ENDED,
)
def directive_outside_head(directives: Directives) -> Iterator[Hit]:
    return (_hit(d) for d in directives.rules if not d.in_head and d.rule.startswith("no"))


@TAB.page_rule(
    "unrecognised",
    WARNING,
    title="Robots rule is not recognised",
    why="Search engines pass it over, so it does not do what it was meant to.",
    fix="Fix its spelling or its value.",
    says="“{rule}” in {where}.",
)
def directive_unrecognised(directives: Directives) -> Iterator[Hit]:
    for directive in directives.rules:
        name, _, value = directive.rule.partition(":")
        if not _KNOWN.fullmatch(directive.rule) and not (
            name == "unavailable_after" and _moment(value)
        ):
            yield _hit(directive)


@TAB.page_rule(
    "obsolete",
    INFO,
    title="Robots rule is obsolete",
    why="What it switched off no longer exists.",
    fix="Remove it.",
    says="“{rule}” in {where}.",
)
def directive_obsolete(directives: Directives) -> Iterator[Hit]:
    return iter(_found(directives, *_OBSOLETE))


@TAB.page_rule(
    "noarchive",
    INFO,
    title="Page is noarchive or nocache",
    why="Google no longer uses these rules. Other engines may.",
    fix="Keep it only if you mean it for them.",
    says="“{rule}” in {where}.",
)
def directive_noarchive(directives: Directives) -> Iterator[Hit]:
    return iter(_found(directives, "noarchive", "nocache"))


@TAB.page_rule(
    "nosnippet",
    WARNING,
    scope=Scope.INDEXABLE_PAGE,
    title="Page forbids a snippet",
    why="Its search result has no text under the title, and is withheld from Google's AI answers.",
    fix="Remove the rule, or hide single passages with data-nosnippet.",
    says="“{rule}” in {where}.",
)
def directive_nosnippet(directives: Directives) -> Iterator[Hit]:
    return iter(_found(directives, "nosnippet", "max-snippet:0"))


@TAB.page_rule(
    "preview_limited",
    INFO,
    title="Page limits its previews",
    why="Its search results get less text, or smaller images and videos.",
    fix="Use max-snippet:-1 and max-image-preview:large for the fullest results.",
    says="“{rule}” in {where}.",
)
def directive_preview_limited(directives: Directives) -> Iterator[Hit]:
    return (_hit(d) for d in directives.rules if _LIMITS_PREVIEW.fullmatch(d.rule))


TAB.note_rule(
    "directive_data_nosnippet",
    "data_nosnippet",
    INFO,
    "data_nosnippet",
    scope=Scope.PAGE,
    title="Part of the page is kept out of snippets",
    why="Google will not quote that text.",
    fix="Check that the element does not wrap the main content.",
    says="The <{text}> at line {line} has data-nosnippet.",
)


@TAB.page_rule(
    "noimageindex",
    WARNING,
    scope=Scope.INDEXABLE_PAGE,
    title="Page keeps its images out of search",
    why="They cannot appear in image search or beside its result.",
    fix="Remove the rule if they should.",
    says="“{rule}” in {where}.",
)
def directive_noimageindex(directives: Directives) -> Iterator[Hit]:
    return iter(_found(directives, "noimageindex"))


@TAB.page_rule(
    "notranslate",
    INFO,
    title="Page declines translation",
    why="Google will not offer it translated to searchers in other languages.",
    fix="Remove the rule if you want those visitors.",
    says="“{rule}” in {where}.",
)
def directive_notranslate(directives: Directives) -> Iterator[Hit]:
    return iter(_found(directives, "notranslate"))


@TAB.page_rule(
    "indexifembedded",
    INFO,
    title="indexifembedded has no noindex beside it",
    why="Alone, it does nothing.",
    fix="Add noindex, or remove it.",
    says="“{rule}” in {where}.",
)
def directive_indexifembedded_alone(directives: Directives) -> Iterator[Hit]:
    return iter(() if directives.noindex else _found(directives, "indexifembedded"))


@TAB.page_rule(
    "unavailable_after",
    INFO,
    title="Page is set to leave the index",
    why="Google stops showing it after that date.",
    fix="Check that the date is right.",
    says="It is unavailable after {date}.",
)
def directive_expiry_scheduled(directives: Directives, response: Fetch) -> Iterator[Hit]:
    return _expiry(directives, response, past=False)


@TAB.page_rule(
    "expired",
    WARNING,
    title="Page has passed its unavailable_after date",
    why="Google no longer shows it.",
    fix="Move or remove the date if the page is still current.",
    says="It has been unavailable since {date}.",
)
def directive_expired(directives: Directives, response: Fetch) -> Iterator[Hit]:
    return _expiry(directives, response, past=True)


@TAB.page_rule(
    "refresh",
    INFO,
    title="Page reloads itself",
    why="Readers lose their place, and screen readers start again.",
    fix="Update the parts that change with a script instead.",
    says="It reloads after {delay} s.",
)
def directive_self_refresh(redirect: Redirect, _: Directives) -> Iterator[Hit]:
    if redirect.delay is not None and redirect.redirect_type is None:
        yield Hit(delay=redirect.delay, line=redirect.line)


@TAB.page_rule(
    "noindex_blocked",
    WARNING,
    scope=Scope.INTERNAL,
    quiet_on_staging=True,
    title="robots.txt hides a noindex",
    why="Googlebot may not fetch the URL, so it never sees the rule, and can index the bare"
    " address.",
    fix="Allow the URL until it has left the index.",
    says="It carries noindex behind “{robots_line}”.",
)
def noindex_hidden_by_robots(directives: Directives, access: RobotsAccess) -> Iterator[Hit]:
    if directives.noindex and not access.googlebot_allowed:
        yield Hit(robots_line=access.robots_line)
