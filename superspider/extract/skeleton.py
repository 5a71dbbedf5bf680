"""A page's skeleton: the containers and classes that its template gives it, whatever its text."""

import re
from functools import lru_cache

from turbohtml import Element

from superspider.extract.dom import Page

_CONTAINERS = frozenset("div main article section aside header footer nav form table".split())
_LEAVES = frozenset("aside footer nav form table".split())
_DEEPEST, _MOST_PARTS, _MOST_CHILDREN = 7, 60, 30
_STATE = re.compile(
    r"\d|(?:^|[-_])(?:active|current|open|selected|odd|even|first|last|has|is|no)(?:$|[-_])"
)


@lru_cache(maxsize=10_000)
def stable_names(written: str | None) -> tuple[str, ...]:
    """The classes or the id, less those that tell of one page or of a state."""
    return tuple(name[:40] for name in (written or "").split()[:40] if not _STATE.search(name))


def skeleton(page: Page) -> str:
    """Its parts, sorted and with spaces between. Those that start with a dot are the body's."""
    body = page.select_one("body")
    if body is None:
        return ""
    parts = {f".{name}" for name in stable_names(body.attr("class"))}
    level, most = [("", body)], len(parts) + _MOST_PARTS
    for _ in range(_DEEPEST):
        below = []
        for parent_name, parent in level:
            for _, child in zip(range(2 * _MOST_CHILDREN), parent.children, strict=False):
                if isinstance(child, Element) and child.tag in _CONTAINERS and len(parts) < most:
                    name = ".".join((child.tag, *stable_names(child.attr("class"))[:1]))
                    part = f"{parent_name}>{name}"
                    if (part not in parts or name == child.tag) and not _is_leaf(child, name):
                        below.append((name, child))
                    parts.add(part)
        level = below[:_MOST_CHILDREN]
    return " ".join(sorted(parts))


def _is_leaf(element: Element, name: str) -> bool:
    """What is inside is a menu, or is the author's writing and not the template's."""
    return element.tag in _LEAVES or name == "section" or element.matches(":has(> p ~ p)")
