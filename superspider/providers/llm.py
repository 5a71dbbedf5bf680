"""Columns that a language model fills, in one call for each page."""

import re
from functools import partial
from typing import Any

from superspider.model.facts.page import Images
from superspider.model.facts.providers import Inferred
from superspider.providers import models
from superspider.providers.provider import Page, Provider, Store, Work, storing
from superspider.providers.service import Call, Gap
from superspider.store import tables

_CHARACTERS = 6000
_IMAGES = 10
_ALLOWED = {
    "intent": ("informational", "commercial", "transactional", "navigational"),
    "sentiment": ("positive", "neutral", "negative"),
}
_KEYS = {
    **{name: f'"{name}": one of {", ".join(values)}' for name, values in _ALLOWED.items()},
    "language": '"language": the ISO 639-1 code of the text; "language_confidence": from 0 to 1',
    "alt_text": '"alt_text": a list with a short alt text for each of "images", or null for one'
    " whose name and page do not say what it shows",
}


def _collect(work: Work) -> Store:
    config = work.config
    keys = [_KEYS[name] for name in config.llm_columns]
    keys += [f'"answer": a string that answers this: {config.llm_prompt}'] * bool(config.llm_prompt)
    task = "Judge the page. Your object has these keys.\n" + "\n".join(keys)

    def ask(data: dict[str, Any]) -> list[Any]:
        reply, model = models.chat(work.access, config, task, data)
        wanted = (*config.llm_columns, *["answer"] * bool(config.llm_prompt))
        return _checked(reply, wanted, data.get("images", []), model)

    def call(page: Page) -> Call:
        data: dict[str, Any] = {"url": page.address, **work.text_of(page, _CHARACTERS)}
        if "alt_text" in config.llm_columns and (
            fact := tables.load(work.file.db, Images, page.id)
        ):
            bare = (i.src for i in fact.images if i.src and i.alt is None and not i.decorative)
            data["images"] = list(dict.fromkeys(bare))[:_IMAGES]
        return Call((config.llm, models.chat_model(config), task, data), partial(ask, data))

    answers = work.service.ask_each((page, call(page)) for page in work.pages)
    return storing(
        work, Inferred, ((p, a if isinstance(a, Gap) else Inferred(*a)) for p, a in answers)
    )


def _checked(
    reply: dict[str, Any], wanted: tuple[str, ...], images: list[str], model: str
) -> list[Any]:
    """The fields of the fact. It raises if any is not what was asked for."""
    values = {name: reply[name] for name in wanted if name != "alt_text" or images}
    for name in values.keys() & {*_ALLOWED, "language"}:
        values[name] = value = values[name].strip().lower()
        if not (value in _ALLOWED[name] if name in _ALLOWED else re.fullmatch("[a-z]{2,3}", value)):
            raise ValueError
    confidence = float(reply["language_confidence"]) if "language" in values else None
    texts = values.get("alt_text", [None] * len(images))
    if not 0 <= (confidence or 0) <= 1 or not isinstance(texts, list):
        raise ValueError
    alts = [f"{src}: {alt.strip()[:250]}" for src, alt in zip(images, texts, strict=True) if alt]
    answer = values["answer"].strip()[:4000] if "answer" in values else None
    return [*map(values.get, (*_ALLOWED, "language")), alts, answer, model, confidence]


PROVIDER = Provider(
    "llm",
    "Language model",
    "--llm",
    lambda config: config.llm,
    lambda config: models.access(str(config.llm)),
    _collect,
    where="id IN (SELECT url_id FROM content)",
    cap=lambda config: config.llm_max_calls,
    cap_option="--llm-max-calls",
)
