"""The `export` and `audit` commands."""

import sys

from superspider.cli import Parser
from superspider.cli.display import show_summary
from superspider.cli.options import add_load_crawl, add_settings
from superspider.finish.opening import open_crawl
from superspider.model.errors import Exit
from superspider.results.export.folder import kept_lines
from superspider.workflows.export import AUDIT_SETTINGS, EXPORT_SETTINGS, audit, export


def run(command: str, parser: Parser, arguments: list[str]) -> int:
    add_load_crawl(parser, "Default: the newest.")
    add_settings(parser, AUDIT_SETTINGS if command == "audit" else EXPORT_SETTINGS)
    if command == "audit":
        help = "Lift a rule's mutes, or the one with this pattern. The mutes report lists them."
        parser.add_argument("--unmute", action="append", metavar="'CODE [REGEX]'", help=help)
    given = vars(parser.read(arguments))
    stored, quiet = given.pop("load_crawl"), given.get("quiet")
    if command == "audit":
        unmute = given.pop("unmute") or ()
        with open_crawl(audit(stored, given, unmute)) as crawl:
            summary = crawl.summary()
        if not quiet:
            show_summary(summary)
        return summary.exit_code if summary.fail_on else Exit.FINISHED
    folder, ran_to_end = export(stored, given)
    if not ran_to_end:
        print("The crawl was stopped early, so these reports cover part of it.", file=sys.stderr)
    for line in kept_lines(folder.kept):
        print(line, file=sys.stderr)
    if not quiet:
        print(*folder.written, sep="\n")
    return Exit.FINISHED
