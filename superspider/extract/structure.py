"""The shape of the tree, its scripts, and the elements that rules point at."""

import re
from bisect import bisect_left
from collections import Counter
from urllib.parse import unquote

from turbohtml import Element

from superspider.extract.dom import MAX_ITEMS, Page, collapse
from superspider.extract.images import has_fallback
from superspider.model.facts.markup import Note, Notes, Structure
from superspider.model.urls.address import join

BROWSER_DEPTH = 512
_USUAL_DEPTH = 31
_MAX_IDS = 50_000
_MOUNTS = "#root,#app,#__next,#__nuxt,#___gatsby,#svelte,app-root,[data-reactroot],[ng-app]"
_MEDIA = ":is(img,video,audio,iframe,canvas,embed,object,svg,form):not(:is(nav,header,footer) *)"
_BLOCKING = "head > script[src]:not([src=''],[async],[defer],[nomodule],[type=module i])"
_PLUGIN = re.compile(
    r"shockwave|silverlight|x-java|\.(?:swf|xap|class|dcr)\b|^clsid:", re.IGNORECASE
)
_STRING = re.compile(r""""(?:[^"\\]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?""")
_TAG_ID = re.compile(r"""["'=]((?:G-[A-Z0-9]{6,12}|GTM-[A-Z0-9]{4,10}|UA-\d{4,10}-\d{1,4}))\b""")


def read(page: Page) -> Structure:
    scripts = [e for e in page.elements("script") if _runs(e)]
    inline = [script.text for script in scripts]
    viewports = tuple(collapse(e.attr("content") or "") for e in page.metas("viewport")[:10])
    bases = [e for e in page.elements("base") if e.attr("href") is not None]
    mount = next(
        (e for e in page.select(_MOUNTS) if not e.select_one("*") and not e.text.strip()), None
    )
    crowded = page.select_one("body :nth-child(61)")
    _note_elements(page, bases)
    count = page.document.xpath("count(//*)") if page.document else 0
    return Structure(
        element_count=int(count) if isinstance(count, float) else 0,
        dom_depth=_depth(page),
        base_href=bases[0].attr("href") if bases else None,
        script_count=len(scripts),
        inline_script_bytes=sum(len(text.encode()) for text in inline),
        stylesheet_count=sum("stylesheet" in rels for rels, _ in page.link_elements),
        frame_count=sum(1 for _ in page.elements("iframe", "frame")),
        app_mount=_named(mount) if mount else None,
        viewport=viewports[0] if viewports else None,
        generator=next((e.attr("content") for e in page.metas("generator")), None),
        analytics_ids=_analytics_ids(page, scripts, inline),
        viewports=viewports,
        has_media=page.select_one(_MEDIA) is not None,
        crowded_line=(crowded.source_line or 0) if crowded else None,
        blocking_scripts=_blocking(page),
    )


def _named(element: Element) -> str:
    return f"#{element.attr('id')}" if element.attr("id") else f"<{element.tag}>"


def fragment_targets(page: Page) -> tuple[str, ...]:
    elements = page.select("[id]")
    ids = Counter(element.attr("id") or "" for element in elements)
    if len(ids) < len(elements):
        for name, line in {e.attr("id") or "": e.source_line for e in elements}.items():
            if name and ids[name] > 1:
                page.note("duplicate_id", line, name)
    names = (element.attr("name") or "" for element in page.select("a[name]"))
    return tuple({**ids, **dict.fromkeys(names)})


def notes(page: Page, ids: tuple[str, ...]) -> Notes:
    """A link to a part of its own page is settled here, and a repeated one is kept once."""
    own = frozenset(ids)
    kept: dict[object, Note] = {}
    for place, note in enumerate(page.notes):
        if note.kind != "fragment":
            kept[place] = note
        elif note.target != page.address or own.isdisjoint((note.text, unquote(note.text))):
            kept.setdefault((note.target, note.text), note)
    return Notes(tuple(kept.values()), ids[:_MAX_IDS])


def _runs(script: Element) -> bool:
    kind = (script.attr("type") or "").strip().lower()
    return kind in ("", "module") or "script" in kind


def _depth(page: Page) -> int:
    document = page.document
    if document is None:
        return 0

    def is_below_all(level: int) -> bool:
        return not document.xpath("/*" * level)

    levels = range(1, BROWSER_DEPTH + 1)
    depth = bisect_left(levels, True, hi=_USUAL_DEPTH, key=is_below_all)
    return depth if depth < _USUAL_DEPTH else bisect_left(levels, True, depth, key=is_below_all)


def _note_elements(page: Page, bases: list[Element]) -> None:
    for place, base in enumerate(bases):
        href = base.attr("href") or ""
        if join(page.address, href) is None:
            page.note("invalid_base", base, href)
        if place and href != bases[0].attr("href"):
            page.note("another_base", base, href)
    for element in page.elements("applet", "object", "embed", "picture", "img"):
        if element.tag == "picture":
            if not element.select_one("img") and not has_fallback(element):
                page.note("picture_without_img", element)
        elif element.tag == "img":
            if usemap := element.attr("usemap"):
                page.note("image_map", element, usemap)
        elif not element.closest("audio,video") and _needs_plugin(element):
            page.note("plugin", element, element.tag)
    for element in page.select("[data-nosnippet]"):
        page.note("data_nosnippet", element, element.tag)
    for element in page.metas("fragment"):
        page.note("fragment_meta", element, element.attr("content") or "")


def _needs_plugin(element: Element) -> bool:
    signs = (element.attr(name) or "" for name in ("type", "src", "data", "classid"))
    return element.tag == "applet" or any(map(_PLUGIN.search, signs))


def _blocking(page: Page) -> tuple[Note, ...]:
    return tuple(
        Note("blocking_script", script.source_line, "", address)
        for script in page.select(_BLOCKING)[:MAX_ITEMS]
        if _runs(script) and (address := page.follow(script.attr("src") or ""))
    )


def _containers(code: str) -> set[str]:
    """A framework's copy of the page has the snippet in one long string, and loads nothing."""
    short = (literal for literal in _STRING.findall(code) if len(literal) < 200)
    return {name for name in _TAG_ID.findall(" ".join(short)) if name.startswith("GTM-")}


def _analytics_ids(page: Page, scripts: list[Element], inline: list[str]) -> tuple[str, ...]:
    found: set[str] = set()
    # Apart, since a container's snippet adds the script that loads it.
    loaded: set[tuple[str, bool]] = set()
    for script, text in zip(scripts, inline, strict=True):
        code = script.attr("src") or text
        if "gtag" in code or "GTM-" in code or "UA-" in code:
            ids = set(_TAG_ID.findall(code))
            found |= ids
            containers = _containers(code) if "gtm.js" in code else set()
            for name in sorted(ids if script.attr("src") else containers):
                if (way := (name, bool(script.attr("src")))) in loaded:
                    page.note("tag_repeated", script, name)
                loaded.add(way)
    return tuple(sorted(found))
