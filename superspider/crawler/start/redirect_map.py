"""Work out what to fetch in order to test a redirect map."""

from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from superspider.audit.analysis.redirect_map import conflicting
from superspider.crawler.frontier.addresses import Addresses
from superspider.crawler.start.baseline import LAST, named_baseline
from superspider.inputs.config.model import Config
from superspider.inputs.files.redirect_map import MapRow, read_map, with_matches
from superspider.inputs.files.url_list import UrlList
from superspider.model.errors import InputError
from superspider.model.urls.address import origin_of
from superspider.store.file import NAME, CrawlFile
from superspider.store.status import Mode


@dataclass(frozen=True)
class Plan:
    rows: list[MapRow]
    urls: UrlList
    baseline: str | None

    @property
    def mode(self) -> Mode:
        """A forgotten URL's target is seldom in the map, so with a baseline the site is crawled."""
        return Mode.SITE if self.baseline else Mode.LIST

    def save(self, file: CrawlFile) -> None:
        id_of = Addresses(file).id_of
        conflicts = conflicting((row.old, row.new) for row in self.rows if row.old and row.new)
        file.db.executemany(
            "INSERT INTO map_rows (line, old_id, new_id, old_written, new_written, fragment,"
            " conflict, kind) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            [
                (
                    row.line,
                    *(address and id_of(address) for address in (row.old, row.new)),
                    row.old_written,
                    row.new_written,
                    "".join(row.new_written.partition("#")[1:]),
                    row.old in conflicts,
                    row.kind,
                )
                for row in self.rows
            ],
        )


def read_plan(name: str, content: bytes, config: Config) -> Plan:
    if config.strip_param:
        raise InputError("A map's URLs are tested as they are written. Leave out --strip-param.")
    if config.baseline == LAST:
        raise InputError("Name the crawl of the old site: --baseline CRAWL")
    own = config.output and config.output.resolve() / NAME
    path = named_baseline(config.baseline, own) if config.baseline else None
    origin, indexable = _earlier(path) if path else (None, [])
    try:
        rows = read_map(
            content,
            old_column=config.old_column,
            new_column=config.new_column,
            base=config.base_url,
            earlier_origin=origin,
            encoding=config.list_encoding,
        )
    except InputError as error:
        raise InputError(f"Cannot use {name} as a redirect map: {error}.") from None
    rows = with_matches(rows, indexable)
    targets = Counter(origin_of(row.new) for row in rows if row.old and row.new)
    targets = targets or Counter(origin_of(r.new_written) for r in rows if r.kind == "pattern")
    if not targets:
        raise InputError(f"Cannot use {name} as a redirect map: no row has both of its URLs.")
    mapped = [address for row in rows for address in (row.old, row.new) if address]
    home = [f"{targets.most_common(1)[0][0]}/"] if path or not mapped else []
    return Plan(
        rows,
        UrlList(list(dict.fromkeys([*home, *mapped, *indexable]))),
        str(path) if path else None,
    )


def _earlier(path: Path) -> tuple[str | None, list[str]]:
    with closing(CrawlFile.open(path)) as old:
        rows = old.db.execute(
            "SELECT address FROM urls JOIN indexing ON indexing.url_id = id JOIN response"
            " USING (url_id) WHERE internal AND indexability = 'indexable'"
            " AND kind IN ('html', 'pdf') ORDER BY turn"
        )
        return old.scalar("SELECT origin FROM units WHERE scope = 'site'"), [a for (a,) in rows]
