"""The `analyze` and `report` commands."""

import json
from pathlib import Path
from typing import Any

from superspider.cli import Parser
from superspider.cli.display import show_lines, waiting
from superspider.cli.options import add_load_crawl, add_overwrite, add_settings
from superspider.cli.saving import save
from superspider.finish.opening import open_crawl
from superspider.inputs.config.load import merge
from superspider.model.errors import Exit, SuperSpiderError
from superspider.workflows.site_report.api import (
    FETCH_SETTINGS,
    MOST_PAGES,
    RENDER_SETTINGS,
    analyze_site,
    build_site_report,
)
from superspider.workflows.site_report.render import report_html, report_lines

_BROWSER = tuple(name for name in RENDER_SETTINGS if name not in ("render", *FETCH_SETTINGS))


def run(command: str, parser: Parser, arguments: list[str]) -> int:
    parser.add_argument("url", metavar="URL", nargs="?" if command == "analyze" else None)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--no-render", action="store_true", help="Use no browser.")
    if command == "analyze":
        add_load_crawl(parser, "Show its analysis instead, with no request.")
    else:
        pages = f"Besides the root: 1 to {MOST_PAGES}. Default: 5."
        parser.add_argument("--pages", type=int, default=5, metavar="N", help=pages)
        parser.add_argument("--html", type=Path, metavar="FILE", help="Also write it as one page.")
        add_overwrite(parser)
    add_settings(parser, (*FETCH_SETTINGS, *_BROWSER))
    options = parser.read(arguments)
    typed = {n: v for n, v in vars(options).items() if n in (*FETCH_SETTINGS, *_BROWSER, "config")}
    given = merge(typed)
    configs: dict[str, Any] = {
        "fetch_config": {name: given[name] for name in FETCH_SETTINGS if name in given},
        "render_config": {name: given[name] for name in _BROWSER if name in given},
    }
    configs["render_config"]["render"] = not options.no_render
    if command == "report":
        with waiting("Reading the site, one request a second"):
            report = build_site_report(options.url, pages=options.pages, **configs)
        data, lines, problem = report.as_dict(), list(report_lines(report)), report.refusal
    else:
        if bool(options.url) == bool(options.load_crawl):
            parser.error("give a URL or --load-crawl")
        if options.url:
            with waiting("Reading the site"):
                analysis = analyze_site(options.url, **configs)
        else:
            with open_crawl(options.load_crawl) as crawl:
                analysis = crawl.site_analysis()
        data, problem = analysis.as_dict(), analysis.error
        lines = [] if problem else [(line, "plain") for line in analysis.report().split("\n")]
    if options.json:
        print(json.dumps(data, indent=2))
    elif lines:
        show_lines(lines)
    if command == "report" and options.html:
        save(options.html, report_html(report), overwrite=options.overwrite)
    if problem:
        raise SuperSpiderError(problem, Exit.FAILED)
    return Exit.FINISHED
