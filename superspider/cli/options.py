"""Make command-line options from the settings."""

import argparse
from argparse import ArgumentParser
from collections.abc import Iterable
from typing import Any, get_origin

from superspider.inputs.config.load import flag
from superspider.inputs.config.model import FROM_THE_ENVIRONMENT, OPTIONS, Config


def add_settings(parser: argparse.ArgumentParser, names: Iterable[str] = OPTIONS) -> None:
    """An option that is not typed stays out of the result, so that a config file can set it."""
    groups: dict[str, Any] = {}
    for name in names:
        option, field = OPTIONS[name], Config.model_fields[name]
        if option.group not in groups:
            groups[option.group] = parser.add_argument_group(option.group)
        flags = dict.fromkeys([flag(name), "--" + name.replace("_", "-")])
        shape: dict[str, Any] = {"metavar": option.metavar}
        if field.annotation is bool:
            shape = {"action": argparse.BooleanOptionalAction if field.default else "store_true"}
        elif name == "page_speed":
            shape = {"metavar": "KEY", "nargs": "?", "const": FROM_THE_ENVIRONMENT}
        elif get_origin(field.annotation) is tuple:
            shape["action"] = "append"
        shown = field.default not in (None, (), False)
        written = (
            ",".join(map(str, field.default)) if isinstance(field.default, tuple) else field.default
        )
        default = f" Default: {'on' if field.default is True else written}." if shown else ""
        groups[option.group].add_argument(
            *flags, dest=name, default=argparse.SUPPRESS, help=option.help + default, **shape
        )
    parser.add_argument(
        "--config", metavar="FILE", default=argparse.SUPPRESS, help="Settings in JSON or TOML."
    )


def add_model(parser: argparse.ArgumentParser, purpose: str) -> None:
    parser.add_argument(
        "--provider", choices=("openai", "anthropic", "gemini", "ollama"), help=purpose
    )
    parser.add_argument("--model", metavar="NAME", help="Else a small one of that provider's.")


def add_load_crawl(parser: argparse.ArgumentParser, otherwise: str) -> None:
    parser.add_argument(
        "--load-crawl", metavar="CRAWL", help=f"A crawl.db or its folder. {otherwise}"
    )


def add_overwrite(parser: ArgumentParser) -> None:
    help = "Also replace a file that you wrote or edited."
    parser.add_argument("--overwrite", action="store_true", help=help)
