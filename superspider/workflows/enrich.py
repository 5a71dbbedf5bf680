"""Run providers on a stored crawl."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from superspider.crawler.frontier.frontier import Frontier
from superspider.crawler.start.checks import check
from superspider.finish.opening import open_crawl
from superspider.finish.run import finish
from superspider.finish.steps import analyse_and_judge
from superspider.inputs.config.credentials import VARIABLES, without_secrets
from superspider.inputs.config.load import merge, validate
from superspider.inputs.config.model import OPTIONS, Config
from superspider.inputs.config.option import Group
from superspider.model import own_code
from superspider.model.errors import InputError
from superspider.providers.runner import PROVIDERS, Providers
from superspider.results.query.crawl import Crawl
from superspider.results.query.summary import Summary
from superspider.store.file import CrawlFile, storage_errors
from superspider.store.status import Status
from superspider.workflows.subprocess_job import Job

PROVIDER_SETTINGS = tuple(name for name, o in OPTIONS.items() if o.group is Group.PROVIDERS)
ENRICH_SETTINGS = (*PROVIDER_SETTINGS, *VARIABLES, "quiet")


def enrich(
    crawl: str | Path | None = None,
    *,
    announce: Callable[[str], None] = lambda _: None,
    **settings: Any,
) -> Summary:
    """Switch these providers on, and go on with those that are on. Nothing is paid for twice.

    URLs that only Search Console or GA4 knows are fetched, which takes the crawl's login, if any.
    """
    given = merge(settings)
    own_code.need((), ())  # The installed plugins may have providers.
    with open_crawl(crawl) as opened:
        path, config = opened.path, _config(opened.config, given, opened.file)
    with storage_errors(path), closing(CrawlFile.open(path, write=True)) as file:
        file.adopt_plugins()
        providers = Providers(file, config, announce)
        stored = without_secrets(config)
        chosen = {name: stored[name] for name in PROVIDER_SETTINGS if name in stored}
        file.change_settings(chosen)
        status = file.meta.status
        has_lists = providers.fetch_lists() and status is Status.FINISHED
        has_more = has_lists and Frontier(file, config).known_elsewhere()
        was_cut_short = file.meta.is_enriching and status is not Status.FINISHED
        if providers.interrupted or not (has_more or was_cut_short):
            return _finished(file, config, providers, announce)
        file.meta.is_enriching = True
        analyse_and_judge(file, status, file.meta.problem, announce)
    announce("Fetching the URLs that no link leads to")
    login = {name: given[name] for name in VARIABLES if name in given}
    with Job("resume", str(path), login) as job:
        job.result()
    with storage_errors(path), closing(CrawlFile.open(path, write=True)) as file:
        file.meta.is_enriching = file.meta.status is not Status.FINISHED
        return _finished(file, config, Providers(file, config, announce), announce)


def _finished(
    file: CrawlFile, config: Config, providers: Providers, announce: Callable[[str], None]
) -> Summary:
    providers.fetch_all()
    finish(file, config, file.meta.status, file.meta.problem, announce)
    return Crawl(file).summary()


def _config(stored: Config, given: dict[str, Any], file: CrawlFile) -> Config:
    asked = validate({**stored.model_dump(include={"search_console"}), **given})
    update = {name: getattr(asked, name) for name in PROVIDER_SETTINGS if name in given}
    if "search_console" in given and "search_console_file" not in given:
        update["search_console_file"] = None
    # To run this command is to ask for other hosts to be contacted.
    config = check(stored.model_copy(update={**update, "no_external": False}), given, file)
    if not any(provider.is_on(config) for provider in PROVIDERS):
        options = ", ".join(provider.option for provider in PROVIDERS if provider.option)
        raise InputError(f"Name a provider: {options}.")
    return config
