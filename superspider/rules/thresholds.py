"""Which settings a rule is judged by."""

import re
from collections.abc import Iterator
from types import CodeType, FunctionType

from superspider.inputs.config.model import OPTIONS
from superspider.inputs.config.option import Group
from superspider.rules.registry import PageRule, Rule, SiteRule

_THRESHOLDS = [name for name, option in OPTIONS.items() if option.group is Group.THRESHOLDS]


def thresholds_of(rule: Rule) -> list[str]:
    named = settings_read_by(rule)
    return [name for name in _THRESHOLDS if name in named]


def settings_read_by(rule: Rule) -> set[str]:
    """Those that its SQL binds, or that its function names."""
    named: set[str] = set()
    if isinstance(rule, SiteRule):
        named.update(re.findall(r":(\w+)", f"{rule.sql} {rule.unmeasured} {rule.only}"))
    elif isinstance(rule, PageRule) and isinstance(rule.test, FunctionType):
        named.update(_names_in(rule.test.__code__, rule.test, set()))
    return named & OPTIONS.keys()


def _names_in(code: CodeType, function: FunctionType, seen: set[CodeType]) -> Iterator[str]:
    """Also in the functions that it holds, and those of its own module that it calls."""
    if code in seen:
        return
    seen.add(code)
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names_in(inner, function, seen)
    for called in map(function.__globals__.get, code.co_names):
        if isinstance(called, FunctionType) and called.__module__ == function.__module__:
            yield from _names_in(called.__code__, called, seen)
