"""The `serve` command."""

from argparse import ArgumentParser

from superspider.cli import Parser
from superspider.cli.options import add_load_crawl
from superspider.model.errors import Exit

HOST, PORT = "127.0.0.1", 8765


def add_dashboard_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("Dashboard")
    group.add_argument("--open", action="store_true", help="Open the result in the dashboard.")
    group.add_argument("--go", action="store_true", help="--all and --open.")
    group.add_argument("--port", type=int, metavar="N", help=f"Default: {PORT}, or a free one.")


def run(_: str, parser: Parser, arguments: list[str]) -> int:
    add_load_crawl(parser, "Default: the newest.")
    parser.add_argument(
        "--host", default=HOST, help="The address to listen on. Default: this machine only."
    )
    parser.add_argument("--port", type=int, default=PORT, metavar="N", help=f"Default: {PORT}.")
    parser.add_argument("--no-open", action="store_true", help="Do not open a browser.")
    options = parser.read(arguments)

    from superspider.finish.opening import open_crawl
    from superspider.web.server import listen, serve

    path = None
    if options.load_crawl:
        with open_crawl(options.load_crawl, live=True) as crawl:
            path = crawl.path
    serve(listen(options.host, options.port), path, open_browser=not options.no_open)
    return Exit.FINISHED
