"""Print a document of ours with Chromium."""

import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from superspider.inputs.config.browser_files import find_chromium
from superspider.inputs.config.model import Config
from superspider.model.errors import InputError, SuperSpiderError

_SECONDS = 120
_ARGUMENTS = (
    "--headless",
    "--disable-gpu",
    "--no-first-run",
    "--no-pdf-header-footer",
    "--generate-pdf-document-outline",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
)


def need_chromium(config: Config) -> str:
    if (program := find_chromium(config)) is None:
        raise InputError("A PDF needs Chromium or Chrome. Or print audit.html from your browser.")
    return str(program)


def as_pdf(html: str, config: Config) -> bytes:
    # Chromium refuses to use its sandbox as root.
    as_root = ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        page, pdf = Path(scratch, "audit.html"), Path(scratch, "audit.pdf")
        page.write_text(html, encoding="utf-8")
        places = (f"--user-data-dir={scratch}/profile", f"--print-to-pdf={pdf}", page.as_uri())
        command = [need_chromium(config), *_ARGUMENTS, *as_root, *places]
        try:
            subprocess.run(command, capture_output=True, timeout=_SECONDS, check=True)
            return pdf.read_bytes()
        except (OSError, subprocess.SubprocessError):
            raise SuperSpiderError(f"{command[0]} could not print the report.") from None
