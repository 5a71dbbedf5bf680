"""Find the earlier crawl that --baseline and --incremental mean."""

from collections.abc import Collection, Sequence
from contextlib import closing, suppress
from pathlib import Path

from superspider.audit.analysis.origins import DifferentSites, check_one_site, stand_ins
from superspider.audit.analysis.pairing import Pairing
from superspider.audit.analysis.planned import read_planned
from superspider.crawler.start.target import Target
from superspider.finish.opening import open_crawl
from superspider.inputs.config.model import Config
from superspider.model.errors import InputError
from superspider.model.urls.address import host_of, origin_of
from superspider.store.file import NAME, CrawlFile, meta_of
from superspider.store.status import Mode, Status

LAST = "last"


def with_baseline(
    config: Config, target: Target, label: str, addresses: Sequence[str]
) -> tuple[Config, str | None]:
    """The settings with the baseline as a file's path, and the file that may be reused."""
    if config.map_host and not config.baseline:
        raise InputError("--map-host needs --baseline.")
    if config.map and not config.baseline:
        raise InputError("--map needs --baseline. To test a map alone: superspider redirects MAP")
    own = config.output and (config.output / NAME).resolve()
    path = None
    if config.baseline not in (None, LAST):
        path = named_baseline(str(config.baseline), own)
    elif config.baseline or config.incremental:
        path = last_crawl(target.mode, label, own, hosts=set(map(host_of, addresses)))
    if path and config.baseline:
        origins = {host_of(address): origin_of(address) for address in addresses}
        with closing(CrawlFile.open(path)) as old:
            named = stand_ins(old, origins, config.map_host, is_hosted=bool(target.hosted))
            has_plan = config.map and read_planned(old, config.map)
            try:
                if not (named or config.map_host):
                    check_one_site(old, origins)
            except DifferentSites as error:
                start = old.scalar("SELECT address FROM urls WHERE listed = 0")
                if target.mode is not Mode.SITE or target.host_led_to(start) not in origins:
                    if not has_plan:
                        raise
                    config = config.model_copy(update={"map_host": (error.pair,)})
    found = str(path) if path else None
    config = config.model_copy(update={"baseline": config.baseline and found})
    return config, found if config.incremental else None


def with_baseline_for(stored: Path, config: Config) -> Config:
    """The same, for a crawl that exists already."""
    with closing(CrawlFile.open(stored)) as file:
        if config.baseline == LAST:
            path = last_crawl(
                file.meta.mode, file.meta.target, stored.resolve(), file.meta.started_at
            )
        else:
            path = named_baseline(str(config.baseline), stored.resolve())
        if path:
            with closing(CrawlFile.open(path)) as old:
                Pairing(old, file, config.map_host, config.map)
    return config.model_copy(update={"baseline": path and str(path)})


def named_baseline(written: str, own: Path | None) -> Path:
    with open_crawl(written) as crawl:
        path = crawl.path.resolve()
    if path == own:
        raise InputError(
            "The baseline is the very crawl that is being written. Choose another --output."
        )
    return path


def last_crawl(
    mode: str, label: str, own: Path | None, before: str = "9", hosts: Collection[str] = ()
) -> Path | None:
    """The newest finished crawl of the same target, under reports/ or beside the output.

    Lists of two sites may have one name, so a list must share one of these `hosts`.
    """
    beside = own.parent.parent.glob(f"*/{NAME}") if own else ()
    found = []
    for path in {path.resolve() for path in (*Path("reports").glob(f"**/{NAME}"), *beside)} - {own}:
        with suppress(InputError), meta_of(path) as meta:
            is_alike = (meta.mode, meta.target, meta.status) == (mode, label, Status.FINISHED)
            if is_alike and hosts and mode == Mode.LIST:
                is_alike = any(host in hosts for (host,) in meta.db.execute("SELECT * FROM hosts"))
            if is_alike and meta.started_at < before:
                found.append((meta.started_at, path))
    return max(found)[1] if found else None
