"""Jev decisions: five questions about each page, in one request."""

import os
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from importlib.resources import files
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from superspider.audit.rejudge import judge_again
from superspider.inputs.config.model import Config
from superspider.inputs.text import read_text
from superspider.model.errors import InputError
from superspider.model.facts.providers import Decisions
from superspider.providers.provider import Access, Provider, Store, Work, keyed, storing
from superspider.providers.service import Call, Gap, Refused

_CHARACTERS = 6000
_YES_OR_NO = ("soft_404", "unsatisfying", "furniture")
_CHOICES = ("search_intent", "page_kind")
Share = Annotated[float, Field(ge=0, le=1)]


class _Question(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    instructions: str


class YesOrNo(_Question):
    yes: str
    no: str
    lower: Share
    upper: Share

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.lower >= self.upper:
            raise ValueError("lower must be under upper")
        return self


class OneOf(_Question):
    choices: Annotated[dict[str, str], Field(min_length=2, max_length=255)]
    confidence: Share


class Questions(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    soft_404: YesOrNo
    unsatisfying: YesOrNo
    furniture: YesOrNo
    search_intent: OneOf
    page_kind: OneOf


def questions_text(config: Config) -> str:
    own = files(__package__).joinpath("jev_questions.toml")
    return read_text(config.jev_questions) if config.jev_questions else own.read_text("utf-8")


def read_questions(config: Config) -> Questions:
    try:
        return Questions.model_validate(tomllib.loads(questions_text(config)))
    except ValidationError as error:
        fault = error.errors()[0]
        cause = f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}"
    except (ValueError, RecursionError) as error:
        cause = str(error)
    raise InputError(f"Cannot use {config.jev_questions} as Jev's questions: {cause}.")


def access(_: Config) -> Access:
    endpoint = os.environ.get("TYPESAFE_BASE_URL", "https://api.typesafe.ai")
    return keyed(endpoint, "TYPESAFE_API_KEY", "typesafe_sdk")


@contextmanager
def client(given: Access, config: Config) -> Iterator[Any]:
    import typesafe_sdk as sdk

    try:
        yield _client(given.key, given.endpoint, config.jev_model, config.provider_timeout)
    except sdk.TypeSafeAPIError as error:  # Its other errors are Python's own kinds already.
        raise Refused(error.status, str(error), error.headers) from None


@lru_cache(maxsize=2)
def _client(key: str | None, endpoint: str | None, model: str | None, seconds: float) -> Any:
    """One for all calls, which keeps its connections and loads the certificates once."""
    import typesafe_sdk as sdk

    no_retry = sdk.RetryPolicy(max_retries=0)  # The service has its own.
    options: Any = {"model": model, "timeout": seconds}
    return sdk.TypeSafeClient(api_key=key, base_url=endpoint, retry=no_retry, **options)


def _collect(work: Work) -> Store:
    questions = read_questions(work.config)
    asked: dict[str, Any] = {}
    for name, q in questions:
        is_choice = name in _CHOICES
        criteria = q.choices if is_choice else {"true": q.yes, "false": q.no}
        kind = "choice" if is_choice else "noul"
        asked[name] = {"type": kind, "instructions": q.instructions, "criteria": criteria}

    def decide(state: dict[str, Any]) -> dict[str, Any]:
        with client(work.access, work.config) as jev:
            reply = jev.system_one(state, asked)
        answers: dict[str, Any] = {n: a.noul for n, a in reply.nouls.items() if 0 <= a.noul <= 1}
        answers |= {name: (a.choice, a.confidence) for name, a in reply.choices.items()}
        kinds = {**dict.fromkeys(_YES_OR_NO, float), **dict.fromkeys(_CHOICES, tuple)}
        answers = {n: a for n, a in answers.items() if isinstance(a, kinds.get(n, ()))}
        if not answers:
            raise ValueError
        return {**answers, "model": reply.model[:100]}

    states = (
        (page, {"url": page.address, **work.text_of(page, _CHARACTERS)}) for page in work.pages
    )
    calls = (
        (page, Call((work.config.jev_model, asked, state), partial(decide, state)))
        for page, state in states
    )
    answers = work.service.ask_each(calls)
    store = storing(
        work, Decisions, ((p, a if isinstance(a, Gap) else _fact(questions, a)) for p, a in answers)
    )

    def replace() -> None:
        if work.file.scalar("SELECT 1 FROM decisions"):
            judge_again(work.file)  # Brings back what the earlier decisions retracted.
        store()

    return replace


def _fact(questions: Questions, answers: dict[str, Any]) -> Decisions:
    asked = dict(questions)
    known = [name for name in _YES_OR_NO if name in answers]
    affirmed = tuple(name for name in known if answers[name] >= asked[name].upper)
    denied = tuple(name for name in known if answers[name] <= asked[name].lower)
    chosen, confidences = {}, []
    for name in _CHOICES:
        choice, confidence = answers.get(name, (None, None))
        confidences.append(confidence)
        if choice in asked[name].choices and confidence >= asked[name].confidence:
            chosen[name] = choice
    undecided = tuple(name for name in asked if name not in (*affirmed, *denied, *chosen))
    values: list[Any] = [*map(chosen.get, _CHOICES), *map(answers.get, _YES_OR_NO), *confidences]
    return Decisions(*values, undecided, answers["model"], affirmed, denied)  # type: ignore[call-arg]


PROVIDER = Provider(
    "jev",
    "Jev",
    "--jev",
    lambda config: config.jev,
    access,
    _collect,
    where="id IN (SELECT url_id FROM content)",
    cap=lambda config: config.jev_max_urls,
    cap_option="--jev-max-urls",
    per_minute=1200,
)
