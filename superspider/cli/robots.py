"""The `robots` command."""

import json
from pathlib import Path
from typing import Any

from superspider.cli import Parser
from superspider.model.errors import Exit, InputError
from superspider.model.robots.file import RobotsFile, RobotsState, read_draft
from superspider.model.robots.parser import GOOGLEBOT, OUR_AGENT
from superspider.model.urls.address import origin_of, resolve, typed


def run(_: str, parser: Parser, arguments: list[str]) -> int:
    parser.add_argument("source", metavar="FILE_OR_URL", help="A robots.txt file, or a site.")
    parser.add_argument("urls", metavar="URL", nargs="*", help="Whole URLs, or paths.")
    parser.add_argument("--load-crawl", metavar="CRAWL", help="Test a stored crawl's URLs instead.")
    parser.add_argument(
        "--agent", metavar="NAME", help=f"Default: {OUR_AGENT}; with a crawl, Googlebot."
    )
    parser.add_argument("--json", action="store_true", help="Print a JSON array.")
    is_file = not any("://" in word for word in arguments[:1]) and Path(*arguments[:1]).is_file()
    if not is_file:  # Loading the settings takes longer than all the rest.
        from superspider.cli.options import add_settings
        from superspider.inputs.config.model import OPTIONS
        from superspider.inputs.config.option import Group

        add_settings(
            parser, ["no_external", *(n for n, o in OPTIONS.items() if o.group is Group.REQUESTS)]
        )
    given = vars(parser.read(arguments))
    source, urls, agent, as_json = (given.pop(key) for key in ("source", "urls", "agent", "json"))
    stored = given.pop("load_crawl")
    if bool(stored) == bool(urls):
        parser.error("give either URLs or --load-crawl")
    if stored:
        from superspider.cli.robots_draft import show_what_if

        return show_what_if(Path(source), stored, agent or GOOGLEBOT, as_json=as_json)
    agent = agent or OUR_AGENT
    addresses = [_address(url) for url in urls]
    robots = _read(source, given)

    rows = []
    for url, address in zip(urls, addresses, strict=True):
        if robots.origin and not url.startswith("/") and origin_of(address) != robots.origin:
            raise InputError(f"The robots.txt of {robots.origin} does not govern {address}")
        verdict = robots.verdict(address, agent)
        assert verdict is not None
        rows.append({"url": url, **verdict._asdict()})
    if as_json:
        print(json.dumps(rows, indent=1))
    else:
        _show(rows, robots)
    return Exit.FINISHED


def _address(url: str) -> str:
    address = resolve("http://host/", url) if url.startswith("/") else (typed(url) or [None])[0]
    if address is None:
        raise InputError(f"'{url}' is not an http or https URL, or a path that starts with /.")
    return address


def _read(source: str, given: dict[str, Any]) -> RobotsFile:
    path = Path(source)
    if "://" not in source and path.is_file():
        return RobotsFile("", RobotsState.SUBSTITUTE, body=read_draft(path))
    from superspider.workflows.robots import fetch_robots

    return fetch_robots(source, given)


def _show(rows: list[dict[str, Any]], robots: RobotsFile) -> None:
    from superspider.results.export.writers import printable

    answer = robots.problem or f"it answers {robots.status_code}"
    otherwise = {
        RobotsState.MISSING: f"there is no robots.txt: {answer}",
        RobotsState.UNREACHABLE: f"robots.txt cannot be read: {answer}",
    }.get(robots.state, "no rule matches")
    for row in rows:
        reason = f"line {row['line_number']}: {row['line']}" if row["line"] else otherwise
        print(printable(f"{'allowed' if row['allowed'] else 'blocked'}  {row['url']}  ({reason})"))
