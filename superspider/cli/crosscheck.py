"""The `crosscheck` command."""

import json
from dataclasses import asdict
from pathlib import Path

from superspider.cli import Parser
from superspider.cli.display import progress_display
from superspider.cli.options import add_load_crawl, add_settings
from superspider.finish.opening import open_crawl
from superspider.inputs.config.model import OPTIONS
from superspider.inputs.config.values import names
from superspider.model.errors import Exit, SuperSpiderError
from superspider.results.export.writers import printable
from superspider.workflows.crosscheck import Crosscheck, crosscheck, read_theirs
from superspider.workflows.run import run_job


def run(_: str, parser: Parser, arguments: list[str]) -> int:
    parser.usage = f"{parser.prog} EXPORT [options]"
    parser.add_argument("export", metavar="EXPORT", type=Path, help="CSV, XLSX or JSON lines.")
    add_load_crawl(parser, "Else the export's URLs are fetched.")
    parser.add_argument(
        "--map", action="append", default=[], metavar="FIELD=HEADER", help="Name a field's column."
    )
    parser.add_argument("--fields", default="", metavar="A,B", help="Compare only these fields.")
    parser.add_argument("--json", action="store_true", help="Print the result as JSON.")
    add_settings(parser, [name for name in OPTIONS if name != "map"])
    given = vars(parser.read(arguments))
    path, stored, mapped, fields, as_json = (
        given.pop(k) for k in ("export", "load_crawl", "map", "fields", "json")
    )
    theirs = read_theirs(path, mapped, names(fields))
    if stored is None:
        with progress_display(quiet=given.get("quiet", False)) as on_progress:
            summary = run_job("page", list(theirs.rows), {**given, "save_crawl": True}, on_progress)
        if summary.status != "finished":
            raise SuperSpiderError(summary.problem or "Interrupted.", summary.exit_code)
        stored = summary.folder
    with open_crawl(stored) as crawl:
        result = crosscheck(crawl, theirs)
    print(
        json.dumps(asdict(result), indent=1)
        if as_json
        else "\n".join(map(printable, _lines(result)))
    )
    if not any(tally.compared for tally in result.fields.values()):
        raise SuperSpiderError(
            "None of the export's URLs could be compared: the crawl did not fetch them."
        )
    return Exit.FINISHED


def _lines(result: Crosscheck) -> list[str]:
    lines = []
    for name, tally in result.fields.items():
        rest = (
            f" ({tally.not_compared:,} not fetched or not measured by us)"
            if tally.not_compared
            else ""
        )
        lines.append(f"{name:<17} {tally.agree:,} of {tally.compared:,} agree{rest}")
    if rejected := result.rejected_lines:
        lines.append(
            f"Lines with no URL: {', '.join(map(str, rejected[:20]))}{'…' * (len(rejected) > 20)}"
        )
    for each in result.differences:
        where = f"  (line {each['line']})" if each["line"] else ""
        ours, theirs = (
            "nothing" if each[side] is None else each[side] for side in ("ours", "theirs")
        )
        lines += [
            "",
            f"{each['address']}  {each['field']}",
            f"  ours:   {ours}{where}",
            f"  theirs: {theirs}",
        ]
    return lines
