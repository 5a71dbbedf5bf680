"""Facts on what a site shows machines. Only the start page, or a report's sample, has them."""

from typing import NamedTuple

from superspider.model.facts.registry import fact


class Technology(NamedTuple):
    name: str
    category: str
    version: str | None
    confidence: float


@fact(version=1, group="Content")
class Stack:
    technologies: tuple[Technology, ...]
    payload_sources: tuple[str, ...]


class Hidden(NamedTuple):
    kind: str
    words: int


class Declared(NamedTuple):
    name: str
    address: str | None


@fact(version=1, group="Content")
class Exposure:
    wall: str | None
    total_words: int
    """Of the whole body: navigation and hidden text too."""
    consent_words: int
    hidden_words: tuple[Hidden, ...]
    hidden_links: int
    hidden_hosts: tuple[str, ...]
    """Other sites'."""
    links_off_screen: int
    declared: tuple[Declared, ...]
