"""Refuse settings that name something which does not exist."""

from superspider.analysis.custom import STORED_COLUMNS
from superspider.audit.choices import Choices
from superspider.config.browser_files import axe_source
from superspider.config.model import Config
from superspider.errors import InputError, unknown
from superspider.extract.word_list import read_word_list
from superspider.query.columns import SOURCES
from superspider.reports.export import Export


def check(config: Config, *, word_list_is_stored: bool = False) -> Config:
    """Returns the settings with the word list's path made absolute."""
    Choices(config)
    if config.chromium and not config.chromium.is_file():
        raise InputError(f"There is no browser at {config.chromium}.")
    if config.accessibility and config.renders:
        axe_source()
    names = [each.name for each in (*config.custom_extractors, *config.custom_searches)]
    for name in names:
        if name in (*SOURCES, "detail") or names.count(name) > 1:
            raise InputError(f"There is a column called {name!r} already. Choose another name.")
    segments = [segment.name for segment in config.segments]
    used = [each.segment for each in config.custom_extractors]
    for segment in (*used, *(each.segment for each in config.custom_assertions)):
        if segment is not None and segment not in segments:
            raise (
                unknown("segment", segment, segments)
                if segments
                else InputError(f"There is no segment {segment!r}.")
            )
    for assertion in config.custom_assertions:
        if assertion.column not in (*STORED_COLUMNS, *names):
            raise unknown("measured column", assertion.column, [*STORED_COLUMNS, *names])
    Export(config, with_defaults=True)
    if config.word_list is None or word_list_is_stored:
        return config
    path = config.word_list.resolve()
    read_word_list(path)
    return config.model_copy(update={"word_list": path})
