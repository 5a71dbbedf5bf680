"""The picture that a client report carries."""

import re
from base64 import b64encode
from pathlib import Path

from superspider.inputs.config.model import MB
from superspider.inputs.text import read_file
from superspider.model.errors import InputError

_SIGNS = {
    "png": rb"\x89PNG",
    "jpeg": rb"\xff\xd8\xff",
    "gif": rb"GIF8",
    "webp": rb"RIFF....WEBP",
    "svg+xml": rb"(?:\xef\xbb\xbf)?\s*(?:<[?!].{0,2000}?)?<svg\b",
}


def read_logo(path: Path) -> str:
    """As a data: URL. In an <img>, an SVG can run no script and load nothing."""
    content = read_file(path, 2 * MB)
    for kind, sign in _SIGNS.items():
        if re.match(sign, content, re.DOTALL):
            return f"data:image/{kind};base64,{b64encode(content).decode()}"
    raise InputError(
        f"Bad value for --report-logo: {path.name} is not a PNG, JPEG, GIF, WebP or SVG."
    )
