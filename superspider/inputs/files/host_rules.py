"""The redirects and URL settings that a static host reads from a site's own files.

They are `_redirects` (Netlify and Cloudflare Pages), `netlify.toml` and `vercel.json`.
"""

import json
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote

import regex

from superspider.inputs.config.model import MB
from superspider.inputs.text import read_text
from superspider.model.errors import InputError

_LARGEST_FILE = 10 * MB
_PATTERN_SECONDS = 1
_STATUS = re.compile(r"(\d{3})(!?)")
_REFERENCE = re.compile(r":([A-Za-z_]\w*)[*+?]?|\$(\d)")
# path-to-regexp: a name, a pattern in brackets or both, then perhaps how often it may occur.
_VERCEL_PART = re.compile(r"(/?)(?=[:(])(?::(\w+))?(?:\(((?:\\.|[^()]|\([^()]*\))*)\))?([*+?]?)")


@dataclass(frozen=True)
class HostRule:
    source: str
    """A path with no slash at its end, or a regular expression."""
    is_pattern: bool
    target: str
    status: int
    forced: bool
    """It applies even where a file is."""
    query: dict[str, str] = field(default_factory=dict)
    """The parameters that a request must have, each with its value or a :placeholder."""

    def target_for(self, path: str, query: str) -> str | None:
        """None if the rule does not apply."""
        values: dict[str, str | None] = {}
        if self.is_pattern:
            if not (found := regex.fullmatch(self.source, path, timeout=_PATTERN_SECONDS)):
                return None
            values = {str(n): part for n, part in enumerate(found.groups(), 1)} | found.groupdict()
        given = dict(parse_qsl(query))
        for name, wanted in self.query.items():
            if name not in given or (wanted[:1] != ":" and given[name] != wanted):
                return None
            values[wanted.removeprefix(":")] = given[name]
        target = _REFERENCE.sub(lambda m: values.get(m[1] or m[2], m[0]) or "", self.target)
        return f"{target}?{query}" if query and not self.query and "?" not in target else target


@dataclass
class Hosting:
    rules: list[HostRule] = field(default_factory=list)
    clean_urls: bool = False
    """/about.html redirects to /about."""
    trailing_slash: bool | None = None
    """Whether every page's URL is redirected to the one with a slash, or to the one without."""
    forgives_slash: bool = False
    """/about/ finds about.html."""

    def __post_init__(self) -> None:
        self._by_path: dict[str | None, list[tuple[int, HostRule]]] = {}
        for place, rule in enumerate(self.rules):
            key = None if rule.is_pattern else rule.source
            self._by_path.setdefault(key, []).append((place, rule))

    def first_match(self, path: str, query: str, *, forced: bool) -> tuple[int, str] | None:
        """The status and the target. With `forced`, only of rules that go before files."""
        candidates = [
            *self._by_path.get(unquote(path).rstrip("/"), ()),
            *self._by_path.get(None, ()),
        ]
        for _, rule in sorted(candidates, key=lambda each: each[0]):
            if (rule.forced or not forced) and (target := rule.target_for(path, query)):
                return rule.status, target
        return None


def read_hosting(folder: Path) -> Hosting:
    """A host's settings lie in the folder, or in that of the project which was built into it."""
    listed = folder / "_redirects"
    rules = list(_listed_rules(listed)) if listed.is_file() else []
    netlify, netlify_file = _settings_for(folder, "netlify.toml")
    vercel, vercel_file = _settings_for(folder, "vercel.json")
    for file, more in (
        (netlify_file, _netlify_rules(netlify)),
        (vercel_file, _vercel_rules(vercel)),
    ):
        try:
            rules += more
        except (KeyError, TypeError, AttributeError, ValueError, regex.error) as error:
            fault = f"lacks {error}" if isinstance(error, KeyError) else f"is not valid: {error}"
            raise InputError(f"Cannot use {file}: a redirect or rewrite {fault}.") from None
    return Hosting(
        rules,
        clean_urls=vercel.get("cleanUrls") is True,
        trailing_slash=vercel.get("trailingSlash"),
        forgives_slash=listed.is_file()
        or bool(vercel.get("cleanUrls"))
        or (
            netlify_file is not None
            and _dig(netlify, "build processing html pretty_urls") is not False
        ),
    )


def _settings_for(folder: Path, name: str) -> tuple[dict[str, Any], Path | None]:
    folder = folder.resolve()
    for place in (folder, *folder.parents[:3]):
        if not (file := place / name).is_file():
            continue
        text = read_text(file, _LARGEST_FILE)
        try:
            settings = tomllib.loads(text) if name.endswith(".toml") else json.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"Cannot use {file}: {error}.") from None
        if not isinstance(settings, dict):
            raise InputError(f"Cannot use {file}: it is not a JSON object.")
        built = _dig(settings, "build publish") or settings.get("outputDirectory")
        base = place / str(_dig(settings, "build base") or "").lstrip("/")
        is_its = (
            (base / str(built).lstrip("/")).resolve() == folder if built else place == folder.parent
        )
        if place == folder or is_its:
            return settings, file
    return {}, None


def _dig(settings: Any, keys: str) -> Any:
    for key in keys.split():
        settings = settings.get(key) if isinstance(settings, dict) else None
    return settings


def _listed_rules(file: Path) -> Iterator[HostRule]:
    """Hosts pass over a line that they cannot read, and so do we."""
    for line in read_text(file, _LARGEST_FILE).splitlines():
        source, *rest = re.split(r"(?:^|\s)#", line)[0].split() or [""]
        query = {}
        while rest and re.fullmatch(r"[^/=:]+=.*", rest[0]):
            name, _, query_value = rest.pop(0).partition("=")
            query[name] = query_value
        # More words are conditions on the visitor's country, language or role.
        status = _STATUS.fullmatch(" ".join(rest[1:]) or "301")
        if source.startswith("/") and rest and status:
            yield _netlify_rule(source, rest[0], int(status[1]), bool(status[2]), query)


def _netlify_rules(settings: dict[str, Any]) -> Iterator[HostRule]:
    for each in settings.get("redirects", ()):
        if each["from"].startswith("/") and not each.get("conditions"):
            query = {name: str(value) for name, value in each.get("query", {}).items()}
            status, forced = int(each.get("status", 301)), bool(each.get("force"))
            yield _netlify_rule(each["from"], each["to"].strip(), status, forced, query)


def _netlify_rule(
    source: str, target: str, status: int, forced: bool, query: dict[str, str]
) -> HostRule:
    source = source.rstrip("/")
    if "*" not in source and "/:" not in source:
        return HostRule(unquote(source), False, target, status, forced, query)
    pattern = re.sub(r"/:([A-Za-z_]\w*)", r"/(?P<\1>[^/]+)", re.escape(source))
    pattern = pattern.replace("/\\*", "(?:/|$)\\*", 1).replace("\\*", "(?P<splat>.*)", 1)
    return HostRule(f"{pattern}/?", True, target, status, forced, query)


def _vercel_rules(settings: dict[str, Any]) -> Iterator[HostRule]:
    for key, forced in (("redirects", True), ("rewrites", False)):
        for each in settings.get(key, ()):
            if not each.get("has") and not each.get("missing"):
                moved = each.get("statusCode") or (308 if each.get("permanent", True) else 307)
                pattern = _vercel_pattern(each["source"])
                regex.compile(pattern)
                status = int(moved) if forced else 200
                yield HostRule(pattern, True, each["destination"].strip(), status, forced)


def _vercel_pattern(source: str) -> str:
    pattern, at = "", 0
    for part in _VERCEL_PART.finditer(source):
        slash, name, own, times = part.groups()
        if name is None and own is None:
            continue
        one = own or "[^/]+"
        whole = f"(?:{one})(?:/(?:{one}))*" if times in ("*", "+") else one
        group = f"(?P<{name}>{whole})" if name else f"({whole})"
        pattern += re.escape(source[at : part.start()])
        pattern += f"(?:{slash}{group})?" if times in ("*", "?") else slash + group
        at = part.end()
    return pattern + re.escape(source[at:])
