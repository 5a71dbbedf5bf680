"""Analyse a site, or report on it. Each is a small crawl, in a process and a folder of its own."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from superspider.crawler.start.target import NamedHosts
from superspider.finish.opening import open_crawl
from superspider.inputs.config.load import merge
from superspider.inputs.config.model import OPTIONS
from superspider.inputs.config.option import Group
from superspider.model.errors import Exit, InputError, SuperSpiderError, unknown
from superspider.model.facts.page import HYPERLINK
from superspider.results.query.crawl import Crawl
from superspider.results.query.site_analysis import SiteAnalysis
from superspider.workflows.site_report.model import SiteReport
from superspider.workflows.site_report.report import report_of
from superspider.workflows.subprocess_job import Job

Settings = Mapping[str, Any] | None
FETCH_SETTINGS = (
    *"no_external exclude ignore_robots robots_file".split(),
    *(name for name, option in OPTIONS.items() if option.group is Group.REQUESTS),
)
RENDER_SETTINGS = ("render", "render_wait", "render_timeout", "chromium", "storage_state")
MOST_PAGES = 10
_SITEMAP_LIMIT = 5000


class RootPage(NamedTuple):
    url: str
    html: str | None
    rendered_html: str | None
    text: str | None
    links: list[str]


class SiteProbe(NamedTuple):
    analysis: SiteAnalysis
    page: RootPage | None


def analyze_site(
    url: str,
    *,
    fetch_config: Settings = None,
    render_config: Settings = None,
    sitemap_limit: int = _SITEMAP_LIMIT,
    named_hosts: NamedHosts = (),
) -> SiteAnalysis:
    """Fetch the root plainly and in a browser, and read robots.txt and the sitemaps.

    Each config maps settings to values. No further sitemap is read once `sitemap_limit` URLs are
    known. `named_hosts` says which hosts may be private, if not the URL's own.
    """
    with _surveyed(url, 0, sitemap_limit, _settings(fetch_config, render_config), named_hosts) as c:
        return c.site_analysis()


def probe_site(
    url: str,
    *,
    fetch_config: Settings = None,
    render_config: Settings = None,
    sitemap_limit: int = _SITEMAP_LIMIT,
) -> SiteProbe:
    """The analysis, and the page where the root's redirects end."""
    settings = {**_settings(fetch_config, render_config), "store_html": True}
    with _surveyed(url, 0, sitemap_limit, settings, ()) as crawl:
        analysis = crawl.site_analysis()
        if not (analysis.reachable and (root := analysis.root)):
            return SiteProbe(analysis, None)
        links = (link["target"] for link in crawl.links(root) if link["kind"] == HYPERLINK)
        texts = crawl.source_text(root), crawl.rendered_source(root), crawl.main_text(root)
        return SiteProbe(analysis, RootPage(root, *texts, list(dict.fromkeys(links))))


def build_site_report(
    url: str,
    *,
    pages: int = 5,
    fetch_config: Settings = None,
    render_config: Settings = None,
    today: date | None = None,
    named_hosts: NamedHosts = (),
) -> SiteReport:
    """Score a site for AI agents, from its root and this many more pages."""
    if not 1 <= pages <= MOST_PAGES:
        raise InputError(f"pages must be from 1 to {MOST_PAGES}.")
    settings = {"rate": 1, **_settings(fetch_config, render_config)}
    with _surveyed(url, pages, _SITEMAP_LIMIT, settings, named_hosts) as crawl:
        return report_of(crawl, today)


def _settings(fetch: Settings, render: Settings) -> dict[str, Any]:
    settings = {"render": True}
    for given, known in (
        (merge(fetch or {}), FETCH_SETTINGS),
        (merge(render or {}), RENDER_SETTINGS),
    ):
        for name in given.keys() - known:
            raise unknown("setting", name, known)
        settings |= given
    return settings


@contextmanager
def _surveyed(
    url: str, pages: int, sitemap_limit: int, settings: dict[str, Any], named_hosts: NamedHosts
) -> Iterator[Crawl]:
    if sitemap_limit < 1:
        raise InputError("sitemap_limit must be 1 or more.")
    site = {"survey": {"pages": pages, "sitemap_limit": sitemap_limit}, "named_hosts": named_hosts}
    with TemporaryDirectory() as folder:
        with Job("crawl", [url], {**settings, "site": site, "output": folder}) as job:
            path = job.begun()
            job.wait()
        with open_crawl(path) as crawl:
            if not crawl.ran_to_end:
                raise SuperSpiderError(crawl.summary().problem or "Interrupted.", Exit.FAILED)
            yield crawl
