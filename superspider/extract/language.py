"""The language in which a text is written."""

from collections import Counter
from functools import cache
from typing import Any

from superspider.model.facts.text import words

_MIN_WORDS = 40
_SAMPLE = 1500
_SURE = 0.9
# The detector takes half a second and 100 MB to load, which these words spare most sites.
_COMMONEST = {
    "en": "the and of to is that with for you it",
    "de": "der die und das ist mit nicht von für auf den zu sie ein eine",
    "fr": "les des est une pour dans et du qui sur le vous à",
    "es": "el los las del y con una por para es su al",
    "it": "il di che è per della non sono gli un e del",
    "nl": "het een van en op te dat voor met zijn niet je",
}
_PLAINLY = 0.14


def detect(running: str) -> str | None:
    """An ISO 639 code. None for a short text, a mix of languages, or a list of names."""
    middle = len(running) // 2
    text = running[max(middle - _SAMPLE // 2, 0) :][:_SAMPLE].lower()
    counts = Counter(words(text))
    total = counts.total()
    if total < _MIN_WORDS or "lorem" in counts:
        return None
    (best, language), (second, _) = sorted(
        (sum(counts[word] for word in common.split()), code) for code, common in _COMMONEST.items()
    )[:-3:-1]
    if best > _PLAINLY * total and best > 2 * second:
        return language
    # Every language that is written in plain ASCII leans on a few short words.
    if text.isascii() and sum(n for _, n in counts.most_common(3)) < 0.07 * total:
        return None
    half = len(text) // 2
    (one, sure), (other, also_sure) = map(_detector().classify, (text[:half], text[half:]))
    return str(one) if one == other and min(sure, also_sure) > _SURE else None


@cache
def _detector() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
