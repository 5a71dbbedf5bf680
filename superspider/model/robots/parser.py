"""Parse robots.txt, and say which line decides an address."""

import math
import re
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import quote_from_bytes

from superspider.model.urls.address import target_of

MAX_BYTES = 500 * 1024
OUR_AGENT = "superspider"
GOOGLEBOT = "googlebot"

# The misspellings that Google's parser accepts. It compares the start of the key only.
_KEYS = {
    "agent": ("user-agent", "useragent", "user agent"),
    "allow": ("allow",),
    "disallow": ("disallow", "dissallow", "dissalow", "disalow", "diasllow", "disallaw"),
    "sitemap": ("sitemap", "site-map"),
    "delay": ("crawl-delay",),
}
_UNSUPPORTED = re.compile(r"(?:noindex|nofollow|crawl-delay|host)\s*:", re.IGNORECASE)
_OTHER_FIELD = re.compile(r"[A-Za-z][\w-]*\s*:(?!//)")
_PRODUCT_TOKEN = re.compile(r"[A-Za-z_-]*")
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_UNRESERVED = re.compile(r"[A-Za-z0-9._~-]")
_LEFT_ALONE = "%/:?#[]@!$&()*+,;="


class Verdict(NamedTuple):
    allowed: bool
    line_number: int | None = None
    line: str | None = None


@dataclass(frozen=True)
class _Rule:
    pieces: list[str]
    """The pattern, split at its wildcards."""
    anchored: bool
    length: int
    verdict: Verdict

    def matches(self, target: str) -> bool:
        first, *rest = self.pieces
        if not target.startswith(first):
            return False
        at = len(first)
        for piece in rest:
            at = target.find(piece, at)
            if at < 0:
                return False
            at += len(piece)
        if not self.anchored:
            return True
        return target.endswith(rest[-1]) if rest else target == first


@dataclass
class _Group:
    agents: set[str] = field(default_factory=set)
    rules: list[_Rule] = field(default_factory=list)
    closed: bool = False


class RobotsTxt:
    def __init__(self, body: bytes) -> None:
        self.sitemaps: list[str] = []
        self.notes: list[tuple[str, int, str]] = []
        """Lines that are malformed or that Google does not support: kind, number and text."""
        self._groups: list[_Group] = []
        self._delays: dict[str, float] = {}
        self._rules: dict[str, list[_Rule]] = {}
        self._read(body)

    def verdict(self, address: str, agent: str) -> Verdict:
        """The longest matching rule decides, and Allow wins a tie."""
        rules = self._rules_for(agent)
        if rules and (target := target_of(address)) != "/robots.txt":
            target = _comparable(target.encode()).replace("*", "%2A").replace("$", "%24")
            for rule in rules:
                if rule.matches(target):
                    return rule.verdict
        return Verdict(True)

    def crawl_delay(self, agent: str) -> float:
        return self._delays.get(self.group_of(agent), 0.0)

    def rules_of(self, agent: str) -> list[tuple[bool, str]]:
        """Whether each allows, and its path as written, in the file's order."""
        lines = sorted({rule.verdict[1:] + rule.verdict[:1] for rule in self._rules_for(agent)})
        return [(bool(allows), _split(str(line).encode())[1].decode()) for _, line, allows in lines]

    def has_group(self, name: str) -> bool:
        return any(name in group.agents for group in self._groups)

    def group_of(self, agent: str) -> str:
        token = _product_token(agent)
        # Google's special crawlers, such as Googlebot-Image, fall back to Googlebot's group.
        # So does Applebot, by Apple's own account.
        falls_back = token == "applebot" or token.startswith(f"{GOOGLEBOT}-")
        names = [token, GOOGLEBOT] if falls_back else [token]
        return next((n for n in names if self.has_group(n)), "*")

    def _rules_for(self, agent: str) -> list[_Rule]:
        if agent not in self._rules:
            name = self.group_of(agent)
            rules = [rule for g in self._groups if name in g.agents for rule in g.rules]
            self._rules[agent] = sorted(rules, key=lambda r: (-r.length, not r.verdict.allowed))
        return self._rules[agent]

    def _read(self, body: bytes) -> None:
        lines = body.removeprefix(b"\xef\xbb\xbf")[:MAX_BYTES].splitlines()
        if len(body) > MAX_BYTES:
            lines.pop()  # Half a rule would match more than the whole one.
        delay_agents: list[str] = []
        last_key = None
        for number, raw in enumerate(lines, 1):
            key, value = _split(raw)
            group = self._groups[-1] if self._groups else None
            if key == "agent":
                if group is None or group.closed:
                    self._groups.append(group := _Group())
                text = value.decode(errors="replace")
                agent = "*" if text.split()[:1] == ["*"] else _product_token(text)
                group.agents.add(agent)
                # Crawl-delay does not end a group, but it is meant only for the agents above it.
                if last_key != "agent":
                    delay_agents = []
                delay_agents.append(agent)
            elif key == "sitemap":
                self.sitemaps.append(value.decode(errors="replace"))
            elif key == "delay" and (seconds := _seconds(value)) is not None:
                self._delays.update(dict.fromkeys(delay_agents, seconds))
                delay_agents = []
            elif key in ("allow", "disallow") and group is not None:
                group.closed = True
                verdict = Verdict(key == "allow", number, raw.decode(errors="replace").strip())
                group.rules += _rules(value, verdict)
            self._note(raw, number, key, group)
            last_key = key or last_key

    def _note(self, raw: bytes, number: int, key: str | None, group: _Group | None) -> None:
        text = raw.partition(b"#")[0].strip().decode(errors="replace")
        if _UNSUPPORTED.match(text):
            self.notes.append(("unsupported", number, text[:200]))
        elif text and (
            (key is None and not _OTHER_FIELD.match(text))
            or (group is None and key in ("allow", "disallow"))
        ):
            self.notes.append(("malformed", number, text[:200]))


def _split(line: bytes) -> tuple[str | None, bytes]:
    line = line.partition(b"#")[0].strip()
    name, colon, value = line.partition(b":")
    if not colon:
        # Google takes "Disallow /path" for a forgotten colon.
        words = line.split()
        if len(words) != 2:
            return None, b""
        name, value = words
    spelt = name.strip().lower().decode("latin-1")
    return next((k for k, names in _KEYS.items() if spelt.startswith(names)), None), value.strip()


def _rules(value: bytes, verdict: Verdict) -> list[_Rule]:
    if not value:
        return []
    patterns = [_comparable(value)]
    folder, slash, name = patterns[0].rpartition("/")
    if verdict.allowed and slash and name.startswith("index.htm"):
        patterns.append(f"{folder}/$")  # Google lets an allowed index page stand for its folder.
    return [
        _Rule(p.removesuffix("$").replace("$", "%24").split("*"), p.endswith("$"), len(p), verdict)
        for p in patterns
    ]


def _comparable(path: bytes) -> str:
    """One spelling for each path (RFC 9309 section 2.2.2). Reserved characters keep theirs."""

    def normalise(escape: re.Match[str]) -> str:
        character = chr(int(escape[0][1:], 16))
        return character if _UNRESERVED.match(character) else escape[0].upper()

    return _ESCAPE.sub(normalise, quote_from_bytes(path, _LEFT_ALONE))


def _product_token(agent: str) -> str:
    token = _PRODUCT_TOKEN.match(agent)
    return token[0].lower() if token else ""


def _seconds(value: bytes) -> float | None:
    try:
        seconds = float(value)
    except ValueError:
        return None
    return seconds if math.isfinite(seconds) and seconds >= 0 else None
