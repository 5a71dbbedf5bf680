"""The baseline's indexable pages that a crawl did not come across."""

from contextlib import closing
from pathlib import Path

from superspider.audit.analysis.origins import origins_of, stand_ins
from superspider.audit.analysis.planned import OLD_PAGES
from superspider.inputs.config.model import Config
from superspider.inputs.config.patterns import matches_any
from superspider.model.facts.skip import LIMITS, Skip
from superspider.model.urls.address import origin_of, target_of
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
        hosts = stand_ins(old, origins_of(file), config.map_host, is_hosted=bool(file.meta.hosted))
        for (address,) in old.db.execute(f"{OLD_PAGES} AND indexability = 'indexable'"):
            asked = hosts.get(origin_of(address), origin_of(address)) + target_of(address)
            is_wanted = not config.include or matches_any(config.include, asked)
            if is_wanted and not file.scalar(met, asked):
                unseen.append(asked)
    fetched = file.scalar("SELECT count(*) FROM urls WHERE internal AND state = 'done'")
    return unseen[: max(config.max_urls - fetched, 0)] if config.max_urls else unseen
