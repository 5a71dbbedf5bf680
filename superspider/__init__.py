"""Super Spider: a technical SEO crawler and auditor."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from superspider.errors import InputError, SuperSpiderError
from superspider.version import VERSION as __version__

if TYPE_CHECKING:
    from superspider.finish import open_crawl
    from superspider.graph.ask import ContextAssembler
    from superspider.graph.build import GraphBuilder
    from superspider.graph.diff import diff_graphs
    from superspider.graph.store import GraphStore, SiteGraph
    from superspider.jobs.compare import compare_crawls, recheck
    from superspider.jobs.enrich import enrich
    from superspider.jobs.library import crawl, resume
    from superspider.plan.tickets import Plan
    from superspider.query.crawl import Crawl
    from superspider.readiness.library import analyze_site, build_site_report, probe_site
    from superspider.watch.library import create_watch, run_watch, stream_watch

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
    "analyze_site",
    "build_site_report",
    "compare_crawls",
    "crawl",
    "create_watch",
    "diff_graphs",
    "enrich",
    "open_crawl",
    "probe_site",
    "recheck",
    "resume",
    "run_watch",
    "stream_watch",
]

# Imported on first use, so that the command line starts quickly.
_MODULES = {
    "Crawl": "query.crawl",
    "ContextAssembler": "graph.ask",
    "GraphBuilder": "graph.build",
    "diff_graphs": "graph.diff",
    "GraphStore": "graph.store",
    "SiteGraph": "graph.store",
    "analyze_site": "readiness.library",
    "build_site_report": "readiness.library",
    "probe_site": "readiness.library",
    "Plan": "plan.tickets",
    "crawl": "jobs.library",
    "enrich": "jobs.enrich",
    "open_crawl": "finish",
    "resume": "jobs.library",
    **dict.fromkeys(("compare_crawls", "recheck"), "jobs.compare"),
    **dict.fromkeys(("create_watch", "run_watch", "stream_watch"), "watch.library"),
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'superspider' has no attribute {name!r}")
    return getattr(import_module(f"superspider.{_MODULES[name]}"), name)
