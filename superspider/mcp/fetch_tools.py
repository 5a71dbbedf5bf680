"""The tools that fetch."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Annotated

import anyio
from mcp.server.mcpserver import Context
from pydantic import Field

from superspider.mcp.context import ToolContext
from superspider.mcp.read_tools import summary_of
from superspider.mcp.replies import MEASURED, Which, address_meant, fitted, reply
from superspider.model.errors import InputError, SuperSpiderError
from superspider.model.facts.skip import Skip
from superspider.model.urls.address import host_of, typed
from superspider.results.query.rows import Row
from superspider.workflows.recheck import recheck
from superspider.workflows.site_report.api import MOST_PAGES, analyze_site, build_site_report
from superspider.workflows.subprocess_job import Job

_BEAT = 0.5


def _explained(problem: str, address: str) -> SuperSpiderError:
    if Skip.PRIVATE.text not in problem:
        return SuperSpiderError(problem)
    host = host_of(address)
    return InputError(
        f"{host} is a private address, and was not contacted. Only the user can allow it, by"
        f" starting this server with --allow-private {host}"
    )


def _address(url: str) -> str:
    start = typed(url)
    if start is None or start[1]:
        raise InputError("Give an http or https URL, with no login in it.")
    return start[0]


class FetchTools:
    def __init__(self, context: ToolContext) -> None:
        self._context = context

    def recheck_url(self, url: str, update: bool = False, crawl: Which = None) -> Row:
        """Fetch a URL of the crawl now, and say which findings are gone, remain, or are new.

        `undecided` ones are not fixed as far as is known. With `update`, the stored crawl takes
        the new results in.
        """
        with self._context.open(crawl) as opened, self._alone():
            address = address_meant(opened, url)
            try:
                found = recheck(
                    address, opened.path, update=update, named_hosts=self._context.named_hosts
                )
            except SuperSpiderError as error:
                raise _explained(str(error), address) from None
            return reply(opened, MEASURED, address=address, **fitted(found))

    async def crawl_site(
        self,
        url: str,
        context: Context,
        max_urls: Annotated[int, Field(ge=1, le=10_000)] = 200,
        max_depth: Annotated[int | None, Field(ge=0)] = None,
        include: list[str] | None = None,
        exclude: list[str] | None = None,
        no_external: bool = False,
        render: bool = False,
        max_seconds: Annotated[int, Field(ge=5, le=3600)] = 300,
    ) -> Row:
        """Crawl a site and make it the current crawl. It obeys robots.txt, at 10 requests a second.

        `include` and `exclude` are regular expressions. After `max_seconds` it keeps what it has.
        `render` runs scripts in a browser, on the templates that they change.
        """
        start = _address(url)
        settings = {
            "max_urls": max_urls,
            "max_depth": max_depth,
            "no_external": no_external,
            "render_auto": render,
            "include": include,
            "exclude": exclude,
            "site": {"named_hosts": self._context.named_hosts},
        }
        deadline, told = monotonic() + max_seconds, 0
        with self._alone():
            job = Job("crawl", [start], settings)
            try:
                path = await anyio.to_thread.run_sync(job.begun)
                await context.report_progress(told, None, "Started")
                while job.running:
                    if (progress := job.progress) and progress.crawled > told:
                        told = progress.crawled
                        await context.report_progress(told, told + progress.queued, str(progress))
                    if monotonic() > deadline:
                        job.stop()
                    await anyio.sleep(_BEAT)
            finally:
                job.stop()
        if job.problem:
            raise _explained(job.problem, start)
        self._context.load(path)
        with self._context.open(None) as crawl:
            return summary_of(crawl)

    def analyze_site(self, url: str, no_external: bool = False) -> Row:
        """Whether a site needs rendering, what it is built with, its robots.txt and sitemaps."""
        address, hosts = _address(url), self._context.named_hosts
        with self._alone():
            found = analyze_site(
                address, fetch_config={"no_external": no_external}, named_hosts=hosts
            )
        found.error = found.error and str(_explained(found.error, address))
        return reply(None, "Measured. Technologies are inferred.", **fitted(found.as_dict()))

    def site_report(
        self,
        url: str,
        pages: Annotated[int, Field(ge=1, le=MOST_PAGES)] = 5,
        no_external: bool = False,
    ) -> Row:
        """Score a site for AI agents, with evidence and suggested files. It takes a minute."""
        address, hosts, fetch = (
            _address(url),
            self._context.named_hosts,
            {"no_external": no_external},
        )
        with self._alone():
            found = build_site_report(address, pages=pages, fetch_config=fetch, named_hosts=hosts)
        found.refusal = found.refusal and str(_explained(found.refusal, address))
        basis = "Measured on a sample. Walls and technologies are inferred."
        return reply(None, basis, **fitted(found.as_dict(), 24_000))

    @contextmanager
    def _alone(self) -> Iterator[None]:
        if not self._context.fetching.acquire(blocking=False):
            raise InputError("Another crawl or recheck is running. Try again when it has ended.")
        try:
            yield
        finally:
            self._context.fetching.release()
