"""Turn what a browser saw of a page into its facts."""

import re
from collections.abc import Sequence
from typing import Any

from superspider.extract.rendered import csp_weaknesses
from superspider.extract.response import Extracted
from superspider.model.facts.browser import (
    FROM_A_RENDER,
    Accessibility,
    Console,
    Layout,
    Load,
    Phone,
    RenderAttempt,
    Traffic,
    Violation,
    Vitals,
)
from superspider.model.facts.crawl import Fetch, Redirect
from superspider.model.facts.registry import Facts

NOT_INSTALLED = "rendering is not installed. Run: pip install 'superspider[render]'"
BEACON = "it is an analytics beacon"
NO_TIME = "the page asked for more than the site's pace allows in a minute"
PACED = "the site's pace held the page up, so its timings are not its own"
_KEPT_LOADS = 500
_KEPT_ELEMENTS = 50
_SHAPING = ("script", "stylesheet", "xhr", "fetch")


def note_redirect(raw: Extracted, target: str) -> None:
    raw.facts.add(Redirect(target, "javascript", target))
    raw.links.insert(0, (target, "refresh", "", "", "head", 0))


def add_measurements(
    facts: Facts, response: Fetch, seen: dict[str, Any], console: Console, loads: Sequence[Load]
) -> None:
    failed = [load for load in loads if not load.withheld and (load.status_code or 500) >= 400]
    sizes = {load.address: load.bytes or 0 for load in loads}
    traffic = Traffic(
        len(loads),
        len(failed),
        sum(load.withheld for load in loads),
        (response.transfer_bytes or 0) + sum(sizes.values()),
        csp_weaknesses(response.header_values("content-security-policy")),
        tuple(loads[:_KEPT_LOADS]),
    )
    lab, waited = seen["vitals"], response.first_byte_ms or 0
    lcp, fcp = (None if lab[name] is None else lab[name] + waited for name in ("lcp", "fcp"))
    inp = None if seen.get("inp") is None else round(seen["inp"])
    facts.add(
        console, traffic, Vitals(lcp, lab["cls"], fcp, response.first_byte_ms, lab["tbt"], inp)
    )
    if seen.get("axe"):
        facts.add(_axe_record(seen["axe"]))
    # An error or a jumbled layout may be our doing, if we kept a script or a style from the page.
    for load in loads:
        if (
            load.withheld
            and load.googlebot_allowed
            and load.type in _SHAPING
            and load.problem != BEACON
        ):
            affected = (Console, Vitals, Layout, *[Phone] * bool(facts.get(Phone)))
            facts.lack(affected, f"a script or style was not loaded, as {load.problem}")


def lack_rendering(facts: Facts, reason: str, *, with_phone: bool, tried: bool) -> None:
    facts.lack((*FROM_A_RENDER, *[RenderAttempt] * (not tried), *[Phone] * with_phone), reason)


def _axe_record(found: dict[str, Any]) -> Accessibility:
    violations = [
        Violation(each["id"], each["impact"] or "", _criteria(each["tags"]), selector[:300], None)
        for each in found["violations"]
        for selector in each["selectors"][:_KEPT_ELEMENTS]
    ]
    total = sum(len(each["selectors"]) for each in found["violations"])
    return Accessibility(
        total, f"axe-core {found['version']}", tuple(violations), tuple(found["undecided"])
    )


def _criteria(tags: list[str]) -> str:
    """wcag1412 is 1.4.12."""
    return ", ".join(
        ".".join(m.groups()) for tag in tags if (m := re.fullmatch(r"wcag(\d)(\d)(\d+)", tag))
    )
