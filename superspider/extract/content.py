"""Find a page's own content, by removing everything that is its template's or its readers'.

Landmarks decide first, then names, then the density of links. Losing real content is worse than
keeping some furniture, since it raises false alarms. So no guess may take most of a page.
"""

import re
from collections import Counter
from collections.abc import Set
from functools import lru_cache
from typing import NamedTuple

from turbohtml import Element, Node

_MAIN = "main,[role=main]"
_ALWAYS = (
    "nav,footer,[role=navigation],[role=contentinfo],dialog:not([open]),select,"
    "button:not(:is(h1,h2,h3,h4,h5,h6) *,[aria-expanded])"
)
_LANDMARKS = (
    "aside,[role=complementary],[role=banner],[role=search],search,[role=dialog],[role=alertdialog],"
    "[role=menu],[role=menubar],[role=toolbar],[aria-modal=true],form,"
    "[role=tablist],[role=alert],"
    "header:not(:is(article,main,section,[role=main]) *)"
)
_NAMED = ":is(div,section,ul,ol,table,td,header,span,a,p,h2,dl):is([class],[id])"
_WORD_EDGE = re.compile(r"(?<=[a-z])(?=[A-Z])|[_\W]+")
_FURNITURE = re.compile(
    r"\b(?:(?:top|main|site|sub|side|mega|mobile)?(?:nav|navbar|navigation|menu)s?|breadcrumbs?"
    r"|(?:site|page)?footer|masthead|(?:site|global|main) header|top ?bar|side ?bar|toolbar"
    r"|cookies?|consent|gdpr|modal|popup|drawer|off ?canvas|newsletter|subscribe|sign ?up|login"
    r"|share|sharing|social|related|recommended|recommendations|upsells?|recently|trending|popular"
    r"|ads?|advert\w*|sponsor\w*|promo|pagination|pager|toc|table of contents|filters?|facets?"
    r"|author (?:bio|box|info|card)|about author|skip|sr only|screen reader\w*|visually ?hidden"
    r"|respond|comment form|signature|noprint|editsection|headerlink|tags|minicart"
    r"|byline|meta|author|actions|cta|floating|dropdown|back to top|read (?:next|more))\b"
)
# Such as has-sidebar, or tag-social on a post: they describe the element's content or state.
_DESCRIBES = re.compile(r"(?:has|with|no|is|tag|category|product[_-](?:tag|cat)|u|js)[-_]|.*[:\[]")
_COMMENTS = re.compile(r"\b(?:comments|comment (?:list|area|section)|commentlist|disqus)\b")
_FORUM = (
    "[itemtype*=DiscussionForumPosting],[itemtype*=QAPage],[itemtype*=Question],"
    ":is(html,body,main):is([class*=forum i],[class*=thread i],"
    "[class*=discussion i],[class*=topic i])"
)
_GUESS_TAKES_AT_MOST = 0.5
_POST_CHARACTERS = 500
"""A page with less than this beside its comments is a discussion."""
_LINK_DENSITY = 0.75
_LISTS_TAKE_AT_MOST = 0.25
_PARAGRAPH, _PROSE = 60, 1500
"""The characters from which a paragraph is prose, and from which a page is."""
_CORE_PROSE, _CORE_TEXT = 0.85, 0.5
"""The shares of the prose, and of all the text, that the core must have."""


class Overrides(NamedTuple):
    """The user's CSS selectors."""

    content: str | None = None
    exclude: str | None = None


def cut_to_content(body: Element, overrides: Overrides) -> None:
    if overrides.exclude:
        body.remove(overrides.exclude)
    if chosen := body.select(overrides.content) if overrides.content else []:
        _keep_only(chosen, body)
        return
    body.remove(_ALWAYS)
    root = _main(body)
    heading = root.select_one("h1") or body.select_one("h1")
    _keep_only([root, heading] if heading else [root], body)
    holders = {heading, *heading.ancestors} if heading else set()
    guesses = root.select(_LANDMARKS)
    comments: list[Element] = []
    for element in root.select(_NAMED):
        if role := _role_by_name(element.attr("class"), element.attr("id")):
            (guesses if role == "furniture" else comments).append(element)
    _remove_comments([each for each in comments if each not in holders], root)
    _remove_minor([each for each in guesses if each not in holders], root)
    _remove_link_lists(root, holders)
    if (core := _core(root)) and not _is_a_discussion(root):
        _keep_only([core, heading] if heading else [core], body)


def _main(body: Element) -> Element:
    """The main landmark, if it holds the content. Some sites put it around a mere banner."""
    if not (mains := body.select(_MAIN)):
        return body
    main = max(mains, key=_length) if len(mains) > 1 else mains[0]
    rest = _length(body) - sum(map(_length, _outermost(body.select("header,aside"))))
    is_trusted = _length(main) >= 0.25 * rest or (main.select_one("h1") and rest < 3000)
    return main if is_trusted else body


def _keep_only(kept: list[Element], body: Element) -> None:
    kept = _outermost(kept)
    around = {parent for each in kept for parent in each.ancestors if isinstance(parent, Element)}
    inside = around | set(kept)
    for parent in around - {body.parent}:
        for child in list(parent.children):
            if child not in inside:
                child.extract()


def _is_a_discussion(root: Element) -> bool:
    html = root.closest("html") or root
    return html.matches(_FORUM) or html.select_one(_FORUM) is not None


def _remove_comments(comments: list[Element], root: Element) -> None:
    """Those under a post. On a forum they are the content."""
    if not comments or _is_a_discussion(root):
        return
    comments = _outermost(comments)
    if _length(root) - sum(map(_length, comments)) >= _POST_CHARACTERS:
        for element in comments:
            _remove(element)


def _remove_minor(guesses: list[Element], root: Element) -> None:
    whole, removed = _length(root) if guesses else 0, []
    for element in guesses:
        length = _length(element)
        if length <= _GUESS_TAKES_AT_MOST * whole or (
            length < 0.9 * whole and _link_length(element) > _LINK_DENSITY * length
        ):
            removed.append(element)
    removed = _outermost(removed)
    if whole > _POST_CHARACTERS and sum(map(_length, removed)) > 0.97 * whole:
        removed.remove(max(removed, key=_length))
    for element in removed:
        _remove(element)


def _remove_link_lists(root: Element, holders: Set[object]) -> None:
    """Menus with no telling name. On a page that is mostly links, they are its listing."""
    lists = [
        (each, length)
        for each in _outermost(root.select("ul:has(a)"))
        if (length := _length(each)) and _link_length(each) > 0.9 * length and each not in holders
    ]
    if lists and sum(length for _, length in lists) < _LISTS_TAKE_AT_MOST * _length(root):
        for each, _ in lists:
            _remove(each)


def _core(root: Element) -> Element | None:
    """On a page of prose, the innermost container that has nearly all of it."""
    prose = [(each, n) for each in root.select("p,pre") if (n := _length(each)) > _PARAGRAPH]
    total = sum(length for _, length in prose)
    if total < _PROSE or total < 0.4 * (whole := _length(root)):
        return None
    directly: Counter[Node] = Counter()
    for paragraph, length in prose:
        directly[paragraph.parent or root] += length
    held: Counter[Node] = Counter()
    for parent, length in directly.items():
        for holder in (parent, *parent.ancestors):
            held[holder] += length
    # Counter keeps its order, and the inner ones of a paragraph's ancestors came first.
    holders = (each for each, length in held.items() if length >= _CORE_PROSE * total)
    for core in holders:
        if core == root or not isinstance(core, Element):
            break
        if _length(core) >= _CORE_TEXT * whole and not _is_one_of_a_series(core, root):
            return core
    return None


def _is_one_of_a_series(core: Element, root: Element) -> bool:
    """Like the first post of a thread, or the longest section of a page."""
    for step in (core, *core.ancestors):
        if step == root or not isinstance(step, Element):
            break
        alike = [
            other
            for other in (*step.previous_siblings, *step.next_siblings)
            if isinstance(other, Element) and _kind_of(other) == _kind_of(step)
        ]
        if _kind_of(step) != ("div", []) and any(_length(e) > 2 * _link_length(e) for e in alike):
            return True
    return False


def _kind_of(element: Element) -> tuple[str, list[str]]:
    return element.tag, (element.attr("class") or "").split()[:1]


@lru_cache(maxsize=20_000)
def _role_by_name(classes: str | None, id: str | None) -> str | None:
    names = [name for name in (*(classes or "").split(), id or "") if not _DESCRIBES.match(name)]
    words = _WORD_EDGE.sub(" ", " x ".join(names)).lower()
    if _FURNITURE.search(words) or "header" in names:
        return "furniture"
    return "comments" if _COMMENTS.search(words) else None


def _outermost(elements: list[Element]) -> list[Element]:
    found = set(elements)
    return [each for each in elements if found.isdisjoint(each.ancestors)]


def _remove(element: Element) -> None:
    """A block still breaks the line that it stood in."""
    if element.tag in ("a", "span"):
        element.extract()
    else:
        element.clear()


def _length(element: Element) -> int:
    return sum(map(len, element.stripped_strings))


def _link_length(element: Element) -> int:
    return sum(map(_length, element.iter_elements("a")))
