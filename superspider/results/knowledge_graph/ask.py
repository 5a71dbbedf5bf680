"""The passages that fit a question: by full-text search, widened along links."""

import json
from collections import Counter, defaultdict
from dataclasses import asdict, dataclass
from math import log
from typing import Any

from superspider.model.errors import InputError
from superspider.results.knowledge_graph.question import Term, terms_of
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
_OF_A_SYNONYM = 0.6
_OF_FRAMING = 0.3
_OF_A_LACKING_WORD = 0.4
_OF_A_HIDDEN_PAGE = 0.3
"""A page that cannot be indexed is seldom the one that the site means to be read."""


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
        for passage_id, score in self._ranked(terms_of(question)):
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

    def _scores(self, terms: list[Term]) -> dict[int, float]:
        """BM25 adds up over words, so each kind of word can have its own weight."""
        kinds = {
            1.0: [term.word for term in terms if not term.is_framing],
            _OF_FRAMING: [term.word for term in terms if term.is_framing],
            _OF_A_SYNONYM: [other for term in terms for other in term.synonyms],
        }
        scores: dict[int, float] = defaultdict(float)
        for weight, words in kinds.items():
            for passage_id, score in self._db.execute(
                "SELECT rowid, -bm25(search, 3, 3, 1) AS score FROM search WHERE search MATCH ?"
                " ORDER BY score DESC LIMIT ?",
                (" OR ".join(words) or '""', _CANDIDATES),
            ):
                scores[passage_id] += weight * score
        return scores

    def _ranked(self, terms: list[Term]) -> list[tuple[int, float]]:
        """Each page's best passage comes before any page's second."""
        scores = self._scores(terms)
        if not scores or not self._is_answered(terms, list(scores)):
            return []
        places = self._db.execute(
            "SELECT passages.id, page, json_extract(properties, '$.indexability') = 'non_indexable'"
            " FROM json_each(?) CROSS JOIN passages ON passages.id = value"
            " JOIN nodes ON nodes.id = page",
            (json.dumps(list(scores)),),
        )
        hits = sorted(
            (
                (i, page, scores[i] * (_OF_A_HIDDEN_PAGE if hidden else 1))
                for i, page, hidden in places
            ),
            key=lambda hit: (-hit[2], hit[0]),
        )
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

    def _is_answered(self, terms: list[Term], candidates: list[int]) -> bool:
        """Whether some passage has enough of the question's subjects."""
        [(total,)] = self._db.execute("SELECT max(id) FROM passages")
        subjects = [term.any_form for term in terms if not term.is_framing]
        matched: Counter[int] = Counter()
        whole = 0.0
        for forms in subjects:
            ids = {i for (i,) in self._db.execute("SELECT rowid FROM search(?)", (forms,))}
            # A word that the site lacks says less than one that it has: it may have another name.
            weight = log(1 + (total + 1) / (len(ids) + 1)) * (1 if ids else _OF_A_LACKING_WORD)
            whole += weight
            matched.update(dict.fromkeys(ids.intersection(candidates), weight))
        return max(matched.values(), default=0) >= _LEAST_MATCH * whole > 0

    def _read(self, passage_id: int) -> tuple[str, str | None, str, str]:
        page, section, text = self._db.execute(
            "SELECT p.properties, s.properties, substr(s.text, start + 1, length) FROM passages"
            " JOIN nodes AS p ON p.id = page JOIN nodes AS s ON s.id = section"
            " WHERE passages.id = ?",
            (passage_id,),
        ).fetchone()
        page, section = json.loads(page), json.loads(section)
        return page["url"], page["title"], section["heading"] or page["title"] or "", text


def _tokens(text: str) -> int:
    return len(text.encode()) // _CHARACTERS_A_TOKEN + 1
