"""Write a file that the user named."""

import sys
from collections.abc import Iterable
from pathlib import Path

from superspider.results.export.folder import OutputFolder, kept_lines


def save(path: Path, text: Iterable[str], *, overwrite: bool, is_private: bool = False) -> Path:
    folder = OutputFolder(path.parent, overwrite=overwrite, is_private=is_private)
    written = folder.text(path.name, text)
    for line in kept_lines(folder.kept):
        print(line, file=sys.stderr)
    return written
