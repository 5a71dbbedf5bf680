"""Routes on what a site shows machines, and on a crawl's graph."""

from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Response
from pydantic import BaseModel, ConfigDict, Field

from superspider.results.knowledge_graph.ask import BUDGET, ContextAssembler
from superspider.results.knowledge_graph.formats import FORMATS
from superspider.results.knowledge_graph.store import SiteGraph
from superspider.results.query.rows import Row
from superspider.web.crawl_registry import CrawlRegistry, RegistryDep
from superspider.web.files import streamed
from superspider.web.saved import Store
from superspider.workflows.graph import graph_of
from superspider.workflows.site_report.api import analyze_site, build_site_report
from superspider.workflows.site_report.render import report_html

router = APIRouter(prefix="/api")


class Site(BaseModel):
    model_config = ConfigDict(extra="forbid")

    url: str
    no_external: bool = False
    render: bool = True


class SiteSample(Site):
    pages: int = 5
    rate: Annotated[float, Field(gt=0)] = 1
    with_html: bool = False
    keep: bool = Field(False, description="Keep it among the saved site reports.")


@router.post("/site/analysis")
def analysis(site: Site) -> Row:
    """Fetch a site's root both ways, and say how to crawl it."""
    fetch, render = {"no_external": site.no_external}, {"render": site.render}
    found = analyze_site(site.url, fetch_config=fetch, render_config=render)
    return {**found.as_dict(), "lines": found.lines()}


@router.post("/site/report")
def report(registry: RegistryDep, site: SiteSample) -> Row:
    """Read a sample of a site, and score it for AI agents. It takes about a minute."""
    fetch, render = {"no_external": site.no_external, "rate": site.rate}, {"render": site.render}
    found = build_site_report(site.url, pages=site.pages, fetch_config=fetch, render_config=render)
    answer = found.as_dict() | ({"html": report_html(found)} if site.with_html else {})
    if site.keep and not found.refusal:
        Store(registry.root, "site-reports").put(found.host, report=answer)
    return answer


@router.get("/crawls/{id}/analysis")
def stored_analysis(registry: RegistryDep, id: str) -> Row:
    """The same analysis, from what the crawl fetched."""
    with registry.open(id) as crawl:
        found = crawl.site_analysis()
    return {**found.as_dict(), "lines": found.lines()}


@router.get("/crawls/{id}/ask")
def ask(registry: RegistryDep, id: str, question: str, budget: int = BUDGET) -> Row:
    """The passages that fit a question."""
    with _graph(registry, id) as graph:
        return ContextAssembler(graph).assemble(question, budget).as_dict()


@router.get("/crawls/{id}/site-graph")
def site_graph(
    registry: RegistryDep, id: str, format: Literal["jsonl", "cypher", "graphml"] = "jsonl"
) -> Response:
    """Pages, sections, links and entities, as a file."""
    with _graph(registry, id) as graph:
        return streamed(f"graph.{format}", FORMATS[format](graph))


def _graph(registry: CrawlRegistry, id: str) -> SiteGraph:
    with registry.open(id) as crawl:
        if crawl.analysed_at is None:
            raise HTTPException(409, "The graph is made once the crawl has ended.")
    return graph_of(crawl.path)
