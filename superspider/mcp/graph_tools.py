"""The tools on a crawl's graph."""

from typing import Annotated, Literal

from pydantic import Field

from superspider.mcp.context import ToolContext
from superspider.mcp.replies import MEASURED, Which, reply
from superspider.results.export.folder import OutputFolder
from superspider.results.knowledge_graph.ask import BUDGET, LEAST_BUDGET, ContextAssembler
from superspider.results.knowledge_graph.formats import FORMATS
from superspider.results.query.rows import Row
from superspider.workflows.graph import graph_of


class GraphTools:
    def __init__(self, context: ToolContext) -> None:
        self._context = context

    def ask(
        self,
        question: str,
        budget: Annotated[int, Field(ge=LEAST_BUDGET, le=4000)] = BUDGET,
        crawl: Which = None,
    ) -> Row:
        """The site's passages that best fit a question, within a token budget, with their URLs."""
        with self._context.open(crawl) as opened, graph_of(opened.path) as graph:
            context = ContextAssembler(graph).assemble(question, budget)
            return reply(
                opened, "The passages are quoted. Their order is inferred.", **context.as_dict()
            )

    def export_graph(
        self, format: Literal["jsonl", "cypher", "graphml"] = "jsonl", crawl: Which = None
    ) -> Row:
        """Write the graph of pages, sections, links and entities into the crawl's folder."""
        with self._context.open(crawl) as opened, graph_of(opened.path) as graph:
            folder = OutputFolder(opened.path.parent, is_private=opened.file.meta.had_login)
            path = folder.text(f"graph.{format}", FORMATS[format](graph))
            return reply(opened, MEASURED, path=str(path), counts=graph.counts())
