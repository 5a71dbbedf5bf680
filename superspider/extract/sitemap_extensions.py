"""What Google asks of a sitemap's namespaces, and of its image, video and news entries."""

from collections.abc import Iterator

from superspider.model.urls.address import absolute

NAMESPACE = "http://www.sitemaps.org/schemas/sitemap/0.9"
_OLDER = "http://www.google.com/schemas/sitemap/0."
EXTENSIONS = {
    "image": "http://www.google.com/schemas/sitemap-image/1.1",
    "video": "http://www.google.com/schemas/sitemap-video/1.1",
    "news": "http://www.google.com/schemas/sitemap-news/0.9",
}
MOST = 1000
"""Images of one page, and news entries of one file."""
_REQUIRED = {
    "image": ("loc",),
    "video": ("thumbnail_loc", "title", "description", "content_loc or player_loc"),
    "news": ("name", "language", "publication_date", "title"),
}
_LONGEST_VIDEO = 28_800


def namespace_fault(element: str, namespace: str) -> str | None:
    expected = EXTENSIONS.get(element, NAMESPACE)
    if namespace == expected or (expected == NAMESPACE and namespace.startswith(_OLDER)):
        return None
    written = f"“{namespace[:100]}”" if namespace else "missing"
    return f"The namespace of <{element}> is {written}, and must be {expected}"


def faults_in(extension: str, values: dict[str, str]) -> Iterator[str]:
    """`values` has the text of each element inside one <image>, <video> or <news>."""
    for need in _REQUIRED[extension]:
        if not any(map(values.get, need.split(" or "))):
            yield f"<{extension}> lacks {need}"
    for name, value in values.items():
        if name.endswith("loc") and value and not absolute(value):
            yield f"The {name} of <{extension}> is not a whole URL"
    seconds = values.get("duration") or "1"
    if not (seconds.isdecimal() and 0 < int(seconds[:9]) <= _LONGEST_VIDEO):
        yield f"The duration of <video> is not 1 to {_LONGEST_VIDEO:,} seconds"
