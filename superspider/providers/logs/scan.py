"""Take logs apart with DuckDB. Of their lines, only the bots' and a thin sample are parsed whole.

That leaves the table `parsed`. The sample shows which hosts and days a log covers, and how many
proxies stand before the server. A sampled visitor's address and request are left out at once.
"""

import re
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from time import monotonic
from typing import TYPE_CHECKING, Any, NamedTuple

from superspider.model.errors import InputError, SuperSpiderError
from superspider.model.robots.bots import BOTS
from superspider.providers.logs import formats
from superspider.providers.logs.layout import Layout, literal
from superspider.providers.logs.sources import BLOCK, Source, blocks_of
from superspider.providers.provider import missing

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection as Duck

_THREADS = 2
_EXAMPLES = 3
_LINES_TRIED = 500
_SAMPLE = "number % 128 = 0 OR number - first < 50 OR last - number < 50"
_NAMES = "|".join(bot.name.lower() for bot in BOTS)
# Not as part of a longer name, nor of the address of another bot's home page.
_TOKEN = rf"(?:^|[^\w./@-])({_NAMES})(?:$|[^\w.@-]|\.(?:$|\W))"
_FIELDS_LINE = re.compile(r"^#Fields:(.*)\n", re.MULTILINE)
_PARSED = """
    CREATE TABLE parsed (
        source INTEGER, second BIGINT, host TEXT, scheme TEXT, hops UTINYINT,
        bot TEXT, target TEXT, status SMALLINT, is_read BOOLEAN, chain TEXT[], hash UBIGINT
    )
"""
# The time as Apache writes it, as Unix time in any unit, or as ISO 8601.
_SECOND = """
    CASE WHEN time[3] = '/' THEN epoch(try_strptime(time, '%d/%b/%Y:%H:%M:%S %z'))
    WHEN try_cast(time AS DOUBLE) > 0
        THEN time::DOUBLE / pow(1000, greatest(floor((log10(time::DOUBLE) - 8) / 3), 0))
    ELSE epoch(try_cast(concat(date || ' ', time) AS TIMESTAMPTZ)) END
"""
# As a parameter of the next statement, the text would be copied many times as that is planned.
_BLOCKS = """
    CREATE TEMP TABLE blocks AS SELECT unnest(?) AS source, unnest(?) AS first, unnest(?) AS text
"""
_BATCH = rf"""
    CREATE OR REPLACE TEMP TABLE batch AS
    WITH lines AS (
        SELECT source, first, first + len(lines) - 1 AS last, unnest(lines) AS line,
               first - 1 + generate_subscripts(lines, 1) AS number
        FROM (SELECT source, first, string_split(text, chr(10)) AS lines FROM blocks)
    ), tested AS (
        -- OFFSET and MATERIALIZED keep DuckDB from running a pattern once for each use of it.
        SELECT source, number, line, CASE WHEN NOT {{fits}} THEN 0
            WHEN {_SAMPLE} OR regexp_matches(line, '(?i){_NAMES}') THEN 1 END AS fits
        FROM lines OFFSET 0
    ), split AS MATERIALIZED (
        SELECT source, number, CASE WHEN fits THEN {{parts}} END AS parts,
               CASE WHEN NOT fits THEN line[1] = '#' OR trim(line, ' ' || chr(9)) = '' END
                   AS is_blank,
               left(line, 200) AS start
        FROM tested WHERE fits NOT NULL
    ), fields AS MATERIALIZED (
        SELECT source, number, start, coalesce(is_blank, false) AS is_blank, {{select}} FROM split
    ), cleaned AS MATERIALIZED (
        SELECT *, {{second}} AS moment,
            coalesce(method, split_part(request, ' ', 1)) AS verb,
            CASE WHEN request[1] = '/' AND target IS NULL THEN request
                 WHEN contains(request, ' ') THEN split_part(request, ' ', 2)
                 WHEN query IS NULL OR contains(target, '?') THEN target
                 ELSE target || '?' || ltrim(query, '?') END AS asked,
            CASE WHEN asked[1] = 'h' THEN
                regexp_extract(asked, '^(https?)://([^/?]+)(.*)', ['scheme', 'host', 'rest'])
            END AS url,
            string_split(concat_ws(',', forwarded, client).replace(' ', '').replace('+', '')
                .replace('%20', ''), ',') AS chain
        FROM fields
    ), agents AS MATERIALIZED (
        SELECT agent AS bots_agent, nullif(regexp_extract(
            lower(replace(replace(agent, '%2520', ' '), '%20', ' ')), {literal(_TOKEN)}, 1
        ), '') AS bot FROM (SELECT DISTINCT agent FROM fields)
    )
    SELECT source, number, is_blank, coalesce(moment BETWEEN 0 AND 1e10, false) AS is_readable,
        CASE WHEN NOT is_readable THEN start END AS text,
        agent IS NOT NULL AS has_agent,
        CASE WHEN is_readable THEN floor(moment)::BIGINT END AS second,
        lower(coalesce(nullif(url.host, ''), host)) AS host,
        coalesce(nullif(url.scheme, ''), lower(scheme),
            CASE coalesce(port, split_part(host, ':', 2))
            WHEN '80' THEN 'http' WHEN '443' THEN 'https' END) AS scheme,
        least(len(chain), 255) AS hops, bot,
        CASE WHEN bot IS NOT NULL THEN {{target}} END AS target,
        coalesce(try_cast(status AS SMALLINT), 0) AS status,
        coalesce(verb IN ('GET', 'HEAD') OR verb[1] = '/', true) AS is_read,
        CASE WHEN bot IS NOT NULL THEN chain END AS chain,
        CASE WHEN bot IS NOT NULL THEN
            md5_number_lower(concat_ws(' ', moment, host, client, verb, asked, status, agent))
        END AS hash
    FROM cleaned LEFT JOIN agents
        ON bots_agent = CASE WHEN coalesce(sender, 'false') IN ('eyeball', 'false') THEN agent END
"""
_TARGET = "CASE WHEN url.host <> '' THEN url.rest ELSE asked END"


class _Block(NamedTuple):
    source: int
    first: int
    """The number of its first line."""
    text: str


@contextmanager
def connection() -> Iterator["Duck"]:
    """It downloads nothing, and what it spills goes into a private folder."""
    if lacks := missing("duckdb", "logs"):
        raise InputError(f"{lacks}.")
    import duckdb

    with TemporaryDirectory() as scratch:
        settings: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "memory_limit": "160MB",
            "preserve_insertion_order": False,
            "threads": _THREADS,
            "temp_directory": scratch,
        }
        try:
            with duckdb.connect(config=settings) as db:
                db.execute("SET GLOBAL TimeZone = 'UTC'; SET enable_progress_bar = false")
                yield db
        except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
            raise SuperSpiderError(f"Cannot work on the logs: {error}".splitlines()[0]) from None
        except (duckdb.InterruptException, RuntimeError) as error:
            if "nterrupt" in str(error):  # DuckDB's answer to Ctrl-C.
                raise KeyboardInterrupt from None
            raise


class Scanner:
    def __init__(self, db: "Duck", given: Layout | None, announce: Callable[[str], None]) -> None:
        self._db, self._given, self._announce = db, given, announce
        self._sources: list[Source] = []
        self._with_agents: set[int] = set()
        self._tell_at = 0.0
        db.execute(_PARSED)

    def scan(self, sources: list[Source]) -> list[str]:
        """Returns a note on each file that was passed over."""
        self._sources = sources
        running: deque[Future[Any]] = deque()
        with ThreadPoolExecutor(_THREADS) as threads:
            for layout, blocks in self._batches():
                running.append(threads.submit(self._take, layout, blocks))
                if len(running) > _THREADS:
                    self._count(*running.popleft().result())
            while running:
                self._count(*running.popleft().result())
        notes = []
        for number, source in enumerate(sources):
            if fault := self._why_useless(number):
                if source.is_named and source.lines:
                    raise InputError(fault)
                self._db.execute("DELETE FROM parsed WHERE source = ?", [number])
                source.format = None
                notes.append(fault)
        if len(notes) == len(sources):
            raise InputError(notes[0] if notes else "There is no file in that folder.")
        return notes

    def _why_useless(self, number: int) -> str | None:
        source = self._sources[number]
        if not source.lines:
            return (
                f"{source.name} is {'cut off before its first line' if source.is_cut else 'empty'}."
            )
        if source.unreadable == source.lines:
            first = f" It starts with: {source.examples[0][1][:100]!r}." if source.examples else ""
            if self._given:
                return f"No line of {source.name} fits --log-format.{first}"
            return (
                f"No line of {source.name} can be read.{first} The known formats are"
                f" {formats.KNOWN}. For any other, give the server's format with --log-format."
            )
        if number not in self._with_agents:
            return f"{source.name} has no user agent, so no bot can be told from a visitor."
        return None

    def _batches(self) -> Iterator[tuple[Layout, list[_Block]]]:
        """Small files of one layout share a batch."""
        current, blocks, size = None, list[_Block](), 0
        for number in range(len(self._sources)):
            for layout, block in self._blocks(number):
                if current and (layout != current or size >= BLOCK):
                    yield current, blocks
                    blocks, size = [], 0
                current, size = layout, size + len(block.text)
                blocks.append(block)
        if current:
            yield current, blocks

    def _blocks(self, number: int) -> Iterator[tuple[Layout, _Block]]:
        source, layout, first = self._sources[number], self._given, 1
        for whole in blocks_of(source):
            # A W3C log names its fields again whenever the server restarts.
            pieces = _FIELDS_LINE.split(whole) if "#Fields:" in whole else [whole]
            for fields, text in zip([None, *pieces[1::2]], pieces[::2], strict=True):
                if fields is not None:
                    layout, first = self._given or formats.w3c(fields), first + 1
                lines = _telling_lines(text) if layout is None else []
                layout = layout or self._recognise(lines)
                count = text.count("\n")
                if layout is None and lines:
                    source.lines = source.unreadable = source.lines + len(lines)
                    source.examples.append((first, lines[0]))
                    return
                if layout and count:
                    source.format, source.lines = layout.name, source.lines + count
                    yield layout, _Block(number, first, text[:-1])
                first += count
            self._tell()

    def _recognise(self, lines: list[str]) -> Layout | None:
        if not lines:
            return None
        options = list(formats.candidates(lines))
        counts = ", ".join(f"count(*) FILTER ({option.fits})" for option in options)
        sql = f"SELECT {counts} FROM (SELECT unnest(string_split(?, chr(10))) AS line)"
        [fitting] = self._db.execute(sql, ["\n".join(lines)]).fetchall()
        # A combined line fits the common format too, and so may one that is damaged.
        best = max(fitting[:-1]) or fitting[-1]
        return options[fitting.index(best)] if best else None

    def _take(self, layout: Layout, blocks: list[_Block]) -> tuple[list[Any], list[Any]]:
        own_time = f"epoch(try_strptime(time, {literal(layout.time_format or '')}))"
        once = rf"regexp_replace({_TARGET}, '%25([0-9A-Fa-f]{{2}})', '%\1', 'g')"
        pieces = {
            "fits": layout.fits,
            "parts": layout.parts,
            "select": layout.select(),
            "second": own_time if layout.time_format else _SECOND,
            "target": once if layout.is_escaped_twice else _TARGET,
        }
        with self._db.cursor() as db:
            sql = re.sub(r"\{(\w+)\}", lambda name: pieces[name[1]], _BATCH)
            db.execute(_BLOCKS, list(map(list, zip(*blocks, strict=True))))
            db.execute(sql)
            db.execute(
                "INSERT INTO parsed SELECT source, second, host, scheme, hops, bot, target, status,"
                " is_read, chain, hash FROM batch WHERE is_readable"
            )
            counts = db.execute(
                "SELECT source, count(*) FILTER (is_blank), count(*) FILTER (NOT is_readable),"
                " bool_or(has_agent) FROM batch GROUP BY 1"
            ).fetchall()
            if not any(unparsed > blank for _, blank, unparsed, _ in counts):
                return counts, []
            examples = db.execute(
                "SELECT source, number, text FROM batch WHERE NOT is_readable AND NOT is_blank"
                " QUALIFY row_number() OVER (PARTITION BY source ORDER BY number) <= ? ORDER BY 2",
                [_EXAMPLES],
            ).fetchall()
        return counts, examples

    def _count(self, counts: list[Any], examples: list[Any]) -> None:
        for number, blank, unparsed, has_agent in counts:
            self._sources[number].lines -= blank
            self._sources[number].unreadable += unparsed - blank
            self._with_agents |= {number} if has_agent else set()
        for number, *example in examples:
            if len(shown := self._sources[number].examples) < _EXAMPLES:
                shown.append(tuple(example))

    def _tell(self) -> None:
        if monotonic() < self._tell_at:
            return
        self._tell_at = monotonic() + 0.2
        lines, size = sum(s.lines for s in self._sources), sum(s.size for s in self._sources)
        done = sum(source.bytes_read for source in self._sources)
        share = f", {min(100 * done // size, 100)}%" if size else ""
        self._announce(f"Reading logs: {lines:,} lines{share}")


def _telling_lines(text: str) -> list[str]:
    """Its first lines, and some from all over."""
    lines = [line for line in text.split("\n") if line.strip() and not line.startswith("#")]
    return lines[:_LINES_TRIED] + lines[_LINES_TRIED :: len(lines) // _LINES_TRIED + 1]
