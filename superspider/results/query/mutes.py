"""The findings that the user has set aside."""

from collections.abc import Iterator

from superspider.inputs.config.patterns import matches
from superspider.results.query.rows import Row
from superspider.store.file import CrawlFile


def mute_rows(file: CrawlFile) -> Iterator[Row]:
    sql = "SELECT address FROM muted JOIN urls ON id = url_id WHERE code = ?"
    for mute in file.config.mute:
        muted = file.db.execute(sql, (mute.code,))
        yield {
            "code": mute.code,
            "title": file.rules[mute.code].title,
            "pattern": mute.pattern,
            "reason": mute.reason,
            "findings": sum(matches(mute.pattern, address) for (address,) in muted),
        }
