"""The Canonicals tab."""

from collections.abc import Iterator

from superspider.model.facts.crawl import Url
from superspider.model.facts.page import Canonical, Content, Declaration, Directives
from superspider.model.urls.address import host_of, is_absolute
from superspider.model.urls.hosts import registrable_domain
from superspider.rules import wording
from superspider.rules.registry import ERROR, INFO, OPPORTUNITY, WARNING, Hit, Scope, Tab
from superspider.rules.repair import Harm

TAB = Tab(
    "canonicals",
    "Canonicals",
    Scope.DOCUMENT,
    "canonical indexability indexability_reason inlinks",
    views={
        "has_canonical": "canonical.canonical NOT NULL",
        "self_referencing": "effective = urls.address",
    },
)

_TARGETS = """
    scope JOIN canonical AS own ON own.url_id = scope.url_id AND own.effective <> scope.address
    JOIN urls AS target ON target.address = own.effective
    LEFT JOIN response AS answer ON answer.url_id = target.id
"""
_NOT_FETCHED = f"""
    SELECT scope.url_id, 'the canonical target was not fetched' FROM {_TARGETS}
    WHERE answer.url_id IS NULL
"""
_NOT_READ = f"""
    {_NOT_FETCHED} UNION ALL
    SELECT scope.url_id, 'the canonical target was not read' FROM {_TARGETS}
    WHERE answer.url_id NOT NULL AND target.profile_id IN (
        SELECT profile_id FROM gaps WHERE fact = 'canonical'
    )
"""
_TEXTS = f"""
    {_TARGETS} JOIN content AS mine ON mine.url_id = scope.url_id
    LEFT JOIN content AS theirs ON theirs.url_id = target.id
"""
# A filtered or sorted list keeps the plain list's address and heading, and shows other items.
_NARROWS_THE_LIST = """(
    instr(scope.address, target.address) = 1 AND NOT is_home(target.address) AND EXISTS (
        SELECT 1 FROM headings AS one, headings AS other
        WHERE one.url_id = scope.url_id AND other.url_id = target.id AND one.h1 = other.h1)
)"""
_WALK = f"""
    WITH RECURSIVE walk(url_id, first, at, steps) AS (
        SELECT scope.url_id, target.address, target.id, 1 FROM {_TARGETS}
        UNION ALL
        SELECT walk.url_id, first, next.id, steps + 1 FROM walk
        LEFT JOIN redirect ON redirect.url_id = at LEFT JOIN canonical ON canonical.url_id = at
        JOIN urls AS next ON next.address = coalesce(redirect_url, effective)
        WHERE next.id <> at AND at <> walk.url_id AND steps < 20
    )
"""


def _where(declaration: Declaration) -> str:
    return f"line {declaration.line}" if declaration.line else "the Link header"


def _hit(declaration: Declaration) -> Hit:
    return Hit(href=declaration.href, where=_where(declaration), line=declaration.line)


def _urls(canonical: Canonical, *places: str) -> list[str]:
    return list(dict.fromkeys(d.url for d in canonical.declarations if d.url and d.place in places))


@TAB.page_rule(
    "missing",
    OPPORTUNITY,
    scope=Scope.INDEXABLE_PAGE,
    title="Canonical is missing",
    why="If the page can be reached under other URLs, search engines choose among them alone.",
    fix='Add <link rel="canonical"> with the page\'s own absolute URL.',
    says="The page declares no canonical.",
    folds_into=(
        "app_shell_not_rendered",
        "soft_404",
        "url_variant_duplicate",
        "pagination_first_page_duplicate",
        "exact_duplicate_content",
        "near_duplicate_content",
        "canonical_invalid_url",
        "canonical_outside_head",
    ),
)
def canonical_missing(canonical: Canonical) -> Iterator[Hit]:
    if not canonical.declarations:
        yield Hit()


@TAB.page_rule(
    "canonicalised",
    INFO,
    title="Page names another URL as canonical",
    why="It asks search engines to index that URL in its place.",
    fix="Nothing, if it is a copy. If it should rank, make it name itself.",
    says="Its canonical is {target}",
)
def canonicalised_page(url: Url, canonical: Canonical) -> Iterator[Hit]:
    if canonical.effective not in (None, url.address):
        yield Hit(target=canonical.effective)


@TAB.page_rule(
    "multiple",
    INFO,
    title="Canonical is declared more than once",
    why="The declarations agree today, but a later change may reach only one of them.",
    fix="Declare it in one place.",
    says="{count} declarations: {places}.",
)
def canonical_repeated(canonical: Canonical) -> Iterator[Hit]:
    declared = [d for d in canonical.declarations if d.url]
    if len(declared) > 1 and len({d.url for d in declared}) == 1:
        yield Hit(count=len(declared), places=[_where(d) for d in declared[:10]])


@TAB.page_rule(
    "conflicting",
    ERROR,
    title="Canonicals contradict each other",
    why="Search engines are likely to ignore them all.",
    fix="Keep one. A theme and a plugin often each add their own.",
    says="The page names {targets}",
)
def canonical_conflict(canonical: Canonical) -> Iterator[Hit]:
    for urls in (_urls(canonical, "head", "body"), _urls(canonical, "header")):
        if len(urls) > 1:
            yield Hit(targets=urls[:10])


@TAB.page_rule(
    "header_conflict",
    ERROR,
    title="Header and markup name different canonicals",
    why="Search engines are likely to ignore both.",
    fix="Declare the canonical in only one of the two.",
    says="The header names {header}, the markup {markup}",
)
def canonical_header_conflict(canonical: Canonical) -> Iterator[Hit]:
    header, markup = _urls(canonical, "header"), _urls(canonical, "head")
    if header and markup and set(header) != set(markup):
        yield Hit(header=header[:10], markup=markup[:10])


@TAB.page_rule(
    "outside_head",
    ERROR,
    version=2,
    title="Canonical is outside the head",
    why="Google ignores a canonical in the body.",
    fix="Move it into the head, above any element such as <div> or <img> that ends the head.",
    says="A browser puts the canonical at {where} in the body.",
    folds_into=wording.HEAD_ENDED,
)
def canonical_outside_head(canonical: Canonical) -> Iterator[Hit]:
    strays = [d for d in canonical.declarations if d.place == "body"]
    counted = _urls(canonical, "head", "header") if strays else ()
    return (_hit(d) for d in strays if d.url not in counted)


@TAB.page_rule(
    "invalid_url",
    ERROR,
    title="Canonical is not a usable URL",
    why="It names no page, so it is ignored.",
    fix="Give it an absolute http or https URL.",
    says="“{href}” at {where}.",
)
def canonical_invalid_url(canonical: Canonical) -> Iterator[Hit]:
    return (_hit(d) for d in canonical.declarations if d.url is None)


@TAB.page_rule(
    "relative",
    OPPORTUNITY,
    title="Canonical is relative",
    why="Every copy of the site, on any host or scheme, then claims to be the original.",
    fix="Write the whole URL, with scheme and host.",
    says="“{href}” at {where}.",
    harm=Harm.SLIGHT,
)
def canonical_relative(canonical: Canonical) -> Iterator[Hit]:
    for declaration in canonical.declarations:
        if declaration.url and not is_absolute(declaration.href):
            yield _hit(declaration)


@TAB.page_rule(
    "fragment",
    OPPORTUNITY,
    harm=Harm.SLIGHT,
    version=2,
    title="Canonical has a fragment",
    why="Search engines index whole pages, and do not support a fragment here.",
    fix="Remove the # and what follows it.",
    says="“{href}” at {where}.",
)
def canonical_has_fragment(canonical: Canonical) -> Iterator[Hit]:
    return (_hit(d) for d in canonical.declarations if "#" in d.href)


@TAB.page_rule(
    "invalid_attribute",
    ERROR,
    title="Canonical has an attribute that voids it",
    why="Google ignores a canonical that has hreflang, lang, media or type.",
    fix='Remove the attribute. Versions for other languages or devices take rel="alternate".',
    says="The canonical at {where} has {attributes}.",
)
def canonical_disqualifying_attribute(canonical: Canonical) -> Iterator[Hit]:
    for declaration in canonical.declarations:
        if declaration.disqualifiers:
            yield Hit(_hit(declaration), attributes=list(declaration.disqualifiers))


TAB.site_rule(
    "canonical_target_broken",
    "target_broken",
    ERROR,
    needs=(Canonical,),
    title="Canonical target is broken",
    why="The page gives up its place to a URL that cannot be indexed.",
    fix="Name a URL that answers 200, or the page itself.",
    says="{target} gives {answer}.",
    sql=f"""
        SELECT scope.url_id, target.address AS target, coalesce(status_code, status) AS answer
        FROM {_TARGETS} LEFT JOIN delivery ON delivery.url_id = target.id
        WHERE answer.url_id NOT NULL AND (status_code IS NULL OR status_code >= 400)
          AND NOT turned_away(status_code, bot_challenge, target.internal, failure)
    """,
    unmeasured=f"""
        {_NOT_FETCHED} UNION ALL
        SELECT scope.url_id, 'the canonical target turned the crawler away'
        FROM {_TARGETS} JOIN delivery ON delivery.url_id = target.id
        WHERE turned_away(status_code, bot_challenge, target.internal, failure)
    """,
)

TAB.site_rule(
    "canonical_target_redirects",
    "target_redirects",
    WARNING,
    needs=(Canonical,),
    title="Canonical target redirects",
    why="The target says that it is not the right URL either, which weakens the hint.",
    fix="Name the URL where the redirect ends.",
    says="{target} redirects to {next}",
    sql=f"""
        SELECT scope.url_id, target.address AS target, coalesce(redirect_url, 'nowhere') AS next
        FROM {_TARGETS} JOIN redirect ON redirect.url_id = target.id WHERE redirect_type NOT NULL
    """,
    unmeasured=_NOT_FETCHED,
)

TAB.site_rule(
    "canonical_target_noindex",
    "target_noindex",
    ERROR,
    needs=(Canonical,),
    quiet_on_staging=True,
    title="Canonical target is noindexed",
    why="Both pages may drop out of search results.",
    fix="Name an indexable URL, or lift the target's noindex.",
    says="{target} carries noindex.",
    sql=f"""
        SELECT scope.url_id, target.address AS target
        FROM {_TARGETS} JOIN directives ON directives.url_id = target.id
        WHERE noindex AND status_code = 200
    """,
    unmeasured=_NOT_READ,
)

TAB.site_rule(
    "canonical_target_blocked",
    "target_blocked",
    ERROR,
    needs=(Canonical,),
    quiet_on_staging=True,
    title="Canonical target is blocked by robots.txt",
    why="Googlebot cannot read the page that it is asked to index.",
    fix="Allow the target, or name another.",
    says="Googlebot may not fetch {target}",
    sql=f"""
        SELECT scope.url_id, target.address AS target, robots_line
        FROM {_TARGETS} JOIN robots_access ON robots_access.url_id = target.id
        WHERE NOT googlebot_allowed
    """,
    unmeasured=f"""
        SELECT scope.url_id, 'the robots.txt of the canonical target was not read' FROM {_TARGETS}
        WHERE target.id NOT IN (SELECT url_id FROM robots_access)
    """,
)

TAB.site_rule(
    "canonical_chain",
    "chain",
    WARNING,
    needs=(Canonical,),
    title="Canonical target names yet another URL",
    why="Search engines may not follow the chain to its end.",
    fix="Name the last URL directly.",
    says="{target} names {next}",
    sql=f"""
        SELECT scope.url_id, target.address AS target, onward.effective AS next
        FROM {_TARGETS} JOIN canonical AS onward ON onward.url_id = target.id
        WHERE status_code = 200 AND onward.effective NOT IN (target.address, scope.address)
    """,
    unmeasured=_NOT_READ,
)

TAB.site_rule(
    "canonical_loop",
    "loop",
    ERROR,
    needs=(Canonical,),
    title="Canonicals go round in a loop",
    why="Each URL passes the role to another, so the hint is of no use.",
    fix="Choose one URL, and make it name itself.",
    says="It names {target}, which leads back here.",
    sql=f"{_WALK} SELECT url_id, first AS target FROM walk WHERE at = url_id",
    unmeasured=f"""
        {_WALK} SELECT walk.url_id, iif(state = 'done',
            'the canonical target was not read', 'the canonical target was not fetched')
        FROM walk JOIN urls ON id = at
        WHERE state <> 'done'
           OR profile_id IN (SELECT profile_id FROM gaps WHERE fact = 'canonical')
    """,
)


@TAB.page_rule(
    "https_to_http",
    ERROR,
    title="HTTPS page names an HTTP canonical",
    why="It asks search engines to index the insecure version.",
    fix="Name the https URL.",
    says="Its canonical is {target}",
)
def canonical_to_http(url: Url, canonical: Canonical) -> Iterator[Hit]:
    if url.address.startswith("https:") and (canonical.canonical or "").startswith("http:"):
        yield Hit(target=canonical.canonical)


@TAB.page_rule(
    "cross_domain",
    INFO,
    title="Canonical is on another domain",
    why="The other site is offered the ranking for this content.",
    fix="Nothing, if the content is theirs. Else name your own URL.",
    says="Its canonical is {target}",
)
def canonical_cross_domain(url: Url, canonical: Canonical) -> Iterator[Hit]:
    if target := canonical.canonical:
        own, other = host_of(url.address), host_of(target)
        if own != other and registrable_domain(own) != registrable_domain(other):
            yield Hit(target=target)


TAB.site_rule(
    "canonical_to_home_page",
    "to_home",
    WARNING,
    needs=(Canonical, Content),
    title="Canonical points to the home page",
    folds_into=("important_page_not_indexable",),
    why="A page with its own content asks to be left out of the index. A template often does this.",
    fix="Make the page name itself.",
    says="It names {target}, whose text is different.",
    sql=f"""
        SELECT scope.url_id, target.address AS target FROM {_TEXTS}
        WHERE is_home(target.address) AND NOT has_home_path(scope.address)
          AND status_code = 200 AND mine.text_hash <> theirs.text_hash
    """,
    unmeasured=f"""
        SELECT scope.url_id, 'the text of the home page was not read' FROM {_TEXTS}
        WHERE is_home(target.address) AND NOT has_home_path(scope.address) AND theirs.url_id IS NULL
    """,
)

TAB.site_rule(
    "canonical_target_dissimilar",
    "target_dissimilar",
    WARNING,
    needs=(Canonical, Content),
    version=2,
    title="Canonical target has different content",
    folds_into=(
        "important_page_not_indexable",
        "canonical_to_home_page",
        "pagination_canonical_to_first",
    ),
    why="Canonicals are meant for copies. This one is either ignored or hides a distinct page.",
    fix="Make the page name itself, or redirect it if it is no longer needed.",
    says="Its text is {similarity}% like that of {target}",
    sql=f"""
        WITH compared AS MATERIALIZED (
            SELECT scope.url_id, target.address AS target,
                   percent_alike(one.body, other.body) AS similarity
            FROM {_TEXTS} JOIN texts AS one ON one.hash = mine.text_hash
            JOIN texts AS other ON other.hash = theirs.text_hash
            WHERE status_code = 200 AND mine.text_hash <> theirs.text_hash
              AND NOT only_sorts(scope.address, target.address) AND NOT {_NARROWS_THE_LIST}
        )
        SELECT * FROM compared WHERE similarity < :canonical_min_similarity
    """,
    unmeasured=f"""
        SELECT scope.url_id,
            iif(answer.url_id IS NULL,
                'the canonical target was not fetched', 'the canonical target was not read')
        FROM {_TEXTS} WHERE theirs.url_id IS NULL OR status_code <> 200
    """,
)


@TAB.page_rule(
    "with_noindex",
    WARNING,
    quiet_on_staging=True,
    title="Page is both noindexed and canonicalised",
    why="One signal says that the pages are the same, the other that this one is unwanted.",
    fix="Keep the canonical for a copy, or noindex for a page that must stay out.",
    says="It carries noindex and names {target}",
    folds_into=("directive_noindex",),
)
def canonical_with_noindex(url: Url, canonical: Canonical, rules: Directives) -> Iterator[Hit]:
    if rules.noindex and canonical.effective not in (None, url.address):
        yield Hit(target=canonical.effective)


TAB.site_rule(
    "canonical_target_unlinked",
    "unlinked",
    WARNING,
    needs=(),
    needs_whole_site=True,
    title="Canonical URL has no internal link",
    why="The site links to the copies and not the original, so its signals disagree.",
    fix="Link to the canonical URL.",
    says="{page} names it as canonical, but nothing links to it.",
    sql="""
        SELECT scope.url_id, min(source.address) AS page
        FROM canonical JOIN scope ON scope.address = effective AND scope.url_id <> canonical.url_id
        JOIN urls AS source ON source.id = canonical.url_id
        JOIN graph ON graph.url_id = scope.url_id
        WHERE NOT inlinks AND crawl_depth IS NULL AND scope.url_id NOT IN (
            SELECT final_id FROM chain JOIN graph USING (url_id) WHERE inlinks AND final_id NOT NULL
        )
        GROUP BY scope.url_id
    """,
)
