"""Routes for watches."""

import threading
import time
from dataclasses import asdict
from functools import partial
from typing import Literal

from fastapi import APIRouter, HTTPException, Response
from pydantic import BaseModel, ConfigDict

from superspider.model.errors import InputError, SuperSpiderError
from superspider.results.query.rows import Row
from superspider.web.crawl_registry import RegistryDep
from superspider.workflows.subprocess_job import Job
from superspider.workflows.watch import api
from superspider.workflows.watch.publish import FEEDS
from superspider.workflows.watch.store import ROOT, AlreadyRunning, Watch, names_in

router = APIRouter(prefix="/api/watches")
_EVENTS = 50
_TYPES = {"atom": "application/atom+xml", "json": "application/feed+json"}
_RUNS = 10
_running: dict[str, Job | None] = {}
"""By name: the crawl of each watch that this dashboard is running, once that has started."""
_stopped: set[str] = set()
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
            api.run_watch(watch, on_job=partial(_running.__setitem__, name))
        except SuperSpiderError as error:
            _problems[name] = "The run was stopped." if name in _stopped else str(error)
        finally:
            _stopped.discard(name)
            del _running[name]

    if name not in _running:
        _running[name] = None
        _problems.pop(name, None)
        threading.Thread(target=work, daemon=True).start()
    return _state(registry, name)


@router.post("/{name}/stop")
def stop(registry: RegistryDep, name: str) -> Row:
    """Stop the run that this dashboard started. It raises no event."""
    if name not in _running:
        raise HTTPException(409, "This dashboard is not running that watch.")
    _stop(name)
    return _state(registry, name)


def _stop(name: str) -> None:
    while name in _running:
        if job := _running.get(name):
            _stopped.add(name)
            job.stop()
        time.sleep(0.05)


@router.post("/{name}/remove")
def remove(name: str) -> Row:
    """Remove it with its events, and stop its run. Its crawls stay."""
    _stop(name)
    try:
        api.remove_watch(name)
    except AlreadyRunning:
        raise HTTPException(
            409, f"{name} is running in a terminal. Remove it afterwards."
        ) from None
    _problems.pop(name, None)
    return {"name": name}


@router.get("/{name}/feed")
def feed(name: str, format: Literal["atom", "json"] = "atom") -> Response:
    """Its feed."""
    return Response(
        FEEDS[format](Watch.open(ROOT, name)), media_type=f"{_TYPES[format]}; charset=utf-8"
    )


def _state(registry: RegistryDep, name: str) -> Row:
    running, job = name in _running, _running.get(name)
    try:
        watch = Watch.open(ROOT, name)
        events = [
            {**event, "crawl_id": registry.id_of(watch.folder / event["crawl"] / "crawl.db")}
            for event in watch.events(_EVENTS)
        ]
        return {
            **watch.describe(),
            "running": running,
            "progress": job and job.progress and asdict(job.progress),
            "last_runs": [
                {
                    "at": run["started_at"],
                    "is_outage": run["is_outage"],
                    "events": sum(event["crawl"] == run["folder"] for event in events),
                    "crawl_id": registry.id_of(watch.folder / run["folder"] / "crawl.db"),
                }
                for run in watch.runs()[:_RUNS]
            ],
            "problem": _problems.get(name),
            "events": events,
        }
    except SuperSpiderError as error:
        return {"name": name, "problem": str(error), "events": []}
