"""The `schedule` command."""

import json
import time
from pathlib import Path

from superspider.cli import Parser
from superspider.cli.display import show_lines, waiting
from superspider.cli.options import add_settings
from superspider.inputs.config.model import OPTIONS
from superspider.inputs.config.option import Group
from superspider.inputs.config.values import names
from superspider.inputs.files.table import MAX_BYTES
from superspider.inputs.files.url_list import read_url_list
from superspider.inputs.text import read_file
from superspider.model.errors import Exit, InputError, SuperSpiderError
from superspider.results.query.rows import Row
from superspider.workflows.scrapyd import Node, schedule_sites

_GOING = ("pending", "running")


def run(_: str, parser: Parser, arguments: list[str]) -> int:
    parser.add_argument(
        "file", nargs="?", type=Path, metavar="FILE", help="A list of sites to add."
    )
    parser.add_argument("--scrapyd", action="append", required=True, metavar="URL,URL")
    parser.add_argument("--wait", action="store_true", help="Until every job has ended.")
    parser.add_argument("--json", action="store_true")
    add_settings(parser, [name for name, o in OPTIONS.items() if o.group is not Group.CLUSTER])
    given = vars(parser.read(arguments))
    file, waits, as_json = given.pop("file"), given.pop("wait"), given.pop("json")
    nodes = [Node(address) for address in names(given.pop("scrapyd"))]
    if not nodes:
        parser.error("--scrapyd names no node")
    if file:
        schedule_sites(_sites(file, given), nodes, given)
    rows = _states(nodes)
    with waiting("Waiting") as announce:
        while waits and (going := sum(row["state"] in _GOING for row in rows)):
            announce(f"Jobs that have not ended: {going}")
            time.sleep(2)
            rows = _states(nodes)
    if as_json:
        print(json.dumps(rows, indent=2))
    else:
        lines = (f"{r['state']:<12}{r['node']}  {r['job']}  {r['detail']}" for r in rows)
        show_lines([(line, "plain") for line in lines] or [("There are no jobs.", "plain")])
    is_well = all(row["state"] in (*_GOING, "finished") for row in rows)
    return Exit.FINISHED if is_well or not waits else Exit.FAILED


def _sites(file: Path, given: Row) -> list[str]:
    content, options = read_file(file, MAX_BYTES), map(given.get, ("url_column", "list_encoding"))
    try:
        sites = read_url_list(content, *options)
    except InputError as error:
        raise InputError(f"Cannot use {file} as a list of sites: {error}.") from None
    if sites.logins or sites.rejected:
        fault = (
            f"line {sites.rejected[0][0]} holds no URL" if sites.rejected else "it holds a login"
        )
        raise InputError(f"Cannot use {file} as a list of sites: {fault}.")
    return sites.addresses


def _states(nodes: list[Node]) -> list[Row]:
    rows: list[Row] = []
    for node in nodes:
        try:
            rows += node.jobs()
        except SuperSpiderError as error:
            rows.append(
                {"node": node.name, "job": "", "state": "unreachable", "detail": str(error)}
            )
    return rows
