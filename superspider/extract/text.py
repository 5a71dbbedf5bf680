"""Headings and main text as a browser shows them. These functions cut the tree down."""

import re
from copy import deepcopy

from turbohtml import Document, Element, Node, Text

from superspider.extract import accidents
from superspider.extract.content import Overrides, cut_to_content
from superspider.extract.dom import MAX_ITEMS, Page, collapse
from superspider.model.facts.markup import Slip
from superspider.model.facts.page import Heading, Headings
from superspider.model.facts.text import CODE_ENDS, CODE_STARTS, without_code, without_marks

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_UNRENDERED = "script,style,noscript,noembed,noframes,iframe,title,desc,datalist,rp,textarea"
_HIDDEN_BY_NAME = "body :is(.hide,.hidden,.d-none,.is-hidden,.w-condition-invisible)"
_CODE_TAGS = ("pre", "code", "kbd", "samp", "var", "tt", "math")
_CODE = ",".join(_CODE_TAGS)
_HIDING_STYLE = re.compile(
    r"(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*hidden)\b", re.IGNORECASE
)
# The elements at whose edges a browser breaks the text. Any other, a custom one too, is inline.
_INLINE = (
    "span,a,code,"  # The commonest come first, for speed.
    ":not(div,li,p,ul,td,tr,br,h1,h2,h3,h4,h5,h6,dd,dt,dl,ol,pre,address,article,aside,blockquote,"
    "body,button,caption,center,details,dialog,dir,fieldset,figcaption,figure,footer,form,head,"
    "header,hgroup,hr,html,legend,main,menu,nav,optgroup,option,search,section,select,summary,"
    "table,tbody,text,tfoot,th,thead)"
)


def drop_unrendered(document: Document) -> None:
    for title in document.select("a svg > title"):  # It names the icon, and so the link.
        if isinstance(icon := title.parent, Element):
            icon.attrs["data-superspider-titled"] = ""
    document.remove(_UNRENDERED)


def headings_and_main_text(page: Page, overrides: Overrides) -> tuple[Headings, str, list[Slip]]:
    """The main text has a line for each block, and marks around code samples.

    The slips are the accidents of the whole page, found before it is cut down.
    """
    root = page.document.root if page.document else None
    if root is None:
        return Headings(None, 0, None, 0), "", []
    elements = list(page.elements(*_HEADINGS))
    kept = elements[:MAX_ITEMS]
    kept += [e for e in elements[MAX_ITEMS:] if e.tag == "h1"][:1]
    alts = [_alt(element) for element in kept]
    comments = root.xpath("//comment()")
    for comment in comments if isinstance(comments, list) else ():
        if isinstance(comment, Node):
            comment.extract()
    _drop_hidden(root)
    shown, tags = list(map(_shown, kept)), [element.tag for element in elements]
    root.remove("head,[data-superspider-hidden]:not(body)")
    for listing in list(root.iter_elements("pre")):
        listing.strip_tags("span")  # A highlighter's classes say nothing of what a part is for.
    slips = _accidents(root)
    if body := root.select_one("body"):
        cut_to_content(body, overrides)
    _join_inline(root)
    main_h2 = next(map(_shown, root.iter_elements("h2")), None)
    lines, starts = _lines(root, kept)
    outline = tuple(
        Heading(int(e.tag[1]), text, alt, e.source_line, starts.get(place))
        for place, (e, text, alt) in enumerate(zip(kept, shown, alts, strict=True))
    )
    h1, h2 = (next((h.text for h in outline if h.level == level), None) for level in (1, 2))
    h1_length = None if h1 is None else len(h1)
    headings = Headings(
        h1, tags.count("h1"), h2, tags.count("h2"), h1_length, len(tags), main_h2, outline
    )
    return headings, "\n".join(lines), slips


def _accidents(root: Element) -> list[Slip]:
    if not accidents.may_be_in(root.text):
        return []
    whole = deepcopy(root)
    whole.remove(_HIDDEN_BY_NAME)
    _join_inline(whole)
    lines, _ = _lines(whole, [])
    return list(accidents.find(without_code("\n".join(lines))))


def _join_inline(root: Element) -> None:
    """Leave one text for each line that a browser shows, with marks around code samples."""
    for sample in list(root.iter_elements(_CODE_TAGS)):
        if not (isinstance(parent := sample.parent, Element) and parent.closest(_CODE)):
            sample.insert(0, Text(CODE_STARTS))
            sample.append(Text(CODE_ENDS))
    root.strip_tags(_INLINE).normalize()


def _lines(root: Element, headings: list[Element]) -> tuple[list[str], dict[int, int]]:
    """The lines, and the one at which each heading starts. No NUL survives parsing."""
    for place, heading in enumerate(headings):
        heading.insert(0, Text(f"\0{place}"))
    lines: list[str] = []
    starts = {}
    for line in root.stripped_strings:
        if line[0] == "\0":
            starts[int(line[1:])] = len(lines)
        else:
            lines.append(" ".join(line.split()))
    return lines, starts


def _shown(heading: Element) -> str:
    if heading.select_one("*"):
        heading = deepcopy(heading)
        heading.strip_tags(_INLINE)
    heading.normalize()
    return without_marks(collapse(" ".join(heading.strings)))


def _alt(heading: Element) -> str:
    """What stands for the heading's images: alt text, or an icon's label."""
    images = heading.iter_elements(("img", "svg"))
    return collapse(" ".join(i.attr("alt") or i.attr("aria-label") or "" for i in images))


def _drop_hidden(root: Element) -> None:
    """Drop what is hidden inside a heading now. Mark the rest, as it may hold whole headings."""
    for element in root.select(
        "body :is([hidden],[style]):is([hidden],[style*=none i],[style*=hidden i])"
    ):
        hidden = element.attr("hidden") not in (None, "until-found")
        if hidden or _HIDING_STYLE.search(element.attr("style") or ""):
            if element.tag not in _HEADINGS and element.closest(",".join(_HEADINGS)):
                element.extract()
            else:
                element.attrs["data-superspider-hidden"] = ""
