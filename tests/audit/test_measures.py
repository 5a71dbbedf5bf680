import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from superspider.audit.analysis.carbon import grams, rating
from superspider.audit.analysis.pagerank import PageRank
from superspider.extract.prose import syllables
from superspider.inputs.config.model import Config
from superspider.inputs.files.word_list import read_word_list
from superspider.model.errors import InputError
from superspider.model.facts.markup import Prose, Readability
from tests.reading import read
from tests.serving import page, redirect


@given(st.sets(st.tuples(st.integers(0, 7), st.integers(0, 7)), min_size=1))
def test_pagerank_solves_its_linear_system(edges):
    ranks = PageRank(np.ones(8, bool))
    ranks.add(*np.array(sorted(edges)).T)
    moves = np.zeros((8, 8))
    for source, target in edges:
        moves[target, source] = 1
    moves[:, moves.sum(axis=0) == 0] = 1
    exact = np.linalg.solve(np.eye(8) - 0.85 * moves / moves.sum(axis=0), np.full(8, 0.15 / 8))
    assert ranks.solve() == pytest.approx(exact, abs=1e-8)


def test_the_shortest_path_and_the_rank_pass_through_redirects(serve, crawler):
    routes = {
        "/": page("/long", "/old"),
        "/long": page("/longer"),
        "/longer": page("/goal"),
        "/old": redirect("/short"),
        "/short": page("/goal"),
        "/goal": page(),
    }
    result = crawler.crawl(serve(routes))
    paths = {row["address"]: row["path"] for row in result.report("crawl_paths")}
    expected = [result.origin + path for path in ("/", "/old", "/short", "/goal")]
    assert paths[expected[-1]] == expected
    assert result["/short"]["pagerank"] == result["/long"]["pagerank"] < result["/goal"]["pagerank"]


@pytest.mark.parametrize(("green", "emitted", "band"), [(False, 0.1482, "C"), (True, 0.12103, "B")])
def test_carbon_for_a_million_bytes(green, emitted, band):
    assert grams(1_000_000, Config(green_hosting=green)) == pytest.approx(emitted)
    assert rating(emitted) == band


def test_flesch_ease_by_hand():
    text = "<html lang=en><p>" + "The yellow cat sat on a little mat by me. " * 10
    assert read(Readability, text) == Readability(
        round(206.835 - 10.15 - 84.6 * 1.2, 1), "very easy"
    )
    assert read(Prose, text).words_per_sentence == 10


@pytest.mark.parametrize(
    ("word", "count"),
    {"the": 1, "makes": 1, "walked": 1, "wanted": 2, "table": 2, "banana": 3}.items(),
)
def test_syllables(word, count):
    assert syllables(word) == count


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_plain_word_list(tmp_path, encoding):
    (path := tmp_path / "words.txt").write_text("Tea\r\n\r\ncafe\u0301 \r\n", encoding=encoding)
    knows = read_word_list(path).knows
    assert [knows(word) for word in ("tea", "Café", "tea's", "tee")] == [True, True, True, False]


def test_a_hunspell_dictionary(tmp_path):
    (dictionary := tmp_path / "en_GB.dic").write_text("1\nkettle/S\n")
    with pytest.raises(InputError, match=r"\.aff"):
        read_word_list(dictionary)
    (tmp_path / "en_GB.aff").write_text("SET UTF-8\nSFX S Y 1\nSFX S 0 s .\n")
    words = read_word_list(dictionary)
    assert (words.knows("Kettles"), words.knows("kettled"), words.language) == (True, False, "en")
