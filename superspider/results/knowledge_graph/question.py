"""The words of a question, as a full-text search takes them."""

import re
from typing import NamedTuple

from superspider.model.facts.text import spaced

_FILLERS = frozenset(
    """a about am an and any are as at be by can could do does did for from get has have how i if in
    into is it its me must my of on one or our should so that the their there this to until was we
    what when where which while who why will with would you your""".split()
)
_FRAMING = frozenset(
    """anything come done find go happen happens know like long make many much need offer often
    please possible something take takes tell usually want way""".split()
)
"""They shape a question, and seldom name its subject."""
_SYNONYMS = [
    group.split()
    for group in """
    delivery deliver shipping ship postage dispatch; refund returns; price cost fee charge rate;
    pay payment; warranty guarantee; repair fix mend; rent hire rental; open opening hours;
    phone telephone; address directions location; booking appointment reservation;
    cancel cancellation; job vacancy career hiring; child children kid; gift present voucher;
    discount coupon offer; buy purchase order; emergency urgent; size sizing fit;
    login password; complaint problem; pet dog cat; staff team
    """.split(";")
]
"""What visitors and sites call the same everyday things."""
_MOST_TERMS = 40


class Term(NamedTuple):
    word: str
    """In quotes, so that it is no operator."""
    synonyms: list[str]
    is_framing: bool

    @property
    def any_form(self) -> str:
        return " OR ".join((self.word, *self.synonyms))


def terms_of(question: str) -> list[Term]:
    found = re.split(r"""[\s"?!,;:()*^+{}\x00-\x1f]+""", spaced(question.lower()))
    found = [re.sub(r"['’]s$", "", word).strip(".'’-") for word in found]
    found = [word for word in dict.fromkeys(found) if any(map(str.isalnum, word))]
    words = [word for word in found if word not in _FILLERS] or found
    if re.match(r"\W*how much (?:is|are|do|does)\b", question, re.IGNORECASE):
        words.append("cost")
    has_subject = not _FRAMING.issuperset(words)
    return [
        Term(f'"{word}"', _synonyms_of(word), has_subject and word in _FRAMING)
        for word in list(dict.fromkeys(words))[:_MOST_TERMS]
    ]


def _synonyms_of(word: str) -> list[str]:
    forms = {word, word.removesuffix("s"), word.removesuffix("d"), re.sub("ies$", "y", word)}
    group = next((each for each in _SYNONYMS if not forms.isdisjoint(each)), [])
    return [f'"{other}"' for other in group if other not in forms]
