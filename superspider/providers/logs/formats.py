"""The formats that are recognised by themselves."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from superspider.providers.logs.format_string import ADDRESSES, LOCAL_TIME, QUOTED, VARIABLES
from superspider.providers.logs.layout import Layout, by_keys, by_pattern

KNOWN = (
    "Apache and nginx combined logs, W3C logs of IIS and CloudFront, AWS load-balancer logs, and"
    " JSON lines of Cloudflare, Caddy and nginx"
)
_HOST = r"[\w.-]*[A-Za-z_][\w.-]*(?::\d+)?|[\d.]+:\d+|\[[\da-f:]+\](?::\d+)?"
_COMMON = (
    rf"(?:({_HOST}) )?({ADDRESSES}) \S+(?: [^\s\[]+){{1,3}}"
    rf' \[({LOCAL_TIME})\] "({QUOTED})" (\d{{3}}) \S+'
)
_IN_COMMON = ["host", "client", "time", "request", "status"]
_COMBINED = by_pattern(
    "combined",
    rf'{_COMMON} "{QUOTED}" "({QUOTED})"(?: "([\da-fA-F:., -]*)")?',
    [*_IN_COMMON, "agent", "forwarded"],
)
# An Application Load Balancer's lines start with a type. A Classic one's do not.
_LOAD_BALANCER = by_pattern(
    "AWS load balancer",
    rf"(?:\w+ )?(\d{{4}}-\d\d-\d\dT[\d:.]+Z) \S+ (\S+)(?: \S+){{4}} (\d{{3}}|-)(?: \S+){{3}}"
    rf' "({QUOTED})" "({QUOTED})"',
    ["time", "client", "status", "request", "agent"],
)
_CLOUDFRONT = (
    "date time x-edge-location sc-bytes c-ip cs-method cs(Host) cs-uri-stem sc-status cs(Referer)"
    " cs(User-Agent) cs-uri-query cs(Cookie) x-edge-result-type x-edge-request-id x-host-header"
    " cs-protocol"
)
_W3C = {
    "date": "date",
    "time": "time",
    "status": "sc-status",
    "agent": "cs(user-agent)",
    "client": "c-ip",
    "forwarded": "x-forwarded-for cs(x-forwarded-for)",
    "host": "x-host-header cs-host cs(host)",  # CloudFront's cs(Host) is its own name.
    "scheme": "cs-protocol",
    "port": "s-port",
    "method": "cs-method",
    "target": "cs-uri-stem cs-uri",
    "query": "cs-uri-query",
}
_W3C_SHAPES = {"date": r"\d{4}-\d\d-\d\d", "time": r"\d\d:\d\d[\d:.]*", "status": r"\d{1,3}|-"}
_JSON = {
    "time": "edgestarttimestamp edgeendtimestamp ts time timestamp @timestamp datetime date",
    "status": "edgeresponsestatus status_code response_status",
    "agent": "clientrequestuseragent request/headers/user-agent/0 user_agent useragent agent ua",
    "client": "clientip request/client_ip request/remote_ip request/remote_addr"
    " client_ip remote_ip ip",
    "forwarded": "request/headers/x-forwarded-for/0 x_forwarded_for forwarded_for xff",
    "host": "clientrequesthost request/host vhost domain",
    "scheme": "clientrequestscheme",
    "method": "clientrequestmethod request/method method verb",
    "target": "clientrequesturi request/uri url clientrequestpath path",
    "sender": "clientrequestsource workersubrequest",
}
"""Cloudflare's and Caddy's keys, and those that people give to nginx's variables."""


def w3c(fields: str) -> Layout | None:
    """`fields` is what follows #Fields:."""
    names = fields.lower().split()
    chosen = {}
    for field, options in _W3C.items():
        if name := next((option for option in options.split() if option in names), None):
            chosen[names.index(name)] = field
    if not {"date", "time", "status", "target"} <= set(chosen.values()):
        return None
    is_cloudfront = "x-edge-location" in names
    gap, value = (r"\t", r"[^\t]*") if is_cloudfront else (r"[ \t]", r"\S*")
    pattern = gap.join(
        f"({_W3C_SHAPES.get(chosen[place], value)})" if place in chosen else value
        for place in range(max(chosen) + 1)
    )
    name = "CloudFront" if is_cloudfront else "W3C"
    groups = [chosen[place] for place in sorted(chosen)]
    return by_pattern(name, pattern, groups, is_escaped_twice=is_cloudfront)


def candidates(lines: Sequence[str]) -> Iterator[Layout]:
    """For a file with these among its lines. Of two that fit as many, the first is meant."""
    yield from (_COMBINED, _LOAD_BALANCER)
    yield from filter(None, (w3c(_CLOUDFRONT), _json_layout(lines)))
    yield by_pattern("common", _COMMON, _IN_COMMON)


def _json_layout(lines: Sequence[str]) -> Layout | None:
    keys: dict[str, tuple[str, ...]] = {}
    for line in lines:
        with suppress(ValueError, RecursionError):
            keys |= {"/".join(path).lower(): path for path in _paths(json.loads(line))}
    paths: dict[str, tuple[str, ...]] = {}
    for name, field in (*VARIABLES.items(), *((n, f) for f in _JSON for n in _JSON[f].split())):
        if name in keys:
            paths.setdefault(field, keys[name])
    if not ({"time", "status"} <= paths.keys() and paths.keys() & {"request", "target"}):
        return None
    owner = "Cloudflare" if "edgeresponsestatus" in keys else "Caddy" * ("request/uri" in keys)
    return by_keys(f"{owner or 'nginx'} JSON", paths)


def _paths(value: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _paths(inner, (*path, key)) if key.isprintable() else ()
    elif path:
        yield (*path, "0") if isinstance(value, list) else path
