"""Read the values that people type. No message repeats a value that may be a secret."""

import json
import re
from contextlib import suppress
from ipaddress import ip_address
from math import inf
from typing import Any

from ada_url import URL

from superspider.inputs.config.patterns import checked, compile_pattern
from superspider.model.robots.bots import USER_AGENTS
from superspider.model.urls.address import absolute, host_of, typed
from superspider.model.urls.hosts import name_of

_TOKEN = r"[!#$%&'*+.^_`|~0-9A-Za-z-]+"
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f\ud800-\udfff]")
_OURS_TO_SET = frozenset({"connection", "content-length", "host", "transfer-encoding"})
_PATTERN_PIECE = re.compile(r"(?:\\.?|\[\^?\]?(?:\\.|[^\]\\])*\]|\{[^{}]*\}|[^,])+")


def lower(value: object) -> object:
    return value.lower() if isinstance(value, str) else value


def rate(value: Any) -> float | str:
    if isinstance(value, str) and value.strip().lower() == "auto":
        return "auto"
    with suppress(TypeError, ValueError):
        if 0 <= float(value) < inf:
            return float(value)
    raise ValueError("give a valid number of requests a second, 0 for no limit, or auto")


def one_line(text: str) -> str:
    if _CONTROL.search(text):
        raise ValueError("must be one line, with no control characters")
    return text


def user_agent(text: str) -> str:
    return USER_AGENTS.get(text.strip().lower(), one_line(text))


def colour(text: str) -> str:
    digits = text.strip().removeprefix("#").lower()
    if not re.fullmatch(r"[0-9a-f]{3}|[0-9a-f]{6}", digits):
        raise ValueError("write it as #RRGGBB, such as #0a7d5a")
    return "#" + (digits if len(digits) == 6 else "".join(digit * 2 for digit in digits))


def names(value: object) -> tuple[str, ...]:
    return tuple(n.strip() for item in _items(value) for n in item.split(",") if n.strip())


def patterns(value: object) -> tuple[str, ...]:
    """Split at commas, except an escaped one or one inside {} or []."""
    found = [p.strip() for item in _items(value) for p in _PATTERN_PIECE.findall(item) if p.strip()]
    return tuple(map(checked, found))


def records(value: object) -> list[object]:
    """Records from a config file, or as JSON from a command line."""
    found: list[object] = []
    for item in value if isinstance(value, list | tuple) else [value]:
        try:
            parsed = json.loads(item) if isinstance(item, str) else item
        except ValueError as error:
            raise ValueError(f"it is not JSON: {error}") from None
        found += parsed if isinstance(parsed, list) else [parsed]
    return found


def mutes(value: object) -> list[object]:
    def record(item: object) -> object:
        if not isinstance(item, str) or item.lstrip().startswith(("{", "[")):
            return item
        return dict(zip(("code", "pattern", "reason"), item.split(maxsplit=2), strict=False))

    return records(
        [record(item) for item in (value if isinstance(value, list | tuple) else [value])]
    )


def severities(value: object) -> tuple[str, ...]:
    found = tuple(item.lower().replace(" ", "") for item in names(_items(value, pair="{}={}")))
    if not all(re.fullmatch(r"\w+=(?:error|warning|opportunity|info)", item) for item in found):
        raise ValueError("write it as CODE=error, =warning, =opportunity or =info")
    return found


def share(value: float) -> float:
    value = value / 100 if value > 1 else value
    if not 0.5 <= value <= 1:
        raise ValueError("it must be from 0.5 to 1, or from 50 to 100")
    return value


def search_property(text: str) -> str:
    """A bare domain is a domain property."""
    text = one_line(text).strip()
    if "://" in text and (address := absolute(text)):
        return address
    domain = text.lower().removeprefix("sc-domain:")
    if not re.fullmatch(r"[\w-]+(?:\.[\w-]+)+", domain):
        raise ValueError("write https://example.com/ or sc-domain:example.com")
    return f"sc-domain:{domain}"


def analytics_property(text: str) -> str:
    if not re.fullmatch(r"\d{1,20}", number := text.strip().removeprefix("properties/"), re.ASCII):
        raise ValueError("it is the property's number, not a G- measurement id")
    return number


def numbers(value: object) -> object:
    is_text = isinstance(value, str) or (
        isinstance(value, list) and all(isinstance(v, str) for v in value)
    )
    return names(value) if is_text else value


def headers(value: object) -> tuple[str, ...]:
    found = []
    for item in _items(value, pair="{}: {}"):
        name, colon, content = (part.strip() for part in one_line(item).partition(":"))
        if not colon or not re.fullmatch(_TOKEN, name):
            raise ValueError("write it as 'Name: value'")
        if name.lower() in _OURS_TO_SET:
            raise ValueError(f"{name} cannot be set; --resolve reaches a host at another address")
        found.append(f"{name}: {content}")
    return tuple(found)


def cookies(value: object) -> tuple[str, ...]:
    lines = [re.sub(r"(?i)^\s*cookie:", "", one_line(i)) for i in _items(value, pair="{}={}")]
    found = tuple(pair.strip() for line in lines for pair in line.split(";") if pair.strip())
    if not all(re.match(r"[^=\s]+=", pair) for pair in found):
        raise ValueError("write it as name=value")
    return found


def login(value: str) -> str:
    if ":" not in one_line(value):
        raise ValueError("write it as user:password")
    return value


def proxy(value: str) -> str:
    try:
        url = URL(value if "://" in value else f"http://{value}")
    except ValueError:
        raise ValueError("write it as http://host:port") from None
    if url.protocol not in ("http:", "https:"):
        raise ValueError("only http and https proxies are supported")
    return url.href


def base_url(value: str) -> str:
    url = typed(value)
    if url is None or url[1] or "?" in url[0]:
        raise ValueError("write it as https://example.com/, with no login and no query")
    return url[0].removesuffix("/") + "/"


def hosts(value: object) -> tuple[str, ...]:
    return tuple(_host(name) for name in names(value))


def overrides(value: object) -> tuple[str, ...]:
    found = []
    for item in names(_items(value, pair="{}:{}")):
        host, _, ip = item.partition(":")
        try:
            found.append(f"{name_of(_host(host))}:{ip_address(ip.strip('[]'))}")
        except ValueError:
            raise ValueError(f"write '{item}' as HOST:IP, such as example.com:192.0.2.7") from None
    return tuple(found)


def _host(text: str) -> str:
    if (found := typed(text)) is None:
        raise ValueError(f"'{text}' is not a host")
    return host_of(found[0])


def _items(value: object, pair: str | None = None) -> list[str]:
    if isinstance(value, dict) and pair:
        return [pair.format(*item) for item in value.items()]
    items = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(item, str) for item in items):
        raise ValueError("expected text, or a list of texts")
    return [str(item) for item in items]


def rewrites(given: Any) -> tuple[str, ...]:
    rules = tuple(map(str, [given] if isinstance(given, str) else given))
    for rule in rules:
        pattern, _, replacement = rule.strip().partition(" ")
        groups = compile_pattern(pattern).groups
        numbers = re.findall(r"\\(.?)", replacement)
        if not pattern or any(not n.isdigit() or int(n) > groups for n in numbers):
            raise ValueError(
                f"'{rule}' is not a pattern, a space and a replacement with its groups, such as"
                r" '/amp/(.*) /\1'"
            )
    return rules


def selector(written: str) -> str:
    import turbohtml

    try:
        turbohtml.parse("").select(written)
    except ValueError:
        raise ValueError(f"'{written}' is not a CSS selector") from None
    return written
