"""Where one content page speaks of another's subject, and does not link to it."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from superspider.model.facts.text import STAND_IN, unpack_prose
from superspider.model.urls.address import path_of
from superspider.model.urls.sections import is_kept_out_on_purpose
from superspider.results.query.rows import Row
from superspider.results.query.urls import JOINS
from superspider.rules.registry import PAGES
from superspider.store.file import CrawlFile

MOST_PAGES = 5000
_FEWEST_WORDS = 40
_MOST_LINKED = 0.2
"""A page with more of its words in links is a list of other pages."""
_FROM_A_PAGE, _TO_A_PAGE = 3, 5
_LONGEST_PHRASE = 6
_SENTENCE_WORDS = range(6, 70)
_WORD = re.compile(r"\w+(?:['’-]\w+)*")
_SENTENCE = re.compile(r"[^.!?。\n]++(?:[.!?](?!\s|$)[^.!?。\n]*+)*+[.!?。]")
_LISTING = re.compile(r"/(?:category|categories|product-category|collections)/[^/]*/?$")
_SMALL_WORDS = frozenset(
    """about after all and any are best but can for from has have how its more new not one our out
    than that the their them then these they this was what when which who why will with you
    your""".split()
)
Phrase = tuple[str, ...]


@dataclass(eq=False)
class _Page:
    id: int
    address: str
    subject: str
    inlinks: int
    related: dict[str, float]
    """By address: the pages that embeddings found alike, and that it does not link to."""
    sentences: list[str]
    linked: set[int] = field(default_factory=set)
    anchors: str = ""


def link_suggestions(file: CrawlFile) -> Iterator[Row]:
    """Those for the pages with the fewest inlinks come first."""
    pages = list(_content_pages(file))
    repeats = Counter(sentence for page in pages for sentence in set(page.sentences))
    spread = Counter(word for page in pages for word in set(_words(" ".join(page.sentences))))
    common = {word for word, n in spread.items() if n > max(len(pages) / 3, 3)} | _SMALL_WORDS
    subjects = _subjects(pages, common)
    by_address = {page.address: page for page in pages}
    taken: Counter[_Page] = Counter()
    rows = []
    for page in pages:
        own = [sentence for sentence in page.sentences if repeats[sentence] < 3]
        found = _mentions(page, own, subjects)
        for target in filter(None, map(by_address.get, page.related)):
            if target not in found:
                found[target] = _nearest_words(own, target, common)
        wanted = [t for t in found if t.id not in page.linked and taken[t] < _TO_A_PAGE]
        for target in sorted(wanted, key=lambda t: -len(found[t][0].split()))[:_FROM_A_PAGE]:
            taken[target] += 1
            rows.append(
                {
                    "source": page.address,
                    "target": target.address,
                    "similarity": page.related.get(target.address),
                    "words": found[target][0] or None,
                    "sentence": found[target][1] or None,
                    "target_inlinks": target.inlinks,
                }
            )
    return iter(sorted(rows, key=lambda row: (row["target_inlinks"], row["target"], row["source"])))


def _content_pages(file: CrawlFile) -> Iterator[_Page]:
    """The strongest first. No listing, archive, legal page or later page of a series."""
    rows = file.db.execute(
        f"""
        SELECT urls.id, address, coalesce(h1, title.title, ''), coalesce(unique_inlinks, 0),
            unlinked, word_count, text_hash
        FROM urls {JOINS} WHERE {PAGES} AND indexability = 'indexable' AND {file.within()}
        AND (word_count >= {_FEWEST_WORDS} OR word_count > 0 AND unlinked NOT NULL)
        AND NOT is_home(address) AND NOT has_page_number(address)
        ORDER BY link_score DESC, address LIMIT {MOST_PAGES}
        """
    ).fetchall()
    links = """
        SELECT coalesce(final_id, target_id), iif(position = 'content', anchor, '') FROM links
        LEFT JOIN endings ON url_id = target_id WHERE source_id = ? AND kind = 'link'
    """
    for url_id, address, subject, inlinks, unlinked, word_count, text_hash in rows:
        if is_kept_out_on_purpose(address) or _LISTING.search(path_of(address)):
            continue
        own = file.db.execute(links, (url_id,)).fetchall()
        anchors = "\n".join(anchor for _, anchor in own if anchor)
        if len(anchors.split()) > _MOST_LINKED * word_count:
            continue
        text = unpack_prose(file.scalar("SELECT body FROM texts WHERE hash = ?", text_hash))
        sentences = [
            sentence.strip()
            for sentence in _SENTENCE.findall(text)
            if sentence.count(" ") + 1 in _SENTENCE_WORDS and STAND_IN not in sentence
        ]
        related = dict(json.loads(unlinked or "[]"))
        linked = {url_id, *(target for target, _ in own)}
        yield _Page(url_id, address, subject, inlinks, related, sentences, linked, anchors.lower())


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def _subjects(pages: list[_Page], common: set[str]) -> dict[str, dict[Phrase, _Page]]:
    """By their first word: the runs of a main heading's words that no other heading has."""
    owners: dict[Phrase, set[_Page]] = defaultdict(set)
    for page in pages:
        words = _words(page.subject)
        for start, first in enumerate(words):
            for end in range(start + 1, min(start + _LONGEST_PHRASE, len(words)) + 1):
                telling = [w for w in words[start:end] if w not in common and len(w) > 2]
                is_whole = end - start == len(words) and (len(words) > 1 or len(first) > 5)
                has_ends = first in telling and words[end - 1] in telling
                if (is_whole and telling) or (has_ends and len(telling) > 1):
                    owners[tuple(words[start:end])].add(page)
    subjects: dict[str, dict[Phrase, _Page]] = defaultdict(dict)
    for phrase, holders in sorted(owners.items(), key=lambda each: -len(each[0])):
        if len(holders) == 1:
            subjects[phrase[0]][phrase] = holders.pop()
    return subjects


def _mentions(
    page: _Page, sentences: list[str], subjects: dict[str, dict[Phrase, _Page]]
) -> dict[_Page, tuple[str, str]]:
    """For each page that it mentions: the words, and their sentence."""
    found: dict[_Page, tuple[str, str]] = {}
    for sentence in sentences:
        spans = list(_WORD.finditer(sentence))
        words = [span[0].lower() for span in spans]
        for start in (place for place, word in enumerate(words) if word in subjects):
            phrases = (tuple(words[start:end]) for end in range(start + _LONGEST_PHRASE, start, -1))
            if phrase := next((each for each in phrases if each in subjects[words[start]]), None):
                text = sentence[spans[start].start() : spans[start + len(phrase) - 1].end()]
                target = subjects[words[start]][phrase]
                is_longer = len(text) > len(found.get(target, ("",))[0])
                # A heading such as UPDATE names a command, and not the everyday word.
                is_namesake = len(phrase) == 1 and target.subject.isupper() and not text.isupper()
                if is_longer and not is_namesake and text.lower() not in page.anchors:
                    found[target] = text, sentence
    return found


def _nearest_words(sentences: list[str], target: _Page, common: set[str]) -> tuple[str, str]:
    """The longest word of the target's heading that a sentence has, if any does."""
    wanted = {word for word in _words(target.subject) if word not in common and len(word) > 3}
    found = ((w, s) for s in sentences for w in _WORD.findall(s) if w.lower() in wanted)
    return max(found, key=lambda each: len(each[0]), default=("", ""))
