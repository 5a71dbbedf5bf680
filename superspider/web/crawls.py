"""Routes that list, start and steer crawls."""

from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict

from superspider.results.query.urls import Row
from superspider.web.crawl_registry import RegistryDep
from superspider.web.form import NewCrawl, fields

router = APIRouter(prefix="/api")


class Credentials(BaseModel):
    model_config = ConfigDict(extra="forbid")

    auth: str | None = None
    cookie: list[str] | None = None
    header: list[str] | None = None
    proxy: str | None = None


@router.get("/settings")
def settings() -> list[Row]:
    """The settings that a new crawl takes."""
    return fields()


@router.get("/crawls")
def crawls(registry: RegistryDep) -> dict[str, Any]:
    """The stored crawls, newest first, and the id of the one that `--load-crawl` named."""
    return {"crawls": registry.crawls(), "named": registry.named}


@router.post("/crawls", status_code=201)
def start(registry: RegistryDep, wanted: NewCrawl) -> Row:
    """Start a crawl. Answers once its input is accepted."""
    return registry.state(registry.start(*wanted.job(registry)))


@router.get("/crawls/{id}")
def state(registry: RegistryDep, id: str) -> Row:
    """Its status and live figures."""
    return registry.state(id)


@router.post("/crawls/{id}/pause")
def pause(registry: RegistryDep, id: str) -> Row:
    """Let the requests in flight finish, and start no other."""
    registry.job(id).pause()
    return registry.state(id)


@router.post("/crawls/{id}/resume")
def resume(registry: RegistryDep, id: str, credentials: Credentials | None = None) -> Row:
    """Go on after a pause or a stop. After a stop, the body gives any credentials again."""
    registry.resume(id, credentials.model_dump(exclude_none=True) if credentials else {})
    return registry.state(id)


@router.post("/crawls/{id}/stop")
def stop(registry: RegistryDep, id: str) -> Row:
    """End the crawl, and analyse what it has."""
    registry.job(id).stop()
    return registry.state(id)
