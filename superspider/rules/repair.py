"""What a rule tells the action plan: how much its fault harms, costs, and follows from others."""

from enum import Enum, auto
from typing import TypedDict


class Effort(Enum):
    """The kind of work that the fix is."""

    MARKUP = auto()
    """A tag, a link or a setting."""
    WORDING = auto()
    """A few words on each page, unless one template writes them."""
    LINE_PER_PAGE = auto()
    """A line that someone must write for each page, even if one template is to blame."""
    WRITING = auto()
    ENGINEERING = auto()


class Harm(Enum):
    SLIGHT = auto()
    """As an opportunity, it has little bearing on search."""
    USUAL = auto()
    CRITICAL = auto()
    """The page cannot be reached or used at all."""


class Breakage(Enum):
    """The URL is broken, which is the cause of all else that is found on it or on links to it."""

    URL = auto()
    OUTAGE = auto()
    """All URLs that fail in the same way have one cause."""


class Repair(TypedDict, total=False):
    """The keywords with which a rule declares all this. `Rule` says what each means."""

    effort: Effort
    harm: Harm
    breaks: Breakage
    about_part_of_file: bool
    folds_into: tuple[str, ...]
    folds_into_site: str
