"""The `watch` commands."""

import json
import sys
from collections.abc import Iterable

from superspider.cli import Parser
from superspider.cli.display import show_lines
from superspider.cli.options import add_settings
from superspider.model.errors import Exit
from superspider.results.query.rows import Row
from superspider.workflows.watch import api
from superspider.workflows.watch.publish import FEEDS, text_of
from superspider.workflows.watch.store import ROOT, Watch, names_in


def run(_: str, parser: Parser, arguments: list[str]) -> int:
    actions = {"add": _add, "run": _run, "list": _list, "remove": _remove, "feed": _feed}
    if not arguments or arguments[0] not in actions:
        parser.add_argument("action", choices=actions, help="Each has a --help of its own.")
        parser.read(arguments[:1])
    action = actions[arguments[0]]
    action(
        Parser(
            prog=f"{parser.prog} {arguments[0]}", description=action.__doc__, allow_abbrev=False
        ),
        arguments[1:],
    )
    return Exit.FINISHED


def _add(parser: Parser, arguments: list[str]) -> None:
    """Store a watch of a site, with the settings of its crawls."""
    parser.usage = f"{parser.prog} URL [options]"
    parser.add_argument("url", metavar="URL")
    parser.add_argument("--name", help="Default: the host.")
    parser.add_argument("--every", default="1d", metavar="SPAN", help="Such as 6h. Default: 1d.")
    parser.add_argument("--webhook", metavar="URL", help="Post each event here, as JSON.")
    parser.add_argument("--keep", type=int, metavar="N", help="Delete all but the newest N crawls.")
    add_settings(parser, api.SETTINGS)
    given = vars(parser.read(arguments))
    if any(word.partition("=")[0] in ("--plugin", "--set") for word in arguments):
        parser.error("a watch's file never loads code, so give --plugin and --set to watch run")
    watch = api.create_watch(**given)
    if mutes := watch.settings.get("mute"):
        print("It mutes:", ", ".join(dict.fromkeys(mute["code"] for mute in mutes)))
    print(f"Added the watch {watch.name}, in {watch.folder}. Nothing runs by itself:")
    print(f"  superspider watch run {watch.name}    crawls now")
    print("  superspider watch run --due    runs the watches that are due, for cron")
    print("  superspider watch run --loop   keeps doing that")


def _run(parser: Parser, arguments: list[str]) -> None:
    """Crawl the named watches, or all, and print their events."""
    parser.add_argument("names", metavar="NAME", nargs="*")
    parser.add_argument("--due", action="store_true", help="Only those that are due.")
    parser.add_argument("--loop", action="store_true", help="Whenever they are due, until Ctrl-C.")
    parser.add_argument("--json", action="store_true", help="Print each event as a line of JSON.")
    options = parser.read(arguments)
    if not options.names and not names_in(ROOT):
        parser.error("there is no watch here; make one with: superspider watch add URL")
    if options.loop:
        _show(api.stream_watch(*options.names), as_json=options.json)
    elif options.due:
        _show(api.run_due(*options.names), as_json=options.json)
    else:
        for name in options.names or names_in(ROOT):
            _show(events := api.run_watch(name), as_json=options.json)
            if not events and not options.json:
                still_out = Watch.open(ROOT, name).describe()["in_outage"]
                print(f"{name}: {'The outage goes on' if still_out else 'No change'}")


def _show(events: Iterable[Row], *, as_json: bool) -> None:
    for event in events:
        if as_json:
            print(json.dumps(event))
        else:
            items = text_of(event, 10).split("\n") if event["items"] else []
            heading = f"{event['watch']}: {event['summary']}"
            show_lines([(heading, "heading"), *((f"  {item}", "plain") for item in items)])
        sys.stdout.flush()


def _list(parser: Parser, arguments: list[str]) -> None:
    """List the watches."""
    parser.add_argument("--json", action="store_true", help="Print a JSON array.")
    as_json = parser.read(arguments).json
    rows = [Watch.open(ROOT, name).describe() for name in names_in(ROOT)]
    if as_json:
        print(json.dumps(rows, indent=1))
        return
    for row in rows:
        due = f"next due {row['next_run'][:16].replace('T', ' ')} UTC" if row["runs"] else "due now"
        notes = ", in an outage" * row["in_outage"]
        notes += f", {row['undelivered']} undelivered" * bool(row["undelivered"])
        print(f"{row['name']}  {row['url']}  runs: {row['runs']}, {due}{notes}")
    if not rows:
        print("There is no watch here. Make one with: superspider watch add URL")


def _remove(parser: Parser, arguments: list[str]) -> None:
    """Remove a watch with its events. Its crawls stay."""
    parser.add_argument("name", metavar="NAME")
    parser.add_argument("--delete-crawls", action="store_true", help="Delete its crawls too.")
    options = parser.read(arguments)
    api.remove_watch(options.name, with_crawls=options.delete_crawls)
    stay = "" if options.delete_crawls else f" Its crawls stay in {ROOT / options.name}."
    print(f"Removed the watch {options.name}.{stay}")


def _feed(parser: Parser, arguments: list[str]) -> None:
    """Print a watch's feed. Each run also writes it to the watch's folder."""
    parser.add_argument("name", metavar="NAME")
    parser.add_argument("--format", choices=FEEDS, default="atom")
    parser.add_argument("--json", action="store_const", const="json", dest="format")
    options = parser.read(arguments)
    sys.stdout.buffer.write(FEEDS[options.format](Watch.open(ROOT, options.name)).encode())
