"""The Content tab."""

from collections.abc import Iterator

from superspider.inputs.config.model import Config
from superspider.model.facts.crawl import Indexing
from superspider.model.facts.files import Pdf
from superspider.model.facts.markup import Prose, Readability, Structure
from superspider.model.facts.page import Content, Headings, Title
from superspider.rules.registry import INFO, OPPORTUNITY, WARNING, Hit, Scope, Tab
from superspider.rules.repair import Effort, Harm

TAB = Tab(
    "content",
    "Content",
    Scope.INDEXABLE_PAGE,
    "word_count text_ratio flesch_reading_ease readability exact_duplicates near_duplicates"
    " closest_match closest_similarity spelling_error_count grammar_error_count indexability",
)
# An article about an error has the error for its title too, and several paragraphs on it.
_IS_BRIEF = "word_count < :soft_404_max_words AND NOT (paragraph_count > 2 AND word_count > 100)"
ACCIDENTS = ("lorem_ipsum", "template_leak", "garbled", "no_results")


def _slips(prose: Prose, kind: str) -> Iterator[Hit]:
    return (Hit(text=slip.excerpt) for slip in prose.slips if slip.kind == kind)


def _is_bare(content: Content, structure: Structure, limits: Config) -> bool:
    return content.word_count < limits.no_content_word_count and not structure.has_media


TAB.site_rule(
    "exact_duplicate_content",
    "exact_duplicate",
    WARNING,
    needs=(Content,),
    compares=True,
    title="Content is the same as another page's",
    why="Search engines index one of the copies, and may not pick the one that you want.",
    fix="Redirect or canonicalise the copies to one URL.",
    says="Other pages with this content: {copies}, among them {other}",
    sql="SELECT url_id, exact_duplicates AS copies, closest_match AS other FROM duplicates"
    " JOIN scope USING (url_id) WHERE exact_duplicates",
    folds_into=(
        "app_shell_not_rendered",
        "soft_404",
        "url_variant_duplicate",
        "pagination_first_page_duplicate",
    ),
)

TAB.site_rule(
    "near_duplicate_content",
    "near_duplicate",
    WARNING,
    needs=(Content,),
    compares=True,
    title="Content is nearly the same as another page's",
    why="Search engines may fold the pages into one, or rank neither well.",
    fix="Merge the pages, canonicalise them, or give each something of its own.",
    says="It is {similarity:g}% like {other}",
    sql="""
        SELECT url_id, closest_similarity AS similarity, closest_match AS other,
          near_duplicates AS pages
        FROM duplicates JOIN scope USING (url_id) WHERE near_duplicates AND NOT exact_duplicates
    """,
    effort=Effort.WRITING,
    folds_into=("soft_404",),
)


@TAB.page_rule(
    "low_word_count",
    OPPORTUNITY,
    title="Page has little text",
    why="There is no minimum, but a short page matches few searches.",
    fix="If it should rank, answer the questions that its visitors bring.",
    says="{words} words, under {limit}.",
    effort=Effort.WRITING,
    folds_into=("app_shell_not_rendered", "soft_404", "thin_content_judged", "no_main_content"),
)
def low_word_count(content: Content, structure: Structure, limits: Config) -> Iterator[Hit]:
    if content.word_count < limits.low_content_word_count and not _is_bare(
        content, structure, limits
    ):
        yield Hit(words=content.word_count, limit=limits.low_content_word_count)


@TAB.page_rule(
    "no_main_content",
    WARNING,
    title="Page has no content",
    why="Search engines may treat it as a page not found.",
    fix="Fill it, noindex it or remove it. If a script fills it, render it on the server.",
    says="Its main text has {words} words, and there is no image, player or form.",
    effort=Effort.WRITING,
    folds_into=("app_shell_not_rendered", "soft_404"),
)
def no_main_content(content: Content, structure: Structure, limits: Config) -> Iterator[Hit]:
    if _is_bare(content, structure, limits):
        yield Hit(words=content.word_count)


TAB.site_rule(
    "soft_404",
    "soft_404",
    WARNING,
    needs=(Content, Title, Headings, Prose),
    compares=True,
    version=2,
    title="Page says “not found” but answers 200",
    why="Search engines drop it as a soft 404, and link checkers miss the links to it.",
    fix="Answer 404 or 410, or redirect to the page that replaces it.",
    says="{sign}.",
    sql=f"""
        WITH error_texts AS MATERIALIZED (
            SELECT text_hash FROM content JOIN response USING (url_id)
            WHERE status_code IN (404, 410)
            UNION SELECT text_hash FROM probes WHERE name = 'unknown_url' AND status_code IN (200,
              404, 410)
                AND text_hash NOT NULL
                AND text_hash NOT IN (SELECT text_hash FROM content WHERE url_id = :landing_id)
                AND (NOT hops OR says_not_found(at))
        )
        SELECT * FROM (
            SELECT url_id, CASE
                WHEN {_IS_BRIEF} AND says_not_found(title) THEN 'Its title is “' || title || '”'
                WHEN {_IS_BRIEF} AND says_not_found(h1) THEN 'Its H1 is “' || h1 || '”'
                WHEN word_count AND text_hash IN error_texts THEN
                  'Its text is that of the site’s error page'
            END AS sign
            FROM scope JOIN content USING (url_id) JOIN title USING (url_id)
            JOIN headings USING (url_id) JOIN prose USING (url_id)
        ) WHERE sign NOT NULL
    """,
    folds_into=("app_shell_not_rendered",),
)


@TAB.page_rule(
    "empty_listing",
    WARNING,
    title="Empty search or filter page is indexable",
    why="There are endless such URLs, and none helps a searcher.",
    fix="Answer 404 when nothing matches, or noindex the page.",
    says="It says “{text}”.",
)
def empty_listing_indexable(prose: Prose) -> Iterator[Hit]:
    return _slips(prose, "no_results")


@TAB.page_rule(
    "lorem_ipsum",
    WARNING,
    title="Page has placeholder text",
    why="It was published unfinished.",
    fix="Replace the text, or take the page down.",
    says="“{text}”",
)
def placeholder_text(prose: Prose) -> Iterator[Hit]:
    return _slips(prose, "lorem_ipsum")


@TAB.page_rule(
    "template_leak",
    WARNING,
    title="Page shows a program's insides",
    why="Visitors and search engines read an error in place of content.",
    fix="Fix the template, and keep error output off the live site.",
    says="“{text}”",
)
def template_syntax_visible(prose: Prose) -> Iterator[Hit]:
    return _slips(prose, "template_leak")


@TAB.page_rule(
    "garbled_text",
    WARNING,
    title="Text has garbled characters",
    why="The words can be neither read nor found.",
    fix="Use UTF-8 in the database, the templates and the header alike.",
    says="“{text}”",
)
def garbled_characters(prose: Prose) -> Iterator[Hit]:
    return _slips(prose, "garbled")


@TAB.page_rule(
    "difficult",
    INFO,
    title="Text is difficult to read",
    why="It suits readers with a college education.",
    fix="For a wider audience, use shorter sentences and words.",
    says="Its Flesch reading ease is {score}.",
)
def readability_difficult(text: Readability, limits: Config) -> Iterator[Hit]:
    if (
        limits.very_difficult_reading_ease
        <= text.flesch_reading_ease
        < limits.difficult_reading_ease
    ):
        yield Hit(score=text.flesch_reading_ease)


@TAB.page_rule(
    "very_difficult",
    OPPORTUNITY,
    title="Text is very difficult to read",
    why="Most readers give up on it.",
    fix="Split the long sentences, and prefer everyday words.",
    says="Its Flesch reading ease is {score}.",
    effort=Effort.WRITING,
    harm=Harm.SLIGHT,
)
def readability_very_difficult(text: Readability, limits: Config) -> Iterator[Hit]:
    if text.flesch_reading_ease < limits.very_difficult_reading_ease:
        yield Hit(score=text.flesch_reading_ease)


TAB.site_rule(
    "spelling_errors",
    "spelling",
    OPPORTUNITY,
    needs=(Content,),
    requires=lambda config: None if config.word_list else "it needs --word-list",
    title="Text has spelling errors",
    why="They cost trust, and a misspelt word matches no search.",
    fix="Correct them. Pass names and terms to --ignore-words.",
    says="Not in the word list: {words}",
    sql="""
        SELECT url_id, (SELECT group_concat(value, ', ') FROM json_each(misspelt_words)) AS words
        FROM spelling JOIN scope USING (url_id) WHERE spelling_error_count
    """,
    unmeasured="SELECT url_id, 'the word list is for another language' FROM scope"
    " WHERE url_id NOT IN (SELECT url_id FROM spelling)",
)


@TAB.page_rule(
    "grammar",
    OPPORTUNITY,
    title="Text has typing slips",
    why="They make a page look careless.",
    fix="Correct them.",
    says="{slip}: “{text}”",
    harm=Harm.SLIGHT,
)
def grammar_errors(prose: Prose) -> Iterator[Hit]:
    return (
        Hit(slip=s.kind.capitalize(), text=s.excerpt)
        for s in prose.slips
        if s.kind not in ACCIDENTS
    )


@TAB.page_rule(
    "pdf_missing_title",
    OPPORTUNITY,
    scope=Scope.DOCUMENT,
    title="PDF has no title",
    why="Its search result gets a file name or a line of its text for a headline.",
    fix="Set the title in the document's properties.",
    says="Its metadata has none.",
)
def pdf_missing_title(pdf: Pdf, indexing: Indexing) -> Iterator[Hit]:
    if not pdf.pdf_title and indexing.indexability_reason is None:
        yield Hit()
