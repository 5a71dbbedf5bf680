"""The `compare` command."""

import json
import sys
from itertools import takewhile

from superspider.cli import Parser
from superspider.cli.display import show_lines
from superspider.finish.opening import open_crawl
from superspider.model.errors import Exit
from superspider.results.compare.comparison import LABELS, LISTS, Comparison
from superspider.results.export.changes import full_lines, migration_sheet
from superspider.results.export.gate import gate_of_comparison, junit, markdown
from superspider.results.export.writers import stream_csv
from superspider.workflows.compare import compare_crawls, diff_page


def run(_: str, parser: Parser, arguments: list[str]) -> int:
    parser.add_argument("old", metavar="OLD", help="The earlier crawl.db, or its folder.")
    parser.add_argument("new", metavar="NEW", help="The later one.")
    parser.add_argument(
        "--map-host",
        action="append",
        default=[],
        metavar="OLD=NEW",
        help="Take one host for another.",
    )
    parser.add_argument("--map", metavar="FILE", help="A redirect map that says where pages went.")
    parser.add_argument("--diff", metavar="URL", help="Print the change in this page's main text.")
    parser.add_argument(
        "--format",
        choices=("text", "json", "markdown", "junit", *LISTS, "redirect_draft"),
        default="text",
        help="The last three print that report as CSV.",
    )
    parser.add_argument(
        "--json", action="store_const", const="json", dest="format", help="Every change, as JSON."
    )
    add_fail_on(parser, "Exit with 1 if a finding this severe was introduced.")
    options = parser.read(arguments)
    if options.diff:
        lines = diff_page(options.old, options.new, options.diff, options.map_host, options.map)
        if options.format == "json":
            print(json.dumps(lines, indent=1))
        else:
            show_lines((line, "plain") for line in lines or ["The main text is the same."])
        return Exit.FINISHED
    with (
        compare_crawls(
            options.old, options.new, options.map_host, _announce, options.map
        ) as comparison,
        open_crawl(options.new) as later,
    ):
        gate = gate_of_comparison(comparison, options.fail_on, later)
        if options.format == "json":
            _print_json(comparison)
        elif options.format == "text":
            verdict = [("", "plain"), (gate.verdict, "heading")] if options.fail_on else []
            show_lines([*full_lines(comparison), *verdict])
        elif options.format in (*LISTS, "redirect_draft"):
            stream_csv(sys.stdout, migration_sheet(comparison, options.format, later))
        else:
            sys.stdout.flush()
            sys.stdout.buffer.write(
                (junit if options.format == "junit" else markdown)(gate).encode()
            )
    return gate.exit_code if options.fail_on else Exit.FINISHED


def add_fail_on(parser: Parser, help: str) -> None:
    choices = ("error", "warning", "opportunity")
    parser.add_argument("--fail-on", type=str.lower, choices=choices, help=help)


def _announce(activity: str) -> None:
    print(activity, file=sys.stderr)


def _print_json(comparison: Comparison) -> None:
    """Row by row, since there may be millions."""
    write = sys.stdout.write
    write(json.dumps({**comparison.about, "counts": comparison.counts})[:-1])
    lists = {kind: comparison.rows(kind) for kind in LABELS}
    lists["not_intact"] = takewhile(
        lambda row: row["verdict"] != "intact", comparison.listed("migration")
    )
    lists["stale_references"] = comparison.listed("stale_references")
    for kind, rows in lists.items():
        write(f',\n"{kind}": [')
        for number, row in enumerate(rows):
            write(f"{',' * bool(number)}\n {json.dumps(row)}")
        write("]")
    write("}\n")
