"""A made-up site, and what each rule should make of its URLs."""

import random
from dataclasses import dataclass, field

from tests.serving import Reply, page


@dataclass
class Site:
    routes: dict
    cases: dict
    """For each rule, the URLs that fail it, those that pass, and perhaps those not measured."""
    words: tuple = ()
    options: dict = field(default_factory=dict)


def linked(routes, unlinked=None, **home):
    """The routes, with a home page that links to each."""
    return {"/": page(*routes, title="Home page", **home), **routes, **(unlinked or {})}


def body(markup, **options):
    return page("/", body=markup, **options)


def head(markup, *links, **options):
    return page("/", *links, head=markup, **options)


def essay(seed, length=600):
    rng = random.Random(seed)
    return " ".join(f"w{rng.randrange(5000)}" for _ in range(length))


def canonical(href):
    return f"<LINK href='{href}' rel=canonical>"


def image(content, type="image/png"):
    return Reply(content, type=type)


NOINDEX = "<meta name=ROBOTS content=noindex>"
