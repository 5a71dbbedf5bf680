"""The `ai` command."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from superspider.cli import Parser
from superspider.cli.display import show_lines
from superspider.cli.options import add_load_crawl, add_model, add_overwrite
from superspider.cli.saving import save
from superspider.finish.opening import open_crawl, reading
from superspider.inputs.config.load import validate
from superspider.model.errors import Exit
from superspider.providers.prose import narrate
from superspider.providers.service import Gap
from superspider.results.export.plan import plan_csv, plan_json, plan_markdown
from superspider.results.export.writers import printable
from superspider.results.plan.tickets import Plan
from superspider.results.query.rows import Row

_FORMATS = {"markdown": "md", "json": "json", "csv": "csv", "both": "md json", "all": "md json csv"}
_SHOWN = 10
_NARRATED = 20


def run(_: str, parser: Parser, arguments: list[str]) -> int:
    add_load_crawl(parser, "Default: the newest.")
    parser.add_argument("--limit", type=int, metavar="N", help="Only the first N causes.")
    parser.add_argument(
        "--format", choices=_FORMATS, default="all", help="both is markdown and json."
    )
    parser.add_argument("--output", type=Path, metavar="DIR", help="Default: the crawl's folder.")
    add_overwrite(parser)
    parser.add_argument("--narrate", action="store_true", help="Have a model sum the plan up.")
    add_model(parser, "The plan's titles, URLs and figures are sent there.")
    parser.add_argument("--quiet", action="store_true", help="Print errors only.")
    options = parser.read(arguments)
    if options.limit is not None and options.limit < 1:
        parser.error("--limit must be 1 or more")
    if options.narrate != bool(options.provider):
        parser.error("--narrate and --provider go together")
    with open_crawl(options.load_crawl) as opened, reading(opened.path) as crawl:
        folder = (options.output or crawl.path.parent).expanduser()
        saved = partial(save, overwrite=options.overwrite, is_private=crawl.had_login)
        items = Plan(crawl).items()
        narration = _narration(options, items[: options.limit]) if options.narrate and items else []
        writers: dict[str, Callable[..., Iterable[str]]] = {
            "md": partial(plan_markdown, narration=narration),
            "json": partial(plan_json, narration=narration),
            "csv": plan_csv,
        }
        paths = [
            saved(folder / f"plan.{kind}", writers[kind](crawl, options.limit))
            for kind in _FORMATS[options.format].split()
        ]
    lines = [
        (
            f"Things to fix: {len(items):,}" if items else "Nothing to fix in what was measured.",
            "heading",
        )
    ]
    for item in items[: min(options.limit or _SHOWN, _SHOWN)]:
        head = f"{item['score']:>5}  {item['urgency']:<5}  effort {item['effort']}  {item['title']}"
        lines.append((head, item["severity"]))
    lines += [("", "plain"), (" ".join(narration), "plain")] if narration else []
    if not options.quiet:
        show_lines([*lines, ("", "plain"), *((str(path), "plain") for path in paths)])
    return Exit.FINISHED


def _narration(options: Namespace, items: list[Row]) -> list[str]:
    keys = ("rank", "title", "where", "severity", "urgency", "score", "effort", "url_count", "fix")
    config = validate({"llm": options.provider, "llm_model": options.model})
    try:
        kept, dropped = narrate(config, [{key: i[key] for key in keys} for i in items[:_NARRATED]])
    except Gap as gap:
        print(printable(f"The plan has no narration: {gap.reason}."), file=sys.stderr)
        return []
    if dropped:
        print(f"Sentences dropped for naming what is not in the plan: {dropped}.", file=sys.stderr)
    return kept
