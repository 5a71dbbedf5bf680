"""A model's words about a plan or some passages. What the source does not bear out is dropped."""

import json
import re
from collections.abc import Callable
from typing import Any

from superspider.inputs.config.model import Config
from superspider.model.facts.providers import State
from superspider.providers import models
from superspider.providers.service import Call, Gap, Service

_PLACE = re.compile(r"https?://\S+|(?<![\w/])/[\w~%-]\S*|\b(?:[\w-]+\.)+[a-z]{2,}\b\S*")
_FIGURE = re.compile(r"\d+(?:[.,]\d+)*%?")
_SPELT = re.compile(
    r"\b(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w{3,5}teen|dozens?|half"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundreds?|thousands?|millions?|percent)\b",
    re.IGNORECASE,
)
_CITATION = re.compile(r"\[(\d+)\]")
_GROUNDED = "Name no URL and no figure that is not in the data, and write figures in digits."


def grounded_in(source: object) -> Callable[[str], bool]:
    text = json.dumps(source, ensure_ascii=False).replace('"', " ").replace("\\n", " ")
    places = _places(text)
    places |= {"/" + p.split("/", 3)[3] for p in places if p.count("/") > 2 and "://" in p}
    places |= {p.split("/")[2] for p in places if "://" in p}
    known = places | _figures(text)
    return lambda sentence: _places(sentence) | _figures(sentence) <= known


def _places(text: str) -> set[str]:
    return {place.rstrip(".,;:!?)]'\"`”’") for place in _PLACE.findall(text)}


def _figures(text: str) -> set[str]:
    text = _PLACE.sub(" ", text)
    return {f.replace(",", "").lower() for f in (*_FIGURE.findall(text), *_SPELT.findall(text))}


def narrate(config: Config, items: list[dict[str, Any]]) -> tuple[list[str], int]:
    """The sentences that were kept, and the number that were dropped. Raises Gap."""
    task = (
        "Explain this SEO action plan to the site's owner: what to do first, and why. Your object"
        f' has "sentences": a list of at most 12 plain sentences. {_GROUNDED}'
    )
    sentences = _sentences(config, task, items)
    kept = list(filter(grounded_in(items), sentences))
    return kept, len(sentences) - len(kept)


def answer(config: Config, question: str, passages: list[dict[str, Any]]) -> str | None:
    """None if the passages do not answer it. Raises Gap."""
    task = (
        'Answer the question from the passages alone. Your object has "sentences": a list of'
        " sentences that each end by citing a passage's number, such as [1]. Leave it empty if the"
        f" passages do not answer. {_GROUNDED}"
    )
    numbered = [{"number": number, **passage} for number, passage in enumerate(passages, 1)]

    def is_sound(sentence: str) -> bool:
        cited = {int(number[:6]) for number in _CITATION.findall(sentence)}
        sources = [passage for number, passage in enumerate(passages, 1) if number in cited]
        return 0 < len(cited) == len(sources) and grounded_in(sources)(_CITATION.sub("", sentence))

    sentences = _sentences(config, task, {"question": question, "passages": numbered})
    return " ".join(filter(is_sound, sentences)) or None


def _sentences(config: Config, task: str, data: object) -> list[str]:
    access = models.access(str(config.llm))
    barred = Gap(State.NO_KEY, access.lacks) if access.lacks else None
    service = Service("llm", None, secrets=[access.key], barred=barred)

    def ask() -> list[str]:
        sentences = models.chat(access, config, task, data)[0]["sentences"]
        if not isinstance(sentences, list):
            raise TypeError
        return [" ".join(sentence.split())[:1000] for sentence in sentences[:30]]

    found: list[str] = service.ask(Call(None, ask))
    return found
