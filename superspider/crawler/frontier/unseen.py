"""The baseline's indexable pages that a crawl did not come across, and their planned targets."""

from contextlib import closing
from pathlib import Path

from superspider.audit.analysis.moves import on_origins
from superspider.audit.analysis.origins import origins_of, stand_ins
from superspider.audit.analysis.planned import OLD_PAGES, planned_for
from superspider.inputs.config.model import Config
from superspider.inputs.config.patterns import matches_any
from superspider.model.facts.skip import LIMITS, Skip
from superspider.model.urls.address import host_of
from superspider.store.file import CrawlFile

_AT_A_LIMIT = ", ".join(f"'{skip}'" for skip in sorted(LIMITS - {Skip.TRAP}))


def unseen_pages(file: CrawlFile, config: Config) -> list[str]:
    """None if a limit held the crawl back, and never more than --max-urls leaves room for."""
    if not config.baseline or not Path(config.baseline).exists():
        return []
    if file.scalar(f"SELECT 1 FROM urls WHERE internal AND skip IN ({_AT_A_LIMIT})"):
        return []
    met = "SELECT 1 FROM urls WHERE address = ? AND (state = 'done' OR internal AND skip NOT NULL)"
    unseen = []
    with closing(CrawlFile.open(Path(config.baseline))) as old:
        ours, planned = origins_of(file), planned_for(old, file, None)
        hosts = stand_ins(old, ours, config.map_host, is_hosted=bool(file.meta.hosted))
        for (address,) in old.db.execute(f"{OLD_PAGES} AND indexability = 'indexable'"):
            asked = on_origins(hosts, address)
            target = on_origins(hosts, planned.get(address, address))
            for each in dict.fromkeys((asked, target if host_of(target) in ours else asked)):
                is_wanted = not config.include or matches_any(config.include, each)
                if is_wanted and not file.scalar(met, each):
                    unseen.append(each)
    fetched = file.scalar("SELECT count(*) FROM urls WHERE internal AND state = 'done'")
    return unseen[: max(config.max_urls - fetched, 0)] if config.max_urls else unseen
