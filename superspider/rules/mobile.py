"""The Mobile tab."""

import re
from collections.abc import Iterator
from functools import lru_cache

from superspider.inputs.config.model import Config
from superspider.model.facts.markup import Structure
from superspider.model.facts.page import Annotations, Content
from superspider.rules.provider_rule import provider_rule
from superspider.rules.registry import ERROR, INFO, OPPORTUNITY, WARNING, Hit, Scope, Tab
from superspider.rules.repair import Effort, Harm
from superspider.rules.shared_sql import unread

TAB = Tab(
    "mobile",
    "Mobile",
    Scope.PAGE,
    "viewport mobile_overflow_px small_tap_targets small_text_percent"
    " mobile_alternate indexability",
)
_FIX = 'Use one <meta name="viewport" content="width=device-width, initial-scale=1">.'
_ALTERNATES = (
    "annotations AS own JOIN scope USING (url_id) JOIN urls AS target ON target.address ="
    " mobile_alternate"
)
_AS_PHONE = (
    "scope JOIN probes ON name = 'mobile' AND probes.address = scope.address AND done"
    " AND problem IS NULL"
)
_NOT_AS_PHONE = """
    SELECT url_id, coalesce(problem, 'it was not fetched as a phone') FROM scope
    LEFT JOIN probes ON name = 'mobile' AND probes.address = scope.address WHERE problem NOT NULL
      OR done IS NOT 1
"""


@lru_cache(maxsize=256)
def _settings(viewport: str | None) -> dict[str, str]:
    return dict(re.findall(r"([\w-]+)\s*=\s*([^\s,;]+)", (viewport or "").lower()))


def _number(text: str | None) -> float | None:
    found = re.match(r"\d*\.?\d+", text or "")
    return float(found[0]) if found else None


def _fixed_width(viewport: str) -> float | None:
    return _number(_settings(viewport).get("width"))


def _adapts(viewport: str) -> bool:
    settings = _settings(viewport)
    follows = settings.get("width") == "device-width" or "initial-scale" in settings
    return follows and _fixed_width(viewport) is None


def _needs_parity(config: Config) -> str | None:
    return None if config.mobile_parity else "it needs --mobile-parity"


@TAB.page_rule(
    "missing_viewport",
    WARNING,
    version=2,
    title="Viewport is missing",
    why="Phones shrink a desktop layout to fit, and Google indexes what a phone sees.",
    fix=_FIX,
    says="There is no viewport tag.",
)
def viewport_missing(page: Structure, links: Annotations) -> Iterator[Hit]:
    if not page.viewports and not links.mobile_alternate:
        yield Hit()


@TAB.page_rule(
    "multiple_viewports",
    WARNING,
    version=2,
    title="Viewport tags disagree about the width",
    why="Browsers differ in which one they follow.",
    fix=_FIX,
    says="They are {values}",
)
def viewport_multiple(page: Structure) -> Iterator[Hit]:
    if len(set(map(_fixed_width, page.viewports))) > 1:
        yield Hit(values=[f"“{tag}”" for tag in page.viewports])


@TAB.page_rule(
    "fixed_viewport",
    WARNING,
    version=2,
    title="Viewport does not adapt to the screen",
    why="Phones show the page shrunk, or scroll it sideways.",
    fix=_FIX,
    says="It is “{text}”.",
)
def viewport_not_responsive(page: Structure, links: Annotations) -> Iterator[Hit]:
    is_fixed = page.viewports and not any(map(_adapts, page.viewports))
    if is_fixed and not links.mobile_alternate:
        yield Hit(text=page.viewport)


@TAB.page_rule(
    "initial_scale",
    INFO,
    title="Page opens zoomed",
    why="Text is smaller or larger than the visitor's device intends.",
    fix=_FIX,
    says="It is “{text}”.",
)
def viewport_initial_scale_not_one(page: Structure) -> Iterator[Hit]:
    if _number(_settings(page.viewport).get("initial-scale")) not in (None, 1):
        yield Hit(text=page.viewport)


@TAB.page_rule(
    "zoom_blocked",
    OPPORTUNITY,
    harm=Harm.SLIGHT,
    version=2,
    title="Viewport blocks zooming",
    why="People with low vision cannot enlarge the text.",
    fix="Remove user-scalable and maximum-scale.",
    says="It is “{text}”.",
)
def viewport_blocks_zoom(page: Structure) -> Iterator[Hit]:
    settings = _settings(page.viewport)
    most = _number(settings.get("maximum-scale"))
    if settings.get("user-scalable") in ("no", "0", "false") or (most is not None and most < 2):
        yield Hit(text=page.viewport)


TAB.note_rule(
    "unsupported_plugin",
    "plugin",
    WARNING,
    "plugin",
    title="Page needs a discontinued plug-in",
    why="No current browser runs Flash, Java or Silverlight.",
    fix="Replace it with HTML, video or a script.",
    says="The <{text}> at line {line}.",
)
TAB.note_rule(
    "image_map_used",
    "image_map",
    INFO,
    "image_map",
    title="Page uses an image map",
    why="Its areas do not scale with the image, and are hard to tap.",
    fix="Use ordinary links, or an SVG.",
    says="The image at line {line} uses {text}.",
)


@TAB.page_rule(
    "mobile_alternate",
    INFO,
    title="Page has a separate mobile URL",
    why="Google indexes the mobile one, so it must have all the content.",
    fix="Keep the two in step, or move to one responsive page.",
    says="It is {target}",
)
def mobile_alternate_declared(annotations: Annotations) -> Iterator[Hit]:
    if annotations.mobile_alternate:
        yield Hit(target=annotations.mobile_alternate)


TAB.site_rule(
    "mobile_alternate_broken",
    "mobile_alternate_broken",
    ERROR,
    needs=(Annotations,),
    only="SELECT url_id FROM annotations WHERE mobile_alternate NOT NULL",
    title="Mobile URL is broken or does not point back",
    why="Google cannot pair the two pages.",
    fix="Make it answer 200, with this page as its canonical.",
    says="{target} {fault}.",
    sql=f"""
        SELECT scope.url_id, target.address AS target, iif(status_code IS 200,
            'does not name this page as canonical', 'gives ' || coalesce(status_code, status)) AS
              fault
        FROM {_ALTERNATES} JOIN response ON response.url_id = target.id
        LEFT JOIN canonical ON canonical.url_id = target.id
        LEFT JOIN endings ON endings.url_id = target.id
        WHERE target.id <> scope.url_id AND iif(status_code IS 200,
            NOT {unread("target.id", "canonical")} AND effective IS NOT scope.address
                AND effective IS NOT (SELECT coalesce(effective, '') FROM canonical
                WHERE url_id = scope.url_id),
            endings.state <> 'unknown' OR redirects)
    """,
    unmeasured=f"SELECT scope.url_id, 'the mobile URL was not read' FROM {_ALTERNATES}"
    f" WHERE {unread('target.id', 'canonical')}",
)

TAB.site_rule(
    "mobile_signals_differ",
    "signal_mismatch",
    ERROR,
    scope=Scope.INDEXABLE_PAGE,
    needs=(Content,),
    requires=_needs_parity,
    needs_start=True,
    title="Phones get another status, canonical or robots rule",
    why="Google goes by what a phone gets.",
    fix="Send the same signals to every device.",
    says="As a phone, {fault}.",
    sql=f"""
        SELECT * FROM (
            SELECT url_id, CASE
                WHEN status_code IS NOT 200 THEN 'it gives ' || coalesce(status_code, status)
                WHEN probes.noindex <> directives.noindex THEN 'noindex differs'
                WHEN probes.nofollow <> directives.nofollow THEN 'nofollow differs'
                WHEN coalesce(probes.canonical, at) <> coalesce(effective, scope.address)
                    THEN 'its canonical is ' || coalesce(probes.canonical, at)
            END AS fault
            FROM {_AS_PHONE} JOIN directives USING (url_id) JOIN canonical USING (url_id)
        ) WHERE fault NOT NULL
    """,
    unmeasured=_NOT_AS_PHONE,
)

TAB.site_rule(
    "mobile_content_reduced",
    "content_mismatch",
    WARNING,
    scope=Scope.INDEXABLE_PAGE,
    needs=(Content,),
    requires=_needs_parity,
    needs_start=True,
    title="Phones get less content",
    why="Google indexes only what a phone gets.",
    fix="Serve the same text, links and structured data to every device.",
    says="As a phone, it has {fault}.",
    sql=f"""
        SELECT url_id, fault FROM (
            SELECT url_id, CASE
                WHEN probes.word_count < 0.8 * content.word_count
                    THEN probes.word_count || ' words of ' || content.word_count
                WHEN internal_links < 0.8 * (
                    SELECT count(DISTINCT target_id) FROM links JOIN urls ON id = target_id
                    WHERE source_id = url_id AND kind = 'link' AND internal)
                    THEN 'only ' || internal_links || ' internal links'
                ELSE (SELECT 'no ' || min(value) || ' markup' FROM json_each(structured_data_types)
                      WHERE value NOT IN (SELECT value FROM json_each(types)))
            END AS fault
            FROM {_AS_PHONE} JOIN content USING (url_id) LEFT JOIN structured_data USING (url_id)
            WHERE status_code = 200 AND probes.word_count NOT NULL
        ) WHERE fault NOT NULL
    """,
    unmeasured=f"""
        {_NOT_AS_PHONE} UNION ALL SELECT url_id, 'a phone got no page to compare' FROM {_AS_PHONE}
        WHERE status_code IS NOT 200 OR word_count IS NULL
    """,
    effort=Effort.ENGINEERING,
)


provider_rule(
    TAB,
    "psi",
    "core_web_vitals_need_work",
    "core_web_vitals",
    WARNING,
    """
    SELECT url_id, field_lcp_ms AS lcp, field_inp_ms AS inp, field_cls AS cls
    FROM scope JOIN page_speed USING (url_id) WHERE field_scope = 'page'
    AND (field_lcp_ms > 2500 OR field_inp_ms > 200 OR field_cls > 0.1)
    """,
    """
    SELECT url_id, 'Google has too little field data on this page' FROM scope
    JOIN page_speed USING (url_id)
    WHERE field_scope IS NOT 'page' OR field_lcp_ms IS NULL OR field_cls IS NULL
    """,
    scope=Scope.INDEXABLE_PAGE,
    title="Real visits fail the Core Web Vitals",
    why="Google's ranking systems use them, and visitors feel them.",
    fix="Work on the one that is over its limit: LCP 2,500 ms, INP 200 ms, or CLS 0.1.",
    says="LCP is {lcp} ms, INP {inp} ms and CLS {cls}.",
)
