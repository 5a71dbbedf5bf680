"""The Analytics tab: what the pages' own markup shows about their tags."""

from collections.abc import Iterator

from superspider.model.facts.markup import Structure
from superspider.rules.registry import INFO, WARNING, Hit, Scope, Tab

TAB = Tab(
    "analytics",
    "Analytics",
    Scope.PAGE,
    "ga_sessions ga_users ga_views ga_bounce_rate ga_key_events"
    " analytics_ids indexability ga_state",
    views={"has_sessions": "ga_sessions > 0"},
)

TAB.site_rule(
    "analytics_tag_missing",
    "missing_tag",
    WARNING,
    needs=(Structure,),
    compares=True,
    title="Page lacks the site's analytics tag",
    why="Its visits are not counted, and sessions break in two when they pass through it.",
    fix="Add the tag to this page's template.",
    says="{id} is on {percent}% of the pages, but not here.",
    sql="""
        WITH pages AS MATERIALIZED (
            SELECT url_id, analytics_ids FROM structure JOIN scope USING (url_id)
            WHERE url_id NOT IN (SELECT url_id FROM amp)
              AND url_id NOT IN (SELECT url_id FROM chain)
        ), usual AS MATERIALIZED (
            SELECT value AS id, 100 * count(*) / (SELECT count(*) FROM pages) AS percent
            FROM pages, json_each(analytics_ids) GROUP BY value
            HAVING count(*) > 0.8 * (SELECT count(*) FROM pages)
        )
        SELECT url_id, id, percent FROM usual CROSS JOIN pages
        WHERE NOT instr(analytics_ids, json_quote(id))
    """,
)

TAB.note_rule(
    "analytics_tag_repeated",
    "repeated_tag",
    WARNING,
    "tag_repeated",
    title="Analytics tag is loaded twice",
    why="Views may be counted twice.",
    fix="Load it in one place.",
    says="{text} is loaded again at line {line}.",
)


@TAB.page_rule(
    "obsolete_tag",
    INFO,
    title="Page has a Universal Analytics tag",
    why="Those properties no longer collect data.",
    fix="Remove it.",
    says="It has {id}.",
)
def analytics_tag_obsolete(page: Structure) -> Iterator[Hit]:
    return (Hit(id=name) for name in page.analytics_ids if name.startswith("UA-"))
