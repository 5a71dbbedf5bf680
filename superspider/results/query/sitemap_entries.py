"""What belongs in a generated sitemap."""

from collections.abc import Iterator
from typing import NamedTuple

from superspider.store.file import CrawlFile

_MAX_IMAGES = 1000
_INDEXABLE = """
    SELECT urls.id, address, last_modified FROM urls JOIN response ON response.url_id = id
    JOIN indexing USING (url_id) JOIN protections USING (url_id)
    WHERE internal AND status_code = 200 AND kind IN ('html', 'pdf') AND indexability = 'indexable'
      AND length(address) < 2048 ORDER BY address
"""
_IMAGES = f"""
    SELECT address FROM links JOIN urls ON id = target_id JOIN image_file ON url_id = id
    JOIN robots_access USING (url_id) LEFT JOIN directives USING (url_id)
    WHERE source_id = ? AND kind = 'image' AND rel <> 'srcset' AND googlebot_allowed
      AND noindex IS NOT 1
    GROUP BY id ORDER BY min(ordinal) LIMIT {_MAX_IMAGES}
"""
_ALTERNATES = """
    SELECT code, address FROM versions JOIN urls ON id = target_id
    JOIN indexing ON indexing.url_id = id
    WHERE versions.url_id = ? AND indexability = 'indexable' AND hreflang_fault(code) IS NULL
    ORDER BY 1, 2
"""


class Listed(NamedTuple):
    address: str
    last_modified: str | None
    images: list[str]
    alternates: list[tuple[str, str]]


def listed(file: CrawlFile, kind: str) -> Iterator[Listed]:
    """`kind` is pages, images or hreflang. The last two leave out the pages that have none."""
    for url_id, address, last_modified in file.db.execute(_INDEXABLE):
        images = (
            [image for (image,) in file.db.execute(_IMAGES, (url_id,))] if kind == "images" else []
        )
        alternates = (
            file.db.execute(_ALTERNATES, (url_id,)).fetchall() if kind == "hreflang" else []
        )
        if kind == "pages" or images or alternates:
            yield Listed(address, last_modified, images, alternates)
