"""Run one crawl in this process, with the site served on loopback if it is ours to serve."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from superspider.crawler.progress import Progress
from superspider.crawler.start.checks import need_cluster
from superspider.crawler.start.new import new_crawl
from superspider.crawler.start.resume import hosted_by, reopen_crawl
from superspider.crawler.start.target import Run, Source, Target
from superspider.inputs.config.load import merge, validate
from superspider.model.errors import InputError
from superspider.model.own_code import SCRAPY_SETTINGS
from superspider.model.urls.address import host_of, path_of
from superspider.results.query.summary import Summary
from superspider.store.file import CrawlFile
from superspider.store.status import Mode
from superspider.workflows.again import again
from superspider.workflows.implied import is_site_folder
from superspider.workflows.local_site.demo import SETTINGS, demo_site
from superspider.workflows.local_site.folder import folder_site
from superspider.workflows.local_site.server import serving

_MODES = {
    "crawl": Mode.SITE,
    "list": Mode.LIST,
    "page": Mode.LIST,
    "redirects": Mode.LIST,
    "sitemap": Mode.SITEMAP,
}


def run_job(
    command: str,
    source: Source | None,
    given: Mapping[str, Any],
    on_progress: Callable[[Progress], None],
    on_start: Callable[[Run], None] = lambda _: None,
) -> Summary:
    if SCRAPY_SETTINGS:
        from superspider.crawler.own_components import project_settings

        project_settings()  # Refuses bad ones before a crawl file is made.
    if command == "again":
        command, source, given = again(None if source is None else str(source), given)
    with ExitStack() as stack:
        _check_cluster(command, source, given)
        run = _prepare(command, source, given, stack)
        if run.config.scrapyd:
            from superspider.workflows.scrapyd import start_workers

            start_workers(run.config, run.id)
        on_start(run)
        # Scrapy takes long to import, so bad input is refused first.
        from superspider.crawler.run import run_crawl

        return run_crawl(run, on_progress)


def _check_cluster(command: str, source: Source | None, given: Mapping[str, Any]) -> None:
    """Before a crawl file is made."""
    config = validate(merge({name: value for name, value in given.items() if name != "site"}))
    if not config.redis:
        return
    need_cluster()
    from superspider.crawler.cluster.redis_state import connect
    from superspider.workflows.scrapyd import Node

    is_ours = hosted_by(str(source) if source else None) if command == "resume" else source is None
    if is_ours or (command == "crawl" and source and is_site_folder(source)):
        raise InputError("This site is served on this machine alone, so workers cannot reach it.")
    connect(config.redis).close()
    for address in config.scrapyd:
        Node(address).load()


def _prepare(
    command: str, source: Source | None, given: Mapping[str, Any], stack: ExitStack
) -> Run:
    if command == "resume":
        crawl = None if source is None else str(source)
        if hosted := hosted_by(crawl):
            _host(hosted, stack)
        return reopen_crawl(crawl, given)
    if "site" in given:  # What a recheck or the MCP server knows of it beforehand.
        settings = dict(given)
        site = settings.pop("site")
        site["hosted"] = site.get("hosted") and _host(site["hosted"], stack)
        return new_crawl(Target(_MODES[command], source or (), **site), settings)
    base = validate(merge(given)).base_url
    is_folder = command == "crawl" and source is not None and is_site_folder(source)
    if base and not is_folder and command != "redirects":
        raise InputError("--base-url is for a folder of HTML, or for a redirect map.")
    if source is None:
        given = {**SETTINGS, **given} if SETTINGS.keys().isdisjoint(merge(given)) else given
        hosted = _host({"label": "demo", "folder": None, "port": 0}, stack)
        return new_crawl(Target(Mode.SITE, f"http://127.0.0.1:{hosted['port']}/", hosted), given)
    if is_folder:
        folder = Path(str(source)).expanduser().resolve()
        if not (folder / "index.html").is_file():
            raise InputError(f"{source} has no index.html to start from.")
        if validate(merge(given)).proxy:
            raise InputError("A folder is served on this machine, which a proxy cannot reach.")
        place = {
            "label": base or str(folder),
            "folder": str(folder),
            "prefix": path_of(base or "http://h/"),
        }
        hosted = _host({**place, "port": 0}, stack)
        base = base or f"http://127.0.0.1:{hosted['port']}/"
        return new_crawl(Target(Mode.SITE, base, hosted), {**given, "base_url": base})
    target = Target(
        _MODES[command],
        source,
        is_map=command == "redirects",
        host_led_to=lambda address: _host_led_to(address, given),
    )
    return new_crawl(target, given)


def _host_led_to(address: str, given: Mapping[str, Any]) -> str | None:
    """In a process of its own, since a process can crawl only once. It sends no login."""
    from superspider.workflows.subprocess_job import Job

    asking = ("resolve", "proxy", "user_agent", "timeout", "ignore_robots")
    settings = {name: value for name, value in merge(given).items() if name in asking}
    with TemporaryDirectory() as folder:
        with Job("page", [address], {**settings, "no_external": True, "output": folder}) as job:
            path = job.begun()
            job.wait()
        with closing(CrawlFile.open(path)) as file:
            sql = "SELECT final_url FROM chain JOIN urls ON id = url_id WHERE listed = 0"
            final = file.scalar(sql)
    return host_of(final) if final else None


def _host(hosted: dict[str, Any], stack: ExitStack) -> dict[str, Any]:
    site = folder_site(Path(hosted["folder"]), hosted["prefix"]) if hosted["folder"] else demo_site
    return {**hosted, "port": stack.enter_context(serving(site, hosted["port"]))}
