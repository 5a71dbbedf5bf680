"""The commands that crawl."""

import sys

from superspider.cli import COMMANDS, Parser
from superspider.cli.options import add_load_crawl, add_settings
from superspider.cli.serve import HOST, PORT, add_dashboard_options
from superspider.crawler.parsing.process import started_early
from superspider.inputs.config.load import merge, validate
from superspider.model.errors import Exit, InputError, SuperSpiderError


def run(command: str, parser: Parser, arguments: list[str]) -> int:
    takes = COMMANDS[command][1]
    parser.usage = f"{parser.prog} {takes} [options]"
    if takes:
        count = {"page": "+", "resume": "?", "again": "?"}.get(command)
        parser.add_argument("source", metavar=takes.strip("[.]"), nargs=count)
    if command == "again":
        add_load_crawl(parser, "The same as CRAWL. Default: the newest.")
    add_dashboard_options(parser)
    add_settings(parser)
    given = vars(parser.read(arguments))
    source = given.pop("source", None)
    source = given.pop("load_crawl", None) or source
    port, go = given.pop("port"), given.pop("go")
    opens = given.pop("open") or go
    given = {"all": True, **given} if go else given
    config = validate(merge(given))
    quiet = config.quiet
    if opens and not config.save_crawl:
        raise InputError("The dashboard reads the crawl file, which --no-save-crawl removes.")
    if port is not None and not opens:
        raise InputError("--port is the dashboard's, and needs --open or --go.")

    if opens:
        from superspider.web.server import listen, serve

        listen(HOST, port or 0).close()  # A busy port is refused before the crawl, not after.
    with started_early():
        from superspider.cli.display import progress_display, show_summary
        from superspider.workflows.run import run_job

        with progress_display(quiet=quiet) as on_progress:
            summary = run_job(command, source, given, on_progress)
    if not quiet:
        show_summary(summary)
        sys.stdout.flush()
    if quiet and summary.fail_on and not summary.problem and summary.exit_code == Exit.FAILED:
        raise SuperSpiderError(f"The gate cannot pass. {summary.why_too_little}")
    if summary.problem:
        raise SuperSpiderError(summary.problem, summary.exit_code)
    if opens and summary.status == "finished":
        listener = listen(HOST, PORT if port is None else port, or_any=True)
        serve(listener, summary.folder / "crawl.db", open_browser=True)
    return summary.exit_code
