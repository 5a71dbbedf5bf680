"""The dashboard's token, and a way to hand it to the browser that other users cannot watch."""

import os
import secrets
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from html import escape
from pathlib import Path
from tempfile import mkstemp

from platformdirs import user_state_path

from superspider.model.errors import InputError

VARIABLE = "SUPERSPIDER_TOKEN"
_OPENER_LASTS = 60


def choose_token(*, is_on_loopback: bool) -> str:
    """On loopback it is kept, so that bookmarks last. Over a network it travels unencrypted."""
    if given := os.environ.get(VARIABLE, "").strip():
        if not (given.isascii() and given.isprintable()):
            raise InputError(f"{VARIABLE} must be printable ASCII.")
        return given
    token = secrets.token_urlsafe(24)
    if is_on_loopback:
        with suppress(OSError):  # Then it lasts only for this run.
            return _kept(token)
    return token


def _kept(new: str) -> str:
    folder = user_state_path("superspider")
    folder.mkdir(0o700, parents=True, exist_ok=True)
    path = folder / "dashboard-token"
    path.touch(0o600)
    if not (token := path.read_text("ascii", "ignore").strip()):
        path.write_text(token := new, "ascii")
    return token


@contextmanager
def opened_in_browser(address: str) -> Iterator[None]:
    """Through a private file that redirects, since anyone can read a browser's command line.

    It lies in the home folder, because a sandboxed browser cannot see the temporary one.
    """
    is_writable = os.access(Path.home(), os.W_OK)
    handle, name = mkstemp(".html", "superspider-open-", Path.home() if is_writable else None)
    path, link = Path(name), escape(address)
    with os.fdopen(handle, "w", encoding="utf-8") as page:
        page.write(f'<meta http-equiv="refresh" content="0;url={link}"><a href="{link}">Open</a>')
    removal = threading.Timer(_OPENER_LASTS, path.unlink, [True])
    removal.daemon = True
    removal.start()
    threading.Thread(target=webbrowser.open, args=[path.as_uri()], daemon=True).start()
    try:
        yield
    finally:
        path.unlink(missing_ok=True)
