"""What each provider that was switched on brought, and why not more."""

from superspider.results.query.cache import cached_in_file
from superspider.results.query.rows import Row
from superspider.rules.registry import status_table
from superspider.store.file import CrawlFile


@cached_in_file
def provider_rows(file: CrawlFile) -> list[Row]:
    return [
        {"provider": name, "label": label, "state": state, "reason": reason, "urls": urls}
        for name, label in file.meta.provider_labels.items()
        for state, reason, urls in file.db.execute(
            f"SELECT {name}_state, {name}_error, count(*)"
            f" FROM {status_table(name) if name in file.declared.providers.values() else 'outside'}"
            f" WHERE {name}_state <> 'not_applicable' GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2"
        )
    ]
