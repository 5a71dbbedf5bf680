"""The command line. A command's module is imported only when it runs, so that help is quick."""

import argparse
import io
import os
import re
import sys
from collections.abc import Sequence
from difflib import get_close_matches
from importlib import import_module
from typing import NoReturn

from superspider.model.errors import Exit, InputError, SuperSpiderError
from superspider.model.interrupts import heeding_ctrl_c
from superspider.model.memory import collect_seldom
from superspider.model.own_code import load, own_code
from superspider.model.version import VERSION

COMMANDS = {
    "crawl": ("crawl", "URL", "Follow links from URL, and crawl what its sitemaps list"),
    "list": ("crawl", "FILE", "Crawl exactly the URLs in a file (- for standard input)"),
    "page": ("crawl", "URL...", "Audit these pages only"),
    "sitemap": ("crawl", "URL", "Crawl the URLs of one sitemap or index"),
    "demo": ("crawl", "", "Crawl a bundled, deliberately faulty site"),
    "resume": ("crawl", "[CRAWL]", "Finish a stopped or killed crawl"),
    "again": ("crawl", "[CRAWL]", "Crawl again with a crawl's settings, and compare with it"),
    "serve": ("serve", "", "Open the dashboard"),
    "export": ("export", "", "Write reports from a stored crawl"),
    "audit": ("export", "", "Judge a stored crawl again, with other thresholds"),
    "query": ("query", "", "Print the URLs of a stored crawl that meet a condition"),
    "sql": ("query", "STATEMENT", "Run one SELECT on a stored crawl's urls, links and findings"),
    "config": ("config", "", "Print a stored crawl's settings, as TOML for --config"),
    "ai": ("plan", "", "Write the action plan: the causes in order, with fixes"),
    "mcp": ("mcp", "", "Serve crawls to an agent, over MCP on stdio"),
    "analyze": (
        "site_report",
        "URL",
        "Say whether a site needs rendering, and what it is built with",
    ),
    "report": ("site_report", "URL", "Score a site for AI agents"),
    "ask": ("graph", "QUESTION", "Find the passages of a stored crawl that fit a question"),
    "graph": ("graph", "", "Export a stored crawl's pages, sections, links and entities"),
    "enrich": ("providers", "", "Add PageSpeed, Search Console, GA4 or a model to a stored crawl"),
    "logs": ("logs", "FILE...", "Add server logs to a stored crawl: what bots really fetch"),
    "doctor": ("providers", "", "Say which modules can run, and what the others lack"),
    "jev": ("providers", "", "Print Jev's questions, or try its key"),
    "compare": ("compare", "OLD NEW", "Say what changed between two crawls"),
    "recheck": ("recheck", "URL...", "Fetch now, and say which findings are gone"),
    "redirects": ("crawl", "MAP", "Test a migration's old and new URL pairs"),
    "watch": ("watch", "ACTION", "Crawl on a schedule: add, run, list, remove, feed"),
    "schedule": ("schedule", "[FILE]", "Crawl many sites on scrapyd nodes, and show their state"),
    "crosscheck": ("crosscheck", "EXPORT", "Compare with another crawler's export"),
    "robots": ("robots", "FILE_OR_URL URL...", "Test URLs against a robots.txt"),
    "rules": ("registries", "", "List the rules"),
    "tabs": ("registries", "", "List the tabs and their filters"),
    "columns": ("registries", "", "List the columns of the urls report"),
    "reports": ("registries", "", "List the reports"),
}
OWN_CODE = (
    ("--plugin", "MODULE_OR_FILE", "Load a plugin."),
    ("--set", "NAME=VALUE", "Give Scrapy a setting, such as your own ITEM_PIPELINES."),
)
_SERVE_OPTIONS = ("--load-crawl", "--host", "--port", "--no-open", "--plugin", "--set")


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See: {self.prog} --help")

    def read(self, arguments: Sequence[str]) -> argparse.Namespace:
        """Also loads the user's plugins, which every command takes."""
        own = self.add_argument_group("Your own code")
        for option, metavar, help in OWN_CODE:
            own.add_argument(option, action="append", default=[], metavar=metavar, help=help)
        # Argparse would repeat the values of an unknown option, and one may be a password.
        options, rest = self.parse_known_intermixed_args(arguments)
        if unknown := next((word.partition("=")[0] for word in rest if word.startswith("-")), None):
            nearest = get_close_matches(
                unknown, re.findall(r"--[\w-]+", self.format_help()), n=1, cutoff=0
            )
            raise InputError(f"Unknown option {unknown}. The nearest is {nearest[0]}.")
        if rest:
            self.error("too many arguments; put quotes around a value that has spaces")
        load(own_code(vars(options).pop("plugin"), vars(options).pop("set")))
        return options


def main(arguments: Sequence[str] | None = None) -> int:
    collect_seldom()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        with heeding_ctrl_c():
            code = _dispatch(list(sys.argv[1:] if arguments is None else arguments))
        sys.stdout.flush()
    except SuperSpiderError as error:
        from superspider.results.export.writers import printable

        print(f"superspider: {printable(str(error))}", file=sys.stderr)
        return error.exit_code
    except KeyboardInterrupt:
        return Exit.INTERRUPTED
    except BrokenPipeError:  # The reader, such as `head`, has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return Exit.FINISHED
    return code


def _dispatch(arguments: list[str]) -> int:
    if not arguments or arguments[0].partition("=")[0] in _SERVE_OPTIONS:
        arguments.insert(0, "serve")
    if arguments[0] in ("-h", "--help", "help"):
        print(_usage())
        return Exit.FINISHED
    if arguments[0] in ("-V", "--version"):
        print(f"superspider {VERSION}")
        return Exit.FINISHED
    command = arguments.pop(0) if arguments[0] in COMMANDS else _implied(arguments[0])
    module, _, summary = COMMANDS[command]
    parser = Parser(prog=f"superspider {command}", description=f"{summary}.", allow_abbrev=False)
    code: int = import_module(f"superspider.cli.{module}").run(command, parser, arguments)
    return code


def _implied(target: str) -> str:
    from superspider.workflows.implied import implied_command

    if target.startswith("--"):
        raise InputError("Put the command, URL, file or folder before the options.")
    if command := implied_command(target):
        return command
    nearest = get_close_matches(target, COMMANDS, n=1)
    hint = f" Did you mean '{nearest[0]}'?" if nearest else ""
    raise InputError(
        f"'{target.rpartition('@')[2]}' is not a command, a URL, a file or a folder.{hint}"
    )


def _usage() -> str:
    commands = [
        f"  {f'{name} {takes}':<27}{summary}" for name, (_, takes, summary) in COMMANDS.items()
    ]
    return "\n".join(
        [
            "Super Spider: a technical SEO crawler and auditor.",
            "",
            "usage: superspider TARGET [options]    A URL, a file of URLs, or a folder of HTML",
            "       superspider COMMAND [options]",
            "       superspider                     The dashboard, on the newest crawl",
            "",
            "commands:",
            *commands,
            "",
            "Try: superspider demo --go",
            "Options: superspider COMMAND --help",
        ]
    )
