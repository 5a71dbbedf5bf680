"""The graph of a stored crawl. It is built on first use, and kept beside the crawl."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from superspider.model.errors import InputError
from superspider.results.knowledge_graph.store import GraphStore, SiteGraph, stamp_of
from superspider.store.file import NAME, locate, storage_errors

KEPT = "graph.db"


def graph_of(
    crawl: str | Path | None = None, announce: Callable[[str], None] = lambda _: None
) -> SiteGraph:
    path = locate(crawl)
    store = GraphStore(path.with_name(KEPT if path.name == NAME else f"{path.stem}.{KEPT}"))
    with suppress(InputError):
        kept = store.load()
        if kept.stamp == stamp_of(path):
            return kept
        kept.close()
    # Not at the top, since a question to a kept graph needs none of it.
    from superspider.finish.opening import open_crawl
    from superspider.results.knowledge_graph.build import GraphBuilder

    with storage_errors(path), open_crawl(path) as opened:
        graph = GraphBuilder(opened).build(announce)
    with suppress(InputError):  # A read-only folder only costs time.
        store.save(graph)
    return graph
