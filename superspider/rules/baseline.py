"""The rules that need an earlier crawl. Their findings are events, not states."""

from typing import Unpack

from superspider.inputs.config.model import Config
from superspider.model.facts.page import Content, Title
from superspider.rules import custom, directives, internal
from superspider.rules.registry import ERROR, INFO, WARNING, AboutSiteRule, Scope, Severity, Tab

_THEN_AND_NOW = """
    earlier LEFT JOIN main.urls USING (address) LEFT JOIN main.indexing ON indexing.url_id = id
    LEFT JOIN main.response ON response.url_id = id LEFT JOIN main.delivery ON delivery.url_id = id
"""
_HAS_VERDICT = "(indexability NOT NULL AND NOT turned_away(status_code, bot_challenge, 1))"
# A page has moved if it redirects to an indexable one, or names one with its text as canonical.
LEFT_THE_INDEX = f"""
    SELECT address, lost_by AS reason FROM earlier WHERE was_indexable AND lost_by NOT NULL
    UNION ALL SELECT address, replace(coalesce(indexability_reason, 'robots_blocked'), '_', ' ')
    FROM {_THEN_AND_NOW} WHERE was_indexable AND coalesce(lost_by, leads_to) IS NULL
    AND iif({_HAS_VERDICT}, indexability_reason NOT NULL, is_allowed IS 0)
    AND NOT EXISTS (
        SELECT 1 FROM main.chain LEFT JOIN main.indexing AS target ON target.url_id = final_id
        WHERE chain.url_id = id AND NOT redirect_loop AND target.indexability_reason IS NULL)
    AND NOT (indexability_reason IS 'canonicalised' AND EXISTS (
        SELECT 1 FROM main.canonical JOIN main.urls AS named ON named.address = effective
        JOIN main.indexing AS target ON target.url_id = named.id
        JOIN main.content ON content.url_id = named.id
        WHERE canonical.url_id = urls.id AND target.indexability_reason IS NULL
        AND content.text_hash IN (
            earlier.text_hash, (SELECT text_hash FROM main.content WHERE url_id = urls.id))))
"""
UNSEEN = f"""
    SELECT address, profile_id IS NULL AS is_unfound FROM {_THEN_AND_NOW}
    WHERE was_indexable AND NOT {_HAS_VERDICT} AND is_allowed IS NOT 0
    AND lost_by IS NULL AND coalesce(leads_to, address) = address
"""
TEXT_SHRANK = """
    SELECT address, earlier.word_count AS before, content.word_count AS after
    FROM earlier JOIN main.urls USING (address) JOIN main.content ON content.url_id = id
    JOIN main.response ON response.url_id = id
    WHERE was_indexable AND status_code = 200 AND earlier.word_count >= :text_shrank_min_words
    AND 100 * (earlier.word_count - content.word_count) > :text_shrank_percent * earlier.word_count
    AND profile_id NOT IN (SELECT profile_id FROM main.gaps WHERE fact LIKE 'content%')
    AND id NOT IN (SELECT url_id FROM main.chain)
"""
_LINKS_UNKNOWN = "scope.address IN (SELECT address FROM earlier WHERE is_out_of_sight)"


def needs_baseline(config: Config) -> str | None:
    return None if config.baseline else "it needs --baseline"


def _rule(
    tab: Tab, code: str, filter: str, severity: Severity, sql: str, **about: Unpack[AboutSiteRule]
) -> None:
    about.update({"requires": needs_baseline, "is_event": True})
    tab.site_rule(code, filter, severity, sql=sql, **about)


def _earlier(where: str) -> str:
    return f"SELECT id FROM earlier JOIN urls USING (address) WHERE {where}"


_rule(
    internal.TAB,
    "page_became_non_indexable",
    "lost_indexability",
    ERROR,
    f"SELECT url_id, reason FROM scope JOIN ({LEFT_THE_INDEX}) USING (address)",
    unmeasured=f"SELECT url_id, 'it was not read again' FROM scope JOIN ({UNSEEN}) USING (address)"
    " JOIN earlier USING (address) WHERE leads_to IS NULL",
    scope=Scope.EARLIER,
    only=_earlier("was_indexable"),
    version=2,
    title="Page is no longer indexable",
    why="It will drop out of search results, and its traffic with it.",
    fix="If that was not meant, undo it. If the page has moved, redirect it.",
    says="It was indexable, and now is not: {reason}.",
    folds_into=("important_page_not_indexable",),
)
_rule(
    internal.TAB,
    "page_no_longer_linked",
    "dropped_from_crawl",
    WARNING,
    "SELECT url_id FROM scope JOIN urls ON id = url_id WHERE state = 'file' AND :same_scope"
    f" AND NOT {_LINKS_UNKNOWN}",
    unmeasured=f"""
    SELECT url_id, iif(:same_scope, 'a page that may link to it could not be read',
                       'the scope differs from the earlier crawl''s')
    FROM scope JOIN urls ON id = url_id WHERE state = 'file'
    AND (NOT :same_scope OR {_LINKS_UNKNOWN})
    """,
    scope=Scope.EARLIER,
    only=_earlier(
        "was_indexable AND was_linked AND lost_by IS NULL AND coalesce(leads_to, address) = address"
    ),
    needs_whole_site=True,
    title="Page is no longer linked",
    why="A page that nothing leads to loses its rank, and then its place in the index.",
    fix="Link to it again, or redirect it to the page that replaces it.",
    says="It was indexable and linked, and now nothing leads to it.",
)
_rule(
    internal.TAB,
    "page_seo_fields_changed",
    "fields_changed",
    INFO,
    """
    SELECT url_id, replace(name, '_', ' ') AS field, coalesce(before, '') AS before,
           coalesce(after, '') AS after
    FROM scope JOIN earlier_values USING (url_id) WHERE kind = 'field'
    AND name NOT IN ('status_code', 'indexability', 'indexability_reason', 'redirect_url')
    """,
    scope=Scope.PAGE,
    needs=(Title,),
    only=_earlier("word_count NOT NULL"),
    title="Search signals have changed",
    why="A release can change titles, canonicals or robots rules without anyone meaning to.",
    fix="Check that each change was intended.",
    says="Its {field} was “{before}” and is “{after}”.",
)
_rule(
    internal.TAB,
    "page_text_shrank",
    "text_shrank",
    WARNING,
    f"SELECT url_id, before, after FROM scope JOIN ({TEXT_SHRANK}) USING (address)"
    " WHERE :same_text_method",
    scope=Scope.PAGE,
    unmeasured="SELECT url_id, 'the two crawls found the main text by different methods' FROM scope"
    " WHERE NOT :same_text_method",
    needs=(Content,),
    only=_earlier("was_indexable AND word_count NOT NULL"),
    title="Page has lost much of its text",
    why="It may no longer answer the queries that it ranked for.",
    fix="Compare the two texts, and restore what should not have gone.",
    says="It had {before:,} words and has {after:,}.",
)
_rule(
    directives.TAB,
    "robots_txt_changed",
    "robots_changed",
    WARNING,
    """
    SELECT url_id, iif(is_allowed, 'allows', 'forbids') AS verdict
    FROM scope JOIN earlier USING (address) WHERE was_allowed <> is_allowed
    """,
    unmeasured="SELECT url_id, 'its robots.txt was not read both times' FROM scope"
    " JOIN earlier USING (address) WHERE was_allowed IS NULL OR is_allowed IS NULL",
    scope=Scope.EARLIER,
    title="robots.txt has changed its verdict",
    why="One new line can close a whole section to search engines, or open a private one.",
    fix="Check that the change to robots.txt was intended.",
    says="robots.txt now {verdict} it to Googlebot.",
    folds_into=("internal_blocked_by_robots", "internal_resource_blocked"),
)
_rule(
    custom.TAB,
    "custom_extraction_changed",
    "extraction_changed",
    INFO,
    "SELECT url_id, name, before, after FROM scope JOIN earlier_values USING (url_id)"
    " WHERE kind = 'custom' AND before <> after",
    only="SELECT url_id FROM earlier_values WHERE kind = 'custom'",
    title="An extracted value has changed",
    why="You chose to follow this value.",
    fix="Check that the change was intended.",
    says="“{name}” was {before} and is {after}.",
)
