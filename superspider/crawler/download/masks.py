"""Mask a credential wherever the site echoes it, before anything is parsed or stored.

A link may need its session id to work. So each mask names its credential, and is turned back into
the value in a request to a host that may see it.
"""

import html
import re
from collections import deque
from urllib.parse import quote, unquote

from superspider.inputs.config.credentials import Credentials
from superspider.inputs.config.model import Config

_SHORTEST = 6
_UNMISTAKABLE = 12
"""A shorter value is masked only where it stands alone, and never if it is a word or a number."""
_SESSION_ID = re.compile(r"(?=.*\d)(?=.*[A-Za-z])(?!https?(?::|%3A)|/|%2F)\S{16,}")
_RENEWALS = 200
_PREFIX = "masked-"


class Masks:
    def __init__(self, credentials: Credentials, config: Config, salt: str) -> None:
        self._salt, self._hosts = salt, " ".join(credentials.origins)
        self._given: list[tuple[bytes, bytes]] = []
        self._renewed: deque[tuple[bytes, bytes]] = deque(maxlen=_RENEWALS)
        self._values: dict[bytes, bytes] = {}
        """By mask, the newest value."""
        named = [*credentials.cookies.items()]
        for name, value in credentials.secret.items():
            named.append((name, value.split()[-1] if name == "Authorization" and value else value))
        if config.auth:
            named.append(("password", config.auth.partition(":")[2]))
        for name, value in named:
            self.add(name, value)

    def __bool__(self) -> bool:
        return bool(self._values)

    def add(self, name: str, value: str) -> None:
        self._given = sorted([*self._given, *self._forms(name, value)], key=lambda f: -len(f[0]))

    def note_cookie(self, line: str) -> None:
        """From a Set-Cookie header, in a crawl with a login."""
        name, _, value = line.partition(";")[0].partition("=")
        if _SESSION_ID.fullmatch(value := value.strip()):
            self._renewed.extend(f for f in self._forms(name, value) if f not in self._renewed)

    def hide(self, content: bytes) -> bytes:
        for value, mask in (*self._given, *self._renewed):
            if len(value) >= _UNMISTAKABLE:
                content = content.replace(value, mask)
            elif value in content:
                alone = rb"(?:(?<![^\W_])|(?<=%[\dA-F]{2}))" + re.escape(value) + rb"(?![^\W_])"
                content = re.sub(alone, mask, content)
        return content

    def hide_text(self, text: str) -> str:
        return self.hide(text.encode(errors="replace")).decode() if self else text

    def reveal(self, content: bytes) -> bytes:
        for mask, value in self._values.items() if _PREFIX.encode() in content else ():
            content = content.replace(mask, value)
        return content

    def reveal_text(self, text: str) -> str:
        return self.reveal(text.encode()).decode() if self and _PREFIX in text else text

    def _forms(self, name: str, value: str) -> list[tuple[bytes, bytes]]:
        """The value as a page may write it, each way with its mask."""
        value = value.strip('"')
        is_common = len(value) < _UNMISTAKABLE and (value.isalpha() or value.isdigit())
        if len(value) < _SHORTEST or is_common or value in self._hosts:
            return []
        plain, stem = unquote(value), re.sub(r"\W", "", name, flags=re.ASCII).lower()
        forms = {value: "", plain: "p", quote(plain, safe=""): "q"} | {value: ""}
        for escaped in (html.escape(plain), plain.replace("/", "\\/")):
            forms.setdefault(escaped, forms[plain])
        masks = {form: f"{_PREFIX}{stem}{way}-{self._salt}".encode() for form, way in forms.items()}
        for form in (plain, quote(plain, safe=""), value):
            self._values[masks[form]] = form.encode()
        return [(form.encode(), mask) for form, mask in masks.items()]
