"""Turn Apache's LogFormat or nginx's log_format into a layout."""

import re
import shlex
from collections.abc import Iterator

from superspider.model.errors import InputError
from superspider.providers.logs.layout import Layout, by_pattern

QUOTED = r'(?:[^"\\]|\\.)*'
ADDRESSES = r"[^\s,]+(?:, ?[^\s,]+)*"
LOCAL_TIME = r"\d\d/[A-Za-z]{3}/\d{4}:\d\d:\d\d:\d\d [+-]\d{4}"
_NGINX = {
    "time": "time_local time_iso8601 msec",
    "status": "status",
    "agent": "http_user_agent",
    "client": "remote_addr",
    "forwarded": "http_x_forwarded_for http_cf_connecting_ip http_x_real_ip http_true_client_ip",
    "host": "host http_host server_name",
    "port": "server_port",
    "scheme": "scheme http_x_forwarded_proto",
    "request": "request",
    "method": "request_method",
    "target": "request_uri uri document_uri",
    "query": "args query_string",
}
VARIABLES = {name: field for field, names in _NGINX.items() for name in names.split()}
_APACHE = {
    "h": "remote_addr",
    "a": "remote_addr",
    "s": "status",
    "r": "request",
    "u": "remote_user",
    "m": "request_method",
    "U": "uri",
    "q": "args",
    "v": "host",
    "V": "host",
    "p": "server_port",
}
_DIRECTIVE = re.compile(
    r"\$(?P<variable>[A-Za-z_]\w*)"
    r"|%[<>]?(?:!?[\d,]+)?(?:\{(?P<argument>[^}]*)\})?[<>]?(?P<letter>\^?[A-Za-z%])"
)


def layout_of(written: str) -> Layout:
    """It may be the whole line from the server's configuration."""
    pieces, groups, time_format = list(_pieces(_bare(written))), list[str](), None
    pattern = ""
    for place, (text, name) in enumerate(pieces):
        if name is None:
            pattern += re.sub(r"[][\\.^$*+?(){}|]", r"\\\g<0>", text)
            continue
        following = pieces[place + 1][0]
        field, shape = VARIABLES.get(name), _shape(name, text, following[:1])
        if name == "strftime":
            field, time_format = "time", time_format or text.replace("%T", "%H:%M:%S")
        is_new = field is not None and field not in groups
        pattern += f"({shape})" if is_new else f"(?:{shape})"
        groups += [str(field)] * is_new
    for what, wanted in (
        ("time", {"time"}),
        ("status", {"status"}),
        ("request or URI", {"request", "target"}),
        ("user agent, so no bot can be told from a visitor", {"agent"}),
    ):
        if wanted.isdisjoint(groups):
            raise InputError(f"Bad value for --log-format: it has no {what}.")
    time_format = time_format and time_format.replace("%F", "%Y-%m-%d")
    return by_pattern("your own format", pattern, groups, time_format)


def _bare(written: str) -> str:
    written = written.strip()
    try:
        if written.startswith("LogFormat "):
            written = shlex.split(written)[1]
        elif written.startswith("log_format "):
            words = shlex.split(written.rstrip("; "))[2:]
            written = "".join(word for word in words if not word.startswith("escape="))
    except (ValueError, IndexError):
        raise InputError("Bad value for --log-format: a quote in it is not closed.") from None
    return written.replace('\\"', '"').replace("\\t", "\t")


def _pieces(format: str) -> Iterator[tuple[str, str | None]]:
    """Literal text with None, or a field's argument with its name in nginx."""
    format, end = re.sub(r"\$\{(\w+)\}", "$\\1\0", format), 0
    for found in _DIRECTIVE.finditer(format):
        yield format[end : found.start()].replace("\0", ""), None
        end, letter, argument = found.end(), found["letter"], found["argument"] or ""
        if letter == "%":
            yield "%", None
        elif letter == "t" and not argument:
            yield from (("[", None), ("", "time_local"), ("]", None))
        elif letter == "t":
            argument = re.sub("^(begin|end):", "", argument)
            is_unix = argument in ("sec", "msec", "usec", "%s")
            yield (
                ("", "msec") if is_unix else (argument, "strftime" if "%" in argument else "other")
            )
        elif letter == "i":
            yield "", f"http_{argument.lower().replace('-', '_')}"
        else:
            yield "", found["variable"] or _APACHE.get(letter, "other")
    yield format[end:].replace("\0", ""), None


def _shape(name: str, argument: str, following: str) -> str:
    """What a field may hold, by its name and by the character after it."""
    if name == "time_local":
        return LOCAL_TIME
    if name == "status":
        return r"\d{1,3}|-"
    if following == '"':
        return QUOTED
    if name == "strftime":
        return r"\S+?" + r" +\S+?" * argument.count(" ")
    if VARIABLES.get(name) == "forwarded":
        return ADDRESSES if following == " " else ".*?"
    if name in ("uri", "host") and not following:  # As in %U%q, with no mark between.
        return r"[^\s?/]*" if name == "host" else r"[^\s?]*"
    if name == "request":
        return r"\S+ \S+ \S+|-"
    if name == "http_user_agent" and not following:
        return ".*"
    has_spaces = following != " " or name.startswith(("http_", "remote_user", "upstream_"))
    return ".*?" if following and has_spaces else r"\S*"
