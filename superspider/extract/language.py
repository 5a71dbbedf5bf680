"""The language in which a text is written."""

from collections import Counter

from turbohtml.detect import detect_language

from superspider.extract.language_model import classify
from superspider.model.facts.text import beyond_ascii, words

_MIN_WORDS = 40
_SAMPLE = 1500
_SURE = 0.9
_COMMONEST = {
    language: frozenset(common.split())
    for language, common in {
        "en": "the and of to is that with for you it",
        "de": "der die und das ist mit nicht von für auf den zu sie ein eine",
        "fr": "les des est une pour dans et du qui sur le vous à",
        "es": "el los las del y con una por para es su al",
        "it": "il di che è per della non sono gli un e del",
        "nl": "het een van en op te dat voor met zijn niet je",
    }.items()
}
_PLAINLY = 0.14
_TWO_LETTERS = dict(
    pair.split("=")
    for pair in """
    ara=ar bul=bg cat=ca ces=cs cmn=zh dan=da deu=de ell=el eng=en est=et fin=fi fra=fr heb=he
    hin=hi hrv=hr hun=hu ind=id ita=it jpn=ja kor=ko lav=lv lit=lt nld=nl nob=no pes=fa pol=pl
    por=pt ron=ro rus=ru slk=sk slv=sl spa=es srp=sr swe=sv tha=th tur=tr ukr=uk vie=vi
    """.split()
)


def detect(running: str, declared: str) -> str | None:
    """An ISO 639 code. None for a short text, a mix of languages, or a list of names.

    Three tests, each slower than the last. The second knows few languages and takes Icelandic for
    Swedish, so it may only confirm. The third takes a third of a second to load.
    """
    middle = len(running) // 2
    text = running[max(middle - _SAMPLE // 2, 0) :][:_SAMPLE].lower()
    found = words(text)
    counts = Counter(found)
    if len(found) < _MIN_WORDS or "lorem" in counts:
        return None
    (best, likeliest), (second, _) = sorted(
        (sum(map(counts.__getitem__, common & counts.keys())), code)
        for code, common in _COMMONEST.items()
    )[:-3:-1]
    if best > _PLAINLY * len(found) and best > 2 * second:
        return likeliest
    # Every language that is written in plain ASCII leans on a few short words.
    is_plain = not any(map(str.isalpha, beyond_ascii(text)))
    if is_plain and sum(n for _, n in counts.most_common(3)) < 0.07 * len(found):
        return None
    halves = text[: len(text) // 2], text[len(text) // 2 :]
    guess = _agreed(*((each.language, each.confidence) for each in map(detect_language, halves)))
    if _TWO_LETTERS.get(guess or "") in (declared, likeliest if best > 2 * second else ""):
        return _TWO_LETTERS[guess or ""]
    return None if is_plain and not guess else _agreed(*map(classify, halves))


def _agreed(one: tuple[str | None, float], other: tuple[str | None, float]) -> str | None:
    return one[0] if one[0] == other[0] and min(one[1], other[1]) > _SURE else None
