"""The form for a new crawl, made from the settings. It takes a file's content, never its path."""

import re
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic import Base64Bytes, BaseModel, ConfigDict, Field
from xxhash import xxh3_64_hexdigest

from superspider.crawler.start.target import Source, Upload
from superspider.inputs.config.credentials import VARIABLES
from superspider.inputs.config.load import flag
from superspider.inputs.config.model import OPTIONS, Config
from superspider.model.errors import InputError, unknown
from superspider.model.urls.address import typed
from superspider.results.query.urls import Row
from superspider.web.crawl_registry import CrawlRegistry

FILES = ("robots_file", "word_list", "search_console_file")
# Without its crawl file there is nothing to show. The rest suit only a terminal.
_LEFT_OUT = (
    "save_crawl",
    "quiet",
    "credentials_from_env",
    "fail_on",
    "base_url",
    "old_column",
    "new_column",
    "chromium",
    "storage_state",
    "google_credentials",
    "jev_questions",
    "amp_validator",
    "redis",
    "scrapyd",
    "workers_per_node",
)
SETTINGS = tuple(name for name in OPTIONS if name not in _LEFT_OUT)
_COMMANDS = {"site": "crawl", "page": "page", "list": "list", "sitemap": "sitemap"}
_HELP = {"output": "A folder inside reports/.", "baseline": "An earlier crawl to compare with."}
_SPELT = "CSS H1 H2 HTML KB PDF URL URLs XLSX DOM kWh GA4 LLM"
_SPELLINGS = {word.lower(): word for word in _SPELT.split()}


class File(BaseModel):
    name: str = Field(max_length=200)
    content: Base64Bytes


class NewCrawl(BaseModel):
    model_config = ConfigDict(extra="forbid")

    mode: Literal["site", "page", "list", "sitemap"] = "site"
    target: str = Field("", description="A URL; or for a list, the URLs as they were pasted.")
    settings: dict[str, Any] = {}
    files: dict[Literal["list", "robots_file", "word_list", "search_console_file"], list[File]] = {}

    def job(self, registry: CrawlRegistry) -> tuple[str, Source, dict[str, Any]]:
        root = registry.root
        for name in self.settings:
            if name in FILES:
                raise InputError(f"Upload the file for {flag(name)}. A path is not taken.")
            if name == "credentials_from_env":
                raise InputError("The dashboard takes no login from its environment. Send it.")
            if name not in SETTINGS:
                raise unknown("setting", name, SETTINGS)
        source, settings = self._source(), dict(self.settings)
        if settings.get("output") is not None:
            settings["output"] = _inside(root, str(settings["output"]))
        if settings.get("baseline") not in (None, "last"):
            settings["baseline"] = registry.path_of(str(settings["baseline"]))
        for name, files in self.files.items():
            if name != "list" and files:
                settings[name] = _keep(root, files)
        return _COMMANDS[self.mode], source, settings

    def _source(self) -> Source:
        if self.mode != "list":
            if typed(self.target) is None:
                raise InputError("Give an http or https URL, or a host such as example.com.")
            return [self.target]  # As a string, it could name a folder to serve.
        match self.files.get("list", []), self.target.strip():
            case [file], "":
                return Upload(file.name, file.content)
            case [], pasted if pasted:
                return Upload("the pasted list", pasted.encode("utf-8-sig", "replace"))
        raise InputError("Either paste the URLs or choose one file.")


def fields() -> list[Row]:
    return [_field(name) for name in SETTINGS]


def _field(name: str) -> Row:
    option, field = OPTIONS[name], Config.model_fields[name]
    types = {field.annotation, *get_args(field.annotation)}
    kind, default = "text", field.default
    if name in FILES:
        kind = "file"
    elif name == "baseline":
        kind = "crawl"
    elif field.annotation is bool:
        kind = "switch"
    elif get_origin(field.annotation) is Literal:
        kind = "choice"
    elif get_origin(field.annotation) is tuple:
        kind = "json" if option.metavar == "JSON" else "lines"
        default = ",".join(map(str, default))
    elif types & {int, float}:
        kind = "number"
    label = " ".join(_SPELLINGS.get(word, word) for word in flag(name)[2:].split("-"))
    return {
        "name": name,
        "flag": flag(name),
        "label": label[0].upper() + label[1:],
        "group": option.group,
        "help": _HELP.get(name, option.help),
        "form": option.metavar,
        "kind": kind,
        "default": default,
        "choices": get_args(field.annotation) if kind == "choice" else None,
        "secret": name in (*VARIABLES, "page_speed"),
    }


def _inside(root: Path, written: str) -> Path:
    try:
        folder = (root / written).resolve()
    except (OSError, ValueError):
        folder = root.resolve()
    if root.resolve() not in folder.parents:
        raise InputError("The output must be a folder inside reports/, such as spring-audit.")
    return folder


def _keep(root: Path, files: list[File]) -> Path:
    """`resume` and `audit` read it again. A Hunspell dictionary comes as two files."""
    folder = root.resolve() / ".uploads" / xxh3_64_hexdigest(b"".join(f.content for f in files))
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / (re.sub(r"[^\w.-]", "_", f.name).strip(".") or "file") for f in files]
    for path, file in zip(paths, files, strict=True):
        path.write_bytes(file.content)
    return paths[0]
