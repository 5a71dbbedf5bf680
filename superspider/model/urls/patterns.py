"""Learn which parts of a site's paths vary, so that the pages of one template form one group."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from superspider.model.urls.address import parameters_of, path_of

_DEEPEST = 6
_FEW = 3
_SECTION = 5
_MANY = 25
_ENDING = re.compile(r"\.[a-z]{2,5}$")


class Patterns:
    def __init__(self, addresses: Iterable[str]) -> None:
        self._fixed: set[tuple[str, str]] = set()
        """The folders that name a section, each with the pattern of its parent."""
        paths = [("/", _parts(address)[0]) for address in addresses]
        for depth in range(_DEEPEST):
            paths = [(prefix, folders) for prefix, folders in paths if len(folders) > depth]
            children: dict[str, Counter[str]] = defaultdict(Counter)
            for prefix, folders in paths:
                children[prefix][folders[depth]] += 1
            for prefix, counts in children.items():
                self._fixed.update((prefix, name) for name in _sections(counts))
            paths = [(self._step(prefix, folders[depth]), folders) for prefix, folders in paths]

    def of(self, address: str) -> str:
        """Such as /products/*.html or /blog/*/*?page=*."""
        folders, last = _parts(address)
        pattern = "/"
        for name in folders[:_DEEPEST]:
            pattern = self._step(pattern, name)
        if last:
            ending = _ENDING.search(last)
            pattern += f"*{ending[0] if ending else ''}"
        if "?" in address:
            names = sorted({piece.partition("=")[0] for piece in parameters_of(address)})
            pattern += "?" + "&".join(f"{name[:30]}=*" for name in names[:_FEW])
        return pattern

    def _step(self, prefix: str, name: str) -> str:
        return f"{prefix}{name if (prefix, name) in self._fixed else '*'}/"


def _parts(address: str) -> tuple[list[str], str]:
    *folders, last = path_of(address).strip("/").split("/")
    return folders, last


def _sections(counts: Counter[str]) -> list[str]:
    """A name varies if it is a number, or is one of many that each hold little."""
    least = 1 if len(counts) <= _FEW else _SECTION
    if len(counts) > _MANY:
        least = max(least, counts.total() // 20)
    return [name for name, urls in counts.items() if urls >= least and not name.isdigit()]
