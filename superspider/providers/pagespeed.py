"""PageSpeed Insights v5."""

import os
from functools import partial
from typing import Any

from superspider.inputs.config.model import FROM_THE_ENVIRONMENT, Config
from superspider.model.facts.providers import Audit, PageSpeed, State
from superspider.model.urls.address import host_of
from superspider.providers.google import request
from superspider.providers.provider import Access, Provider, Store, Work, keyed, storing
from superspider.providers.service import Call, Gap

_GOOGLE = "https://pagespeedonline.googleapis.com"
_CATEGORIES = ("performance", "accessibility", "best-practices", "seo")
_METRICS = (
    "largest-contentful-paint",
    "total-blocking-time",
    "first-contentful-paint",
    "speed-index",
    "server-response-time",
    "dom-size",
    "total-byte-weight",
)
_FIELD = (
    "LARGEST_CONTENTFUL_PAINT_MS",
    "INTERACTION_TO_NEXT_PAINT",
    "EXPERIMENTAL_TIME_TO_FIRST_BYTE",
    "CUMULATIVE_LAYOUT_SHIFT_SCORE",
)


def _access(config: Config) -> Access:
    endpoint = os.environ.get("SUPERSPIDER_PAGESPEED_URL", _GOOGLE).rstrip("/")
    if config.page_speed == FROM_THE_ENVIRONMENT:
        return keyed(endpoint, "PAGESPEED_API_KEY")
    return Access(endpoint, config.page_speed or "")


def _collect(work: Work) -> Store:
    strategy = work.config.page_speed_strategy
    private = {
        host for (host,) in work.file.db.execute("SELECT host FROM named_hosts WHERE NOT public")
    }

    def run(address: str) -> list[Any]:
        if work.access.endpoint == _GOOGLE and host_of(address) in private:
            raise Gap(State.FAILED, "Google cannot reach a private address")
        categories = [name.upper().replace("-", "_") for name in _CATEGORIES]
        query = {"url": address, "strategy": strategy.upper(), "category": categories}
        reply = request(
            "GET",
            f"{work.access.endpoint}/pagespeedonline/v5/runPagespeed",
            params={**query, "key": work.access.key},
            timeout=work.config.provider_timeout,
        )
        return read(reply)

    calls = (
        (page, Call((page.address, strategy), partial(run, page.address))) for page in work.pages
    )
    results = (
        (page, values if isinstance(values, Gap) else _fact(values))
        for page, values in work.service.ask_each(calls)
    )
    return storing(work, PageSpeed, results)


def _fact(values: list[Any]) -> PageSpeed:
    return PageSpeed(*values[:-1], tuple(map(Audit._make, values[-1])))  # type: ignore[call-arg]


def read(reply: dict[str, Any]) -> list[Any]:
    """The fields of the fact, in their order."""
    result = reply["lighthouseResult"]
    if (error := result.get("runtimeError", {})).get("code", "NO_ERROR") != "NO_ERROR":
        raise Gap(State.FAILED, f"Lighthouse could not load the page: {str(error['code'])[:60]}")
    audits = result["audits"]
    scores = [_whole(result["categories"].get(name, {}).get("score"), 100) for name in _CATEGORIES]
    if not audits:
        raise ValueError

    def measured(name: str) -> Any:
        return (audits.get(name) or audits.get(f"{name}-insight") or {}).get("numericValue")

    shift = measured("cumulative-layout-shift")
    own, origin = (
        reply.get(name) or {} for name in ("loadingExperience", "originLoadingExperience")
    )
    visits = own if own.get("metrics") else origin
    *times, field_shift = (
        _whole(visits.get("metrics", {}).get(n, {}).get("percentile")) for n in _FIELD
    )
    is_own = visits is own and not own.get("origin_fallback")
    return [
        *scores,
        *(_whole(measured(name)) for name in _METRICS),
        None if shift is None else round(float(shift), 3),
        *times,
        None if field_shift is None else field_shift / 100,
        ("page" if is_own else "origin") if visits.get("metrics") else None,
        str(result.get("lighthouseVersion") or "")[:20] or None,
        [_audit(name, audit) for name, audit in audits.items() if _is_scored(audit)],
    ]


def _is_scored(audit: dict[str, Any]) -> bool:
    modes = ("informative", "manual", "notApplicable", "error")
    return audit.get("score") is not None and audit.get("scoreDisplayMode") not in modes


def _audit(name: str, audit: dict[str, Any]) -> Audit:
    details = audit.get("details") or {}
    savings = [ms for metric, ms in (audit.get("metricSavings") or {}).items() if metric != "CLS"]
    wasted = details.get("overallSavingsBytes") or details.get("debugData", {}).get("wastedBytes")
    return Audit(
        name[:100],
        str(audit.get("title", name))[:200],
        float(audit["score"]),
        str(audit.get("displayValue", ""))[:200],
        _whole(max(savings, default=details.get("overallSavingsMs"))),
        _whole(wasted),
    )


def _whole(value: Any, scale: int = 1) -> int | None:
    return None if value is None else round(float(value) * scale)


PROVIDER = Provider(
    "psi",
    "PageSpeed",
    "--page-speed",
    lambda config: config.page_speed,
    _access,
    _collect,
    cap=lambda config: config.page_speed_max_urls,
    cap_option="--page-speed-max-urls",
    per_minute=240,
)
