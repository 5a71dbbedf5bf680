"""Run one extractor of a plugin, in a parser process and on a tree of its own."""

from typing import Any, NamedTuple

from superspider.extract.dom import Page, parse
from superspider.extract.response import ParseJob
from superspider.model.facts.registry import EXTRACTORS
from superspider.model.own_code import load_plugin
from superspider.store.tables import KINDS, checked_record


class PluginJob(NamedTuple):
    plugins: tuple[str, ...]
    table: str
    page: ParseJob


def run_extractor(job: PluginJob) -> tuple[dict[str, Any] | None, str | None]:
    """The fact's record, and why there is none."""
    try:
        for source in job.plugins:
            load_plugin(source)
        kind, response = KINDS[job.table], job.page.response
        page = Page(job.page.address, response, parse(job.page.body, response.content_type))
        return checked_record(kind, EXTRACTORS[kind](page)), None
    except (Exception, SystemExit) as error:  # noqa: BLE001
        said = f"{type(error).__name__}: {error}"[:200].encode(errors="replace").decode()
        return None, f"its plugin raised {said}"
