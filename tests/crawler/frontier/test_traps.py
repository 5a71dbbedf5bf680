import calendar
import random
from urllib.parse import parse_qsl, urlencode

import pytest

from tests.serving import page

pytestmark = pytest.mark.in_process

PRODUCTS = [
    f"{colour} {thing}"
    for colour in ("red", "blue", "green", "grey")
    for thing in ("hat", "coat", "sock", "scarf")
]


def facets(target):
    chosen = dict(parse_qsl(target.partition("?")[2]))
    more = [
        f"/shop?{urlencode({**chosen, name: value})}"
        for name in "abcdefg"
        if name not in chosen
        for value in "123"
    ]
    shown = "".join(f"<li>{product}" for product in random.Random(target).sample(PRODUCTS, 5))
    return page(*more, title=f"Shop {chosen}", body=f"<ul>{shown}</ul>")


def path_facets(target):
    chosen = set(target.removeprefix("/find/").split("-")) - {"all"}
    rest = [
        name
        for name in ["red", "blue", "wool", "silk", "new", "old", *"qwertyuiop"]
        if name not in chosen
    ]
    filters = " ".join(
        f"<a href=/find/{'-'.join(sorted({*chosen, name}))}>{name}</a>" for name in rest
    )
    shown = "".join(f"<li>{product}" for product in random.Random(target).sample(PRODUCTS, 9))
    return page(title=f"Find {target}", body=f"<div>{filters}</div><ul>{shown}</ul>")


def months(target):
    year, month = map(int, target.split("/")[-2:])
    name = f"{calendar.month_name[month]} {year}"
    return page(
        f"/events/{year + month // 12}/{month % 12 + 1}", title=name, body=f"<p>No events in {name}"
    )


def endless_pages(target):
    number = int(target.partition("=")[2])
    return page(f"/list?page={number + 1}", title=f"Page {number}", body="<p>No results")


def relative_links(_):
    return page("one/", "two/", "three/", "four/")


def real(target):
    number = int(target.rpartition("/")[2])
    return page(*[f"/real/{number + 1}"] * (number < 12), title=f"Real {number}")


@pytest.mark.parametrize(
    ("entrance", "trap"),
    [
        ("/shop", facets),
        ("/find/all", path_facets),
        ("/events/2026/1", months),
        ("/list?page=1", endless_pages),
        ("/loop/", relative_links),
    ],
)
def test_a_trap_is_capped_and_starves_no_real_page(serve, crawler, entrance, trap):
    def routes(target):
        if target == "/":
            return page(entrance, "/real/1")
        if target.startswith("/real/"):
            return real(target)
        return trap(target) if target.startswith(entrance[:5]) else None

    result = crawler.crawl(serve(routes), "--max-urls", 500)
    assert result["/real/12"]["status_code"] == 200
    assert {result.skip(path) for path in result.rows} == {"", "crawl_trap"}
    assert entrance[:5] in result.report("crawl_traps")[0]["pattern"]
    assert "Crawl trap" in result.out


@pytest.mark.parametrize(
    "shape",
    ["/product/{}", "/product?id={}", "/index.php?route=item&id={}", "/a/b/c/{}", "/page/{}"],
)
def test_a_catalogue_of_distinct_pages_is_no_trap(serve, crawler, shape):
    numbers = {shape.format(number): number for number in range(150)}

    def routes(target):
        if (number := numbers.get(target)) is None:
            return None
        related = [shape.format(n) for n in (2 * number + 1, 2 * number + 2) if n < 150]
        return page(
            *related,
            title=f"Item {number}",
            body=f"<h1>Item {number}</h1><p>{'Free delivery. ' * 50}",
        )

    result = crawler.crawl(serve(routes), "--max-urls-per-pattern", 20, path=shape.format(0))
    assert len(result.fetched) == 150


def test_a_capped_pattern_whose_pages_prove_distinct_is_let_through(serve, crawler):
    def routes(target):
        if target.startswith("/shop/"):
            words = (random.Random(target + str(n)).choices("abcdefgh", k=6) for n in range(20))
            return page(body=" ".join(map("".join, words)))
        if target.startswith("/gallery"):
            return page(*(f"/shop/a/b/item-{target[-1]}{n}" for n in range(20)))
        return page(*(f"/gallery?page={n}" for n in range(5))) if target == "/" else None

    assert len(crawler.crawl(serve(routes), "--max-urls-per-pattern", 20).fetched) == 106
