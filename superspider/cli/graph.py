"""The `ask` and `graph` commands."""

import json
import sys
from argparse import Namespace
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from pathlib import Path

from superspider.cli import Parser
from superspider.cli.options import add_load_crawl, add_model, add_overwrite
from superspider.model.errors import Exit
from superspider.results.export.writers import printable
from superspider.results.knowledge_graph.ask import BUDGET, Context, ContextAssembler
from superspider.results.knowledge_graph.diff import diff_graphs
from superspider.results.knowledge_graph.formats import FORMATS
from superspider.results.knowledge_graph.store import SiteGraph
from superspider.workflows.graph import graph_of


def run(command: str, parser: Parser, arguments: list[str]) -> int:
    add_load_crawl(parser, "Default: the newest.")
    (_ask if command == "ask" else _graph)(parser, arguments)
    return Exit.FINISHED


def _graph_of(crawl: str | None) -> SiteGraph:
    """The display is loaded only if there is something to wait for."""
    with ExitStack() as stack:

        @cache
        def display() -> Callable[[str], None]:
            from superspider.cli.display import waiting

            return stack.enter_context(waiting("Indexing"))

        return graph_of(crawl, lambda doing: display()(doing) if sys.stderr.isatty() else None)


def _ask(parser: Parser, arguments: list[str]) -> None:
    parser.add_argument("question", nargs="+", metavar="QUESTION")
    parser.add_argument(
        "--budget", type=int, default=BUDGET, metavar="TOKENS", help=f"Default: {BUDGET}."
    )
    add_model(parser, "Have a model answer from the passages, which are sent there.")
    parser.add_argument("--json", action="store_true")
    options = parser.read(arguments)
    with _graph_of(options.load_crawl) as graph:
        context = ContextAssembler(graph).assemble(" ".join(options.question), options.budget)
    answer = _answer(options, context) if options.provider and context.passages else None
    if options.json:
        print(json.dumps({**context.as_dict(), "answer": answer}, indent=2))
        return
    lines = [context.message] if context.message else []
    lines += [f"{answer} (Inferred by a model.)", ""] if answer else []
    for number, passage in enumerate(context.passages, 1):
        lines += [f"[{number}] {passage.heading}", f"    {passage.url}"]
        lines += [*(f"    {line}" for line in passage.text.split("\n")), ""]
    print("\n".join(map(printable, lines)))


def _answer(options: Namespace, context: Context) -> str | None:
    from superspider.inputs.config.load import validate
    from superspider.providers.prose import answer
    from superspider.providers.service import Gap

    config = validate({"llm": options.provider, "llm_model": options.model})
    passages = [{"url": p.url, "heading": p.heading, "text": p.text} for p in context.passages]
    try:
        found, reason = answer(config, context.question, passages), "it cited nothing that holds"
    except Gap as gap:
        found, reason = None, gap.reason
    if found is None:
        print(printable(f"The model gave no answer: {reason}."), file=sys.stderr)
    return found


def _graph(parser: Parser, arguments: list[str]) -> None:
    from superspider.cli.saving import save  # Not at the top, since `ask` starts sooner without.
    from superspider.finish.opening import open_crawl

    parser.add_argument("--format", choices=FORMATS, default="jsonl")
    parser.add_argument("--output", type=Path, metavar="FILE", help="Default: standard output.")
    add_overwrite(parser)
    parser.add_argument("--diff", metavar="OLD", help="Instead, what changed since, as JSON.")
    options = parser.read(arguments)
    with _graph_of(options.load_crawl) as graph:
        text = FORMATS[options.format](graph)
        if options.diff:
            with _graph_of(options.diff) as old:
                text = iter([json.dumps(diff_graphs(old, graph).as_dict(), indent=2), "\n"])
        if options.output is None:
            sys.stdout.buffer.writelines(piece.encode() for piece in text)
            return
        with open_crawl(options.load_crawl) as crawl:
            is_private = crawl.had_login
        print(save(options.output, text, overwrite=options.overwrite, is_private=is_private))
