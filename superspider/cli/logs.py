"""The `logs` command."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from superspider.cli import Parser
from superspider.cli.display import show_lines, waiting
from superspider.cli.options import add_load_crawl, add_overwrite, add_settings
from superspider.finish.opening import open_crawl
from superspider.inputs.config.credentials import VARIABLES
from superspider.inputs.config.load import merge, validate
from superspider.inputs.config.values import names
from superspider.model.errors import Exit
from superspider.providers.logs.sources import sources_of
from superspider.results.export.export import Export
from superspider.results.export.folder import OutputFolder, kept_lines
from superspider.results.export.logs import summary_lines
from superspider.results.query.crawl import Crawl
from superspider.workflows.logs import (
    Imported,
    Reading,
    add_logs,
    fetch_unlinked,
    logs_alone,
    ranges_in,
)

_OPTIONS = (
    ("--log-format", "FORMAT", "Apache's LogFormat or nginx's log_format, for any other format."),
    ("--log-host", "HOST", "The crawl's host that lines with no host are about."),
    ("--map-host", "LOGGED=CRAWLED", "Take a host of the log for one of the crawl."),
    ("--bot-ranges", "[BOT=]FILE", "Check the bots' addresses against the ranges in this file."),
)
_SWITCHES = (
    ("--verify-bots", "Fetch the ranges that the bots' operators publish, and check against them."),
    ("--fetch-unlinked", "Then crawl the pages that bots fetched and the crawl did not find."),
    ("--no-crawl", "Report on the logs alone, into --output or reports/logs."),
)
_REPORTS = ("log_bots", "log_urls", "log_days")
Lines = Iterator[tuple[str, str]]


def run(_: str, parser: Parser, arguments: list[str]) -> int:
    parser.add_argument("files", nargs="*", metavar="FILE", help="A log, a folder of them, or -.")
    add_load_crawl(parser, "Default: the newest.")
    for option, metavar, help in _OPTIONS:
        action = "append" if "=" in metavar else "store"
        parser.add_argument(option, metavar=metavar, help=help, action=action)
    for option, help in _SWITCHES:
        parser.add_argument(option, action="store_true", help=help)
    add_overwrite(parser)
    add_settings(parser, ("output", "export_format", "quiet", *VARIABLES))
    options = parser.read(arguments)
    given = {n: v for n, v in vars(options).items() if n in ("output", "export_format", "quiet")}
    if not (options.files or options.fetch_unlinked):
        parser.error("name a log")
    if options.no_crawl and (options.load_crawl or options.fetch_unlinked or options.map_host):
        parser.error("--no-crawl goes with none of --load-crawl, --fetch-unlinked and --map-host")
    if not options.no_crawl and given.keys() - {"quiet"}:
        parser.error("--output and --format need --no-crawl; a crawl's reports are in its folder")
    reading = Reading(
        options.log_format,
        options.log_host,
        names(options.map_host or ()),
        options.verify_bots,
        ranges_in(options.bot_ranges or ()),
    )
    lines = list(_alone(options, reading, given) if options.no_crawl else _joined(options, reading))
    if shown := [line for line in lines if line[1] == "warning" or not given.get("quiet")]:
        show_lines(shown)
    return Exit.FINISHED


def _joined(options: Any, reading: Reading) -> Lines:
    with waiting("Reading logs") as announce:
        if options.files:
            yield from _told(
                add_logs(sources_of(options.files), options.load_crawl, reading, announce)
            )
        if options.fetch_unlinked:
            announce("Fetching the URLs that no link leads to")
            login = {name: value for name, value in vars(options).items() if name in VARIABLES}
            count = fetch_unlinked(options.load_crawl, login)
            yield (
                f"URLs that only the logs named, and that were given to the crawl: {count:,}.",
                "plain",
            )
    with open_crawl(options.load_crawl) as crawl:
        if logs := crawl.logs():
            yield from summary_lines(logs)
            yield from _findings(crawl)
        yield f"Files in {crawl.path.parent}", "heading"


def _alone(options: Any, reading: Reading, given: dict[str, Any]) -> Lines:
    config = validate(merge({**given, "save_report": _REPORTS}))
    folder = OutputFolder(config.output or Path("reports", "logs"), overwrite=options.overwrite)
    with (
        waiting("Reading logs") as announce,
        logs_alone(sources_of(options.files), reading, announce) as (imported, crawl),
    ):
        yield from _told(imported)
        yield from summary_lines(crawl.logs() or {})
        folder.path.mkdir(parents=True, exist_ok=True)
        Export(config, crawl, with_defaults=False).write(crawl, folder, announce)
    yield from ((line, "warning") for line in kept_lines(folder.kept))
    yield f"Files in {folder.path}: {'  '.join(path.name for path in folder.written)}", "heading"


def _told(imported: Imported) -> Lines:
    yield f"Read {imported.lines:,} lines. New hits by bots: {imported.hits_added:,}.", "heading"
    for count, what in (
        (imported.hits_known, "Hits that had been counted already"),
        (imported.hits_of_other_hosts, "Hits on other sites, left out"),
    ):
        yield from [(f"  {what}: {count:,}.", "plain")] * bool(count)
    if imported.unreadable:
        yield f"  Lines that could not be read: {imported.unreadable:,}. The first:", "warning"
    yield from ((f"    {example}", "warning") for example in imported.examples)
    yield from ((f"  {note}", "warning") for note in imported.notes)


def _findings(crawl: Crawl) -> Lines:
    for rule in crawl.rules():
        if rule["tab"] == "logs" and rule["urls"]:
            many = f": {rule['urls']:,} URLs" * (rule["urls"] > 1)
            yield f"  {rule['severity']:<12}{rule['title']}{many}", "plain"
