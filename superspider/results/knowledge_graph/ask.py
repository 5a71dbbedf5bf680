"""The passages that fit a question: by full-text search, widened along links."""

import json
import re
from collections import Counter, defaultdict
from dataclasses import asdict, dataclass
from math import log
from typing import Any

from superspider.model.errors import InputError
from superspider.model.facts.text import spaced
from superspider.results.knowledge_graph.store import SiteGraph

BUDGET = 2000
LEAST_BUDGET = 50
MAX_QUESTION = 2000
NOTHING = "Nothing in this crawl fits the question."
_CHARACTERS_A_TOKEN = 4
_CANDIDATES = 300
_SEEDS = 5
_FROM_A_LINK = 0.1
_PASSAGES_A_PAGE = 2
_LEAST_MATCH = 0.4
"""Of the question's words, weighed by rarity, the share that some passage must have."""
_FILLERS = frozenset(
    """a an and are as at be by can could do does did for from get has have how i if in into is it
    its me my of on one or our should so that the their there this to was we what when where which
    who why will with would you your""".split()
)


@dataclass(frozen=True)
class Passage:
    url: str
    title: str | None
    heading: str
    text: str
    score: float


@dataclass(frozen=True)
class Context:
    question: str
    passages: list[Passage]
    tokens: int
    """Estimated, citations included."""
    message: str | None = None

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


class ContextAssembler:
    def __init__(self, graph: SiteGraph) -> None:
        self._db = graph.db

    def assemble(self, question: str, budget: int = BUDGET) -> Context:
        """The best passages that fit into this many tokens, the best first."""
        if len(question) > MAX_QUESTION or not question.strip():
            raise InputError(f"Ask a question of up to {MAX_QUESTION:,} characters.")
        if budget < LEAST_BUDGET:
            raise InputError(f"The budget must be {LEAST_BUDGET} tokens or more.")
        question = question.encode(errors="replace").decode()
        passages: list[Passage] = []
        room = budget
        for passage_id, score in self._ranked(_terms(question)):
            url, title, heading, text = self._read(passage_id)
            cost = _tokens(url + heading + text)
            while not passages and cost > room and text:
                text = text[: len(text) * 3 // 4]
                cost = _tokens(url + heading + text)
            if cost > room or not text:
                break
            room -= cost
            passages.append(Passage(url, title, heading, text, round(score, 2)))
        return Context(question, passages, budget - room, None if passages else NOTHING)

    def _ranked(self, terms: list[str]) -> list[tuple[int, float]]:
        """Each page's best passage comes before any page's second."""
        hits = self._db.execute(
            "SELECT id, page, score FROM (SELECT rowid AS id, -bm25(search, 3, 3, 1) AS score"
            " FROM search WHERE search MATCH ? ORDER BY score DESC LIMIT ?)"
            " JOIN passages USING (id) ORDER BY score DESC, id",
            (" OR ".join(terms) or '""', _CANDIDATES),
        ).fetchall()
        if not hits or not self._is_answered(terms, [hit[0] for hit in hits]):
            return []
        pages = defaultdict(list)
        for passage_id, page, score in hits:
            pages[page].append((passage_id, score))
        worth = {
            page: sum(
                score * weight for (_, score), weight in zip(found, (1, 0.1, 0.05), strict=False)
            )
            for page, found in pages.items()
        }
        worth = self._widened(worth)
        order = sorted(worth, key=worth.__getitem__, reverse=True)
        order = [page for page in order if worth[page] >= worth[order[0]] / 2][:8]
        return [
            (pages[page][place][0], worth[page] if not place else pages[page][place][1])
            for place in range(_PASSAGES_A_PAGE)
            for page in order
            if place < len(pages[page])
        ]

    def _widened(self, worth: dict[int, float]) -> dict[int, float]:
        """A page gains from the best pages that link to it, the less the more links they have."""
        gains: dict[int, float] = defaultdict(float)
        for seed in sorted(worth, key=worth.__getitem__, reverse=True)[:_SEEDS]:
            sql = "SELECT target FROM edges WHERE source = ? AND kind = 'LINKS_TO'"
            targets = [target for (target,) in self._db.execute(sql, (seed,))]
            for target in targets:
                gains[target] += _FROM_A_LINK * worth[seed] / log(len(targets) + 2)
        return {page: value + gains[page] for page, value in worth.items()}

    def _is_answered(self, terms: list[str], candidates: list[int]) -> bool:
        [(total,)] = self._db.execute("SELECT max(id) FROM passages")
        matched: Counter[int] = Counter()
        whole = 0.0
        for term in terms:
            ids = {i for (i,) in self._db.execute("SELECT rowid FROM search(?)", (term,))}
            whole += (weight := log(1 + (total + 1) / (len(ids) + 1)))
            matched.update(dict.fromkeys(ids.intersection(candidates), weight))
        return max(matched.values()) >= _LEAST_MATCH * whole

    def _read(self, passage_id: int) -> tuple[str, str | None, str, str]:
        page, section, text = self._db.execute(
            "SELECT p.properties, s.properties, substr(s.text, start + 1, length) FROM passages"
            " JOIN nodes AS p ON p.id = page JOIN nodes AS s ON s.id = section"
            " WHERE passages.id = ?",
            (passage_id,),
        ).fetchone()
        page, section = json.loads(page), json.loads(section)
        return page["url"], page["title"], section["heading"] or page["title"] or "", text


def _terms(question: str) -> list[str]:
    """Each in quotes, so that none is an operator."""
    found = re.split(r"""[\s"?!,;:()*^+{}\x00-\x1f]+""", spaced(question.lower()))
    found = [re.sub(r"['’]s$", "", word).strip(".'’-") for word in found]
    found = [word for word in dict.fromkeys(found) if any(map(str.isalnum, word))]
    return [f'"{word}"' for word in [w for w in found if w not in _FILLERS] or found][:40]


def _tokens(text: str) -> int:
    return len(text.encode()) // _CHARACTERS_A_TOKEN + 1
