"""The JavaScript tab's rules on what scripts change."""

from collections.abc import Callable, Iterator
from typing import Unpack

from superspider.inputs.config.model import Config
from superspider.model.facts.browser import (
    RENDERED_ONLY,
    Console,
    RenderAttempt,
    Rendering,
    Traffic,
)
from superspider.model.facts.crawl import Url
from superspider.model.urls.address import host_of
from superspider.model.urls.hosts import registrable_domain
from superspider.rules.javascript import TAB
from superspider.rules.registry import ERROR, INFO, OPPORTUNITY, WARNING, Hit, Scope, Severity
from superspider.rules.repair import Effort, Repair

_SEND_IT = "Send the final value in the HTML."
_UNSEEN = "Crawlers that run no scripts never see it, and Google sees it late."
_TWO_VALUES = "Crawlers take one value or the other, depending on whether they run scripts."
_NEEDED = ("script", "stylesheet", "xhr", "fetch")
_WHEN_THE_LOSS_COUNTS = 50


def needs_render(config: Config) -> str | None:
    return None if config.renders else "it needs --render"


def _difference(
    code: str,
    filter: str,
    severity: Severity,
    title: str,
    why: str,
    says: str,
    find: Callable[[Rendering], Hit | None],
    fix: str = _SEND_IT,
    **repair: Unpack[Repair],
) -> None:
    def test(page: Rendering) -> Iterator[Hit]:
        if (hit := find(page)) is not None:
            yield hit

    test.__name__ = code
    TAB.page_rule(
        filter, severity, title=title, why=why, fix=fix, says=says, requires=needs_render, **repair
    )(test)


def _value(
    name: str,
    label: str,
    column: str,
    added: Severity,
    changed: Severity,
    effort: Effort = Effort.MARKUP,
) -> None:
    def both(page: Rendering) -> Hit:
        return Hit(raw=getattr(page, f"raw_{column}"), text=getattr(page, f"rendered_{column}"))

    def is_added(page: Rendering) -> Hit | None:
        hit = both(page)
        return hit if hit["text"] and not hit["raw"] else None

    def is_changed(page: Rendering) -> Hit | None:
        hit = both(page)
        return hit if hit["raw"] and hit["text"] and hit["raw"] != hit["text"] else None

    says = "A script sets it to “{text}”."
    _difference(
        f"{name}_only_after_render",
        f"{name}_rendered_only",
        added,
        f"{label} comes only from a script",
        _UNSEEN,
        says,
        is_added,
        effort=effort,
        folds_into=("content_depends_on_javascript",),
    )
    says = "It is “{raw}” in the HTML, and “{text}” after scripts."
    _difference(
        f"{name}_changed_by_javascript",
        f"{name}_changed",
        changed,
        f"{label} is changed by a script",
        _TWO_VALUES,
        says,
        is_changed,
        effort=effort,
    )


def _switch(name: str, pair: str, removed: Severity, why_removed: str, why_added: str) -> None:
    _difference(
        f"{name}_removed_by_javascript",
        f"{name}_raw_only",
        removed,
        f"A script removes {name}",
        why_removed,
        f"The HTML has {name}, and the rendered page does not.",
        lambda page: Hit() if tuple(getattr(page, pair)) == (True, False) else None,
        f"Leave {name} out of the HTML.",
    )
    _difference(
        f"{name}_added_by_javascript",
        f"{name}_rendered_only",
        WARNING,
        f"A script adds {name}",
        why_added,
        f"Only the rendered page has {name}.",
        lambda page: Hit() if tuple(getattr(page, pair)) == (False, True) else None,
        "If it is meant, put it in the HTML. If not, fix the script.",
    )


@TAB.page_rule(
    "render_failed",
    WARNING,
    requires=needs_render,
    title="Page could not be rendered",
    why="A search engine's browser may fail on it too. It is judged here by its raw HTML.",
    fix="Open it in a browser, and look for what loops, blocks or never loads.",
    says="In the browser, {text}.",
)
def render_failed(attempt: RenderAttempt) -> Iterator[Hit]:
    if attempt.render_error:
        yield Hit(text=attempt.render_error)


_ON_THE_SERVER = "Render the main text on the server, or at build time."
_difference(
    "render_loses_content",
    "content_lost",
    WARNING,
    "Scripts remove most of the text",
    "Google indexes what is left after scripts have run.",
    "It has {raw:,} words in the HTML, and {rendered:,} after scripts.",
    lambda page: (
        Hit(raw=page.raw_word_count, rendered=page.rendered_word_count)
        if page.raw_word_count >= _WHEN_THE_LOSS_COUNTS
        and 2 * page.rendered_word_count < page.raw_word_count
        else None
    ),
    "Look for a script that fails, or that replaces the content.",
)
for _code, _filter, _severity, _title, _low, _high in (
    ("content_added_by_javascript", "added_content", INFO, "Some text comes from scripts", 10, 50),
    (
        "content_depends_on_javascript",
        "dependent_content",
        WARNING,
        "Most text comes from scripts",
        50,
        100,
    ),
):

    def _in_band(page: Rendering, low: int = _low, high: int = _high) -> Hit | None:
        return (
            Hit(percent=page.script_text_percent)
            if low < page.script_text_percent <= high
            else None
        )

    _difference(
        _code,
        _filter,
        _severity,
        _title,
        _UNSEEN,
        "{percent}% of its words are not in the HTML.",
        _in_band,
        _ON_THE_SERVER,
    )

TAB.site_rule(
    "links_only_after_render",
    "rendered_only_links",
    OPPORTUNITY,
    requires=needs_render,
    needs=(Rendering,),
    title="Internal link comes only from a script",
    why="Crawlers that run no scripts cannot follow it.",
    fix="Put the link in the HTML.",
    says="Only the rendered page links to {target}",
    sql=f"""
        SELECT DISTINCT source_id, target.address AS target FROM scope JOIN rendering USING (url_id)
        CROSS JOIN links ON source_id = url_id JOIN urls AS target ON target.id = target_id
        WHERE script_links AND instr(rel, '{RENDERED_ONLY}') AND internal AND target_id <> source_id
    """,
    folds_into=("content_depends_on_javascript",),
)
TAB.site_rule(
    "page_reachable_only_by_javascript",
    "rendered_only_inlinks",
    WARNING,
    scope=Scope.INDEXABLE_PAGE,
    requires=needs_render,
    needs_whole_site=True,
    title="Only scripts link to the page",
    why="Crawlers that run no scripts never reach it by a link.",
    fix="Link to it in the HTML of a related page.",
    says="Pages that link to it: {pages}, all only after scripts.",
    sql=f"""
        SELECT url_id, unique_inlinks AS pages FROM scope JOIN graph USING (url_id)
        WHERE inlinks AND crawl_depth IS NOT 0 AND NOT EXISTS (
            SELECT 1 FROM links WHERE target_id = url_id AND source_id <> target_id
            AND kind IN ('link', 'redirect') AND NOT instr(rel, '{RENDERED_ONLY}'))
    """,
)
_value("title", "Title", "title", WARNING, WARNING, Effort.WORDING)
_value("description", "Description", "meta_description", OPPORTUNITY, OPPORTUNITY)
_value("h1", "H1", "h1", OPPORTUNITY, OPPORTUNITY, Effort.WORDING)
_value("canonical", "Canonical", "canonical", OPPORTUNITY, ERROR)
_switch(
    "noindex",
    "noindexes",
    ERROR,
    "Google may never render a page that says noindex, so it stays out of the index.",
    "Google obeys it, and drops the page.",
)
_switch(
    "nofollow",
    "nofollows",
    WARNING,
    _TWO_VALUES,
    "Google obeys it, and follows none of the page's links.",
)
_difference(
    "hreflang_changed_by_javascript",
    "hreflang_changed",
    WARNING,
    "hreflang is changed by a script",
    _TWO_VALUES,
    "The HTML has “{raw}”, and the rendered page “{rendered}”.",
    lambda page: (
        Hit(raw=page.hreflangs[0][:300], rendered=page.hreflangs[1][:300])
        if len(set(page.hreflangs)) > 1
        else None
    ),
)
_difference(
    "structured_data_only_after_render",
    "structured_data_rendered_only",
    INFO,
    "Structured data comes only from a script",
    "Google reads it, though less reliably for products. Other crawlers do not.",
    "A script adds {text}.",
    lambda page: Hit(text=", ".join(page.added_types)) if page.added_types else None,
    "Put the markup in the HTML.",
)


@TAB.page_rule(
    "blocked_resources",
    WARNING,
    requires=needs_render,
    title="Page needs something that robots.txt blocks",
    why="Google renders the page without it.",
    fix="Allow the scripts, styles and data that the page needs.",
    says="Googlebot may not fetch {target}",
)
def page_has_blocked_resources(traffic: Traffic) -> Iterator[Hit]:
    blocked = (
        load for load in traffic.loads if load.type in _NEEDED and not load.googlebot_allowed
    )
    return (Hit(target=address) for address in dict.fromkeys(load.address for load in blocked))


@TAB.page_rule(
    "failed_requests",
    WARNING,
    requires=needs_render,
    title="A request of the page fails",
    why="What it was to bring is missing from the rendered page.",
    fix="Restore the file or the endpoint, or stop asking for it.",
    says="{target} gives {answer}.",
)
def render_request_failed(url: Url, traffic: Traffic) -> Iterator[Hit]:
    own = registrable_domain(host_of(url.address))
    for load in {load.address: load for load in traffic.loads}.values():
        failed = not load.withheld and (load.status_code or 500) >= 400
        # Asking whether the visitor is logged in is no fault.
        is_login_check = load.status_code in (401, 403) and load.type in ("xhr", "fetch")
        if (
            failed
            and not is_login_check
            and load.type in _NEEDED
            and registrable_domain(host_of(load.address)) == own
        ):
            yield Hit(target=load.address, answer=load.status_code or load.problem)


def _logged(
    code: str,
    filter: str,
    severity: Severity,
    level: str,
    title: str,
    why: str,
    **repair: Unpack[Repair],
) -> None:
    def test(console: Console) -> Iterator[Hit]:
        for message in console.messages:
            if message.level == level:
                place = f" ({message.script}:{message.script_line})" if message.script else ""
                yield Hit(text=message.text, place=place)

    test.__name__ = code
    fix = "Open the page with the browser's console, and fix what it names."
    TAB.page_rule(
        filter,
        severity,
        title=title,
        why=why,
        fix=fix,
        says="{text}{place}",
        requires=needs_render,
        **repair,
    )(test)


_logged(
    "javascript_errors",
    "errors",
    WARNING,
    "error",
    "A script fails",
    "What it was to show or do may be missing.",
    folds_into=("render_request_failed",),
)
_logged(
    "javascript_warnings",
    "warnings",
    INFO,
    "warning",
    "A script logs a warning",
    "It may point to a fault to come.",
)
_logged(
    "browser_reported_issues",
    "browser_issues",
    INFO,
    "browser",
    "The browser reports a problem",
    "It blocks, or will block, something that the page does.",
)
