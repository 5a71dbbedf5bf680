"""The hreflang tab. Annotations from markup, headers and sitemaps are merged first."""

from typing import Unpack

from superspider.model.facts.markup import Prose
from superspider.model.facts.page import Annotations, Canonical
from superspider.rules import wording
from superspider.rules.registry import (
    ERROR,
    INFO,
    OPPORTUNITY,
    WARNING,
    AboutSiteRule,
    Scope,
    Severity,
    Tab,
)
from superspider.rules.repair import Harm
from superspider.rules.shared_sql import unread

TAB = Tab(
    "hreflang",
    "hreflang",
    Scope.PAGE,
    "own_hreflang hreflang_codes hreflang_versions hreflang_sources language indexability",
    views={"has_hreflang": "versioning.url_id NOT NULL"},
)
_WRITTEN = "hreflang JOIN scope USING (url_id)"
_WHERE = "coalesce('line ' || line, 'the ' || source) AS place"
_VERSIONS = "versions JOIN scope USING (url_id)"
_OTHERS = """
    versions CROSS JOIN scope ON scope.url_id = versions.url_id
        AND versions.target_id <> versions.url_id
    JOIN urls AS target ON target.id = versions.target_id
"""
_NOT_READ = f"""
    SELECT scope.url_id, 'an alternate was not fetched or not read' FROM {_OTHERS}
    WHERE {unread("target_id", "annotations")}
"""
_NOT_FETCHED = f"""
    SELECT scope.url_id, 'an alternate was not fetched, or turned the crawler away'
    FROM {_OTHERS} JOIN endings ON endings.url_id = target_id WHERE endings.state = 'unknown'
"""
_RETURNS = (
    "SELECT 1 FROM versions AS back WHERE back.url_id = versions.target_id"
    " AND back.target_id = versions.url_id"
)
_RETURNS_TO_COPY = """
    SELECT copy.address FROM versions AS back JOIN urls AS copy ON copy.id = back.target_id
    LEFT JOIN canonical ON canonical.url_id = copy.id LEFT JOIN chain ON chain.url_id = copy.id
    WHERE back.url_id = versions.target_id AND copy.id <> versions.url_id
      AND scope.address IN (effective, final_url)
"""
# Another site's return links may be in its sitemaps, which we do not read.
_CANNOT_SEE_RETURN = """(
    (NOT target.internal OR NOT :sitemaps_complete) AND EXISTS (
        SELECT 1 FROM hreflang WHERE url_id = scope.url_id AND source = 'sitemap')
)"""


def _rule(
    code: str, filter: str, severity: Severity, sql: str, **about: Unpack[AboutSiteRule]
) -> None:
    about.setdefault("needs", (Annotations,))
    about.setdefault("only", "SELECT url_id FROM hreflang")
    TAB.site_rule(f"hreflang_{code}", filter, severity, sql=sql, **about)


_rule(
    "invalid_language",
    "invalid_language",
    ERROR,
    f"SELECT url_id, written_code AS code, {_WHERE} FROM {_WRITTEN}"
    " WHERE hreflang_fault(code) = 'language'",
    title="hreflang has an invalid language",
    why="Google ignores the annotation.",
    fix="Begin with a two-letter ISO 639-1 language, and join a region with a hyphen.",
    says="“{code}” at {place}.",
)
_rule(
    "invalid_region",
    "invalid_region",
    WARNING,
    f"SELECT url_id, written_code AS code, {_WHERE} FROM {_WRITTEN}"
    " WHERE hreflang_fault(code) = 'region'",
    version=2,
    title="hreflang has an invalid region",
    why="Google takes only ISO 3166-1 countries, so UK, EU and 419 do not work.",
    fix="Use the country's code, such as GB, or leave the region out.",
    says="“{code}” at {place}.",
)
_rule(
    "url_not_absolute",
    "relative_url",
    ERROR,
    f"SELECT url_id, href, {_WHERE} FROM {_WRITTEN} WHERE target_id IS NULL"
    " OR NOT is_absolute(href)",
    title="hreflang URL is not absolute",
    why="Google requires the whole URL.",
    fix="Write it with scheme and host.",
    says="“{href}” at {place}.",
)
_rule(
    "outside_head",
    "outside_head",
    ERROR,
    f"SELECT url_id, written_code AS code, line FROM {_WRITTEN} WHERE source = 'body'",
    title="hreflang is outside the head",
    why="Google ignores it in the body.",
    fix="Move it into the head, above any element such as <div> or <img> that ends the head.",
    says="A browser puts “{code}” (line {line}) in the body.",
    folds_into=wording.HEAD_ENDED,
)
_rule(
    "missing_return_link",
    "missing_return",
    ERROR,
    f"""
    SELECT DISTINCT scope.url_id, target.address AS target
    FROM {_OTHERS} JOIN response ON response.url_id = target_id
    WHERE status_code = 200 AND NOT EXISTS ({_RETURNS}) AND NOT {unread("target_id", "annotations")}
      AND NOT EXISTS ({_RETURNS_TO_COPY}) AND NOT {_CANNOT_SEE_RETURN}
    """,
    scope=Scope.INDEXABLE_PAGE,
    unmeasured=f"""
        {_NOT_READ} UNION ALL SELECT scope.url_id, 'the sitemaps of an alternate were not read'
        FROM {_OTHERS} WHERE NOT EXISTS ({_RETURNS}) AND {_CANNOT_SEE_RETURN}
    """,
    title="Alternate does not link back",
    why="Google ignores a pair of pages unless each names the other.",
    fix="Put the same set of annotations on every version.",
    says="{target} does not name this page.",
)
_rule(
    "return_code_mismatch",
    "inconsistent_return",
    ERROR,
    f"""
    SELECT DISTINCT scope.url_id, target.address AS target, back.code, own_hreflang AS own
    FROM {_OTHERS} JOIN versioning ON versioning.url_id = scope.url_id
    JOIN versions AS back ON back.url_id = versions.target_id AND back.target_id = scope.url_id
    WHERE own NOT NULL AND back.code <> 'x-default' AND NOT EXISTS (
        SELECT 1 FROM versions AS self
        WHERE self.url_id = scope.url_id AND self.target_id = scope.url_id
          AND self.code = back.code)
    """,
    scope=Scope.INDEXABLE_PAGE,
    unmeasured=_NOT_READ,
    title="Alternate gives this page another code",
    why="The two pages disagree about whom this one is for.",
    fix="Use the same code for the page everywhere.",
    says="{target} calls it “{code}”, but it calls itself “{own}”.",
)
_rule(
    "return_not_canonical",
    "non_canonical_return",
    ERROR,
    f"""
    SELECT DISTINCT scope.url_id, target.address AS target, ({_RETURNS_TO_COPY} ORDER BY 1) AS copy
    FROM {_OTHERS} WHERE NOT EXISTS ({_RETURNS}) AND copy NOT NULL
    """,
    scope=Scope.INDEXABLE_PAGE,
    unmeasured=_NOT_READ,
    title="Alternate links back to a copy of this page",
    why="The return link does not reach the URL that is indexed.",
    fix="Name the canonical URL in every annotation.",
    says="{target} names {copy} instead.",
    compares=True,
)
_rule(
    "missing_self_reference",
    "missing_self",
    WARNING,
    f"SELECT url_id, count(*) AS annotations FROM {_VERSIONS} GROUP BY url_id"
    " HAVING NOT max(target_id = url_id)",
    scope=Scope.INDEXABLE_PAGE,
    title="hreflang set omits the page itself",
    why="Each version must list itself as well as the others.",
    fix="Add an annotation with this page's own code and URL.",
    says="None of its {annotations} annotations names it.",
    folds_into=("hreflang_invalid_region",),
)
_rule(
    "only_self_reference",
    "self_only",
    INFO,
    f"SELECT url_id FROM {_VERSIONS} GROUP BY url_id HAVING min(target_id = url_id)",
    title="hreflang names only the page itself",
    why="With no other version, it does nothing.",
    fix="Add the other versions, if there are any.",
    says="No other URL is named.",
)
_rule(
    "missing_x_default",
    "missing_x_default",
    OPPORTUNITY,
    f"""
    SELECT url_id, count(DISTINCT target_id) AS urls FROM {_VERSIONS} GROUP BY url_id
    HAVING urls > 1 AND NOT max(code = 'x-default')
    """,
    scope=Scope.INDEXABLE_PAGE,
    title="hreflang set has no x-default",
    why="Searchers whom no version matches get whichever Google picks.",
    fix='Add hreflang="x-default" for the fallback page.',
    says="The set has {urls} URLs.",
    harm=Harm.SLIGHT,
)
_rule(
    "code_has_many_urls",
    "duplicate_code",
    ERROR,
    f"""
    SELECT DISTINCT url_id, code, count(DISTINCT target_id) AS urls FROM {_WRITTEN}
    WHERE source <> 'body' GROUP BY url_id, code, source HAVING urls > 1
    """,
    title="One hreflang code has several URLs",
    why="Google cannot tell which to show.",
    fix="Keep one URL for each code.",
    says="“{code}” names {urls} URLs.",
)
_rule(
    "url_has_many_languages",
    "url_many_languages",
    WARNING,
    f"""
    SELECT url_id, target.address AS target, min(code) AS code, max(code) AS other
    FROM {_VERSIONS} JOIN urls AS target ON target.id = target_id
    WHERE code <> 'x-default' AND hreflang_fault(code) IS NOT 'language'
    GROUP BY url_id, target_id HAVING substr(min(code), 1, 2) <> substr(max(code), 1, 2)
    """,
    version=2,
    title="One URL is given several languages",
    why="A page is written in one language, so some searchers get the wrong one.",
    fix="Give each language its own URL, and use x-default for a page that serves all.",
    says="{target} is both “{code}” and “{other}”.",
)
_rule(
    "target_broken",
    "target_broken",
    ERROR,
    f"""
    SELECT DISTINCT scope.url_id, target.address AS target, answer
    FROM {_OTHERS} JOIN endings ON endings.url_id = target_id WHERE endings.state = 'broken'
    """,
    unmeasured=_NOT_FETCHED,
    title="Alternate is broken",
    why="That version cannot be shown.",
    fix="Fix the URL, or drop the annotation.",
    says="{target} gives {answer}.",
)
_rule(
    "target_redirects",
    "target_redirects",
    WARNING,
    f"""
    SELECT DISTINCT scope.url_id, target.address AS target, redirect_url AS next
    FROM {_OTHERS} JOIN redirect ON redirect.url_id = target_id
    WHERE redirect_url NOT NULL AND code <> 'x-default'
    """,
    unmeasured=_NOT_FETCHED,
    title="Alternate redirects",
    why="A redirect cannot link back, so the pair may be ignored.",
    fix="Name the URL where the redirect ends.",
    says="{target} redirects to {next}",
)
_rule(
    "target_noindex",
    "target_noindex",
    ERROR,
    f"""
    SELECT DISTINCT scope.url_id, target.address AS target FROM {_OTHERS}
    JOIN directives ON directives.url_id = target_id JOIN response ON response.url_id = target_id
    WHERE noindex AND status_code = 200
    """,
    scope=Scope.INDEXABLE_PAGE,
    unmeasured=_NOT_READ,
    quiet_on_staging=True,
    title="Alternate is noindexed",
    why="That version cannot be shown.",
    fix="Lift the noindex, or drop the annotation.",
    says="{target} carries noindex.",
)
_rule(
    "target_blocked",
    "target_blocked",
    ERROR,
    f"""
    SELECT DISTINCT scope.url_id, target.address AS target, robots_line
    FROM {_OTHERS} JOIN robots_access ON robots_access.url_id = target_id
    WHERE NOT googlebot_allowed
    """,
    unmeasured=f"""
        SELECT scope.url_id, 'the robots.txt of an alternate was not read' FROM {_OTHERS}
        WHERE target_id NOT IN (SELECT url_id FROM robots_access)
    """,
    quiet_on_staging=True,
    title="Alternate is blocked by robots.txt",
    why="Googlebot cannot see its return link.",
    fix="Allow it, or drop the annotation.",
    says="Googlebot may not fetch {target}",
)
_rule(
    "target_canonicalised",
    "target_canonicalised",
    ERROR,
    f"""
    SELECT DISTINCT scope.url_id, target.address AS target, effective AS canonical
    FROM {_OTHERS} JOIN canonical ON canonical.url_id = target_id WHERE effective <> target.address
    """,
    unmeasured=_NOT_READ,
    title="Alternate names another URL as canonical",
    why="hreflang offers a page that asks not to be indexed.",
    fix="Name the canonical URL, or let each version be its own canonical.",
    says="{target} names {canonical}",
)
_rule(
    "self_not_canonical",
    "self_not_canonical",
    WARNING,
    f"""
    SELECT DISTINCT url_id, effective AS canonical FROM {_VERSIONS} JOIN canonical USING (url_id)
    WHERE target_id = url_id AND effective <> address
    """,
    needs=(Annotations, Canonical),
    version=2,
    title="Page lists itself in hreflang, but is canonicalised",
    why="It claims to be a version of its own and a copy at once.",
    fix="Let it be its own canonical, or list the canonical URL instead.",
    says="Its canonical is {canonical}",
)
_DISAGREEING = f"""
    SELECT url_id, code FROM {_WRITTEN} WHERE source <> 'body' GROUP BY url_id, code
    HAVING count(DISTINCT source) > 1 AND count(DISTINCT source || target_id) < count(DISTINCT
      source) * count(DISTINCT target_id)
"""
_rule(
    "sources_disagree",
    "source_conflict",
    ERROR,
    _DISAGREEING,
    compares=True,
    title="Markup, header and sitemap disagree on hreflang",
    why="Google gets two answers for one language.",
    fix="Declare hreflang in one place.",
    says="They give different URLs for “{code}”.",
)
_rule(
    "several_sources",
    "multiple_sources",
    INFO,
    f"""
    SELECT url_id, (SELECT group_concat(value, ', ') FROM json_each(hreflang_sources)) AS sources
    FROM versioning JOIN scope USING (url_id)
    WHERE json_array_length(hreflang_sources) > 1
      AND url_id NOT IN (SELECT url_id FROM ({_DISAGREEING}))
    """,
    compares=True,
    title="hreflang is declared in several ways",
    why="That is allowed, gains nothing, and is harder to keep in step.",
    fix="Keep one method.",
    says="It is in {sources}.",
)
_rule(
    "cluster_incomplete",
    "incomplete_cluster",
    OPPORTUNITY,
    f"""
    SELECT page, min(lister) AS target, omitted.address AS omitted FROM (
        SELECT scope.url_id AS page, target.address AS lister,
               omitted_members(own.members || ',' || scope.url_id, theirs.members) AS ids
        FROM {_OTHERS} JOIN versioning AS own ON own.url_id = scope.url_id
        JOIN versioning AS theirs ON theirs.url_id = target_id WHERE own.members <> theirs.members
    ), json_each(ids) JOIN urls AS omitted ON omitted.id = value GROUP BY page, value
    """,
    scope=Scope.INDEXABLE_PAGE,
    unmeasured=_NOT_READ,
    compares=True,
    title="hreflang set lacks a version that others list",
    why="The versions that are not paired cannot stand in for each other.",
    fix="Generate the same set for every version.",
    says="{target} lists {omitted}, and this page does not.",
    folds_into=("hreflang_missing_return_link",),
)
_rule(
    "html_lang_mismatch",
    "html_lang_mismatch",
    INFO,
    """
    SELECT url_id, own_hreflang AS code, language FROM versioning JOIN scope USING (url_id)
    JOIN document USING (url_id)
    WHERE language <> '' AND own_hreflang NOT NULL AND NOT EXISTS (
        SELECT 1 FROM versions WHERE versions.url_id = scope.url_id AND target_id = scope.url_id
        AND substr(code, 1, 2) = lower(substr(trim(language), 1, 2)))
    """,
    title="hreflang and <html lang> differ",
    why="One of them is wrong. Screen readers go by lang.",
    fix="Make both name the language of the text.",
    says="hreflang says “{code}”, lang says “{language}”.",
)
_rule(
    "contradicts_text",
    "wrong_language",
    WARNING,
    """
    SELECT url_id, own_hreflang AS code, detected_language AS detected
    FROM versioning JOIN scope USING (url_id) JOIN prose USING (url_id)
    WHERE languages_differ(own_hreflang, detected_language) AND NOT EXISTS (
        SELECT 1 FROM versions WHERE versions.url_id = scope.url_id AND target_id = scope.url_id
        AND code <> 'x-default' AND NOT languages_differ(code, detected_language))
    """,
    scope=Scope.INDEXABLE_PAGE,
    needs=(Annotations, Prose),
    title="hreflang names another language than the text's",
    why="Searchers are sent to a page that they may be unable to read, and Google may fold it into"
    " the original as a duplicate.",
    fix="Translate the main text, or give the page the code of the language that it is in.",
    says="hreflang says “{code}”, but the text is in “{detected}”.",
)
_rule(
    "target_unlinked",
    "unlinked",
    OPPORTUNITY,
    f"""
    SELECT DISTINCT scope.url_id, target.address AS target FROM {_OTHERS}
    JOIN graph ON graph.url_id = target_id
    WHERE target.internal AND NOT inlinks AND NOT linking_pages AND crawl_depth IS NULL
      AND target_id NOT IN (SELECT url_id FROM endings)
    """,
    unmeasured=f"""
        {_NOT_FETCHED} AND target.internal
        AND target_id NOT IN (SELECT url_id FROM graph WHERE inlinks OR crawl_depth NOT NULL)
    """,
    needs_whole_site=True,
    version=2,
    title="Alternate has no internal link",
    why="Visitors cannot reach it, and it gets no weight from the site.",
    fix="Link the versions with a language switcher.",
    says="Nothing links to {target}",
)
_rule(
    "missing",
    "missing",
    INFO,
    """
    SELECT url_id, percent FROM scope, (
        SELECT round(100.0 * count(versioning.url_id) / count(*)) AS percent,
               2 * count(versioning.url_id) > count(*) AS most
        FROM scope LEFT JOIN versioning USING (url_id)
    ) WHERE most AND url_id NOT IN (SELECT url_id FROM hreflang)
    """,
    scope=Scope.INDEXABLE_PAGE,
    only="SELECT id FROM urls",
    compares=True,
    title="Page has no hreflang, unlike most",
    why="It may have been left out of the translations, or out of the template.",
    fix="Add the annotations if it has other versions.",
    says="{percent:g}% of the indexable pages have some.",
)
