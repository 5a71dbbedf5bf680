"""What it takes to make a stored crawl once more."""

import csv
import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from superspider.crawler.start.target import Source, Upload
from superspider.finish.opening import open_crawl
from superspider.inputs.config import credentials
from superspider.inputs.config.load import flag, layered, merge, validate
from superspider.inputs.config.model import Config
from superspider.inputs.config.profile import profile_of
from superspider.model import own_code
from superspider.model.errors import InputError
from superspider.store.file import CrawlFile
from superspider.store.status import Mode

_MAP = """
    SELECT coalesce(old.address, old_written), coalesce(new.address || fragment, new_written)
    FROM map_rows LEFT JOIN urls AS old ON old.id = old_id LEFT JOIN urls AS new ON new.id = new_id
    WHERE kind <> 'match' ORDER BY line
"""


class Order(NamedTuple):
    command: str
    source: Source | None
    settings: dict[str, Any]


def again(crawl: str | Path | None, given: Mapping[str, Any]) -> Order:
    """The same target and settings, with that crawl as the baseline. What is `given` wins."""
    with open_crawl(crawl) as stored:
        command, source, settings = order_of(stored.file)
        return Order(command, source, with_secrets(stored.file, settings, merge(given)))


def settings_of(file: CrawlFile) -> dict[str, Any]:
    settings = profile_of(file.config)
    if file.meta.hosted and "://" not in file.meta.target:
        settings.pop("base_url", None)  # It was a port of our own.
    return settings


def order_of(file: CrawlFile) -> Order:
    meta = file.meta
    own_code.need(meta.plugins, meta.middlewares)
    settings = {**settings_of(file), "baseline": str(file.path.resolve())}
    if file.config.robots_file and not file.config.robots_file.is_file():
        raise InputError(f"That crawl used --robots-file {file.config.robots_file}, which is gone.")
    for of_the_file in ("url_column", "old_column", "new_column", "list_encoding", "map"):
        settings.pop(of_the_file, None)
    if hosted := meta.hosted:
        return Order("crawl", hosted["folder"], settings)
    if file.scalar("SELECT 1 FROM map_rows"):
        # A map is always tested against the old site.
        settings["baseline"] = file.config.baseline
        return Order("redirects", _as_csv(file, _MAP, ("old", "new")), settings)
    if meta.mode is Mode.LIST:
        listed = "SELECT address FROM urls WHERE listed NOT NULL ORDER BY listed"
        return Order("list", _as_csv(file, listed, ("URL",)), settings)
    return Order("crawl" if meta.mode is Mode.SITE else "sitemap", [meta.target], settings)


def _as_csv(file: CrawlFile, sql: str, header: tuple[str, ...]) -> Upload:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows([header, *file.db.execute(sql)])
    return Upload(file.meta.target, text.getvalue().encode("utf-8-sig"))


def with_secrets(
    file: CrawlFile, kept: Mapping[str, Any], given: Mapping[str, Any]
) -> dict[str, Any]:
    """The settings, with the crawl's credentials from those given or from the environment.

    Refuses to go on without those, or without the user's code that the crawl ran.
    """
    own_code.need(file.meta.plugins, file.meta.middlewares)
    needed = secrets_needed(file.meta.secrets, file.config)
    given = {**credentials.from_environment(needed), **given}
    for name in sorted(needed - credentials.secrets_in(validate(given)).keys()):
        raise InputError(
            f"That crawl used {flag(name)}, which is never stored."
            f" Give it again, or set {credentials.VARIABLES[name]}."
        )
    settings = layered(kept, given)
    if "header" in kept and "header" in given:
        settings["header"] = [*kept["header"], *validate(given).header]
    return settings


def secrets_needed(secrets: Mapping[str, object], config: Config) -> set[str]:
    """A saved login brings its own cookies."""
    return {name for name in secrets if name != "cookie" or not config.storage_state}
