"""A generated shop: 3,000 pages of 50 KB, each with 120 links, 80 of them shared navigation."""

import json
import random
from collections.abc import Callable

PAGES = 3000
PAGE_BYTES = 50_000
SHARED_LINKS = 80
OWN_LINKS = 40

_random = random.Random(1)
_SYLLABLES = [c + v for c in "bdfgklmnprstvz" for v in "aeiou"]
WORDS = ["".join(_random.choices(_SYLLABLES, k=_random.randint(1, 4))) for _ in range(5000)]


def path(number: int) -> str:
    if number == 0:
        return "/"
    section = "category" if number < SHARED_LINKS else "product"
    return f"/{section}/{WORDS[number % len(WORDS)]}-{number}"


def _name(number: int) -> str:
    return " ".join(WORDS[(number * k) % len(WORDS)] for k in (1, 7, 13)).title()


def _menu(numbers: range) -> str:
    items = (f'<li class="menu-item"><a href="{path(n)}">{_name(n)}</a></li>\n' for n in numbers)
    return f'<ul class="menu-list">{"".join(items)}</ul>'


def page(number: int, origin: str, pages: int = PAGES) -> bytes:
    rng = random.Random(number)

    def sentence(words: int) -> str:
        return " ".join(rng.choices(WORDS, k=words)).capitalize() + "."

    # Page n links on to a block of its own, so that every page is reached.
    related = [(number * OWN_LINKS + k) % pages for k in range(OWN_LINKS)]
    cards = "".join(
        f'<div class="card card--product" data-sku="{n}"><div class="card__body">'
        f'<a class="card__link" href="{path(n)}"><span class="card__name">{_name(n)}</span></a>'
        f'<span class="card__price">${n % 90 + 9}.99</span></div></div>\n'
        for n in related
    )
    text = "".join(
        f"<h2>{sentence(4)}</h2><p>{sentence(50)} {sentence(50)}</p>\n" for _ in range(6)
    )
    product = {"@context": "https://schema.org", "@type": "Product", "name": _name(number)}
    markup = f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{_name(number)} {number} | The Benchmark Shop</title>
<meta name="description" content="{sentence(18)}">
<meta property="og:title" content="{_name(number)}">
<link rel="canonical" href="{origin}{path(number)}">
<script type="application/ld+json">{json.dumps(product)}</script>
</head><body>
<header><nav>{_menu(range(60))}</nav></header>
<main><h1>{_name(number)} {number}</h1>
{text}<section class="related">{cards}</section></main>
<footer>{_menu(range(60, SHARED_LINKS))}</footer>
"""
    # Like most shops, it ships its state and its styles inside the page.
    rest = PAGE_BYTES - len(markup)
    state = json.dumps(rng.choices(WORDS, k=rest // 10))[: rest // 2]
    styles = (".card__body{display:flex;margin:0 auto;padding:1rem}" * rest)[: rest // 2]
    return f"{markup}<script>{state}</script><style>{styles}</style></body></html>".encode()


def site(origin: str, count: int) -> Callable[[str], bytes | None]:
    return {path(number): page(number, origin, count) for number in range(count)}.get
