"""The Directives tab's rules on robots.txt and llms.txt."""

from superspider.model.robots.parser import MAX_BYTES
from superspider.rules.directives import TAB
from superspider.rules.registry import ERROR, INFO, OPPORTUNITY, WARNING, Scope
from superspider.rules.repair import Harm
from superspider.rules.shared_sql import PROBE_FAILED, probed, unprobed

_FILES = "scope JOIN robots_files USING (origin)"
_ANSWER = "origin || '/robots.txt' AS file, coalesce(problem, status_code) AS answer"
_NOT_ASKED = (
    f"SELECT url_id, 'the live robots.txt was not read' FROM {_FILES}"
    " WHERE state IN ('substitute', 'not_read')"
)
_NO_RULES = (
    "SELECT url_id, 'robots.txt was not read' FROM scope WHERE origin NOT IN (SELECT origin"
    " FROM bot_access)"
)


def _blocked(purposes: str) -> str:
    return f"""
        SELECT url_id, bot, line AS robots_line FROM scope JOIN bot_access USING (origin)
        WHERE NOT allowed AND purpose IN ({purposes})
    """


def _lines(kind: str) -> str:
    return (
        "SELECT url_id, line, text FROM scope JOIN robots_notes USING (origin)"
        f" WHERE kind = '{kind}'"
    )


TAB.site_rule(
    "robots_txt_unreachable",
    "robots_unreachable",
    ERROR,
    scope=Scope.HOST,
    title="robots.txt cannot be read",
    why="Google stops crawling the host while this lasts.",
    fix="Make it answer 200, or 404 if you have no rules.",
    says="{file} gives {answer}.",
    sql=f"SELECT url_id, {_ANSWER} FROM {_FILES} WHERE state IN ('unreachable', 'host_down')",
    unmeasured=_NOT_ASKED,
    harm=Harm.CRITICAL,
)

TAB.site_rule(
    "robots_txt_missing",
    "robots_missing",
    INFO,
    scope=Scope.HOST,
    title="There is no robots.txt",
    why="Everything may be crawled, and there is no place to name the sitemap.",
    fix="Add one with a Sitemap line.",
    says="{file} gives {answer}.",
    sql=f"SELECT url_id, {_ANSWER} FROM {_FILES} WHERE state = 'missing'",
    unmeasured=_NOT_ASKED,
)

TAB.site_rule(
    "robots_txt_blocks_site",
    "robots_blocks_site",
    ERROR,
    scope=Scope.HOST,
    quiet_on_staging=True,
    title="robots.txt shuts a search engine out",
    why="It may not fetch the home page, and so is unlikely to find the rest.",
    fix="Remove the rule. It is often left over from staging.",
    says="{bot} is turned away by “{robots_line}”.",
    sql=_blocked("'engine'"),
    unmeasured=_NO_RULES,
    harm=Harm.CRITICAL,
)

TAB.site_rule(
    "robots_txt_too_large",
    "robots_too_large",
    WARNING,
    scope=Scope.ROBOTS_FILE,
    title="robots.txt is too large",
    why="Google reads the first 500 KiB, and ignores the rules after that.",
    fix="Replace lists of URLs with patterns.",
    says="It is over 500 KiB.",
    sql=f"SELECT url_id FROM {_FILES} WHERE length(body) > {MAX_BYTES}",
)

TAB.site_rule(
    "robots_txt_malformed",
    "robots_malformed",
    WARNING,
    scope=Scope.ROBOTS_FILE,
    title="robots.txt has lines that are not rules",
    why="Crawlers pass them over, so what they were to block is open.",
    fix="Write each as “Field: value”, under a User-agent line, in a plain text file.",
    says="Line {line}: {text}",
    sql=_lines("malformed"),
    about_part_of_file=True,
)

TAB.site_rule(
    "robots_txt_unsupported_rule",
    "robots_unsupported",
    INFO,
    scope=Scope.ROBOTS_FILE,
    title="robots.txt has rules that Google ignores",
    why="Google does not honour noindex, nofollow, crawl-delay or host here.",
    fix="Put noindex in a meta tag or a header. Keep the others only for other crawlers.",
    says="Line {line}: {text}",
    sql=_lines("unsupported"),
)

TAB.site_rule(
    "ai_search_bot_blocked",
    "ai_search_blocked",
    WARNING,
    scope=Scope.HOST,
    quiet_on_staging=True,
    title="robots.txt shuts AI search out",
    why="These assistants cannot read or cite the site.",
    fix="Allow them if you want to be cited. Their training crawlers have other names.",
    says="{bot} is turned away by “{robots_line}”.",
    sql=_blocked("'search', 'assistant'"),
    unmeasured=_NO_RULES,
)

TAB.site_rule(
    "ai_training_bot_blocked",
    "ai_training_blocked",
    INFO,
    scope=Scope.HOST,
    title="robots.txt shuts AI training out",
    why="The site is kept out of these models' training. Search rankings are not affected.",
    fix="Nothing, if that is what you want.",
    says="{bot} is turned away by “{robots_line}”.",
    sql=_blocked("'training'"),
    unmeasured=_NO_RULES,
)

TAB.site_rule(
    "llms_txt_missing",
    "llms_txt_missing",
    INFO,
    version=2,
    scope=Scope.SITE,
    title="There is no llms.txt",
    why="It is a proposed guide to a site for language models. Google Search does not use it.",
    fix="Add one only if your readers use such tools.",
    says="{probe} is not a text file that answers 200.",
    sql=probed("llms_txt", f"NOT {PROBE_FAILED} AND (status_code <> 200 OR kind = 'html')"),
    unmeasured=unprobed("llms_txt"),
)

TAB.site_rule(
    "llms_txt_broken_link",
    "llms_txt_broken_link",
    OPPORTUNITY,
    version=2,
    scope=Scope.SITE,
    title="llms.txt lists a broken URL",
    why="A model that follows the guide meets an error.",
    fix="Generate the file from the pages that exist.",
    says="{target} gives {answer}.",
    sql=probed(
        "llms_link",
        "(status_code IN (404, 410) OR coalesce(status_code, 500) >= 500)",
        "probes.address AS target, coalesce(status_code, status) AS answer",
    ),
    unmeasured=f"""
        {unprobed("llms_txt")} UNION ALL SELECT url_id, 'a URL in llms.txt was not fetched'
        FROM scope, probes
        WHERE name = 'llms_link' AND (problem NOT NULL OR NOT done)
    """,
    harm=Harm.SLIGHT,
    about_part_of_file=True,
)
