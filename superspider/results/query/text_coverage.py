"""How much of a page's text a plain fetch gets."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from superspider.model.facts.browser import Console, RenderAttempt, Rendering
from superspider.model.facts.markup import Structure
from superspider.model.facts.page import Content
from superspider.model.facts.registry import Facts
from superspider.model.facts.text import unpack, words
from superspider.store import tables
from superspider.store.file import CrawlFile

Strategy = Literal["static", "rendered", "union"]
_ENOUGH = 0.9
_SHELL_WORDS = 50


def is_a_shell(facts: Facts) -> bool:
    structure, content = facts.get(Structure), facts.get(Content)
    if structure is None or content is None or not structure.script_count:
        return False
    return content.word_count < (_SHELL_WORDS if structure.app_mount else 1)


@dataclass(frozen=True)
class TextCoverage:
    static: Counter[str]
    rendered: Counter[str] | None
    gap: str | None
    """Why there is no rendered text."""
    is_shell: bool
    has_scripts: bool

    @property
    def union(self) -> Counter[str] | None:
        return None if self.rendered is None else self.static | self.rendered

    @property
    def share(self) -> float | None:
        """Of the browser's words, those that the plain fetch has."""
        if not self.rendered:
            return None
        return round((self.static & self.rendered).total() / self.rendered.total(), 3)

    @property
    def render_required(self) -> bool | None:
        if self.share is not None:
            return self.share < _ENOUGH
        return self.is_shell or (None if self.has_scripts else False)

    @property
    def render_loses_content(self) -> bool | None:
        if self.rendered is None:
            return None
        return (self.static & self.rendered).total() < _ENOUGH * self.static.total() - 10

    @property
    def strategy(self) -> Strategy:
        if not self.render_required:
            return "static"
        return "union" if self.render_loses_content else "rendered"


def text_coverage(file: CrawlFile, url_id: int) -> TextCoverage | None:
    """None if the page's text was not read."""
    kinds = (Structure, Content, Rendering, RenderAttempt)
    facts = Facts(*filter(None, (tables.load(file.db, kind, url_id) for kind in kinds)))
    if (content := facts.get(Content)) is None:
        return None

    def counted(text_hash: str) -> Counter[str]:
        packed = file.scalar("SELECT body FROM texts WHERE hash = ?", text_hash)
        return Counter(words(unpack(packed).casefold()) if packed else ())

    rendering, attempt = facts.get(Rendering), facts.get(RenderAttempt)
    # The console has a gap whenever the browser was absent, failed, or lacked one of the scripts.
    sql = "SELECT reason FROM gaps JOIN urls USING (profile_id) WHERE id = ? AND fact = ?"
    gap = file.scalar(sql, url_id, tables.TABLES[Console].name)
    if attempt and attempt.render_error:
        gap = f"in the browser, {attempt.render_error}"
    effective = counted(content.text_hash)
    return TextCoverage(
        counted(rendering.raw_text_hash) if rendering else effective,
        effective if rendering and not gap else None,
        gap or (None if rendering else "it was not rendered"),
        is_a_shell(facts),
        bool(facts[Structure].script_count),
    )
