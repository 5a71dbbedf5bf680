"""Routes that list, start and steer crawls."""

from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict

from superspider.results.query.urls import Row
from superspider.web.crawl_registry import Shelved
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
def crawls(shelf: Shelved) -> dict[str, Any]:
    """The stored crawls, newest first, and the id of the one that `--load-crawl` named."""
    return {"crawls": shelf.crawls(), "named": shelf.named}


@router.post("/crawls", status_code=201)
def start(shelf: Shelved, wanted: NewCrawl) -> Row:
    """Start a crawl. Answers once its input is accepted."""
    return shelf.state(shelf.start(*wanted.job(shelf)))


@router.get("/crawls/{id}")
def state(shelf: Shelved, id: str) -> Row:
    """Its status and live figures."""
    return shelf.state(id)


@router.post("/crawls/{id}/pause")
def pause(shelf: Shelved, id: str) -> Row:
    """Let the requests in flight finish, and start no other."""
    shelf.job(id).pause()
    return shelf.state(id)


@router.post("/crawls/{id}/resume")
def resume(shelf: Shelved, id: str, credentials: Credentials | None = None) -> Row:
    """Go on after a pause or a stop. After a stop, the body gives any credentials again."""
    shelf.resume(id, credentials.model_dump(exclude_none=True) if credentials else {})
    return shelf.state(id)


@router.post("/crawls/{id}/stop")
def stop(shelf: Shelved, id: str) -> Row:
    """End the crawl, and analyse what it has."""
    shelf.job(id).stop()
    return shelf.state(id)
