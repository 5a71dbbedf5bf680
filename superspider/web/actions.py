"""Routes that change a stored crawl."""

from itertools import chain
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query
from pydantic import BaseModel, ConfigDict, Field

from superspider.inputs.config.load import merge, validate
from superspider.inputs.config.model import OPTIONS, Config
from superspider.inputs.config.option import Group
from superspider.inputs.config.profile import as_toml
from superspider.model.errors import InputError, unknown
from superspider.results.query.rows import Row
from superspider.results.query.snippets import preview
from superspider.rules.registry import RULES
from superspider.web.crawl_registry import RegistryDep
from superspider.web.crawls import Credentials
from superspider.web.form import FILES, File, keep_upload
from superspider.web.results import Selected
from superspider.workflows.again import settings_of
from superspider.workflows.drafts import draft_snippet, preview_custom
from superspider.workflows.export import CLIENT_SETTINGS, audit, set_up_client_report
from superspider.workflows.recheck import recheck

router = APIRouter(prefix="/api/crawls/{id}")
MOST_FETCHED = 1000
_JUDGING = [
    n for n, o in OPTIONS.items() if o.group in (Group.CUSTOM, Group.RULES, Group.THRESHOLDS)
]
Text = Annotated[str, Field(max_length=2000)]


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Verdicts(_Body):
    settings: dict[str, Any] = Field({}, description="Null brings back a default. Mutes add up.")
    unmute: list[str] = Field([], description="Each a rule's code, a space and a pattern.")


class Recheck(_Body):
    urls: list[str] | None = Field(None, description="By default, the selection's rows.")
    credentials: Credentials = Credentials()


class Trial(_Body):
    settings: dict[str, Any]
    url: str | None = None


class Snippet(_Body):
    url: str
    title: Text = ""
    description: Text = ""


class Look(_Body):
    settings: dict[str, Any] = Field(description="Null brings back a default.")
    logo: File | None = None


def _only(settings: dict[str, Any], known: list[str]) -> dict[str, Any]:
    for name in settings.keys() - set(known):
        raise unknown("setting", name, known)
    return settings


@router.get("/settings")
def read_settings(registry: RegistryDep, id: str) -> Row:
    """Those that differ from the defaults, also as TOML, with its mutes and its client report's."""
    with registry.open(id, at_once=True) as crawl:
        own = settings_of(crawl.file)
        look = crawl.config.model_dump(mode="json", include=set(CLIENT_SETTINGS))
        return {
            "settings": own,
            "toml": as_toml(own),
            "mutes": list(crawl.report("mutes")),
            "client_report": look,
            "thresholds": crawl.thresholds(),
        }


@router.post("/audit")
def judge_again(registry: RegistryDep, id: str, verdicts: Verdicts) -> Row:
    """Change mutes, severities, thresholds, segments, extractors or searches, and judge again."""
    settings = {
        name: Config.model_fields[name].default if value is None else value
        for name, value in _only(verdicts.settings, _JUDGING).items()
    }
    with registry.changing(id) as path:
        audit(path, settings, verdicts.unmute, leaves_the_rest=registry.late_work(id).postpone())
    return registry.state(id)


@router.post("/recheck")
def fetch_again(registry: RegistryDep, id: str, selection: Selected, wanted: Recheck) -> Row:
    """Fetch URLs again, update the crawl, and say which findings are gone, remain or are new."""
    with registry.open(id, at_once=True) as crawl:
        if crawl.analysed_at is None:
            raise HTTPException(409, "URLs can be fetched again once the crawl has ended.")
        urls = wanted.urls
        if urls is None:
            table = crawl.table(selection, ["address"])
            urls = [row["address"] for row in table.rows(table.ids()[: MOST_FETCHED + 1])]
    if len(urls) > MOST_FETCHED:
        raise InputError(f"That is over {MOST_FETCHED:,} URLs. Narrow the view, or crawl again.")
    given = wanted.credentials.model_dump(exclude_none=True)
    if not urls:
        raise InputError("There is no URL to fetch.")
    with registry.changing(id) as path:
        found = recheck(
            urls, path, update=True, leaves_the_rest=registry.late_work(id).postpone(), **given
        )
    for row in chain(*found.values()):
        row["title"] = RULES[row["code"]].title
    return {"urls": len(urls), **found}


@router.post("/preview")
def try_custom(registry: RegistryDep, id: str, trial: Trial) -> Row:
    """What segments, extractors and searches would give. Nothing is stored."""
    config = validate(merge(_only(trial.settings, _JUDGING)))
    with registry.open(id) as crawl:
        return preview_custom(crawl, config, trial.url)


@router.get("/snippet")
def measure_snippet(
    registry: RegistryDep,
    id: str,
    title: Annotated[Text, Query()] = "",
    description: Annotated[Text, Query()] = "",
) -> Row:
    """How a title and a description would show, with their widths."""
    with registry.open(id) as crawl:
        return preview(crawl.config, title, description)


@router.post("/snippet")
def save_snippet(registry: RegistryDep, id: str, snippet: Snippet) -> Row:
    """Keep a draft for the snippet_edits report. Blank texts discard it."""
    with registry.changing(id) as path:
        return {"edit": draft_snippet(path, **snippet.model_dump())}


@router.post("/client-report")
def client_report(registry: RegistryDep, id: str, look: Look) -> Row:
    """Set the client report's logo, colour, author, summary and tickets."""
    settings = _only(look.settings, list(CLIENT_SETTINGS))
    if any(settings.get(name) for name in FILES):
        raise InputError("Upload the file for --report-logo. A path is not taken.")
    if look.logo:
        settings["report_logo"] = keep_upload(registry.root, [look.logo])
    with registry.changing(id) as path:
        set_up_client_report(path, settings)
    return read_settings(registry, id)
