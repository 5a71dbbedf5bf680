"""Find the earlier crawl that --baseline and --incremental mean."""

from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

from superspider.audit.analysis.pairing import map_onto, origin_map
from superspider.crawler.start.target import Target
from superspider.finish.opening import open_crawl
from superspider.inputs.config.model import Config
from superspider.model.errors import InputError
from superspider.model.urls.address import host_of, origin_of
from superspider.store.file import NAME, CrawlFile
from superspider.store.status import Status

LAST = "last"


def with_baseline(
    config: Config, target: Target, label: str, addresses: Sequence[str]
) -> tuple[Config, str | None]:
    """The settings with the baseline as a file's path, and the file that may be reused."""
    if config.map_host and not config.baseline:
        raise InputError("--map-host needs --baseline.")
    own = config.output and (config.output / NAME).resolve()
    path = None
    if config.baseline not in (None, LAST):
        path = named_baseline(str(config.baseline), own)
    elif config.baseline or config.incremental:
        path = _last(target.mode, label, own)
    if path and config.baseline:
        origins = {host_of(address): origin_of(address) for address in addresses}
        with closing(CrawlFile.open(path)) as old:
            map_onto(old, origins, config.map_host, is_hosted=bool(target.hosted))
    found = str(path) if path else None
    config = config.model_copy(update={"baseline": config.baseline and found})
    return config, found if config.incremental else None


def with_baseline_for(stored: Path, config: Config) -> Config:
    """The same, for a crawl that exists already."""
    with closing(CrawlFile.open(stored)) as file:
        if config.baseline == LAST:
            path = _last(
                file.get("mode"), file.get("target"), stored.resolve(), file.get("started_at")
            )
        else:
            path = named_baseline(str(config.baseline), stored.resolve())
        if path:
            with closing(CrawlFile.open(path)) as old:
                origin_map(old, file, config.map_host)
    return config.model_copy(update={"baseline": path and str(path)})


def named_baseline(written: str, own: Path | None) -> Path:
    with open_crawl(written) as crawl:
        path = crawl.path.resolve()
    if path == own:
        raise InputError(
            "The baseline is the very crawl that is being written. Choose another --output."
        )
    return path


def _last(mode: str, label: str, own: Path | None, before: str = "9") -> Path | None:
    """The newest finished crawl of the same target, under reports/ or beside the output."""
    beside = own.parent.parent.glob(f"*/{NAME}") if own else ()
    found = []
    for path in {path.resolve() for path in (*Path("reports").glob(f"**/{NAME}"), *beside)} - {own}:
        with suppress(InputError), closing(CrawlFile.open(path)) as file:
            kind = [file.get(key) for key in ("mode", "target", "status")]
            if kind == [mode, label, Status.FINISHED] and file.get("started_at") < before:
                found.append((file.get("started_at"), path))
    return max(found)[1] if found else None
