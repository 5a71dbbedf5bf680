"""A group of findings with one root."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from superspider.audit.analysis.edges import Ints


def no_ids() -> Ints:
    return np.empty(0, np.int64)


@dataclass
class Cause:
    code: str
    ids: Ints
    """The URLs that carry the rule's finding."""
    pattern: str | None = None
    shared: list[str] = field(default_factory=list)
    """The evidence that they all have."""
    position: str | None = None
    """Where in the pages the links stand, if mostly in one place."""
    component: str | None = None
    """The menu or the like that holds the links, such as "main menu (nav.primary)"."""
    templates: list[str] = field(default_factory=list)
    """Those that are to blame."""
    among_variants: bool = False
    """It concerns only URLs that cannot rank."""
    in_one_place: bool = False
    """One template or setting is to blame."""
    reached: Ints = field(default_factory=no_ids)
    """Other URLs that suffer from it."""
    folded: Counter[str] = field(default_factory=Counter)
    """The findings that follow from it, by code."""
