import random

import pytest

from tests.serving import page

pytestmark = pytest.mark.in_process


def essay(rng):
    return [f"w{rng.randrange(5000)}" for _ in range(600)]


def edited(rng, words):
    """One word in a hundred is another."""
    places = set(rng.sample(range(len(words)), len(words) // 100))
    return [f"x{rng.random()}" if at in places else word for at, word in enumerate(words)]


def crawl(serve, crawler, texts):
    routes = {path: page(body=" ".join(words)) for path, words in texts.items()}
    return crawler.crawl(serve({"/": page(*routes), **routes}), "--max-urls-per-pattern", 0)


def test_recall_and_precision_on_pages_that_differ_in_one_word_of_a_hundred(serve, crawler):
    rng, texts = random.Random(1), {}
    for number in range(200):
        texts[f"/a{number}"] = words = essay(rng)
        texts[f"/b{number}"] = edited(rng, words)
        texts[f"/half{number}"] = words[:300] + essay(rng)[:300]
    result = crawl(serve, crawler, texts)
    found = [result[f"/a{n}"]["closest_match"] == f"{result.origin}/b{n}" for n in range(200)]
    assert sum(found) >= 196
    assert not any(result[f"/half{n}"]["near_duplicates"] for n in range(200))
    assert result["/a0"]["closest_similarity"] == pytest.approx(94.2, abs=1)


def test_many_pages_that_are_all_alike_make_one_cluster(serve, crawler):
    words = essay(random.Random(2))
    result = crawl(serve, crawler, {f"/p{n}": [*words, f"own{n}"] for n in range(500)})
    assert {result[f"/p{n}"]["near_duplicates"] for n in range(500)} == {499}
