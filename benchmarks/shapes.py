"""Sites that are made up page by page as they are asked for, so that any size fits in memory."""

import random

from benchmarks.shop import WORDS

_SITEMAP = '<{0} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{1}</{0}>'
LANGUAGES = [f"{language}-{region}" for language in "en de fr es it nl pt sv da pl".split() for region in "US GB DE FR ES IT NL PT SE DK PL AT CH BE IE CA AU NZ MX BR".split()]  # fmt: skip  # noqa: E501


def _path(number: int) -> str:
    return f"/{WORDS[number % 50]}/{WORDS[number % 4999]}-{number}" if number else "/"


def _page(number: int, links, head: str = "", more: str = "", seed: int | None = None) -> bytes:
    seed = number if seed is None else seed
    words = random.Random(seed).choices(WORDS, k=126)
    name = f"{' '.join(words[:6]).title()} {seed}"
    anchors = "".join(
        f'<a href="{_path(n)}">{WORDS[n % 4999] if seed == number else "On"}</a> ' for n in links
    )
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{name}</title>'
        f'<meta name="viewport" content="width=device-width, initial-scale=1">{head}</head><body>'
        f"<h1>{name}</h1><p>{' '.join(words[6:])}.</p><nav>{anchors}</nav>{more}</body></html>"
    ).encode()


def _numbered(count: int, make):
    def body_of(path: str) -> bytes | None:
        digits = path.rpartition("-")[2] if path != "/" else "0"
        is_page = digits.isdigit() and int(digits) < count and _path(int(digits)) == path
        return make(int(digits)) if is_page else None

    return body_of


def _children(number: int, count: int) -> range:
    return range(min(10 * number + 1, count), min(10 * number + 11, count))


def large(origin: str, count: int):
    """Each page has 120 words, links to the home page, and has ten to twenty other links."""

    def make(n: int) -> bytes:
        related = ((n * 7919 + k * 104_729) % count for k in range(1, 6))
        head = f'<link rel="canonical" href="{origin}{_path(n)}">'
        return _page(n, (*range(5), n // 10, *_children(n, count), *related), head)

    return _numbered(count, make)


def identical(_: str, count: int):
    """A sitemap lists them, since a crawl would take links among copies for a trap."""
    return _listed(_, count, 1, _numbered(count, lambda n: _page(-1, [0], seed=0)))


def _listed(origin: str, count: int, files: int, pages):
    def body_of(path: str) -> bytes | None:
        if path == "/sitemap.xml":
            entries = (f"<sitemap><loc>{origin}/{n}.xml</loc></sitemap>" for n in range(files))
            return _SITEMAP.format("sitemapindex", "".join(entries)).encode()
        if path.endswith(".xml") and path[1:-4].isdigit():
            numbers = range(int(path[1:-4]), count, files)
            entries = (f"<url><loc>{origin}{_path(n)}</loc></url>" for n in numbers)
            return _SITEMAP.format("urlset", "".join(entries)).encode()
        return pages(path)

    return body_of


def sitemap_index(origin: str, count: int):
    return _listed(origin, count, count, _numbered(count, lambda n: _page(n, [0])))


def inlinks(_: str, count: int):
    """`count` links lead to one URL, 200 from each page."""
    pages = count // 200
    return _numbered(pages, lambda n: _page(n, (*_children(n, pages), *[1] * 200)))


def hreflang(origin: str, count: int):
    def make(n: int) -> bytes:
        first = n - n % len(LANGUAGES)
        head = "".join(
            f'<link rel="alternate" hreflang="{code}" href="{origin}{_path(first + k)}">'
            for k, code in enumerate(LANGUAGES)
        )
        return _page(n, (0, *_children(n, count)), head)

    return _numbered(count, make)


def chain(_: str, count: int):
    return _numbered(count, lambda n: _page(n, range(n + 1, min(n + 2, count))))


def hosts(start: int, stop: int) -> list[str]:
    return [f"127.1.{k // 250}.{k % 250 + 1}" for k in range(start, stop)]


def outside_hosts(origin: str, count: int):
    """Each is a loopback address. The server is silent on one in five."""

    def make(n: int) -> bytes:
        origins = (origin.replace("127.0.0.1", host) for host in hosts(10 * n, 10 * n + 10))
        links = (f'<a href="{away}/away">Away</a>' for away in origins)
        return _page(n, _children(n, count // 10), more="".join(links))

    pages = _numbered(count // 10, make)
    return lambda path: b"<title>Away</title>" if path == "/away" else pages(path)
