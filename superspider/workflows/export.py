"""Write reports from a stored crawl, as it is or judged again."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from superspider.crawler.start.baseline import with_baseline_for
from superspider.crawler.start.checks import check, with_checked_logo
from superspider.finish.opening import open_crawl
from superspider.finish.run import follow_up
from superspider.finish.steps import Announce, revise
from superspider.inputs.config.load import IMPLIED_BY_SHORTCUTS, flag, layered, merge, validate
from superspider.inputs.config.model import OPTIONS, Config, settings_that
from superspider.inputs.config.option import Effect, Group
from superspider.model.errors import InputError, SuperSpiderError, unknown
from superspider.results.export.documents import DOCUMENTS
from superspider.results.export.export import Export, refuse_to_replace
from superspider.results.export.folder import OutputFolder
from superspider.results.plan.tickets import Plan
from superspider.results.query.crawl import Crawl
from superspider.store.file import NAME, CrawlFile, locate, storage_errors
from superspider.workflows.stored_pages import extract_again, need_pages_for

CLIENT_SETTINGS = tuple(name for name, o in OPTIONS.items() if o.group is Group.CLIENT)
_CUSTOM = ("custom_extractors", "custom_searches")
EXPORT_SETTINGS = (
    *CLIENT_SETTINGS,
    "output",
    "overwrite",
    "quiet",
    *(n for n, o in OPTIONS.items() if o.group in (Group.SHORTCUTS, Group.EXPORT)),
)
AUDIT_SETTINGS = (
    *EXPORT_SETTINGS,
    "project_name",
    "baseline",
    "map_host",
    "map",
    "fail_on",
    *_CUSTOM,
    *(name for name, option in OPTIONS.items() if Effect.JUDGING in option.effect),
)
# To ask `audit` for one of these is a mistake. The rest of a crawl's config file, and what --all
# implies, simply has no effect there.
_NEED_A_CRAWL = sorted(
    name
    for name in settings_that(Effect.MEASURING) - IMPLIED_BY_SHORTCUTS - {*_CUSTOM}
    if OPTIONS[name].group not in (Group.REQUESTS, Group.PROVIDERS)
)


def export(stored: str | None, given: Mapping[str, Any]) -> tuple[OutputFolder, bool]:
    """Returns what was written, and whether the crawl had run to its end."""
    settings = merge(given)
    asked = with_checked_logo(validate(settings), settings)
    with open_crawl(stored) as crawl, storage_errors(crawl.path):
        # The client report looks as it was last set up, unless this says otherwise.
        taken = (
            name for name in EXPORT_SETTINGS if name in settings or name not in CLIENT_SETTINGS
        )
        config = crawl.config.model_copy(update={name: getattr(asked, name) for name in taken})
        crawl.file.config = config
        _check_tickets(crawl, settings)
        wanted = Export(config, crawl, with_defaults=False)
        folder = config.output or crawl.path.parent
        _make_room(config, folder, crawl.path, wanted.file_names())
        is_private = crawl.file.meta.had_login
        output = OutputFolder(folder, overwrite=config.overwrite, is_private=is_private)
        wanted.write(crawl, output)
        if wanted.failures:
            raise SuperSpiderError(" ".join([*wanted.failures, "Any other report was written."]))
        return output, crawl.ran_to_end


def _check_tickets(crawl: Crawl, settings: Mapping[str, Any]) -> None:
    if "report_tickets" in settings:
        known = [item["id"] for item in Plan(crawl).items()]
        for id in set(validate(settings).report_tickets or ()).difference(known):
            raise unknown("ticket", id, known or ["none"])


def set_up_client_report(path: Path, settings: Mapping[str, Any]) -> None:
    """Keep its look with the crawl. A setting that is None goes back to its default."""
    given = merge(settings)
    asked = with_checked_logo(validate(given), given)
    with storage_errors(path), closing(CrawlFile.open(path, write=True)) as file:
        _check_tickets(crawl := Crawl(file), given)
        file.change_settings(asked.model_dump(mode="json", include=set(settings)))
        file.commit()
        if (report := DOCUMENTS["audit_html"]).file in file.meta.reports:
            folder = OutputFolder(path.parent, is_private=file.meta.had_login)
            folder.text(report.file, report.render(crawl))


def audit(
    stored: str | Path | None,
    given: Mapping[str, Any],
    unmute: Sequence[str] = (),
    *,
    leaves_the_rest: bool = False,
) -> Path:
    """With --output, a copy is judged and the stored crawl stays as it was.

    Each of `unmute` is a rule's code, and perhaps a space and the pattern of one of its mutes.
    With `leaves_the_rest`, only the findings change, and `catch_up` must follow.
    Returns the crawl file.
    """
    settings = merge(given)
    path = locate(stored)
    with storage_errors(path):
        with open_crawl(path, at_once=True) as crawl:
            config = _audit_config(crawl.file, _unmuted(crawl.config, unmute), settings)
            if "map" in settings and not config.baseline:
                raise InputError("--map needs --baseline.")
            if settings.keys() & {"baseline", "map"}:
                config = with_baseline_for(path, config)
            if config.output and config.output.resolve() != path.parent.resolve():
                _make_room(
                    config,
                    config.output,
                    path,
                    [NAME, *Export(config, crawl, with_defaults=True).file_names()],
                )
                with closing(CrawlFile.open(path)) as original:
                    path = original.copy_to(config.output / NAME)
        with closing(CrawlFile.open(path, write=True)) as file:
            before = file.config
            extract_again(file, config)
            file.save_config(config)
            revise(file, before)
            file.commit() if leaves_the_rest else follow_up(file, config)
    return path


def catch_up(path: Path, announce: Announce = lambda _: None) -> None:
    """Do what a change left for later: any analysis, the charts, the plan and the report files."""
    with storage_errors(path), closing(CrawlFile.open(path, write=True)) as file:
        follow_up(file, file.config.model_copy(update={"overwrite": False}), announce)


def _unmuted(config: Config, lifted: Sequence[str]) -> Config:
    mutes = config.mute
    for written in lifted:
        code, _, pattern = written.strip().partition(" ")
        rest = tuple(m for m in mutes if m.code != code or pattern not in ("", m.pattern))
        if rest == mutes:
            listed = "; ".join(f"{m.code} {m.pattern}" for m in mutes) or "none"
            raise InputError(f"There is no mute {written!r}. The crawl has: {listed}.")
        mutes = rest
    return config.model_copy(update={"mute": mutes})


def _audit_config(file: CrawlFile, stored: Config, settings: dict[str, Any]) -> Config:
    kept = stored.model_dump(exclude={"output", "overwrite", "quiet"}, exclude_none=True)
    config = validate(layered(kept, settings))
    need_pages_for(config, stored)
    for name in _NEED_A_CRAWL:
        if getattr(config, name) != getattr(stored, name):
            raise InputError(
                f"{flag(name)} differs from the stored crawl's, and needs a new crawl."
            )
    # The crawl's own config file may be given again. What it says about fetching has no effect.
    config = stored.model_copy(update={name: getattr(config, name) for name in AUDIT_SETTINGS})
    chosen = (*config.enable, *config.disable, *config.severity, *(m.code for m in config.mute))
    for code in {each.partition("=")[0] for each in chosen}.intersection(file.absent_rules):
        raise InputError(f"To change {code}, give its plugin: --plugin {file.rules[code].plugin}")
    return check(config, settings, file)


def _make_room(config: Config, folder: Path, crawl: Path, names: list[str]) -> None:
    # In the crawl's own folder, our earlier reports are replaced and the user's files are kept.
    if not config.overwrite and folder.resolve() != crawl.parent.resolve():
        refuse_to_replace(folder / name for name in names)
    folder.mkdir(parents=True, exist_ok=True)
