"""The `recheck` command."""

import json
from collections.abc import Iterator

from superspider.cli import Parser
from superspider.cli.compare import add_fail_on
from superspider.cli.display import show_lines
from superspider.cli.options import add_load_crawl, add_settings
from superspider.inputs.config.values import names
from superspider.model.errors import Exit
from superspider.results.query.rows import Row
from superspider.results.query.summary import at_least
from superspider.rules.registry import RULES
from superspider.workflows.recheck import RECHECK_SETTINGS, recheck

_HEADINGS = {"gone": "Gone", "remain": "Remain", "new": "New", "undecided": "Not decided"}


def run(_: str, parser: Parser, arguments: list[str]) -> int:
    parser.usage = f"{parser.prog} URL... [options]"
    parser.add_argument("urls", metavar="URL", nargs="+", help="Whole URLs, or the site's paths.")
    add_load_crawl(parser, "Default: the newest.")
    parser.add_argument(
        "--rule", action="append", default=[], metavar="CODE", help="Only these rules."
    )
    help = "Also take the new results into the stored crawl, and write its reports again."
    parser.add_argument("--update", action="store_true", help=help)
    parser.add_argument("--json", action="store_true", help="Print the result as JSON.")
    add_fail_on(parser, "Exit with 1 unless every finding this severe is gone.")
    add_settings(parser, RECHECK_SETTINGS)
    given = vars(parser.read(arguments))
    urls, stored, rules, as_json, fail_on = (
        given.pop(key) for key in ("urls", "load_crawl", "rule", "json", "fail_on")
    )
    found = recheck(urls, stored, names(rules), **given)
    if as_json:
        print(json.dumps(found, indent=1))
    else:
        show_lines(_lines(found))
    standing = [*found["remain"], *found["new"], *found["undecided"]]
    return Exit.GATE if at_least(fail_on, standing) else Exit.FINISHED


def _lines(found: dict[str, list[Row]]) -> Iterator[tuple[str, str]]:
    yield (
        ", ".join(f"{len(found[kind]):,} {name.lower()}" for kind, name in _HEADINGS.items()),
        "heading",
    )
    for kind, heading in _HEADINGS.items():
        if found[kind]:
            yield from (("", "plain"), (heading, "heading"))
        for row in found[kind]:
            yield (
                f"  {row['severity']:<11} {RULES[row['code']].title}: {row['address']}",
                row["severity"],
            )
            yield f"{'':14}{row['reason'] or row['detail']}", "plain"
