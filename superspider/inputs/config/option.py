"""How a setting is declared: where it appears, and what it changes."""

from dataclasses import dataclass
from enum import Flag, StrEnum, auto
from typing import Any

from pydantic import Field


class Group(StrEnum):
    SHORTCUTS = "Shortcuts"
    OUTPUT = "Output"
    EXPORT = "Export"
    CLIENT = "Client report"
    SCOPE = "Scope"
    LIMITS = "Limits"
    REQUESTS = "Requests"
    MODULES = "Modules"
    RENDERING = "Rendering"
    PROVIDERS = "Outside data"
    CLUSTER = "More machines"
    CHANGE = "Change"
    CUSTOM = "Custom"
    RULES = "Rules"
    THRESHOLDS = "Thresholds"


class Effect(Flag):
    """What a setting changes. What `audit`, `compare`, `resume` and reuse must redo follows."""

    NONE = 0
    REACH = auto()
    """Which URLs are fetched."""
    MEASURING = auto()
    """What is measured on them."""
    EXTRACTION = auto()
    """Which facts the same response gives."""
    JUDGING = auto()
    """Only the verdict on the same facts."""


_USUAL_EFFECTS = {
    **dict.fromkeys((Group.SCOPE, Group.LIMITS), Effect.REACH),
    **dict.fromkeys((Group.MODULES, Group.CUSTOM, Group.RULES, Group.THRESHOLDS), Effect.JUDGING),
}


@dataclass(frozen=True)
class Option:
    """How a setting appears on the command line, and what it changes."""

    group: Group
    help: str
    metavar: str | None
    aliases: tuple[str, ...]
    """Shorter names, which also serve as config keys and `-a` arguments."""
    effect: Effect


def setting(
    default: Any,
    group: Group,
    help: str,
    metavar: str | None = None,
    *aliases: str,
    effect: Effect | None = None,
    **bounds: Any,
) -> Any:
    """`effect` is given where it is not the usual one of the group."""
    info = Field(default, **bounds)
    effect = _USUAL_EFFECTS.get(group, Effect.NONE) if effect is None else effect
    info.metadata.append(Option(group, help, metavar, aliases, effect))
    return info
