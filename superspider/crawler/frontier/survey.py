"""A frontier that reads the root, its sitemaps and a sample of pages, and follows no other link."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest

from superspider.crawler.frontier.admission import Candidate
from superspider.crawler.frontier.frontier import Frontier
from superspider.crawler.frontier.sources import Source, source_of
from superspider.inputs.config.model import Config
from superspider.model.facts.page import HYPERLINK
from superspider.model.facts.survey import Exposure
from superspider.model.robots.parser import OUR_AGENT
from superspider.model.urls.actions import changes_state
from superspider.model.urls.address import origin_of, path_of, target_of
from superspider.model.urls.sections import is_housekeeping, looks_like_a_file, section_of
from superspider.store import tables
from superspider.store.file import CrawlFile

FILES = {
    "/llms-full.txt": ("ai", "llms-full.txt"),
    "/ai.txt": ("ai", "ai.txt"),
    "/.well-known/tdmrep.json": ("ai", "TDM reservation"),
    "/openapi.json": ("agents", "OpenAPI"),
    "/.well-known/api-catalog": ("agents", "API catalogue"),
    "/.well-known/agent-card.json": ("agents", "agent card"),
    "/.well-known/agent.json": ("agents", "agent card"),
    "/.well-known/security.txt": ("trust", "security.txt"),
    "/security.txt": ("trust", "security.txt"),
    "/humans.txt": ("trust", "humans.txt"),
}
"""What a report asks for, with the group and the name of the signal."""
BARRING = ("login", "consent")
_LINKS_CHECKED = 10


def frontier_of(file: CrawlFile, config: Config) -> Frontier:
    return (Survey if file.meta.survey else Frontier)(file, config)


class Survey(Frontier):
    def __init__(self, file: CrawlFile, config: Config) -> None:
        super().__init__(file, config)
        self._pages = (file.meta.survey or {})["pages"]
        self._sampled = self._probed = False

    def _follow(self, source: Source) -> None:
        self._redirects.follow(source)

    def _take_sitemap_entries(self) -> bool:
        if self._sampled or not (root := self._readable_root()):
            return False
        self._sampled = True
        known = self._db.execute(
            "SELECT DISTINCT id, address FROM ("
            " SELECT * FROM (SELECT target_id AS id FROM links WHERE source_id = ? AND kind = ?"
            "  ORDER BY ordinal)"
            " UNION ALL SELECT url_id FROM sitemap_entries WHERE hreflang IS NULL"
            ") CROSS JOIN urls USING (id) WHERE internal AND state = 'seen'",
            (root.id, HYPERLINK),
        )
        sections = defaultdict(list)
        for url_id, address in known:
            url = Candidate(url_id, address, True, HYPERLINK, depth=1, via=root.id)
            if self._may_ask(url) and not looks_like_a_file(address):
                sections[section_of(address)].append(url)
        for urls in sections.values():  # A section's own pages say more than its index.
            urls.sort(key=lambda u: ("?" in u.address, "/" not in path_of(u.address).strip("/")))
        for url in _in_turns(sorted(sections.values(), key=len, reverse=True), self._pages):
            self._intake.admit(url)
        return True

    def _plan_probes(self) -> None:
        if self._probed or not (root := self._readable_root()):
            return
        self._probed, origin = True, origin_of(root.address)
        self.probes.add_for_any_site(origin)
        for path in FILES:
            self.probes.add("file", origin + path)
        by_page = defaultdict(list)
        for source_id, url_id, address, anchor in self._db.execute(
            "SELECT min(source_id), id, address, anchor FROM links JOIN urls ON id = target_id"
            " WHERE kind = ? AND internal AND state = 'seen' GROUP BY id"
            " ORDER BY position <> 'content', id",
            (HYPERLINK,),
        ):
            if self._may_ask(url := Candidate(url_id, address, True, HYPERLINK, anchor)):
                by_page[source_id].append(url)
        for url in _in_turns(by_page.values(), _LINKS_CHECKED):
            self.probes.add("link", url.address)

    def _readable_root(self) -> Source | None:
        root_id = self._file.meta.landing_id
        sql = "SELECT 1 FROM response WHERE url_id = ? AND status_code = 200"
        exposure = tables.load(self._db, Exposure, root_id)
        is_open = exposure and exposure.wall not in BARRING and self._file.scalar(sql, root_id)
        return source_of(self._db, root_id) if self._pages and is_open else None

    def _may_ask(self, url: Candidate) -> bool:
        robots = self.site_files.robots(origin_of(url.address))
        verdict = robots and self._config.obeys_robots and robots.verdict(url.address, OUR_AGENT)
        return not (
            (verdict and not verdict.allowed)
            or is_housekeeping(target_of(url.address))
            or changes_state(url.address, url.anchor)
            or self._intake.admission.refusal(url)
        )


def _in_turns(groups: Iterable[list[Candidate]], most: int) -> Iterator[Candidate]:
    return islice(filter(None, chain.from_iterable(zip_longest(*groups))), most)
