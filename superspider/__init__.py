"""Super Spider: a technical SEO crawler and auditor."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from superspider.model.errors import InputError, SuperSpiderError
from superspider.model.version import VERSION as __version__

if TYPE_CHECKING:
    from superspider.finish.opening import open_crawl
    from superspider.results.knowledge_graph.ask import ContextAssembler
    from superspider.results.knowledge_graph.build import GraphBuilder
    from superspider.results.knowledge_graph.diff import diff_graphs
    from superspider.results.knowledge_graph.store import GraphStore, SiteGraph
    from superspider.results.plan.tickets import Plan
    from superspider.results.query.crawl import Crawl
    from superspider.workflows.compare import compare_crawls
    from superspider.workflows.crawl import again, crawl, resume
    from superspider.workflows.enrich import enrich
    from superspider.workflows.logs import import_logs
    from superspider.workflows.recheck import recheck
    from superspider.workflows.site_report.api import analyze_site, build_site_report, probe_site
    from superspider.workflows.watch.api import create_watch, run_watch, stream_watch

__all__ = [
    "ContextAssembler",
    "Crawl",
    "GraphBuilder",
    "GraphStore",
    "InputError",
    "Plan",
    "SiteGraph",
    "SuperSpiderError",
    "__version__",
    "again",
    "analyze_site",
    "build_site_report",
    "compare_crawls",
    "crawl",
    "create_watch",
    "diff_graphs",
    "enrich",
    "import_logs",
    "open_crawl",
    "probe_site",
    "recheck",
    "resume",
    "run_watch",
    "stream_watch",
]

# Imported on first use, so that the command line starts quickly.
_MODULES = {
    "Crawl": "results.query.crawl",
    "ContextAssembler": "results.knowledge_graph.ask",
    "GraphBuilder": "results.knowledge_graph.build",
    "diff_graphs": "results.knowledge_graph.diff",
    "GraphStore": "results.knowledge_graph.store",
    "SiteGraph": "results.knowledge_graph.store",
    "analyze_site": "workflows.site_report.api",
    "build_site_report": "workflows.site_report.api",
    "probe_site": "workflows.site_report.api",
    "Plan": "results.plan.tickets",
    "crawl": "workflows.crawl",
    "enrich": "workflows.enrich",
    "import_logs": "workflows.logs",
    "open_crawl": "finish.opening",
    "resume": "workflows.crawl",
    "compare_crawls": "workflows.compare",
    "recheck": "workflows.recheck",
    "again": "workflows.crawl",
    **dict.fromkeys(("create_watch", "run_watch", "stream_watch"), "workflows.watch.api"),
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'superspider' has no attribute {name!r}")
    return getattr(import_module(f"superspider.{_MODULES[name]}"), name)
