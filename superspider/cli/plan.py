"""The `ai` command."""

from pathlib import Path

from superspider.cli import Parser
from superspider.cli.display import show_lines
from superspider.cli.options import add_load_crawl
from superspider.errors import Exit
from superspider.finish import open_crawl, reading
from superspider.plan.tickets import Plan
from superspider.reports.plan import plan_csv, plan_json, plan_markdown
from superspider.reports.writers import write_text

_WRITERS = {"md": plan_markdown, "json": plan_json, "csv": plan_csv}
_FORMATS = {"markdown": "md", "json": "json", "csv": "csv", "both": "md json", "all": "md json csv"}
_SHOWN = 10


def run(_: str, parser: Parser, arguments: list[str]) -> int:
    add_load_crawl(parser, "Default: the newest.")
    parser.add_argument("--limit", type=int, metavar="N", help="Only the first N causes.")
    parser.add_argument(
        "--format", choices=_FORMATS, default="all", help="both is markdown and json."
    )
    parser.add_argument("--output", type=Path, metavar="DIR", help="Default: the crawl's folder.")
    parser.add_argument("--quiet", action="store_true", help="Print errors only.")
    options = parser.read(arguments)
    if options.limit is not None and options.limit < 1:
        parser.error("--limit must be 1 or more")
    with open_crawl(options.load_crawl) as opened, reading(opened.path) as crawl:
        folder = (options.output or crawl.path.parent).expanduser()
        folder.mkdir(parents=True, exist_ok=True)
        paths = [
            write_text(folder / f"plan.{kind}", _WRITERS[kind](crawl, options.limit))
            for kind in _FORMATS[options.format].split()
        ]
        items = Plan(crawl).items()
    lines = [
        (f"Causes: {len(items):,}" if items else "Nothing to fix in what was measured.", "heading")
    ]
    for item in items[: min(options.limit or _SHOWN, _SHOWN)]:
        head = f"{item['score']:>5}  {item['urgency']:<5}  effort {item['effort']}  {item['title']}"
        lines += [(head, item["severity"]), (f"{'':24}{item['where']}", "plain")]
    if not options.quiet:
        show_lines([*lines, ("", "plain"), *((str(path), "plain") for path in paths)])
    return Exit.FINISHED
