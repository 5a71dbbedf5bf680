"""The `query` and `sql` commands."""

import io
import sys
from argparse import ArgumentTypeError
from itertools import chain, islice
from typing import Any

from superspider.cli import Parser
from superspider.cli.options import add_load_crawl
from superspider.finish.opening import reading
from superspider.inputs.config.values import names
from superspider.inputs.text import text_of
from superspider.model.errors import Exit
from superspider.model.phrases import clipped, readable
from superspider.results.export.writers import Sheet, plain, stream_csv, stream_json
from superspider.results.query.columns import columns_in
from superspider.results.query.crawl import Crawl
from superspider.results.query.guard import SECONDS
from superspider.results.query.selection import Selection
from superspider.results.query.tabs import view_in
from superspider.results.query.views import read_by, run_sql

_AT_A_GLANCE = ("status_code", "indexability", "title")
_WIDEST_TEXT = 60
_ROWS_MEASURED = 1000


def run(command: str, parser: Parser, arguments: list[str]) -> int:
    (_add_sql if command == "sql" else _add_query)(parser)
    parser.add_argument(
        "--format", choices=("table", "csv", "json"), default="table", type=str.lower
    )
    add_load_crawl(parser, "Default: the newest.")
    options = parser.read(arguments)
    with reading(options.load_crawl) as crawl:
        if not crawl.ran_to_end:
            print("The crawl has not run to its end, so this covers part of it.", file=sys.stderr)
        sheet = (_answer if command == "sql" else _selected)(crawl, options)
        if options.format != "table" and isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        {"table": _print_table, "csv": stream_csv, "json": stream_json}[options.format](
            sys.stdout, sheet
        )
    return Exit.FINISHED


def _add_sql(parser: Parser) -> None:
    parser.add_argument("statement", metavar="STATEMENT", help="A SELECT, or - for standard input.")
    help = f"Stop it after this long. Default: {SECONDS:g}."
    parser.add_argument("--timeout", type=_amount, default=SECONDS, metavar="SECONDS", help=help)


def _add_query(parser: Parser) -> None:
    add = parser.add_argument
    add("--where", metavar="CONDITION", help="Such as: word_count < 300 AND inlinks < 2")
    add("--tab", metavar="TAB:FILTER", help="Only this filter's URLs. Default: every URL.")
    add("--segment", metavar="NAME", help="Only one of your segments, or template:NAME.")
    add("--columns", metavar="A,B", action="append", help="See: superspider columns")
    add("--sort", metavar="KEY", help="Order by this column.")
    add("--descending", action="store_true", help="From the largest to the smallest.")
    add("--limit", metavar="N", type=_amount, help="Print at most this many rows.")


def _amount(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError("it must be a whole number, 0 or more")
    return int(text)


def _answer(crawl: Crawl, options: Any) -> Sheet:
    is_piped = options.statement == "-"
    statement = text_of(sys.stdin.buffer.read()) if is_piped else options.statement
    keys, rows = run_sql(crawl.file, statement, options.timeout)
    return Sheet("sql", dict(zip(keys, keys, strict=True)), rows)


def _selected(crawl: Crawl, options: Any) -> Sheet:
    where, columns = options.where or "", names(options.columns or ())
    view = view_in(crawl.file, options.tab) if options.tab else None
    if not columns and (view or options.format == "table"):
        read = read_by(where, columns_in(crawl.file)).get("urls", []) if where.strip() else []
        usual = view.keys(crawl.file) if view else _AT_A_GLANCE
        columns = (*usual, *read, *filter(None, [options.sort]))
    selection = Selection(
        tab=view.tab.id if view else None,
        filter=view.filter if view else "all",
        segment=options.segment,
        sort=options.sort,
        descending=options.descending,
        where=where,
    )
    table = crawl.table(selection, columns or list(columns_in(crawl.file)))
    ids = table.ids()
    if table.left_out:
        note = "URLs that were left out, as a column of the condition was not measured on them"
        print(f"{note}: {table.left_out:,}", file=sys.stderr)
    rows = (table.rows if options.format == "json" else table.spelt_out)(ids[: options.limit])
    labels = table.labels if options.format == "csv" else {key: key for key in table.labels}
    return Sheet(table.name, labels, rows)


def _print_table(out: Any, sheet: Sheet) -> None:
    from rich.cells import cell_len

    def text(value: object) -> str:
        whole = "" if value is None else readable(str(plain(value)))
        return whole if "://" in whole[:8] and " " not in whole else clipped(whole, _WIDEST_TEXT)

    rows = ([text(row[key]) for key in sheet.labels] for row in sheet.rows)
    first = [[str(plain(key)) for key in sheet.labels], *islice(rows, _ROWS_MEASURED)]
    widths = [min(max(map(cell_len, column)), 90) for column in zip(*first, strict=True)]
    for cells in chain(first, rows):
        padded = (cell + " " * (w - cell_len(cell)) for cell, w in zip(cells, widths, strict=True))
        print("  ".join(padded).rstrip(), file=out)
