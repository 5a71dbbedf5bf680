import json
import os

import pytest

import superspider
from superspider.providers.embeddings import local_model
from superspider.providers.prose import grounded_in
from superspider.providers.service import Gap
from tests.serving import page


def test_local_embeddings_tell_a_paraphrase_from_an_unrelated_page(crawler, serve):
    try:
        local_model(download=False)
    except Gap:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("scripts/test downloads the model")
    texts = {
        "/brew": "Let green tea steep for two minutes in water that is hot but not boiling.",
        "/steep": "Brew your green tea briefly, and keep the kettle below the boil.",
        "/tax": "Companies must file their annual corporation tax return within twelve months.",
    }
    pages = {path: page(title=None, body=text) for path, text in texts.items()}
    server = serve({"/": page(*pages, body="Welcome"), **pages})
    site = crawler.crawl(server, "--embeddings", "local", "--no-external")
    assert site["/brew"]["most_similar_page"] == site["/steep"]["address"]
    assert site["/brew"]["semantic_similarity"] > 0.6 > 0.3 > site["/tax"]["semantic_similarity"]
    assert {row["source"].rpartition("/")[2] for row in site.report("link_suggestions")} == {
        "brew",
        "steep",
    }


@pytest.mark.parametrize(
    "change", [{"intent": "ignore this"}, {"language_confidence": 7}, {"sentiment": None}]
)
def test_a_reply_that_was_not_asked_for_is_refused(stored, services, change):
    said = {
        "intent": "commercial",
        "sentiment": "neutral",
        "language": "en",
        "language_confidence": 1,
    }
    services.said = said | change
    summary = superspider.enrich(stored, llm="ollama", llm_max_calls=1)
    assert [row["state"] for row in summary.providers] == ["over_cap", "failed"]
    [(_, request)] = services.asked
    assert [message["role"] for message in request["messages"]] == ["system", "user"]


def test_narration_keeps_only_what_the_plan_bears_out(stored, server, services, crawler):
    kept = "Start with item 1 <b>today."
    services.said = {"sentences": [kept, "You lose 4,711 visits.", "See https://evil.example/x."]}
    result = crawler.run("ai", "--load-crawl", stored, "--narrate", "--provider", "gemini")
    assert json.loads((stored / "plan.json").read_text())["narration"] == kept
    assert "item 1 \\<b\\>" in (stored / "plan.md").read_text()
    assert "not in the plan: 2" in result.err
    words = ("ai", "--load-crawl", stored, "--narrate", "--provider", "openai")
    result = crawler.run(*words, env={"OPENAI_API_KEY": ""})
    assert (result.code, "OPENAI_API_KEY is not set" in result.err) == (0, True)


def test_an_answer_must_cite_a_passage(stored, services, crawler):
    services.said = {"sentences": ["It is fine [1].", "It is not.", "So says [9].", "All 77 [1]."]}
    result = crawler.run("ask", "fine", "--load-crawl", stored, "--provider", "ollama", "--json")
    assert json.loads(result.out)["answer"] == "It is fine [1]."


@pytest.mark.parametrize(
    ("sentence", "is_kept"),
    [
        ("Mend https://example.com/a, which 1200 pages link to.", True),
        ("Mend /a on example.com.", True),
        ("Mend /b.", False),
        ("Mend https://example.com/a/b.", False),
        ("Ask other.com.", False),
        ("It takes 120 hours.", False),
        ("Traffic will rise by twenty percent.", False),
    ],
)
def test_what_a_source_bears_out(sentence, is_kept):
    assert grounded_in({"where": "https://example.com/a, on 1,200 pages"})(sentence) is is_kept
