"""The `config` command."""

import sys

from superspider.cli import Parser
from superspider.cli.options import add_load_crawl
from superspider.finish.opening import open_crawl
from superspider.inputs.config.load import flag
from superspider.inputs.config.profile import as_toml
from superspider.model.errors import Exit
from superspider.workflows.again import settings_of


def run(_: str, parser: Parser, arguments: list[str]) -> int:
    add_load_crawl(parser, "Default: the newest.")
    with open_crawl(parser.read(arguments).load_crawl, live=True) as crawl:
        settings, secrets = settings_of(crawl.file), crawl.file.meta.secrets
    lines = ["# The settings that differ from the defaults.\n"]
    lines += (f"# It also used {flag(name)}, which is never stored.\n" for name in secrets)
    sys.stdout.buffer.write("".join((*lines, as_toml(settings))).encode())
    return Exit.FINISHED
