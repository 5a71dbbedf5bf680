"""The folder that a crawl goes into."""

import re
from contextlib import suppress
from datetime import datetime
from itertools import count
from pathlib import Path

from superspider.crawler.start.target import Target
from superspider.inputs.config.credentials import has_login
from superspider.inputs.config.model import Config
from superspider.model.errors import InputError
from superspider.results.export.export import refuse_to_replace
from superspider.results.query.catalogue import REPORTS
from superspider.store.file import NAME, meta_of


def make_folder(config: Config, name: str, reports: list[str], target: Target) -> Path:
    folder, mode = config.output, 0o700 if has_login(config) else 0o777
    try:
        if folder is None:
            return _dated_folder(name, mode)
        paths = [folder / NAME, *(folder / name for name in reports)]
        if any(map(target.is_read_from, paths)) or any(
            target.is_read_from(folder / f"{r}.{kind}")
            for r in REPORTS
            for kind in ("csv", "json", "xlsx", "parquet")
        ):
            raise InputError(f"A report would replace {target.source}. Choose another --output.")
        if not config.overwrite:
            refuse_to_replace(paths)
        folder.mkdir(mode, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {error.filename}: {error.strerror}.") from None
    return folder


def _dated_folder(name: str, mode: int) -> Path:
    parent = Path("reports", re.sub(r"[^\w.-]+", "_", Path(name).name).strip("._") or "site")
    parent.mkdir(parents=True, exist_ok=True)
    stamp = datetime.now().astimezone().strftime("%Y-%m-%d_%H-%M-%S")
    folder, attempts = parent / stamp, count(2)
    while True:
        try:
            folder.mkdir(mode)
        except FileExistsError:
            folder = parent / f"{stamp}_{next(attempts)}"
        else:
            return folder


def reports_of(folder: Path) -> list[Path]:
    """What the folder's crawl wrote. Left beside a new crawl, it would pass for that one's."""
    with suppress(InputError), meta_of(folder / NAME) as old:
        return [folder / Path(name).name for name in old.reports]
    return []
