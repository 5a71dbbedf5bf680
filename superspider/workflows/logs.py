"""Add server logs to a stored crawl, or report on them alone."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from superspider.audit.analysis.logs import join_logs
from superspider.finish.opening import open_crawl
from superspider.finish.run import finish
from superspider.inputs.config.values import names
from superspider.inputs.text import read_text
from superspider.model.errors import InputError, unknown
from superspider.model.robots.bots import BOTS
from superspider.providers.logs.format_string import layout_of
from superspider.providers.logs.hosts import Site, origins_alone
from superspider.providers.logs.ranges import Network, bots_named, read_ranges
from superspider.providers.logs.scan import Scanner, connection
from superspider.providers.logs.sources import Source, sources_of
from superspider.providers.logs.sums import Sums
from superspider.providers.logs.verify import Verifier
from superspider.results.query.crawl import Crawl
from superspider.store.file import NAME, CrawlFile, locate, storage_errors
from superspider.store.status import Mode, Status
from superspider.workflows.subprocess_job import Job

Files = str | Path | Iterable[str | Path]
Announce = Callable[[str], None]


@dataclass(frozen=True)
class Reading:
    """How the logs are to be read."""

    log_format: str | None = None
    log_host: str | None = None
    map_host: Sequence[str] = ()
    verify_bots: bool = False
    ranges: Mapping[str, Mapping[str | None, list[Network]]] = field(default_factory=dict)
    """By the name of each of the user's files."""


@dataclass(frozen=True)
class Imported:
    lines: int
    unreadable: int
    hits_added: int
    """Those of bots, as the next two."""
    hits_known: int
    """They had been counted already, so they were not counted again."""
    hits_of_other_hosts: int
    examples: list[str]
    """The first lines that could not be read."""
    notes: list[str]


def import_logs(
    files: Files,
    crawl: str | Path | None = None,
    *,
    log_format: str | None = None,
    log_host: str | None = None,
    map_host: Sequence[str] = (),
    verify_bots: bool = False,
    bot_ranges: Files = (),
) -> Imported:
    """Add the bots' hits in these files or folders to a stored crawl, and judge it again."""
    reading = Reading(log_format, log_host, names(map_host), verify_bots, ranges_in(bot_ranges))
    return add_logs(sources_of(_listed(files)), crawl, reading)


def ranges_in(files: Files) -> dict[str, dict[str | None, list[Network]]]:
    """Each is FILE or BOT=FILE."""
    found: dict[str, dict[str | None, list[Network]]] = {}
    for written in map(str, _listed(files)):
        bot, is_named, rest = written.partition("=")
        path, bots = Path(written).expanduser(), []
        if is_named and not path.exists():
            path, bots = Path(rest).expanduser(), bots_named(bot)
            if not bots:
                raise unknown("bot", bot, [each.name for each in BOTS])
        ranges = read_ranges(path.name, read_text(path))
        everything = [network for networks in ranges.values() for network in networks]
        found[written] = dict.fromkeys(bots, everything) if bots else ranges
    return found


def add_logs(
    sources: list[Source],
    crawl: str | Path | None,
    reading: Reading,
    announce: Announce = lambda _: None,
) -> Imported:
    """All or nothing: the crawl changes in one transaction."""
    with open_crawl(crawl) as opened:
        path = opened.path
    with storage_errors(path), closing(CrawlFile.open(path, write=True)) as file:
        imported = _import(
            sources, file, Site(file, reading.log_host, reading.map_host), reading, announce
        )
        finish(file, file.config, file.meta.status, file.meta.problem, announce)
    return imported


@contextmanager
def logs_alone(
    sources: list[Source], reading: Reading, announce: Announce
) -> Iterator[tuple[Imported, Crawl]]:
    """With a crawl that holds nothing but the logs, for their reports."""
    with TemporaryDirectory() as folder, CrawlFile.create(Path(folder, NAME)) as file:
        imported = _import(sources, file, None, reading, announce)
        join_logs(file)
        with Crawl(file) as crawl:
            yield imported, crawl


def fetch_unlinked(crawl: str | Path | None, login: Mapping[str, Any]) -> int:
    """Crawl the URLs that only the logs name, and what they lead to. Returns their number."""
    if count := note_unlinked(path := locate(crawl)):
        with Job("resume", str(path), login) as job:
            job.result()
    return count


def note_unlinked(crawl: Path) -> int:
    """So that the next `resume` takes them up."""
    with open_crawl(crawl) as opened:
        path = opened.path
    with storage_errors(path), closing(CrawlFile.open(path, write=True)) as file:
        if file.meta.mode is not Mode.SITE or file.meta.status is not Status.FINISHED:
            raise InputError("Only a finished crawl of a whole site can take those URLs in.")
        rows = file.db.execute(
            "SELECT urls.address FROM units JOIN urls ON id = units.url_id JOIN log_totals USING"
            " (url_id) WHERE scope = 'logged' AND state = 'file' GROUP BY 1 ORDER BY sum(hits) DESC"
        )
        file.meta.unlinked_in_logs = addresses = [address for (address,) in rows]
        file.commit()
    return len(addresses)


def _import(
    sources: list[Source], file: CrawlFile, site: Site | None, reading: Reading, announce: Announce
) -> Imported:
    layout = layout_of(reading.log_format) if reading.log_format else None
    verifier = Verifier(reading.ranges, reading.verify_bots)
    with connection() as logs:
        notes = Scanner(logs, layout, announce).scan(sources)
        sums = Sums(logs, file.db)
        if site:
            site.refuse_if_another(sums.working_without_host())
        places = sums.places()
        origins = site.origins(places) if site else origins_alone(places, reading.log_host)
        sums.add(sources, origins, verifier, announce)
    read = [source for source in sources if source.format]
    notes += [
        f"{s.name} is cut off or damaged. Its first {s.lines:,} lines were read."
        for s in read
        if s.is_cut
    ]
    if site and (posed := bots_named(file.config.user_agent)):
        notes.append(
            f"The crawl called itself {posed[0]}, so these logs may hold its own requests."
        )
    return Imported(
        sum(source.lines for source in read),
        sum(source.unreadable for source in read),
        sums.added,
        sums.known,
        sums.of_other_hosts,
        [f"{s.name}, line {number:,}: {text}" for s in read for number, text in s.examples][:5],
        [*notes, *verifier.notes],
    )


def _listed(files: Files) -> list[str | Path]:
    return [files] if isinstance(files, str | Path) else list(files)
