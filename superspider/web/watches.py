"""Routes for watches."""

import threading
from typing import Literal

from fastapi import APIRouter, Response
from pydantic import BaseModel, ConfigDict

from superspider.model.errors import InputError, SuperSpiderError
from superspider.results.query.urls import Row
from superspider.web.crawl_registry import RegistryDep
from superspider.workflows.watch import api
from superspider.workflows.watch.publish import FEEDS
from superspider.workflows.watch.store import ROOT, Watch, names_in

router = APIRouter(prefix="/api/watches")
_EVENTS = 50
_TYPES = {"atom": "application/atom+xml", "json": "application/feed+json"}
_running: set[str] = set()
_problems: dict[str, str] = {}


class NewWatch(BaseModel):
    model_config = ConfigDict(extra="forbid")

    url: str
    name: str | None = None
    every: str = "1d"
    webhook: str | None = None
    max_urls: str | int | None = None
    no_external: bool = False


@router.get("")
def watches(registry: RegistryDep) -> list[Row]:
    """Each watch with its newest events."""
    return [_state(registry, name) for name in names_in(ROOT)]


@router.post("", status_code=201)
def add(registry: RegistryDep, wanted: NewWatch) -> Row:
    """Store a watch."""
    return _state(registry, api.create_watch(**wanted.model_dump()).name)


@router.post("/{name}/run", status_code=202)
def run(registry: RegistryDep, name: str) -> Row:
    """Start a run now."""
    watch = Watch.open(ROOT, name)
    if watch.settings.get("credentials_from_env"):
        raise InputError(
            "This watch takes its login from the environment, which the dashboard never uses."
            f" Run it in a terminal: superspider watch run {watch.name}"
        )

    def work() -> None:
        try:
            api.run_watch(watch)
        except SuperSpiderError as error:
            _problems[name] = str(error)
        finally:
            _running.discard(name)

    if name not in _running:
        _running.add(name)
        _problems.pop(name, None)
        threading.Thread(target=work, daemon=True).start()
    return _state(registry, name)


@router.post("/{name}/remove")
def remove(name: str) -> Row:
    """Remove it with its events. Its crawls stay."""
    api.remove_watch(name)
    return {"name": name}


@router.get("/{name}/feed")
def feed(name: str, format: Literal["atom", "json"] = "atom") -> Response:
    """Its feed."""
    return Response(FEEDS[format](Watch.open(ROOT, name)), media_type=_TYPES[format])


def _state(registry: RegistryDep, name: str) -> Row:
    running = name in _running
    try:
        watch = Watch.open(ROOT, name)
        events = [
            {**event, "crawl_id": registry.id_of(watch.folder / event["crawl"] / "crawl.db")}
            for event in watch.events(_EVENTS)
        ]
        return {
            **watch.describe(),
            "running": running,
            "problem": _problems.get(name),
            "events": events,
        }
    except SuperSpiderError as error:
        return {"name": name, "problem": str(error), "events": []}
