"""The commands that crawl."""

import sys

from superspider.cli import COMMANDS, Parser
from superspider.cli.options import add_settings
from superspider.config.load import merge, validate
from superspider.errors import SuperSpiderError


def run(command: str, parser: Parser, arguments: list[str]) -> int:
    takes = COMMANDS[command][1]
    parser.usage = f"{parser.prog} {takes} [options]"
    if takes:
        count = {"page": "+", "resume": "?"}.get(command)
        parser.add_argument("source", metavar=takes.strip("[.]"), nargs=count)
    add_settings(parser)
    given = vars(parser.read(arguments))
    source = given.pop("source", None)
    quiet = validate(merge(given)).quiet

    from superspider.cli.display import progress_display, show_summary
    from superspider.jobs.run import run_job

    with progress_display(quiet=quiet) as on_progress:
        summary = run_job(command, source, given, on_progress)
    if not quiet:
        show_summary(summary)
        sys.stdout.flush()
    if summary.problem:
        raise SuperSpiderError(summary.problem, summary.exit_code)
    return summary.exit_code
