"""The AMP tab. These checks are a subset of the AMP validator's."""

from collections.abc import Iterator

from superspider.model.facts.markup import Amp, Notes, Source, Structure
from superspider.model.facts.page import Annotations, Canonical
from superspider.rules.registry import ERROR, WARNING, Hit, Scope, Tab
from superspider.rules.shared_sql import INDEXABLE, faulty_targets, unknown_targets, unread

MAX_CSS_BYTES = 75_000
TAB = Tab(
    "amp",
    "AMP",
    Scope.PAGE,
    "is_amp amphtml canonical indexability",
    rows="(amp.url_id NOT NULL OR amphtml NOT NULL)",
    views={
        "amp_pages": "amp.url_id NOT NULL",
        "indexable": "indexability = 'indexable'",
        "non_indexable": "indexability = 'non_indexable'",
    },
)
_DECLARING = "SELECT url_id FROM annotations WHERE amphtml NOT NULL"
_DECLARED = (
    "annotations JOIN urls AS target ON target.address = amphtml"
    " AND target.id <> annotations.url_id"
)
# An AMP page, and the page that declares it. A copy of that page counts as the page itself.
_PAIRS = f"""
    {_DECLARED} JOIN scope ON scope.url_id = target.id
    JOIN canonical AS own ON own.url_id = target.id
    JOIN urls AS source ON source.id = annotations.url_id
    JOIN canonical AS sources ON sources.url_id = source.id
"""
_CANONICALS = (
    "canonical JOIN scope USING (url_id) JOIN urls AS target ON target.address = effective"
    " AND target.id <> canonical.url_id"
)
_INVALID = "Without it the page is not valid AMP, and AMP caches refuse it."

TAB.site_rule(
    "amp_url_not_200",
    "non_200",
    ERROR,
    needs=(Annotations,),
    only=_DECLARING,
    title="AMP URL does not answer 200",
    why="The AMP version cannot be used.",
    fix="Fix the amphtml link, or remove it.",
    says="{target} does not answer 200 itself. It ends in {answer}.",
    sql=faulty_targets("amphtml", "(endings.state = 'broken' OR redirects)"),
    unmeasured=unknown_targets("amphtml", "the AMP page"),
)

TAB.site_rule(
    "amp_url_blocked",
    "blocked",
    WARNING,
    needs=(Annotations,),
    only=_DECLARING,
    quiet_on_staging=True,
    title="AMP URL is blocked or noindexed",
    why="Google cannot use the AMP version.",
    fix="Allow it, and let its canonical keep it from competing.",
    says="{target} is {reason}.",
    sql=f"""
        SELECT scope.url_id, target.address AS target,
          replace(indexability_reason, 'robots_', '') AS reason
        FROM {_DECLARED} JOIN scope ON scope.url_id = annotations.url_id
        JOIN indexing ON indexing.url_id = target.id
        WHERE indexability_reason = 'robots_blocked' OR indexability_reason = 'noindex'
          AND scope.url_id IN {INDEXABLE}
    """,
    unmeasured=unknown_targets("amphtml", "the AMP page"),
)


@TAB.page_rule(
    "missing_canonical",
    ERROR,
    title="AMP page has no canonical",
    why=_INVALID,
    fix="Name the ordinary page, or the AMP page itself if it stands alone.",
    says="It declares none in its head.",
)
def amp_canonical_missing(_: Amp, canonical: Canonical) -> Iterator[Hit]:
    if canonical.canonical is None:
        yield Hit()


TAB.site_rule(
    "amp_canonical_not_source",
    "canonical_not_source",
    ERROR,
    needs=(Amp, Canonical),
    compares=True,
    title="AMP page names a third page as canonical",
    why="The pair does not match, so Google does not use it.",
    fix="Name the page that declares it.",
    says="{source} declares it, but its canonical is {target}",
    sql=f"""
        SELECT scope.url_id, min(source.address) AS source, own.effective AS target FROM {_PAIRS}
        WHERE own.effective <> scope.address GROUP BY scope.url_id
        HAVING NOT max(own.effective IN (source.address, coalesce(sources.effective, '')))
    """,
)

TAB.site_rule(
    "amp_paired_page_indexable",
    "paired_indexable",
    WARNING,
    needs=(Amp, Canonical),
    compares=True,
    title="Paired AMP page names itself as canonical",
    why="It competes with the page that it is a version of.",
    fix="Name that page as its canonical.",
    says="{source} declares it as its AMP version.",
    sql=f"""
        SELECT scope.url_id, min(source.address) AS source FROM {_PAIRS}
        WHERE own.effective = scope.address AND source.id NOT IN (SELECT url_id FROM amp)
        GROUP BY scope.url_id
    """,
)

TAB.site_rule(
    "amp_return_link_missing",
    "missing_return_link",
    ERROR,
    needs=(Amp, Canonical),
    title="Canonical page does not name its AMP version",
    why="Google finds an AMP version only through that link.",
    fix='Add <link rel="amphtml"> to the canonical page.',
    says="{target} has no amphtml link to this page.",
    sql=f"""
        SELECT scope.url_id, target.address AS target FROM {_CANONICALS}
        JOIN annotations AS theirs ON theirs.url_id = target.id
        JOIN response ON response.url_id = target.id
        WHERE status_code = 200 AND amphtml IS NOT scope.address
          AND target.id NOT IN (SELECT url_id FROM amp)
          AND NOT {unread("target.id", "annotations")}
    """,
    unmeasured=f"SELECT url_id, 'the canonical target was not read' FROM {_CANONICALS}"
    f" WHERE {unread('target.id', 'annotations')}",
)

TAB.site_rule(
    "amp_canonical_not_indexable",
    "non_indexable_canonical",
    ERROR,
    needs=(Amp, Canonical),
    quiet_on_staging=True,
    title="AMP page's canonical is not indexable",
    why="Neither version can appear in search results.",
    fix="Name an indexable page.",
    says="{target} is not indexable: {reason}.",
    sql=f"""
        SELECT scope.url_id, target.address AS target, indexability_reason AS reason
        FROM {_CANONICALS} JOIN indexing ON indexing.url_id = target.id WHERE reason NOT NULL
    """,
    unmeasured=f"SELECT url_id, 'the canonical target was not read' FROM {_CANONICALS}"
    " WHERE target.id NOT IN (SELECT url_id FROM indexing)",
)

TAB.site_rule(
    "amp_attribute_missing",
    "missing_amp_attribute",
    ERROR,
    needs=(Structure,),
    only=f"SELECT url_id FROM amp UNION SELECT target.id FROM {_DECLARED}",
    compares=True,
    title="AMP page lacks the amp attribute",
    why=_INVALID,
    fix="Write <html amp>, or stop declaring the page as AMP.",
    says="<html> has neither amp nor ⚡.",
    sql="SELECT url_id FROM scope WHERE url_id NOT IN (SELECT url_id FROM amp WHERE is_amp)",
)


@TAB.page_rule(
    "invalid_doctype",
    ERROR,
    title="AMP page lacks the HTML5 doctype",
    why=_INVALID,
    fix="Begin the page with <!doctype html>.",
    says="It has another doctype, or none.",
    folds_into=("amp_attribute_missing", "amp_runtime_missing", "amp_boilerplate_missing"),
)
def amp_doctype_invalid(_: Amp, source: Source) -> Iterator[Hit]:
    if source.doctype != "html":
        yield Hit()


@TAB.page_rule(
    "missing_head",
    ERROR,
    title="AMP page has no <head> tag",
    why=_INVALID,
    fix="Write the tag out.",
    says="The source has none.",
    folds_into=(
        "amp_attribute_missing",
        "amp_runtime_missing",
        "amp_boilerplate_missing",
        "amp_doctype_invalid",
        "amp_charset_invalid",
        "amp_viewport_invalid",
    ),
)
def amp_head_missing(_: Amp, source: Source) -> Iterator[Hit]:
    if not source.head_tags:
        yield Hit()


@TAB.page_rule(
    "missing_body",
    ERROR,
    title="AMP page has no <body> tag",
    why=_INVALID,
    fix="Write the tag out.",
    says="The source has none.",
    folds_into=(
        "amp_attribute_missing",
        "amp_runtime_missing",
        "amp_boilerplate_missing",
        "amp_doctype_invalid",
        "amp_charset_invalid",
        "amp_viewport_invalid",
        "amp_head_missing",
    ),
)
def amp_body_missing(_: Amp, source: Source) -> Iterator[Hit]:
    if not source.body_tags:
        yield Hit()


@TAB.page_rule(
    "invalid_charset",
    ERROR,
    title="AMP page has no UTF-8 charset tag",
    why=_INVALID,
    fix='Put <meta charset="utf-8"> first in the head.',
    says="The head has none.",
    folds_into=(
        "amp_attribute_missing",
        "amp_runtime_missing",
        "amp_boilerplate_missing",
        "amp_doctype_invalid",
    ),
)
def amp_charset_invalid(amp: Amp) -> Iterator[Hit]:
    if not amp.utf8_meta:
        yield Hit()


@TAB.page_rule(
    "invalid_viewport",
    ERROR,
    title="AMP page has no responsive viewport",
    why=_INVALID,
    fix='Add <meta name="viewport" content="width=device-width">.',
    says="No viewport has width=device-width.",
    folds_into=(
        "amp_attribute_missing",
        "amp_runtime_missing",
        "amp_boilerplate_missing",
        "amp_doctype_invalid",
        "amp_charset_invalid",
    ),
)
def amp_viewport_invalid(_: Amp, page: Structure) -> Iterator[Hit]:
    if not any("width=device-width" in tag.replace(" ", "").lower() for tag in page.viewports):
        yield Hit()


@TAB.page_rule(
    "missing_runtime",
    ERROR,
    title="AMP page does not load the runtime",
    why=_INVALID,
    fix="Add the v0.js script to the head, with async.",
    says="No async script loads it.",
    folds_into=("amp_attribute_missing",),
)
def amp_runtime_missing(amp: Amp) -> Iterator[Hit]:
    if not amp.has_runtime:
        yield Hit()


@TAB.page_rule(
    "missing_boilerplate",
    ERROR,
    title="AMP page lacks the boilerplate style",
    why=_INVALID,
    fix="Add <style amp-boilerplate>, and its twin inside <noscript>.",
    says="The style or its twin is absent.",
    folds_into=("amp_attribute_missing", "amp_runtime_missing"),
)
def amp_boilerplate_missing(amp: Amp) -> Iterator[Hit]:
    if not amp.has_boilerplate:
        yield Hit()


TAB.note_rule(
    "amp_disallowed_markup",
    "disallowed_markup",
    ERROR,
    "not_amp",
    needs=(Amp, Notes),
    title="AMP page has markup that AMP forbids",
    why="It makes the page invalid, and AMP caches refuse it.",
    fix="Use the AMP component for the job, such as amp-iframe.",
    says="{text} at line {line}.",
    folds_into=(
        "amp_attribute_missing",
        "amp_runtime_missing",
        "amp_boilerplate_missing",
        "amp_doctype_invalid",
        "amp_charset_invalid",
        "amp_viewport_invalid",
        "amp_head_missing",
        "amp_body_missing",
    ),
)


@TAB.page_rule(
    "css_too_large",
    ERROR,
    title="AMP page has too much CSS",
    why=f"AMP allows {MAX_CSS_BYTES:,} bytes of custom and inline styles together.",
    fix="Remove the rules that the page does not use.",
    says="It has {size:,} bytes.",
    folds_into=(
        "amp_attribute_missing",
        "amp_runtime_missing",
        "amp_boilerplate_missing",
        "amp_doctype_invalid",
        "amp_charset_invalid",
        "amp_viewport_invalid",
        "amp_head_missing",
        "amp_body_missing",
        "amp_disallowed_markup",
    ),
)
def amp_css_too_large(amp: Amp) -> Iterator[Hit]:
    if amp.css_bytes > MAX_CSS_BYTES:
        yield Hit(size=amp.css_bytes)
