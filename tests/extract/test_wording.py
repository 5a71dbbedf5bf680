"""The quick ways to split and clean a text must give what the plain ones give."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from superspider.extract import language
from superspider.extract.fingerprints import Wording
from superspider.model.facts.text import CODE_ENDS, CODE_STARTS, without_marks, words

PIECES = st.text(f"abAB1-—é«ßกา日本¶\x01{CODE_STARTS}{CODE_ENDS}", min_size=1, max_size=4)
TEXTS = st.lists(st.lists(PIECES, min_size=1, max_size=8).map(" ".join), max_size=5).map("\n".join)


@given(TEXTS)
def test_marks_leave_no_gap(marked):
    lines = marked.replace(CODE_STARTS, "").replace(CODE_ENDS, "").split("\n")
    assert without_marks(marked) == "\n".join(" ".join(x.split()) for x in lines if x.strip())


@given(TEXTS)
def test_each_word_has_a_hash_that_is_the_same_wherever_it_stands(marked):
    wording = Wording(marked)
    found = words(wording.folded)
    assert len(wording.hashes) == len(found)
    assert len(set(zip(found, wording.hashes.tolist(), strict=True))) == len(set(found))
    assert wording.doubled() >= {a for a, b in pairwise(found) if a == b}


def test_the_same_letters_in_another_order_are_another_word():
    assert len(set(Wording("form from morf fromm for").hashes.tolist())) == 5


POLISH = "Nasza herbata rośnie wysoko w górach, gdzie zbieramy ją ręcznie każdej wiosny. " * 5
ICELANDIC = "Teið okkar vex hátt uppi í fjöllunum þar sem við tínum það með höndunum á vorin. " * 4


@pytest.mark.parametrize(
    ("text", "declared", "detected", "needs_model"),
    [(POLISH, "pl", "pl", False), (POLISH, "en", "pl", True), (ICELANDIC, "en", "is", True)],
)
def test_only_the_large_model_may_contradict_a_page(
    monkeypatch, text, declared, detected, needs_model
):
    real, loads = language.classify, []
    monkeypatch.setattr(language, "classify", lambda half: loads.append(1) or real(half))
    assert (language.detect(text, declared), bool(loads)) == (detected, needs_model)
