"""The JavaScript tab: what can be told without running any."""

from collections.abc import Iterator

from superspider.model.facts.crawl import Url
from superspider.model.facts.markup import Notes, Structure
from superspider.model.facts.page import Content
from superspider.rules.registry import OPPORTUNITY, WARNING, Hit, Scope, Tab
from superspider.rules.repair import Effort, Harm

TAB = Tab(
    "javascript",
    "JavaScript",
    Scope.PAGE,
    "raw_word_count rendered_word_count script_text_percent script_links raw_title rendered_title"
    " console_errors lab_lcp_ms lab_cls render_error script_count app_mount",
)


@TAB.page_rule(
    "needs_rendering",
    WARNING,
    title="Page is an empty shell for a script",
    why="Crawlers that run no scripts see no content. Without --render, nor does this audit.",
    fix="Render the page on the server, or at build time.",
    says="{mount} is empty, and the page has {words} words.",
    effort=Effort.ENGINEERING,
)
def app_shell_not_rendered(structure: Structure, content: Content) -> Iterator[Hit]:
    if structure.script_count and structure.app_mount and content.word_count < 50:
        yield Hit(mount=structure.app_mount, words=content.word_count)


TAB.note_rule(
    "fragment_routing",
    "fragment_routes",
    WARNING,
    "fragment_route",
    # On a page with content of its own, such a fragment only picks a tab or a variant.
    """linked.internal AND NOT EXISTS (
        SELECT 1 FROM content JOIN structure USING (url_id)
        WHERE url_id = linked.id AND app_mount IS NULL
          AND word_count >= iif(linked.id = noted.url_id OR has_home_path(target), 300, 10))
    """,
    version=2,
    title="Link routes by its fragment",
    why="Search engines drop what follows the #, so all such views are one URL to them.",
    fix="Route by path, with the History API.",
    says="Line {line} links to #{text}",
    effort=Effort.ENGINEERING,
)


@TAB.page_rule(
    "obsolete_ajax_scheme",
    OPPORTUNITY,
    harm=Harm.SLIGHT,
    version=2,
    title="Page uses the retired AJAX crawling scheme",
    why="Google no longer fetches the snapshots that it points to.",
    fix="Serve the content at the page's own URL, and remove the tag.",
    says="It has {sign}.",
)
def obsolete_ajax_scheme(url: Url, notes: Notes) -> Iterator[Hit]:
    if "_escaped_fragment_" in url.address:
        yield Hit(sign="_escaped_fragment_ in its URL")
    yield from (
        Hit(sign=f"a fragment tag at line {n.line}")
        for n in notes.notes
        if n.kind == "fragment_meta"
    )


@TAB.page_rule(
    "render_blocking",
    OPPORTUNITY,
    title="Script blocks rendering",
    why="The browser shows nothing until it has fetched and run the script.",
    fix="Add defer to it, or async if nothing depends on it.",
    says="Line {line} loads {target}",
    harm=Harm.SLIGHT,
    folds_into=("pagespeed_render_blocking_insight",),
)
def script_blocks_rendering(structure: Structure) -> Iterator[Hit]:
    return (Hit(line=script.line, target=script.target) for script in structure.blocking_scripts)
