"""Routes that list, start and steer crawls."""

from typing import Any, Literal

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field

from superspider.results.query.rows import Row
from superspider.web.crawl_registry import RegistryDep
from superspider.web.form import NewCrawl, fields
from superspider.workflows.recheck import RECHECK_SETTINGS

router = APIRouter(prefix="/api")
Custom = Literal["segments", "custom_extractors", "custom_searches", "custom_assertions"]


class Credentials(BaseModel):
    model_config = ConfigDict(extra="forbid")

    auth: str | None = None
    cookie: list[str] | None = None
    header: list[str] | None = None
    proxy: str | None = None


class Again(Credentials):
    custom: dict[Custom, list[dict[str, Any]]] = Field({}, description="In place of its own.")


class Pace(BaseModel):
    model_config = ConfigDict(extra="forbid")

    rate: float | str | None = Field(
        None, description="Requests a second, 0 for no limit, or auto."
    )
    max_workers: int | str | None = Field(None, description="Connections.")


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


@router.post("/crawls/{id}/pace")
def pace(registry: RegistryDep, id: str, wanted: Pace) -> Row:
    """Change the pace while it runs."""
    registry.job(id).change_pace(wanted.model_dump(exclude_none=True))
    return registry.state(id)


@router.post("/crawls/{id}/resume")
def resume(registry: RegistryDep, id: str, credentials: Credentials | None = None) -> Row:
    """Go on after a pause or a stop. After a stop, the body gives any credentials again."""
    registry.resume(id, credentials.model_dump(exclude_none=True) if credentials else {})
    return registry.state(id)


@router.post("/crawls/{id}/again", status_code=201)
def again(registry: RegistryDep, id: str, wanted: Again | None = None) -> Row:
    """Start a crawl with the same target and settings, and this one as its baseline."""
    given = wanted.model_dump(exclude_none=True) if wanted else {}
    given |= given.pop("custom", {})
    return registry.state(registry.start("again", str(registry.path_of(id)), given))


@router.post("/samples", status_code=201)
def sample(registry: RegistryDep, wanted: NewCrawl) -> Row:
    """Fetch one page with its HTML, to try extractors on. It is not listed among the crawls."""
    _, source, settings = wanted.model_copy(update={"mode": "page"}).job(registry)
    kept = {name: value for name, value in settings.items() if name in RECHECK_SETTINGS}
    return {"id": registry.sample(source, {**kept, "store_html": True})}


@router.post("/crawls/{id}/stop")
def stop(registry: RegistryDep, id: str) -> Row:
    """End the crawl, and analyse what it has."""
    registry.job(id).stop()
    return registry.state(id)
