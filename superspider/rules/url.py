"""The URL tab. It looks at every internal URL, whatever its status."""

import re
from collections import Counter
from collections.abc import Iterator
from urllib.parse import unquote

from superspider.inputs.config.model import Config
from superspider.model.facts.crawl import Url
from superspider.model.facts.markup import Notes
from superspider.model.facts.page import Content, Headings, Title
from superspider.model.urls.sections import is_asset
from superspider.model.urls.series import SORTING
from superspider.rules.registry import INFO, OPPORTUNITY, WARNING, Hit, Scope, Tab
from superspider.rules.repair import Effort, Harm
from superspider.rules.shared_sql import unread

TAB = Tab(
    "url",
    "URL",
    Scope.INTERNAL,
    "status_code indexability url_length folder_depth parameter_count inlinks",
    rows="urls.internal",
)
_ESCAPE = re.compile("%[0-9A-Fa-f]{2}")
_STRAY_PERCENT = re.compile("%(?![0-9A-Fa-f]{2})")
_SESSION = re.compile(
    r"[?&;](jsessionid|phpsessid|aspsessionid\w*|cfid|cftoken|oscsid|zenid|sess(?:ion)?_?id|sid(?==\w{16}))=",
    re.IGNORECASE,
)
_SEARCH_FOLDER = re.compile(r"(?:/[a-z]{2}(?:-[a-z]{2})?)?/search(?:/|$)", re.IGNORECASE)
_SAYS_RESULTS = re.compile(
    r"\bresults?\b(?! are)|^search\W*(?:$|for\b|[|:–—-])|searched"
    r"|ergebnis|résultat|resultad|risultat",
    re.IGNORECASE,
)
# Drupal's q holds a path, and vBulletin's s a session.
_SEARCH_TERM = re.compile(r"(q|s|query|search)=(?![\da-f]{32}$|.*/)", re.IGNORECASE)
_FRAGMENTS = "noted CROSS JOIN scope ON scope.url_id = noted.url_id AND kind = 'fragment'"


def _names(url: Url) -> list[str]:
    return [piece.partition("=")[0] for piece in url.parameters]


@TAB.page_rule(
    "non_ascii",
    INFO,
    version=2,
    title="URL has non-ASCII characters",
    why="Search engines accept them, but the URL is unwieldy wherever it is shown escaped.",
    fix="Nothing is needed. Link to it in its escaped form.",
    says="It reads {text}",
)
def url_non_ascii(url: Url) -> Iterator[Hit]:
    if (
        "%" in url.address
        and not (decoded := unquote(url.address)).isascii()
        and not is_asset(url.path)
    ):
        yield Hit(text=decoded)


@TAB.page_rule(
    "underscores",
    INFO,
    version=2,
    title="URL has underscores",
    why="Google prefers hyphens between words.",
    fix="Use hyphens in new URLs. It is not worth moving a page for.",
    says="Its path has “_”.",
)
def url_underscores(url: Url) -> Iterator[Hit]:
    if "_" in url.path and not is_asset(url.path):
        yield Hit()


@TAB.page_rule(
    "uppercase",
    OPPORTUNITY,
    version=2,
    title="URL has capital letters",
    why="People type and link it in lower case, which is another URL.",
    fix="Use lower case in new URLs.",
    says="Its path has capitals.",
    harm=Harm.SLIGHT,
)
def url_uppercase(url: Url) -> Iterator[Hit]:
    has_capitals = url.path != url.path.lower() and re.search("[A-Z]", _ESCAPE.sub("", url.path))
    if has_capitals and not is_asset(url.path):
        yield Hit()


@TAB.page_rule(
    "space",
    WARNING,
    version=2,
    title="URL has a space",
    why="Links to it break where they are pasted as text.",
    fix="Rename it with hyphens, and redirect the old URL.",
    says="Its path has “%20”.",
)
def url_contains_space(url: Url) -> Iterator[Hit]:
    if "%20" in url.path and not is_asset(url.path):
        yield Hit()


@TAB.page_rule(
    "repeated_slashes",
    WARNING,
    title="URL has a doubled slash",
    why="It is usually a second address for the same thing, made by joining two paths.",
    fix="Fix the link, and redirect to the URL with one slash.",
    says="Its path has “//”.",
)
def url_repeated_slashes(url: Url) -> Iterator[Hit]:
    if "//" in url.path.replace("://", ":"):  # A resizing service takes a whole URL in its path.
        yield Hit()


@TAB.page_rule(
    "repeated_segments",
    WARNING,
    version=2,
    title="URL repeats its folders",
    why="A relative link is probably adding to the path on every click.",
    fix="Start the link with a slash, and answer 404 for such paths.",
    says="“{text}” repeats.",
)
def url_repeated_segments(url: Url) -> Iterator[Hit]:
    segments = [segment for segment in url.path.split("/") if segment][:100]
    if len(set(segments)) + 2 > len(segments) or is_asset(url.path):
        return
    thrice = (s for s, count in Counter(segments).items() if count > 2 and not s.isdigit())
    runs = (
        "/".join(run)
        for size in range(2, len(segments) // 2 + 1)
        for at in range(len(segments) - 2 * size + 1)
        if (run := segments[at : at + size]) == segments[at + size : at + 2 * size]
        and not "".join(run).isdigit()
    )
    if repeated := next(thrice, None) or next(runs, None):
        yield Hit(text=repeated)


@TAB.page_rule(
    "over_max_characters",
    INFO,
    version=2,
    title="URL is long",
    why="It is cut short where it is shown, and awkward to share.",
    fix="Keep new URLs short.",
    says="{length} characters, over {limit}.",
)
def url_too_long(url: Url, limits: Config) -> Iterator[Hit]:
    if (length := len(unquote(url.address))) > limits.url_max_chars and not is_asset(url.path):
        yield Hit(length=length, limit=limits.url_max_chars)


@TAB.page_rule(
    "bad_encoding",
    WARNING,
    title="URL is escaped wrongly",
    why="Servers and crawlers read it in different ways, or refuse it.",
    fix="Escape each character once, and a per cent sign as %25.",
    says="It has {fault}.",
)
def url_bad_encoding(url: Url) -> Iterator[Hit]:
    if "%" in url.address and _STRAY_PERCENT.search(url.address):
        yield Hit(fault="a % without two hex digits")
    elif "%25" in url.path and (twice := re.search("%25[0-9A-F]{2}", url.path)):
        yield Hit(fault=f"“{twice[0]}”, which was escaped twice")


@TAB.page_rule(
    "parameters",
    INFO,
    version=2,
    title="URL has a query string",
    why="Parameters easily make several URLs for one page.",
    fix="Give such pages a canonical.",
    says="Its parameters: {names}.",
)
def url_has_parameters(url: Url) -> Iterator[Hit]:
    if url.parameters and not is_asset(url.path):
        yield Hit(names=_names(url)[:20])


@TAB.page_rule(
    "many_parameters",
    OPPORTUNITY,
    version=2,
    title="URL has many parameters",
    why="Their combinations multiply the URLs that search engines must crawl.",
    fix="Leave out those that do not change the content.",
    says="{count} parameters, over {limit}.",
)
def url_too_many_parameters(url: Url, limits: Config) -> Iterator[Hit]:
    if len(url.parameters) > limits.url_max_parameters and not is_asset(url.path):
        yield Hit(count=len(url.parameters), limit=limits.url_max_parameters)


@TAB.page_rule(
    "repeated_parameter",
    WARNING,
    title="URL repeats a parameter",
    why="A link is appending to the current query, which makes endless URLs.",
    fix="Replace the parameter instead of adding it.",
    says="“{text}” occurs {count} times.",
)
def url_repeated_parameter(url: Url) -> Iterator[Hit]:
    if len(url.parameters) > 1:
        yield from (
            Hit(text=piece, count=n) for piece, n in Counter(url.parameters).items() if n > 1
        )


@TAB.page_rule(
    "malformed_query",
    WARNING,
    title="Query string is malformed",
    why="The parameters after the fault do not arrive as meant.",
    fix="Join parameters with a single &, escaped once in the markup.",
    says="It has {fault}.",
)
def url_malformed_query(url: Url) -> Iterator[Hit]:
    query = url.address.partition("?")[2]
    if "&amp;" in query:
        yield Hit(fault="a literal “&amp;”")
    elif "?" in query and not re.search(
        r"=(?:https?:|https?%3A|/|%2F)[^&]*\?", query
    ):  # Not a URL as a value.
        yield Hit(fault="a second “?”")


TAB.site_rule(
    "url_tracking_parameters",
    "tracking_parameters",
    WARNING,
    compares=True,
    title="Internal link has tracking parameters",
    why="It makes a second URL for the page, and overwrites the visit's real source in analytics.",
    fix="Use campaign parameters only on links from outside.",
    says="It has “{parameter}”.",
    sql="""
        SELECT url_id, tracking_parameter(address) AS parameter FROM scope JOIN graph USING (url_id)
        WHERE address LIKE '%?%' AND inlinks AND parameter NOT NULL
    """,
)


@TAB.page_rule(
    "session_id",
    WARNING,
    title="URL has a session id",
    why="Every visit makes new URLs, and a shared link shares the session.",
    fix="Keep the session in a cookie.",
    says="It has “{parameter}”.",
)
def url_session_id(url: Url) -> Iterator[Hit]:
    if "=" in url.address and (found := _SESSION.search(url.address)):
        yield Hit(parameter=found[1])


@TAB.page_rule(
    "internal_search",
    WARNING,
    scope=Scope.INDEXABLE_PAGE,
    version=2,
    title="Site search is indexable",
    why="Anyone can make endless thin pages with it, with words of their own choosing.",
    fix="Noindex the results, or disallow them in robots.txt.",
    says="It has {sign}.",
)
def internal_search_indexable(url: Url, head: Title, headings: Headings) -> Iterator[Hit]:
    if term := next(filter(None, map(_SEARCH_TERM.match, url.parameters)), None):
        yield Hit(sign=f"the parameter “{term[1]}”")
    elif _SEARCH_FOLDER.match(url.path):
        # A manual's chapter on searching may have the same folder.
        said = [text for text in (head.title, headings.h1) if text]
        if url.parameters or not said or any(map(_SAYS_RESULTS.search, said)):
            yield Hit(sign="a /search folder")


@TAB.page_rule(
    "sort_variant",
    OPPORTUNITY,
    scope=Scope.INDEXABLE_PAGE,
    title="Sorted or resized list is indexable",
    why="It has the same items as the plain list, and competes with it.",
    fix="Canonicalise it to the plain list.",
    says="It has the parameter “{parameter}”.",
)
def sort_variant_indexable(url: Url) -> Iterator[Hit]:
    return (Hit(parameter=name) for name in _names(url) if SORTING.fullmatch(name))


TAB.site_rule(
    "facet_combinations_crawlable",
    "facet_explosion",
    WARNING,
    compares=True,
    title="Filter combinations are crawlable",
    why="They multiply without end, and take the visits that real pages need.",
    fix="Disallow combinations of filters in robots.txt.",
    says="{path} has at least {variants} URLs with two or more filters.",
    sql="""
        WITH combined AS MATERIALIZED (
            SELECT url_id, address, substr(address, 1, instr(address, '?') - 1) AS path FROM scope
            LEFT JOIN robots_access USING (url_id)
            WHERE address LIKE '%?%&%' AND googlebot_allowed IS NOT 0 AND filter_count(address) > 1
        )
        SELECT coalesce((SELECT url_id FROM scope WHERE scope.address = path), url_id), path,
          variants FROM (
            SELECT url_id, min(address), path, count(*) AS variants FROM combined GROUP BY path
            HAVING variants > :facet_max_variants AND 2 * distinct_values(group_concat(address,
              ' ')) < variants
        )
    """,
    effort=Effort.ENGINEERING,
)

TAB.site_rule(
    "url_variant_duplicate",
    "variant_duplicate",
    WARNING,
    scope=Scope.INDEXABLE_PAGE,
    needs=(Content,),
    compares=True,
    title="Page is indexable under two spellings",
    why="Case, a slash, an index file or the order of parameters makes a second URL for it.",
    fix="Redirect the variants to one spelling.",
    says="{other} has the same content.",
    sql="""
        WITH copies AS MATERIALIZED (
            SELECT url_id, address, body_hash || plainest_spelling(address) AS key
            FROM duplicates JOIN scope USING (url_id) JOIN content USING (url_id)
            WHERE exact_duplicates
        )
        SELECT url_id, iif(address = first, last, first) AS other FROM copies JOIN (
            SELECT key, min(address) AS first, max(address) AS last FROM copies GROUP BY key
            HAVING count(*) > 1
        ) USING (key)
    """,
)

TAB.site_rule(
    "broken_fragment_link",
    "broken_fragment",
    OPPORTUNITY,
    scope=Scope.PAGE,
    needs=(Notes,),
    title="Link points to a part of a page that is not there",
    why="Visitors land at the top instead. A script may add the target later.",
    fix="Fix the fragment, or give the target that id.",
    says="Line {line} links to {target}#{text}",
    sql=f"""
        WITH wanted AS MATERIALIZED (
            SELECT noted.url_id AS page, line, text, target, coalesce(final_id, target_id) AS final
            FROM {_FRAGMENTS} LEFT JOIN chain ON chain.url_id = target_id
        ), missing AS MATERIALIZED (
            SELECT final, value AS text FROM (
                SELECT final, json_group_array(DISTINCT text) AS names FROM wanted GROUP BY final
            ) JOIN notes ON notes.url_id = final JOIN response ON response.url_id = final
              AND status_code = 200,
            json_each(absent_ids(names, ids)) WHERE NOT {unread("final", "notes")}
        )
        SELECT page, line, text, target FROM missing JOIN wanted USING (final, text)
    """,
    unmeasured=f"""
        SELECT noted.url_id, 'the target of a link with a fragment was not read' FROM {_FRAGMENTS}
        JOIN urls AS target ON target.id = target_id AND target.internal
        WHERE {unread("target_id", "notes")}
    """,
)
