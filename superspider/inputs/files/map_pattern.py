"""A row of a redirect map that stands for many URLs, such as /docs/* to /manual/:splat."""

import re
from typing import NamedTuple
from urllib.parse import quote

from superspider.model.errors import InputError
from superspider.model.urls.address import host_of, origin_of, path_of, resolve

_ANY, _SEGMENT = r"[^?\s]", r"[^/?\s]+"
_NAME = r":[A-Za-z_]\w*"
_WHOLE_SEGMENT = rf"(?<=/){_NAME}(?![^/])"
_RUN = r"(?:\.|\\[dw]|\[\^/\]|\[(?:\\[dw.-]|\w-\w|[\w.])+-?\])(?:[*+]|\{\d{1,2}(?:,\d{0,2})?\})"
_IN_A_REGEX = re.compile(
    rf"\((?P<run>{_RUN})\)|\((?P<choice>[\w-]+(?:\|[\w-]+)*)\)|(?P<bare>{_RUN})|(?P<slash>/\?$)"
    r"|\\(?P<escaped>[^\w\s?])|(?P<literal>[^\\()\[\]{}|*+?^$])|(?P<other>.)"
)
_IN_A_GLOB = re.compile(
    rf"(?P<splat>\*+)|(?P<name>{_WHOLE_SEGMENT})|(?P<literal>[^?])|(?P<other>.)"
)
_REFERENCE = re.compile(rf"(\*+|\$\d|(?<=[/=_.#-]){_NAME})")
_ORIGIN = re.compile(r"\^?(https?://[^/]*)?(.*)", re.IGNORECASE | re.DOTALL)
_MOST_CAPTURES = 9
_MOST_OPEN_ENDS = 3
"""Each further one multiplies the time that a long path takes to match."""


class MapPattern(NamedTuple):
    old: str
    new: str
    """Both as they were written, but with their origins."""
    origin: str
    regex: str
    """For a path as it is requested, with its escapes. PCRE reads it as Python does."""
    target: tuple[str | int, ...]
    """Text, and the numbers of captures."""
    glob: str | None
    """As a _redirects file says it, if it can. Capture 1 is :p1, and a last * is the splat."""

    def target_of(self, address: str) -> str | None:
        """The query is passed on, unless the target has its own."""
        if host_of(address) != host_of(f"{self.origin}/"):
            return None
        match = re.fullmatch(self.regex, path_of(address))
        if match is None:
            return None
        target = "".join(part if isinstance(part, str) else match[part] for part in self.target)
        query = "".join(address.partition("?")[1:]) * self.passes_query_on
        return resolve(address, target + query)

    @property
    def passes_query_on(self) -> bool:
        return not any(re.search("[?#]", part) for part in self.target if isinstance(part, str))

    @property
    def catches_its_target(self) -> bool:
        """Then a server would redirect for ever."""
        fillers = ("", "a", "A", "1", "11", "1111", *re.findall(r"[\w-]+(?=[|)])", self.regex))
        samples = ("".join(p if isinstance(p, str) else f for p in self.target) for f in fillers)
        return any(map(self.target_of, samples))


def is_pattern(old: str, new: str) -> bool:
    path = _split(old)[1].partition("?")[0]
    has_wildcard = old.startswith("^") or re.search(rf"\*|{_WHOLE_SEGMENT}|\({_RUN}\)", path)
    return bool(has_wildcard or re.search(r":splat\b", new) or ("(" in old and "$1" in new))


def read_pattern(old: str, new: str, old_base: str = "", new_base: str = "") -> MapPattern:
    """The bases are for sides that name no host."""
    (old_host, source), (new_host, target) = _split(old), _split(new)
    if re.search(r"[*(\\$]|:\D", (old_host + "/" + new_host).replace("://", "")):
        raise InputError("a pattern may stand in a path, but not in a host")
    origin, new_origin = (
        origin_of(resolve(host, "/") or "") if host else None
        for host in (old_host or old_base, new_host or new_base)
    )
    if not origin or not new_origin:
        raise InputError("it has a path with no host. Name the site with --base-url")
    is_regex = bool(old.startswith("^") or re.search(rf"\$$|\({_RUN}\)|\(.*\|.*\)", source))
    is_regex = is_regex or ("(" in source and "$1" in target)
    source = source.removesuffix("$")
    regex, glob, names = _source(source, is_regex=is_regex)
    parts: list[str | int] = [new_origin]
    for place, part in enumerate(_REFERENCE.split(target)):
        if place % 2:
            parts.append(_capture(part, names))
        elif part:
            parts.append(quote(part, safe="%/:?#[]@!&'()+,;=~"))
    written = origin + source + "$" * is_regex
    return MapPattern(written, new_origin + target, origin, regex, tuple(parts), glob)


def literal_regex(text: str) -> str:
    return "".join(c if re.fullmatch(r"[\w/=&-]", c, re.ASCII) else _escaped(c) for c in text)


def _escaped(character: str) -> str:
    return r"\." if character == "." else rf"\x{ord(character):02x}"


def _split(written: str) -> tuple[str, str]:
    match = _ORIGIN.fullmatch(written.strip())
    assert match
    return match[1] or "", "/" + re.sub(r"^/\??", "", match[2])


def _source(path: str, *, is_regex: bool) -> tuple[str, str | None, list[str]]:
    """Its regular expression, its glob, and the name of each capture."""
    regex, glob, names, is_a_glob = "", "", [], True
    for token in (_IN_A_REGEX if is_regex else _IN_A_GLOB).finditer(path):
        kind = token.lastgroup or ""
        text, follows = token[kind], path[token.end() :]
        if kind == "other":
            raise InputError(f"the {text} at character {token.start() + 1} of its path is unclear")
        if kind in ("literal", "escaped"):
            text = quote(text, safe="%/:[]@!$&'()*+,;=~")
            regex, glob = regex + literal_regex(text), glob + text
        elif kind == "slash":
            regex += "/?"
        else:
            run = {"splat": ".*", "name": "[^/]+"}.get(kind, text)
            body = re.sub(r"^\.", lambda _: _ANY, run).replace("[^/]", _SEGMENT[:-1])
            regex += body if kind == "bare" else f"({body})"
            names += [text if kind == "name" else ":splat"] * (kind != "bare")
            if run == ".*" and not follows:
                glob += "*"
            elif run == "[^/]+" and kind != "bare" and follows[:1] in ("", "/"):
                is_a_glob &= glob.endswith("/")
                glob += f":p{len(names)}"
            else:
                is_a_glob = False
    if len(names) > _MOST_CAPTURES or regex.count(_ANY) > _MOST_OPEN_ENDS:
        raise InputError("it has too many wildcards")
    try:
        re.compile(regex)
    except re.error as error:
        raise InputError(error.msg) from None
    return regex, glob if is_a_glob else None, names


def _capture(reference: str, names: list[str]) -> int:
    if reference.startswith("$"):
        found = [int(reference[1])] * (0 < int(reference[1]) <= len(names))
    else:
        name = ":splat" if reference.startswith("*") else reference
        found = [number for number, each in enumerate(names, 1) if each == name]
    if len(found) > 1:
        raise InputError(f"{reference} could be any of its wildcards. Write $1, $2 and so on")
    if not found:
        raise InputError(f"the old side has nothing for {reference} to stand for")
    return found[0]
