"""The `export` command."""

import sys

from superspider.cli import Parser
from superspider.cli.options import add_settings
from superspider.config.model import OPTIONS, Group
from superspider.errors import Exit


def run(_: str, parser: Parser, arguments: list[str]) -> int:
    parser.add_argument(
        "--load-crawl", metavar="CRAWL", help="A crawl.db or its folder. Default: the newest."
    )
    exporting = (name for name, option in OPTIONS.items() if option.group is Group.EXPORT)
    add_settings(parser, ["output", "overwrite", "quiet", *exporting])
    given = vars(parser.read(arguments))

    from superspider.jobs.export import export

    paths, ran_to_end = export(given.pop("load_crawl"), given)
    if not ran_to_end:
        print("The crawl was stopped early, so these reports cover part of it.", file=sys.stderr)
    if not given.get("quiet"):
        print(*paths, sep="\n")
    return Exit.FINISHED
