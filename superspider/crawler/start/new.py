"""Begin a crawl."""

import re
import secrets
import sys
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from superspider.crawler.frontier.survey import frontier_of
from superspider.crawler.start.baseline import with_baseline
from superspider.crawler.start.checks import check
from superspider.crawler.start.folder import make_folder, reports_of
from superspider.crawler.start.redirect_map import read_plan
from superspider.crawler.start.target import Run, Target, Upload, substitute_robots
from superspider.inputs.config import credentials
from superspider.inputs.config.browser_files import with_saved_cookies
from superspider.inputs.config.load import merge, validate
from superspider.inputs.config.model import MB, Config
from superspider.inputs.config.patterns import matches
from superspider.inputs.files import table
from superspider.inputs.files.url_list import UrlList, read_url_list
from superspider.inputs.text import read_file
from superspider.model import own_code
from superspider.model.errors import InputError
from superspider.model.urls.address import host_of, origin_of, strip_parameters, typed
from superspider.model.urls.hosts import name_of
from superspider.results.export.export import Export
from superspider.store.file import NAME, CrawlFile, storage_errors
from superspider.store.status import Mode, Status


def new_crawl(target: Target, given: Mapping[str, Any]) -> Run:
    settings = merge(given)
    if validate(settings).credentials_from_env:
        settings = {**_required_environment(), **settings}
    planned = None
    if target.is_map:
        planned = read_plan(*_read_source(target), validate(settings))
        urls, target = planned.urls, replace(target, mode=planned.mode)
        settings.update(base_url=None, baseline=planned.baseline)
    else:
        urls = _read_target(target, validate(settings))
    if logins := set(urls.logins.values()):
        if len(logins | {settings.get("auth")} - {None}) > 1:
            raise InputError("The URLs hold different logins. Crawl one site at a time.")
        settings["auth"] = logins.pop()
    names = {name_of(host) for host in target.hosts or map(host_of, urls.addresses)}
    config = check(validate(with_saved_cookies(settings, names)))
    reports = Export(config, None, with_defaults=True).file_names()
    origins = target.credential_origins or _credential_origins(config, urls)
    substitute = substitute_robots(config)
    start = urls.addresses[0]
    if target.mode is Mode.SITE and any(matches(pattern, start) for pattern in config.exclude):
        raise InputError(f"--exclude matches the start URL, {start}")

    label = target.hosted["label"] if target.hosted else _label(target, urls)
    config, earlier = with_baseline(config, target, label, urls.addresses)
    name = label if target.hosted and "://" not in label else host_of(start)
    folder = make_folder(config, name, reports, target)
    is_private = credentials.has_login(config)
    stale = reports_of(folder)
    with (
        storage_errors(folder / NAME),
        CrawlFile.create(folder / NAME, is_private=is_private) as file,
    ):
        for path in stale:
            path.unlink(missing_ok=True)
        meta = file.meta
        meta.mode, meta.target = target.mode, label
        meta.hosted, meta.survey = target.hosted, target.survey
        meta.earlier, meta.middlewares = earlier, own_code.middlewares()
        meta.lacks_baseline = bool(settings.get("baseline")) and not config.baseline
        meta.started_at, meta.status = datetime.now(UTC).isoformat(), Status.RUNNING
        meta.secrets, meta.credential_origins = credentials.secrets_in(config), list(origins)
        meta.mask_salt = secrets.token_hex(4)
        meta.robots_substitute = substitute
        meta.duplicate_lines, meta.guessed_encoding = urls.duplicates, urls.guessed_encoding
        file.save_config(config)
        _seed(file, config, target, urls)
        if planned:
            planned.save(file)
        file.commit()
    return Run(file, config)


def _required_environment() -> dict[str, Any]:
    found = credentials.from_environment(credentials.VARIABLES)
    if not found:
        names = ", ".join(credentials.VARIABLES.values())
        raise InputError(f"--credentials-from-env found none of {names}.")
    return found


def _read_target(target: Target, config: Config) -> UrlList:
    source = target.source
    if isinstance(source, Upload) or (target.mode is Mode.LIST and isinstance(source, str | Path)):
        name, content = _read_source(target)
        try:
            return read_url_list(content, config.url_column, config.list_encoding)
        except InputError as error:
            raise InputError(f"Cannot use {name} as a URL list: {error}.") from None
    urls = UrlList()
    for text in [str(source)] if isinstance(source, str | Path) else source:
        if (url := typed(text)) is None:
            shown = re.sub(r"[^/]*@", "", text)
            raise InputError(f"'{shown}' is not an http or https URL.")
        urls.add(*url)
    if not urls.addresses:
        raise InputError("No URL was given.")
    return urls


def _read_source(target: Target) -> tuple[str, bytes]:
    """A list's name and its bytes."""
    source = target.source
    if isinstance(source, Upload):
        name, content = source.name, source.content
    elif source == "-":
        name, content = "standard input", sys.stdin.buffer.read(table.MAX_BYTES + 1)
    else:
        name, content = str(source), read_file(Path(str(source)).expanduser(), table.MAX_BYTES)
    if len(content) > table.MAX_BYTES:
        raise InputError(f"The list is over the limit of {table.MAX_BYTES // MB} MB.")
    return name, content


def _label(target: Target, urls: UrlList) -> str:
    if isinstance(target.source, Upload):
        return target.source.name
    if target.is_list_file:
        return "standard input" if target.source == "-" else Path(str(target.source)).name
    return urls.addresses[0] + (" and others" if urls.addresses[1:] else "")


def _credential_origins(config: Config, urls: UrlList) -> list[str]:
    if not credentials.has_login(config):
        return []
    origins = {origin_of(address) for address in urls.logins or urls.addresses}
    hosts = {host_of(f"{origin}/") for origin in origins}
    if len(hosts) > 1 and not urls.logins:
        if not config.credential_host:
            raise InputError(
                "The list names several hosts. Say which may see the credentials "
                "with --credential-host."
            )
        origins = {o for o in origins if host_of(f"{o}/") in config.credential_host}
    for host in config.credential_host:
        origins.add(f"https://{host}")
        if url := typed(host):
            origins.add(origin_of(url[0]))
    return sorted(origins)


def _seed(file: CrawlFile, config: Config, target: Target, urls: UrlList) -> None:
    hosts = [(host,) for host in target.hosts or dict.fromkeys(map(host_of, urls.addresses))]
    file.db.executemany("INSERT INTO hosts VALUES (?)", hosts)
    file.db.executemany(
        "INSERT INTO named_hosts VALUES (?, ?)", target.named_hosts or [(h, None) for (h,) in hosts]
    )
    added = [(host,) for host in config.internal_host]
    file.db.executemany("INSERT OR IGNORE INTO hosts VALUES (?)", added)
    file.db.executemany("INSERT INTO rejected_lines VALUES (?, ?)", urls.rejected)
    frontier = frontier_of(file, config)
    passed_over = [(frontier.addresses.id_of(address),) for address in target.passed_over]
    file.db.executemany("UPDATE urls SET state = 'skipped' WHERE id = ?", passed_over)
    if target.mode is Mode.SITEMAP:
        frontier.sitemaps.add(urls.addresses[0], "given")
    else:
        stripped = (strip_parameters(address, config.strip_param) for address in urls.addresses)
        for place, address in enumerate(dict.fromkeys(stripped)):
            frontier.give(address, place)
    frontier.save()
