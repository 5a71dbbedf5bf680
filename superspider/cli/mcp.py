"""The `mcp` command."""

import os
from pathlib import Path

from superspider.cli import Parser
from superspider.cli.options import add_load_crawl
from superspider.model.errors import Exit, InputError


def run(_: str, parser: Parser, arguments: list[str]) -> int:
    add_load_crawl(parser, "Default: the newest, if there is one.")
    parser.add_argument(
        "--allow-private",
        action="append",
        default=[],
        metavar="HOST",
        help="Let live tools reach this private host, such as localhost:3000.",
    )
    parser.add_argument(
        "--workdir", type=Path, metavar="DIR", help="The folder that holds reports/."
    )
    options = parser.read(arguments)
    try:
        os.chdir(options.workdir.expanduser() if options.workdir else ".")
    except OSError as error:
        raise InputError(f"Cannot work in {options.workdir}: {error.strerror}.") from None

    from superspider.mcp.context import ToolContext
    from superspider.mcp.server import make_server

    make_server(ToolContext(options.load_crawl, options.allow_private)).run()
    return Exit.FINISHED
