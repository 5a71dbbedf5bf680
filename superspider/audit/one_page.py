"""Judge a piece of HTML as a crawl would, for the tests of a plugin."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from superspider.audit.page_runner import PageRunner
from superspider.extract.dom import Page, parse
from superspider.extract.response import ParseJob, extract
from superspider.inputs.config.load import merge, validate
from superspider.model.errors import InputError
from superspider.model.facts.crawl import Fetch, RobotsAccess, Url
from superspider.model.facts.registry import EXTRACTORS, Facts
from superspider.model.urls.address import absolute
from superspider.rules.registry import Hit, Outcome, PageRule
from superspider.store.tables import TABLES, checked_record

_HTML = "text/html; charset=utf-8"


class Checked(NamedTuple):
    outcome: Outcome
    hits: list[Hit]
    facts: Facts


def check_html(
    rule: PageRule,
    html: str,
    *,
    address: str = "https://example.com/",
    headers: Mapping[str, str] = {},
    **settings: Any,
) -> Checked:
    """Run a page rule on a page with this markup. An error in a plugin is raised."""
    if not (url := absolute(address)):
        raise InputError(f"{address} is not an http or https URL.")
    body, config = html.encode(), validate(merge({"enable": [rule.code], **settings}))
    response = Fetch(
        200,
        "OK",
        content_type=_HTML,
        kind="html",
        size_bytes=len(body),
        read_bytes=len(body),
        headers=tuple((name.lower(), value) for name, value in headers.items()),
    )
    facts = extract(ParseJob(url, response, body)).facts
    for kind, read in EXTRACTORS.items():
        if record := checked_record(kind, read(Page(url, response, parse(body, _HTML)))):
            facts.add(TABLES[kind].from_record(record))
    facts.add(Url(url, True), response, RobotsAccess(True, None, None, True))
    judgement = PageRunner(config).judge(facts)
    if verdict := judgement.profile.why_not_run(rule):
        return Checked(verdict[0], [], facts)
    known = {**facts.by_type, type(config): config}
    hits = list(rule.test(*(known[kind] for kind in rule.parameters)))
    return Checked(Outcome.FAILED if hits else Outcome.PASSED, hits, facts)
