"""What the user keeps in the dashboard for all crawls: views, profiles and site reports."""

import json
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Response
from pydantic import BaseModel, ConfigDict, Field, StringConstraints
from xxhash import xxh3_64_hexdigest

from superspider.inputs.config.load import merge, read_profile, validate
from superspider.inputs.config.profile import as_toml, profile_of
from superspider.model.errors import unknown
from superspider.results.export.writers import draft_for, write_text
from superspider.results.query.rows import Row
from superspider.web.crawl_registry import RegistryDep
from superspider.web.files import attachment
from superspider.web.form import FILES, SETTINGS, File

router = APIRouter(prefix="/api")
_IN_A_PROFILE = set(SETTINGS).difference(FILES)
Kind = Literal["views", "profiles", "site-reports"]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


class Store:
    """A file for each thing, so that two dashboards on one folder lose none."""

    def __init__(self, root: Path, kind: Kind) -> None:
        self._folder = root / ".saved" / kind

    def all(self) -> list[Row]:
        found = []
        for path in self._folder.glob("[!.]*.json"):
            with suppress(OSError, ValueError):
                found.append(json.loads(path.read_bytes()))
        return sorted(found, key=lambda each: each["name"].casefold())

    def put(self, name: str, **content: Any) -> Row:
        kept = {"name": name, "saved_at": datetime.now(UTC).isoformat(), **content}
        with draft_for(path := self._path(name), is_private=True) as draft:
            write_text(draft, json.dumps(kept)).replace(path)
        return kept

    def remove(self, name: str) -> None:
        self._path(name).unlink(missing_ok=True)

    def _path(self, name: str) -> Path:
        return self._folder / f"{xxh3_64_hexdigest(name.encode(errors='replace'))}.json"


class Named(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: Name


class SavedView(Named):
    tab: str = Field(max_length=100, pattern=r"^\w+$")
    parameters: dict[str, Annotated[str, Field(max_length=20_000)]]


class Profile(Named):
    settings: dict[str, Any]


@router.get("/saved/{kind}")
def saved(registry: RegistryDep, kind: Kind) -> list[Row]:
    """All of one kind, by name."""
    return Store(registry.root, kind).all()


@router.post("/saved/{kind}/remove")
def remove(registry: RegistryDep, kind: Kind, named: Named) -> Row:
    """Forget one."""
    Store(registry.root, kind).remove(named.name)
    return {"name": named.name}


@router.post("/saved/views")
def save_view(registry: RegistryDep, view: SavedView) -> Row:
    """Keep a tab with its conditions, columns and order. It replaces one of the same name."""
    return Store(registry.root, "views").put(**view.model_dump())


@router.post("/saved/profiles")
def save_profile(registry: RegistryDep, profile: Profile) -> Row:
    """Keep settings for new crawls, without their credentials."""
    return Store(registry.root, "profiles").put(profile.name, settings=_kept(profile.settings))


@router.post("/profiles/export")
def export_profile(profile: Profile) -> Response:
    """Those settings as the TOML that --config reads."""
    return attachment("superspider.toml", as_toml(_kept(profile.settings)))


@router.post("/profiles/import")
def import_profile(file: File) -> Row:
    """The settings of a config file, and the names of those that the form cannot take."""
    given = read_profile(file.name, file.content)
    settings = {n: v for n, v in profile_of(validate(given)).items() if n in _IN_A_PROFILE}
    usual = validate({})
    differing = (n for n in given if getattr(validate({n: given[n]}), n) != getattr(usual, n))
    return {"settings": settings, "left_out": [n for n in differing if n not in settings]}


def _kept(settings: dict[str, Any]) -> dict[str, Any]:
    for name in settings.keys() - set(SETTINGS):
        raise unknown("setting", name, SETTINGS)
    return {n: v for n, v in profile_of(validate(merge(settings))).items() if n in _IN_A_PROFILE}
