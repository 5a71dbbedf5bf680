"""Run extraction, in the pool where a body could hang it."""

import pickle
from collections import Counter

from superspider.crawler.items import Visit
from superspider.crawler.parsing.judged import Judged, JudgeJob, extract_and_judge
from superspider.crawler.parsing.plugins import PluginJob, run_extractor
from superspider.crawler.parsing.pool import ParseFailed, ParserPool
from superspider.extract.content import Overrides
from superspider.extract.custom import CustomJob, CustomValue, run_custom
from superspider.extract.response import Extracted, ParseJob, extract
from superspider.inputs.config.model import Config
from superspider.model.facts.page import Title
from superspider.model.facts.registry import EXTRACTORS, Facts
from superspider.model.own_code import PLUGINS
from superspider.store.tables import TABLES

_CUSTOM_SECONDS = 3
_PLUGIN_SECONDS = 10
_PATIENCE = 3
_REASONS = 20


class Parser:
    def __init__(self, config: Config, *, surveys: bool) -> None:
        self._surveys = surveys
        self.pool = ParserPool(config.max_page_bytes)
        self._config = config
        self._settings = pickle.dumps(config)
        self._hangs = 0
        self._plugin_hangs: Counter[type] = Counter()
        self._problems: set[str] = set()

    def job(self, visit: Visit, body: bytes) -> ParseJob:
        assert visit.response
        config = self._config
        return ParseJob(
            visit.address,
            visit.response,
            body,
            visit.wanted,
            config.max_links_per_url,
            config.strip_param,
            config.structured_data,
            config.accessibility,
            Overrides(config.content_selector, config.content_exclude),
            is_start=visit.is_start,
            is_surveyed=self._surveys,
        )

    async def extract(self, visit: Visit, job: ParseJob) -> Extracted:
        """Raises ParseFailed."""
        if visit.extracted:
            return visit.extracted
        if not job.is_heavy:
            return extract(job)  # With nothing to parse, there is nothing to guard against.
        extracted = await self.pool.run(extract, job)
        await self._add_own_to_a_page(visit, job, extracted)
        return extracted

    def may_judge(self, visit: Visit) -> bool:
        """Not if a browser or a plugin is still to add to the facts, or a worker has sent them."""
        return visit.is_a_row and not (visit.extracted or self._config.renders or PLUGINS)

    async def judge(
        self, visit: Visit, job: ParseJob, earlier: tuple[str, int] | None = None
    ) -> Judged:
        """Extract, or reuse what an earlier crawl has, and judge. Raises ParseFailed."""
        work = JudgeJob(job, self._settings, visit.internal, visit.access, earlier)
        judged = await self.pool.run(extract_and_judge, work)
        if not earlier:
            await self._add_own_to_a_page(visit, job, judged.extracted)
        return judged

    async def _add_own_to_a_page(self, visit: Visit, job: ParseJob, extracted: Extracted) -> None:
        has_own = self._config.custom_extractors or self._config.custom_searches or EXTRACTORS
        is_whole = job.response.status_code == 200 and not job.response.cut
        if has_own and visit.internal and is_whole and extracted.facts.get(Title) is not None:
            await self.add_own(job, extracted)

    async def add_own(self, job: ParseJob, extracted: Extracted) -> None:
        """What the user's extractors, searches and plugins find on a page."""
        extracted.custom = await self._custom(job, extracted)
        for kind in EXTRACTORS:
            await self._by_plugin(kind, job, extracted.facts)

    async def _by_plugin(self, kind: type, job: ParseJob, facts: Facts) -> None:
        """A job for each, so that one that hangs, crashes or edits the tree costs only itself."""
        table, record = TABLES[kind], None
        problem: str | None = "its plugin was given up after hanging on other pages"
        if self._plugin_hangs[kind] < _PATIENCE:
            work = PluginJob(tuple(PLUGINS.values()), table.name, job)
            try:
                record, problem = await self.pool.run(run_extractor, work, _PLUGIN_SECONDS)
            except ParseFailed:
                self._plugin_hangs[kind] += 1
                problem = "its plugin took too much time or memory"
        facts.forget(kind)  # That of the raw page, if this is the rendered one.
        if problem:
            # Each reason makes a profile, so those that quote the page must not be endless.
            if len(self._problems) < _REASONS:
                self._problems.add(problem)
            facts.lack((kind,), problem if problem in self._problems else problem.split(":")[0])
        elif record is not None:
            facts.add(table.from_record(record))

    async def _custom(self, job: ParseJob, extracted: Extracted) -> list[CustomValue]:
        """A job of its own, so that a selector that hangs does not take the page's facts along."""
        extractors, searches = self._config.custom_extractors, self._config.custom_searches
        wanted = (*extractors, *searches)
        problem = "the extractors were given up after hanging on other pages"
        if wanted and self._hangs < _PATIENCE:
            text = extracted.text and extracted.text.body
            custom = CustomJob(job.body, job.response.content_type, text, extractors, searches)
            try:
                return await self.pool.run(run_custom, custom, _CUSTOM_SECONDS + len(wanted))
            except ParseFailed as failure:
                self._hangs += 1
                problem = str(failure)
        return [CustomValue(each.name, None, problem) for each in wanted]
