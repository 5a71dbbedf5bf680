"""The form for a new crawl, made from the settings. It takes a file's content, never its path."""

import re
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic import Base64Bytes, BaseModel, ConfigDict, Field
from xxhash import xxh3_64_hexdigest

from superspider.crawler.start.target import Source, Upload
from superspider.inputs.config.credentials import VARIABLES
from superspider.inputs.config.load import flag
from superspider.inputs.config.model import OPTIONS, Config
from superspider.inputs.files.url_list import url_in
from superspider.model.errors import InputError, unknown
from superspider.model.robots.bots import USER_AGENTS
from superspider.model.urls.address import host_of, typed
from superspider.results.query.rows import Row
from superspider.web.crawl_registry import CrawlRegistry
from superspider.workflows.again import order_of

FileName = Literal[
    "robots_file", "word_list", "search_console_file", "storage_state", "report_logo", "map"
]
UPLOADS = ".uploads"
FILES: tuple[str, ...] = get_args(FileName)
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
    "report_summary",
    "report_tickets",
    "google_credentials",
    "jev_questions",
    "amp_validator",
    "redis",
    "scrapyd",
    "workers_per_node",
)
SETTINGS = tuple(name for name in OPTIONS if name not in _LEFT_OUT)
_COMMANDS = {
    "site": "crawl",
    "page": "page",
    "list": "list",
    "sitemap": "sitemap",
    "map": "redirects",
}
_HELP = {"output": "A folder inside reports/.", "baseline": "An earlier crawl to compare with."}
_LABELS = {
    "storage_state": "Saved login",
    "auth": "Basic login",
    "all": "Everything",
    "map": "Redirect map",
}
_FLAG = re.compile(r"(?<![\w-])--[a-z][\w-]*")
_BY_FLAG = {flag(name): name for name in OPTIONS}
_SPELT = "CSS H1 H2 HTML KB PDF URL URLs XLSX DOM kWh GA4 LLM"
_SPELLINGS = {word.lower(): word for word in _SPELT.split()}


class File(BaseModel):
    name: str = Field(max_length=200)
    content: Base64Bytes


class NewCrawl(BaseModel):
    model_config = ConfigDict(extra="forbid")

    mode: Literal["site", "page", "list", "sitemap", "map"] = "site"
    target: str = Field("", description="A URL; or for a list, the URLs as they were pasted.")
    settings: dict[str, Any] = {}
    files: dict[Literal["list"] | FileName, list[File]] = {}
    based_on: str | None = Field(
        None, description="A crawl whose files serve where none is sent, and its target if blank."
    )

    def job(self, registry: CrawlRegistry) -> tuple[str, Source | None, dict[str, Any]]:
        root = registry.root
        for name in self.settings:
            if name in FILES:
                raise InputError(f"Upload the file for {flag(name)}. A path is not taken.")
            if name == "credentials_from_env":
                raise InputError("The dashboard takes no login from its environment. Send it.")
            if name not in SETTINGS:
                raise unknown("setting", name, SETTINGS)
        settings = dict(self.settings)
        command: str = _COMMANDS[self.mode]
        earlier = None
        if self.based_on:
            with registry.open(self.based_on) as crawl:
                earlier = order_of(crawl.file)
            settings |= {n: v for n, v in earlier.settings.items() if n in (*FILES, "base_url")}
        source: Source | None
        if earlier and not (self.target.strip() or self.files.get("list")):
            command, source = earlier.command, earlier.source
        else:
            source = self._source()
            settings.pop("base_url", None)
        if settings.get("output") is not None:
            settings["output"] = _inside(root, str(settings["output"]))
        if settings.get("baseline") not in (None, "last"):
            settings["baseline"] = registry.path_of(str(settings["baseline"]))
        for name, files in self.files.items():
            if name != "list" and files:
                settings[name] = keep_upload(root, files)
        return command, source, settings

    def _source(self) -> Source:
        if self.mode not in ("list", "map"):
            if typed(self.target) is None:
                raise InputError("Give an http or https URL, or a host such as example.com.")
            return [self.target]  # As a string, it could name a folder to serve.
        match self.files.get("list", []), self.target.strip():
            case [file], "":
                return Upload(file.name, file.content)
            case [], pasted if pasted:
                return Upload(_name_of(pasted), pasted.encode("utf-8-sig", "replace"))
        raise InputError("Either paste the URLs or choose one file.")


def _name_of(pasted: str) -> str:
    """By its hosts, so that the lists of two clients are not taken for crawls of one site."""
    urls = filter(None, map(url_in, islice(pasted.replace(",", " ").split(), 10_000)))
    hosts = [host for host, _ in Counter(host_of(url[0]) for url in urls).most_common()]
    more = f" and {len(hosts) - 1} more" * (len(hosts) > 1)
    return f"the pasted list of {hosts[0]}{more}" if hosts else "the pasted list"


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
        kind = "records" if option.metavar == "JSON" else "lines"
        default = ",".join(map(str, default))
    elif types & {int, float}:
        kind = "number"
    return {
        "name": name,
        "flag": flag(name),
        "label": label_of(name),
        "group": option.group,
        "help": _HELP.get(name, option.help),
        "form": option.metavar,
        "kind": kind,
        "default": default,
        "choices": get_args(field.annotation) if kind == "choice" else None,
        "suggestions": list(USER_AGENTS) if name == "user_agent" else None,
        "parts": _parts_of(get_args(field.annotation)[0]) if kind == "records" else None,
        "secret": name in (*VARIABLES, "page_speed"),
    }


def label_of(name: str) -> str:
    label = " ".join(_SPELLINGS.get(word, word) for word in flag(name)[2:].split("-"))
    return _LABELS.get(name, label[0].upper() + label[1:])


def _parts_of(record: type[BaseModel]) -> list[Row]:
    """The inputs for one segment, extractor, search or assertion."""
    return [
        {
            "name": name,
            "default": None if field.is_required() else field.default,
            "choices": get_args(field.annotation)
            if get_origin(field.annotation) is Literal
            else None,
        }
        for name, field in record.model_fields.items()
    ]


def in_form_words(message: str) -> Row:
    """An error's `message` with labels in place of options, and the `field` that it is about."""
    named = [_BY_FLAG[each] for each in _FLAG.findall(message) if each in _BY_FLAG]
    message = re.sub(r"^Bad value for --[\w-]+[:,] ", "", message)
    message = _FLAG.sub(
        lambda m: f"“{label_of(_BY_FLAG[m[0]])}”" if m[0] in _BY_FLAG else m[0], message
    )
    return {"message": message[:1].upper() + message[1:], "field": next(iter(named), None)}


def _inside(root: Path, written: str) -> Path:
    try:
        folder = (root / written).resolve()
    except (OSError, ValueError):
        folder = root.resolve()
    if root.resolve() not in folder.parents:
        raise InputError(
            "Bad value for --output: it must be a folder inside reports/, such as spring-audit."
        )
    return folder


def keep_upload(root: Path, files: list[File]) -> Path:
    """`resume` and `audit` read it again. A Hunspell dictionary comes as two files."""
    folder = root.resolve() / UPLOADS / xxh3_64_hexdigest(b"".join(f.content for f in files))
    folder.parent.mkdir(parents=True, exist_ok=True)
    folder.mkdir(0o700, exist_ok=True)  # It may be a saved login.
    paths = [folder / (re.sub(r"[^\w.-]", "_", f.name).strip(".") or "file") for f in files]
    for path, file in zip(paths, files, strict=True):
        path.write_bytes(file.content)
    return paths[0]
