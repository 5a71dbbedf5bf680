"""Put markup through the real extractor, with no server."""

from superspider.extract.mime import kind_of
from superspider.extract.response import ParseJob, extract
from superspider.model.facts.crawl import Fetch

ADDRESS = "https://example.com/dir/page"


def job(
    body,
    status=200,
    type="text/html; charset=utf-8",
    headers=(),
    cut=None,
    address=ADDRESS,
    **options,
):
    body = body.encode() if isinstance(body, str) else body
    response = Fetch(
        status,
        "",
        content_type=type,
        kind=kind_of(type, body),
        read_bytes=len(body),
        cut=cut,
        headers=tuple((name.lower(), value) for name, value in headers),
    )
    return ParseJob(address, response, body, **options)


def read(kind, body, **options):
    return extract(job(body, **options)).facts[kind]


def links(body, **options):
    return extract(job(body, **options)).links


def targets(body, **options):
    return [link[0] for link in links(body, **options)]
