"""The close-spider phase: analysis, the comparison with a baseline, then reports."""

import json
import logging
from collections.abc import Callable

from superspider.audit.analysis.logs import has_logs
from superspider.finish.baseline import keep_changes
from superspider.finish.steps import Announce, analyse_and_judge, settle
from superspider.inputs.config.model import OPTIONS, Config
from superspider.inputs.config.option import Group
from superspider.results.export.export import Export
from superspider.results.export.folder import OutputFolder
from superspider.results.query.crawl import Crawl
from superspider.store.file import CrawlFile
from superspider.store.status import Status


def finish(
    file: CrawlFile,
    config: Config,
    status: Status,
    problem: str | None,
    announce: Announce,
    gather: Callable[[], None] = lambda: None,
) -> None:
    analyse_and_judge(file, status, problem, announce, gather)
    follow_up(file, config, announce)


def follow_up(file: CrawlFile, config: Config, announce: Announce = lambda _: None) -> None:
    """All that follows a change to a crawl's findings."""
    settle(file, announce)
    keep_changes(file, announce)
    announce("Writing reports")
    _write_reports(file, config, announce)


def _write_reports(file: CrawlFile, config: Config, announce: Announce) -> None:
    """What an earlier run wrote is written again, so that no stale report is left."""
    asked = {name: getattr(config, name) for name, o in OPTIONS.items() if o.group is Group.EXPORT}
    is_map = file.scalar("SELECT 1 FROM map_rows")
    called_for = {
        "rejected_lines": file.scalar("SELECT 1 FROM rejected_lines"),
        "changes": config.baseline,
        "migration": (has_moved := (file.meta.comparison or {}).get("migration")),
        "stale_references": has_moved,
        "redirect_map": is_map,
        "redirect_suggestions": is_map and config.baseline,
        **dict.fromkeys(("log_bots", "log_urls"), has_logs(file)),
        "junit": config.fail_on,
        "summary_md": config.fail_on,
    }
    asked["save_report"] = (*config.save_report, *filter(called_for.get, called_for))
    requests = [*(r for r in file.meta.exports if r != json.loads(json.dumps(asked))), asked]
    folder = OutputFolder(
        file.path.parent, overwrite=config.overwrite, is_private=file.meta.had_login
    )
    for request in requests:
        export = Export(config.model_copy(update=request), Crawl(file), with_defaults=True)
        export.write(Crawl(file), folder, announce)
        for failure in export.failures:
            logging.getLogger("superspider").error(failure)
    file.meta.exports = requests
    file.meta.reports = list(dict.fromkeys(path.name for path in folder.written))
    file.meta.kept_files = folder.kept
    file.commit()
