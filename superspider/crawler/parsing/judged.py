"""Jobs in which a parser process also judges the page, and sends back rows that are ready to store.

The crawl's own process limits its speed, and is so spared the page rules and most objects.
"""

import pickle
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from superspider.audit.page_runner import Judgement, PageRunner
from superspider.crawler.incremental import PreviousCrawl, depends_on_the_day
from superspider.extract.response import Extracted, ParseJob, extract
from superspider.model.facts.crawl import RobotsAccess, Url
from superspider.store.fact_rows import FactRows


class JudgeJob(NamedTuple):
    parse: ParseJob
    settings: bytes
    """The crawl's, pickled once."""
    internal: bool
    access: RobotsAccess | None
    earlier: tuple[str, int] | None
    """The path of the crawl file that has the page's facts already, and its id there."""

    @property
    def body(self) -> bytes:
        return self.parse.body


class Judged(NamedTuple):
    extracted: Extracted
    judgement: Judgement
    is_for_today: bool


def extract_and_judge(job: JudgeJob) -> Judged:
    address, response = job.parse.address, job.parse.response
    if job.earlier:
        path, url_id = job.earlier
        extracted = _previous(path, job.settings).extracted(url_id, address, response)
    else:
        extracted = extract(job.parse)
    facts, url = extracted.facts, Url(address, job.internal)
    judgement = _runner(job.settings).judge_fetched(facts, url, response, job.access)
    extracted.facts = FactRows(facts)
    return Judged(extracted, judgement, not job.earlier and depends_on_the_day(facts))


@lru_cache(maxsize=1)
def _runner(settings: bytes) -> PageRunner:
    return PageRunner(pickle.loads(settings))


@lru_cache(maxsize=1)
def _previous(path: str, settings: bytes) -> PreviousCrawl:
    return PreviousCrawl(Path(path), pickle.loads(settings))
