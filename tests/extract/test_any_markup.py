"""Whatever a page holds, reading it raises nothing and every rule comes to a verdict."""

import json

from hypothesis import given
from hypothesis import strategies as st

from superspider.audit.page_runner import PageRunner
from superspider.extract.response import extract
from superspider.extract.schema.features import FEATURES
from superspider.inputs.config.model import Config
from superspider.model.facts.crawl import Url
from superspider.model.facts.markup import StructuredData
from superspider.store.tables import to_json
from tests.reading import ADDRESS, job, read

RUNNER = PageRunner(Config())
_KEYS = """@type @id @graph @context @value @list name offers price item itemListElement url image
    ratingValue bestRating review author validThrough datePublished hasPart location""".split()
_WORDS = st.sampled_from(
    [*(f.type for f in FEATURES), "Offer", "https://schema.org", "#a", "1e999"]
)
_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | _WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(_KEYS), inner),
    max_leaves=12,
)
_PIECES = """<html|<head>|</head>|<body>|<template>|<noscript>|<a|<img|<meta|<link|<base|<form|<p|>|>
    |>| amp| href=| src=| srcset=| content=| name=robots| name=viewport| property=og:image| lang=
    | itemscope| itemprop=name| itemref=a| id=a| itemtype=https://schema.org/Product| typeof=Offer
    | vocab=https://schema.org/| onclick=|'|#|//|%|unavailable_after:|the the.|(| """.split("|")


def judged(fetched):
    facts = extract(fetched).facts
    facts.add(Url(ADDRESS, True), fetched.response)
    return RUNNER.judge(facts)


@given(_WORDS, st.dictionaries(st.sampled_from(_KEYS), _VALUES))
def test_any_json_ld(kind, properties):
    data = json.dumps({"@context": "https://schema.org", "@type": kind, **properties})
    judgement = judged(job(f"<script type=application/ld+json>{data}</script>"))
    assert judgement.undecided == {}
    assert "structured_data_missing" not in judgement.hits
    assert to_json(judgement.hits).encode()


@given(st.lists(st.sampled_from(_PIECES) | st.text(max_size=3), max_size=40))
def test_any_tag_soup(pieces):
    assert judged(job("".join(pieces))).undecided == {}


def test_the_three_syntaxes_are_judged_alike():
    offer = {"@type": "Offer", "price": "1,50"}
    data = json.dumps({"@context": "https://schema.org", "@type": "Product", "offers": offer})
    written = [
        f"<script type=application/ld+json>{data}</script>",
        "<div itemscope itemtype=http://schema.org/Product><p itemprop=offers itemscope"
        " itemtype=http://schema.org/Offer><meta itemprop=price content=1,50>",
        "<div vocab=https://schema.org/ typeof=Product><p property=offers typeof=Offer>"
        "<b property=price>1,50",
    ]
    found = [{(p.kind, p.property) for p in read(StructuredData, w).problems} for w in written]
    assert found[0] == found[1] == found[2]
    assert found[0] >= {("invalid_value", "price"), ("required", "name")}
