"""Let SQLite read a user's SQL where it can do no harm, and learn which columns it reads.

It is compiled in an empty database that has only the public views, as tables. What compiles there
names nothing else, and is then safe to run on the crawl.
"""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import lru_cache
from json import loads
from time import monotonic
from typing import Any

from superspider.inputs.config.patterns import PAGE_SECONDS, compile_pattern
from superspider.model.errors import InputError, unknown
from superspider.model.interrupts import raise_if_interrupted
from superspider.model.urls.address import path_of

SECONDS = 30.0
LONGEST = 20_000
_LARGEST_VALUE = 20_000_000
_HARMLESS = frozenset(
    """-> ->> abs avg ceil ceiling char coalesce concat concat_ws count cume_dist date datetime
    dense_rank exp first_value floor format glob group_concat has hex if ifnull iif instr json
    json_array json_array_length json_extract json_group_array json_group_object json_object
    json_quote json_type json_valid julianday lag last_value lead length like ln log log10 lower
    ltrim max min mod nth_value ntile nullif percent_rank pow power printf quote random rank
    regexp replace round row_number rtrim sign sqrt strftime string_agg substr substring sum time
    total trim typeof unicode unixepoch upper url_path""".split()
)
_QUOTED = re.compile(r"""'[^']*'|--[^\n]*|/\*.*?\*/|`[^`]*`|"((?:[^"]|"")*)\"""", re.DOTALL)
_ONLY_READS = "Only one SELECT can run here. It cannot write, attach or change a setting."
_SQLITES_HINT = " - should this be a string literal in single-quotes?"
Views = Mapping[str, Iterable[str]]


def quoted(name: str, mark: str = '"') -> str:
    return mark + name.replace(mark, mark * 2) + mark


def columns_read(statements: Iterable[str], views: Views) -> dict[str, list[str]]:
    """By view. Raises InputError for a statement that is wrong, or does more than read."""
    read: dict[str, dict[str, None]] = defaultdict(dict)
    refusals = []

    def authorise(action: int, table: Any, name: Any, schema: str | None, _: object) -> int:
        if action == sqlite3.SQLITE_READ and (table in views or table == "json_each" or not schema):
            read[table][name] = None
        elif action == sqlite3.SQLITE_FUNCTION and name.lower() not in _HARMLESS:
            refusals.append(f"The function {name} cannot be used here.")
        elif action == sqlite3.SQLITE_READ:
            refusals.append(f"Only the views {', '.join(views)} can be read.")
        elif action not in (
            sqlite3.SQLITE_SELECT,
            sqlite3.SQLITE_FUNCTION,
            sqlite3.SQLITE_RECURSIVE,
        ):
            refusals.append(_ONLY_READS)
        return sqlite3.SQLITE_DENY if refusals else sqlite3.SQLITE_OK

    with closing(sqlite3.connect(":memory:")) as db:
        for view, keys in views.items():
            # Temporary, so that `main.urls` finds nothing here. In a crawl it is a private table.
            db.execute(f"CREATE TEMP TABLE {view} ({', '.join(map(quoted, keys))})")
        db.execute("SELECT * FROM json_each('[]')")  # Its first use writes to the schema.
        _install(db, [])
        db.set_authorizer(authorise)
        for statement in statements:
            if len(statement) > LONGEST:
                raise InputError(f"The SQL is over the limit of {LONGEST:,} characters.")
            try:
                db.execute(f"EXPLAIN {_strictly_quoted(statement)}")
            except (sqlite3.Error, ValueError) as error:
                if refusals:
                    raise InputError(refusals[0]) from None
                raise _explained(str(error), statement, views) from None
            _add_joined(read, statement.lower(), views)
    return {
        view: [key for key in views[view] if key in read[view]] for view in views if view in read
    }


def _add_joined(read: dict[str, dict[str, None]], statement: str, views: Views) -> None:
    """SQLite does not tell of the columns that USING and NATURAL compare."""
    words = set(re.findall(r"\w+", statement))
    for view in words.intersection(views) if words & {"using", "natural"} else ():
        named = (key for key in views[view] if "natural" in words or key.lower() in statement)
        read[view].update(dict.fromkeys(named))


def _strictly_quoted(statement: str) -> str:
    """SQLite takes a "misspelt column" for text, but not a `misspelt column`."""
    return _QUOTED.sub(
        lambda m: m[0] if m[1] is None else quoted(m[1].replace('""', '"'), "`"), statement
    )


def _explained(message: str, statement: str, views: Views) -> InputError:
    if "one statement at a time" in message:
        return InputError(_ONLY_READS)
    if "bindings" in message:
        return InputError("Write each value in the SQL itself, with text in 'single quotes'.")
    if name := message.partition("no such table: ")[2]:
        return unknown("view", name, views)
    if name := message.partition("no such column: ")[2].removesuffix(_SQLITES_HINT).strip('"'):
        error = unknown("column", name.rpartition(".")[2], (k for v in views.values() for k in v))
        after_a_test = rf"""(?i)(?:[=(,]|<>|like|regexp|glob)\s*"?{re.escape(name)}"""
        if name[0] in "‘’“”" or re.search(after_a_test, statement):
            error.args = (f"{error} If it is text, put it in plain 'single quotes'.",)
        return error
    return InputError(f"The SQL cannot be read: {message}.")


@contextmanager
def guarded(db: sqlite3.Connection, seconds: float = SECONDS) -> Iterator[None]:
    """While a user's SQL runs: its functions are there, and it has a deadline."""
    deadline, problems = monotonic() + seconds, list[str]()
    _install(db, problems)
    db.set_progress_handler(lambda: monotonic() > deadline, 2000)
    longest = db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LARGEST_VALUE)
    try:
        yield
    except (sqlite3.OperationalError, sqlite3.DataError, sqlite3.IntegrityError) as error:
        raise_if_interrupted()
        if error.sqlite_errorname == "SQLITE_INTERRUPT":
            if monotonic() <= deadline:  # The handler met a Ctrl-C.
                raise KeyboardInterrupt from None
            raise InputError(f"The SQL was stopped after {seconds:g} seconds.") from None
        raise InputError(f"The SQL failed: {problems[0] if problems else error}.") from None
    finally:
        db.set_progress_handler(None, 0)
        db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, longest)


def _install(db: sqlite3.Connection, problems: list[str]) -> None:
    compiled = lru_cache(maxsize=64)(compile_pattern)

    def regexp(pattern: object, text: object) -> bool | None:
        if pattern is None or text is None:
            return None
        try:
            return compiled(str(pattern)).search(str(text), timeout=PAGE_SECONDS) is not None
        except (ValueError, TimeoutError) as error:
            is_slow = isinstance(error, TimeoutError)
            problems.append(f"'{pattern}' takes too long to match" if is_slow else str(error))
            raise

    def has(listed: object, item: object) -> bool | None:
        try:
            return None if listed is None else item in loads(str(listed))
        except (ValueError, TypeError):
            problems.append("the first value of has() must be a column that holds a list")
            raise

    db.create_function("regexp", 2, regexp)
    db.create_function("has", 2, has)
    db.create_function("url_path", 1, _url_path)


def _url_path(address: object) -> str | None:
    return path_of(address) if isinstance(address, str) and "://" in address else None
