"""Say how to start the browser with no network of its own."""

import os
from importlib.resources import files
from typing import Any

from superspider.inputs.config.browser_files import find_chromium
from superspider.inputs.config.model import Config

_ARGUMENTS = (
    # We answer its requests. Whatever gets past us, such as a WebSocket, finds no way out.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    # So that another site's frame asks through the same tab, and so through us.
    "--disable-site-isolation-trials",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-gpu",
)


def launch_options(config: Config) -> dict[str, Any]:
    """With no path, Playwright looks in its own install."""
    return {
        "executable_path": find_chromium(config),
        "args": list(_ARGUMENTS),
        # Chromium refuses to use its sandbox as root.
        "chromium_sandbox": not hasattr(os, "geteuid") or os.geteuid() != 0,
        "handle_sigint": False,
    }


def measuring_script() -> str:
    return files(__package__).joinpath("measure.js").read_text(encoding="utf-8")
