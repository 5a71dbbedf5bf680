"""Refuse settings that name something which does not exist."""

from collections.abc import Container, Iterable

from superspider.audit.analysis.custom import stored_columns
from superspider.audit.rule_settings import Choices
from superspider.inputs.config.browser_files import axe_source
from superspider.inputs.config.load import flag
from superspider.inputs.config.model import OPTIONS, Config
from superspider.inputs.files.logo import read_logo
from superspider.inputs.files.search_console_export import read_search_export
from superspider.inputs.files.word_list import read_word_list
from superspider.model.errors import InputError, unknown
from superspider.providers.jev import read_questions
from superspider.providers.provider import missing
from superspider.results.export.export import Export
from superspider.results.query.columns import COLUMNS, SOURCES, columns_of
from superspider.results.query.crawl import Crawl
from superspider.results.query.views import read_by
from superspider.store.file import CrawlFile
from superspider.store.plugin_record import loaded

_OF_FINDINGS = {column.key for column in COLUMNS if column.group == "Issues"}
_PROVIDER_FILES = ("search_console_file", "google_credentials", "jev_questions", "amp_validator")


def check(config: Config, named: Container[str] = OPTIONS, file: CrawlFile | None = None) -> Config:
    """Returns the settings with the paths made absolute. Only the `named` files must be there.

    `file` is the stored crawl that they are for, which may have the columns of its own plugins.
    """
    Choices(config)
    declared = loaded()
    declared.columns |= file.declared.columns if file else {}
    measured = stored_columns(declared)
    if config.chromium and not config.chromium.is_file():
        raise InputError(f"There is no browser at {config.chromium}.")
    if config.accessibility and config.renders:
        axe_source()
    if config.scrapyd and not config.redis:
        raise InputError(
            "--scrapyd needs --redis. For many sites, see: superspider schedule --help"
        )
    if config.redis:
        need_cluster()
    config = with_checked_logo(_with_provider_files(config, named), named)
    names = [each.name for each in (*config.custom_extractors, *config.custom_searches)]
    lowered = [name.lower() for name in names]
    for name in names:
        if (
            name.lower() in (*SOURCES, *declared.columns, "detail")
            or lowered.count(name.lower()) > 1
        ):
            raise InputError(f"There is a column called {name!r} already. Choose another name.")
    segments = [segment.name for segment in config.segments]
    used = [each.segment for each in config.custom_extractors]
    used += [each.segment for each in config.custom_assertions]
    for segment in used:
        if segment is not None and segment not in segments:
            raise (
                unknown("segment", segment, segments)
                if segments
                else InputError(f"There is no segment {segment!r}.")
            )
    _check_conditions(config, used, columns_of(config, declared))
    for assertion in config.custom_assertions:
        if assertion.column not in (*measured, *names):
            raise unknown("measured column", assertion.column, [*measured, *names])
    Export(config, Crawl(file) if file else None, with_defaults=True)
    if config.word_list is None or "word_list" not in named:
        return config
    path = config.word_list.resolve()
    read_word_list(path)
    return config.model_copy(update={"word_list": path})


def _check_conditions(
    config: Config, checked: Container[str | None], columns: Iterable[str]
) -> None:
    for segment in config.segments:
        if segment.match_type != "where":
            continue
        try:
            read = read_by(segment.pattern, columns)
        except InputError as error:
            raise InputError(f"Bad value for --segments, {segment.name!r}: {error}") from None
        if "segments" in read.get("urls", ()):
            raise InputError(f"The segment {segment.name!r} cannot depend on the segments column.")
        if segment.name in checked and ("findings" in read or _OF_FINDINGS & set(read["urls"])):
            raise InputError(
                f"The segment {segment.name!r} depends on findings, so no check can depend on it."
            )


def with_checked_logo(config: Config, named: Container[str]) -> Config:
    if config.report_logo is None or "report_logo" not in named:
        return config
    read_logo(config.report_logo)
    return config.model_copy(update={"report_logo": config.report_logo.resolve()})


def need_cluster() -> None:
    if lacks := missing("scrapy_redis", "cluster"):
        raise InputError(f"{lacks}.")


def _with_provider_files(config: Config, named: Container[str]) -> Config:
    if config.inspect_urls and not config.search_console:
        raise InputError("--inspect-urls needs --search-console PROPERTY.")
    paths = {name: path for name in _PROVIDER_FILES if (path := getattr(config, name))}
    for name, path in paths.items():
        if not path.is_file() and name in named:
            raise InputError(f"Bad value for {flag(name)}: there is no file at {path}.")
    if config.search_console_file and config.search_console_file.exists():
        read_search_export(config.search_console_file)
    if config.jev and config.jev_questions:
        read_questions(config)
    return config.model_copy(update={name: path.absolute() for name, path in paths.items()})
