"""The Pagination tab. A series is known by rel next and prev, or by a page number in the URL."""

from collections.abc import Iterator

from superspider.model.facts.crawl import Indexing
from superspider.model.facts.page import Annotations, Canonical, Content
from superspider.rules.registry import INFO, OPPORTUNITY, WARNING, Hit, Scope, Tab
from superspider.rules.repair import Effort, Harm
from superspider.rules.shared_sql import INDEXABLE, faulty_targets, unknown_targets, unread

TAB = Tab(
    "pagination",
    "Pagination",
    Scope.PAGE,
    "page_number rel_prev rel_next canonical indexability inlinks",
    views={
        "paginated": "paging.url_id NOT NULL",
        "first_page": "NOT is_later",
        "later_pages": "is_later",
    },
)
_IN_SERIES = "SELECT url_id FROM paging"
_LATER = f"{_IN_SERIES} WHERE is_later"
_WITH_FIRST = "paging JOIN scope USING (url_id) JOIN urls AS first ON first.id = first_id"
_WITH_NEXT = (
    "annotations AS own JOIN scope USING (url_id) JOIN urls AS next ON next.address = own.rel_next"
)
_NEXT_NOT_READ = (
    f"SELECT scope.url_id, 'the next page was not read' FROM {_WITH_NEXT}"
    f" WHERE {unread('next.id', 'annotations')}"
)

TAB.note_rule(
    "pagination_not_linked_in_page",
    "no_anchor",
    WARNING,
    "next_not_linked",
    only=_IN_SERIES,
    title="Next page has no ordinary link",
    why="Google no longer uses rel=next, and follows only links.",
    fix="Link to the next page with <a href>.",
    says="Only rel=next names {target}",
)
TAB.note_rule(
    "pagination_needs_interaction",
    "load_more_only",
    WARNING,
    "load_more",
    title="More items load only on a click",
    why="Search engines do not click, so they may never find those items.",
    fix="Give each batch a URL, and make the control a link to it.",
    says="“{text}” at line {line} has no link to a next page beside it.",
    effort=Effort.ENGINEERING,
)

TAB.site_rule(
    "pagination_target_not_200",
    "non_200",
    WARNING,
    needs=(Annotations,),
    only=_IN_SERIES,
    title="Next or previous page does not answer 200",
    why="The series breaks off there, or takes a detour.",
    fix="Name the page's final URL, and leave rel=next off the last page.",
    says="{target} does not answer 200 itself. It ends in {answer}.",
    sql=faulty_targets("next prev", "(endings.state = 'broken' OR redirects)"),
    unmeasured=unknown_targets("next prev", "the next or previous page"),
)

TAB.site_rule(
    "pagination_page_unlinked",
    "unlinked",
    WARNING,
    only=_IN_SERIES,
    needs_whole_site=True,
    title="Page of a series has no link to it",
    why="Search engines may not reach it, or the items on it.",
    fix="Link the pages of the series to each other.",
    says="No page links to it.",
    sql="SELECT url_id FROM graph JOIN scope USING (url_id) WHERE NOT linking_pages"
    " AND crawl_depth IS NULL",
)

TAB.site_rule(
    "pagination_canonical_to_first",
    "canonical_to_first",
    WARNING,
    needs=(Canonical,),
    only=_LATER,
    compares=True,
    title="Later page names the first as canonical",
    why="The pages have different items, and those on this one may not be found.",
    fix="Let each page be its own canonical.",
    says="Its canonical is {target}",
    sql="""
        SELECT url_id, effective AS target FROM paging JOIN scope USING (url_id)
        JOIN canonical USING (url_id)
        LEFT JOIN urls AS first ON first.id = first_id
        WHERE effective <> scope.address AND effective IN (first.address, series,
          rtrim(series, '/'))
    """,
)

TAB.site_rule(
    "pagination_not_indexable",
    "non_indexable",
    WARNING,
    scope=Scope.INTERNAL,
    needs=(Indexing,),
    only=_LATER,
    compares=True,
    title="Later page is noindexed or blocked",
    why="Search engines stop following its links, and may lose the items that only it lists.",
    fix="Let the whole series be indexed.",
    says="It is {reason}, while {first} is indexable.",
    sql=f"""
        SELECT url_id, replace(indexability_reason, 'robots_', '') AS reason, first.address AS first
        FROM {_WITH_FIRST} JOIN indexing USING (url_id)
        WHERE indexability_reason IN ('noindex', 'robots_blocked') AND first_id IN {INDEXABLE}
    """,
)


@TAB.page_rule(
    "multiple",
    INFO,
    title="Page has several next or previous pages",
    why="A reader of these tags cannot tell which series is meant.",
    fix="Name one of each.",
    says="rel={rel} names {targets}",
)
def pagination_multiple_targets(annotations: Annotations) -> Iterator[Hit]:
    for rel, targets in (("next", annotations.all_next), ("prev", annotations.all_prev)):
        if len(targets) > 1:
            yield Hit(rel=rel, targets=list(targets[:10]))


TAB.site_rule(
    "pagination_loop",
    "loop",
    OPPORTUNITY,
    needs=(Annotations,),
    only=_IN_SERIES,
    harm=Harm.SLIGHT,
    version=2,
    title="Series goes round in a loop",
    why="Following it never comes to an end.",
    fix="Leave rel=next off the last page.",
    says="Its next page, {target}, leads back to it.",
    sql="SELECT url_id, rel_next AS target FROM paging JOIN scope USING (url_id)"
    " JOIN annotations USING (url_id) WHERE next_loops",
    unmeasured=_NEXT_NOT_READ,
)

TAB.site_rule(
    "pagination_sequence_broken",
    "sequence_error",
    INFO,
    needs=(Annotations,),
    only=_IN_SERIES,
    title="Next page does not point back",
    why="The two pages disagree about the order of the series.",
    fix="Make its rel=prev name this page.",
    says="{target} names {previous} as its previous page.",
    sql=f"""
        SELECT scope.url_id, next.address AS target, coalesce(theirs.rel_prev, 'nothing') AS
          previous
        FROM {_WITH_NEXT} JOIN annotations AS theirs ON theirs.url_id = next.id
        JOIN response ON response.url_id = next.id AND status_code = 200
        WHERE theirs.rel_prev IS NOT scope.address AND NOT {unread("next.id", "annotations")}
    """,
    unmeasured=_NEXT_NOT_READ,
)

TAB.site_rule(
    "pagination_first_page_duplicate",
    "first_page_duplicate",
    OPPORTUNITY,
    scope=Scope.INDEXABLE_PAGE,
    only=_IN_SERIES,
    compares=True,
    version=2,
    title="First page has two URLs",
    why="The list is indexable both with a page number and without.",
    fix="Link and redirect to the URL without the number.",
    says="{first} is the same page.",
    sql=f"""
        SELECT url_id, first.address AS first FROM {_WITH_FIRST}
        WHERE page_number NOT NULL AND NOT is_later AND first_id <> url_id
          AND first_id IN {INDEXABLE}
    """,
)

TAB.note_rule(
    "pagination_uses_fragment",
    "fragment",
    WARNING,
    "page_fragment",
    "linked.internal",
    title="Pages differ only after the #",
    why="To search engines they are one URL, so only the first page is seen.",
    fix="Put the page number in the query or the path.",
    says="Line {line} links to #{text}",
)

TAB.site_rule(
    "pagination_never_ends",
    "endless",
    WARNING,
    needs=(Content,),
    only=_IN_SERIES,
    compares=True,
    title="Series goes on past its end",
    why="Any page number answers 200, which makes endless empty pages.",
    fix="Answer 404 past the last page, and do not link beyond it.",
    says="Pages {number} to {last} have the same text, or none.",
    sql="""
        SELECT url_id, number, number + 2 AS last FROM (
            SELECT url_id, min(page_number) AS number FROM (
                SELECT url_id, series, page_number, text, lead(text) OVER run AS second,
                       lead(text, 2) OVER run AS third, lead(page_number, 2) OVER run AS
                         third_number
                FROM (SELECT url_id, series, page_number, coalesce(body_hash, '') AS text
                      FROM paging JOIN scope USING (url_id) JOIN content USING (url_id)
                      WHERE page_number NOT NULL AND (word_count OR NOT (
                          SELECT has_media FROM structure WHERE structure.url_id = scope.url_id)))
                WINDOW run AS (PARTITION BY series ORDER BY page_number)
            ) WHERE text = second AND text = third AND third_number = page_number + 2
            GROUP BY series
        )
    """,
)
