"""The base of our Scrapy components."""

from inspect import signature
from typing import Self

from scrapy.crawler import Crawler


class Component:
    """The parameters of its `__init__` are what it uses: each names a part of the `Assembly`."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        assembly = getattr(crawler.spider, "assembly")  # noqa: B009
        return cls(**{name: getattr(assembly, name) for name in signature(cls).parameters})
