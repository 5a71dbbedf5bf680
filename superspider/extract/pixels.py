"""Estimate how wide a text is in a search result.

The advances are those of Liberation Sans, which has Arial's metrics. Kerning is left out.
"""

import json
import unicodedata
from importlib.resources import files

UNITS_PER_EM = 2048
_AVERAGE_LETTER = 1139


class _Advances(dict[str, int]):
    def __missing__(self, character: str) -> int:
        if unicodedata.category(character) in ("Mn", "Me", "Cf"):
            return 0
        return UNITS_PER_EM if unicodedata.east_asian_width(character) in "WF" else _AVERAGE_LETTER


_BY_ADVANCE = json.loads(files("superspider.extract").joinpath("advances.json").read_bytes())
_ADVANCES = _Advances({c: int(units) for units, chars in _BY_ADVANCE.items() for c in chars})


def width(text: str, font_px: int) -> int:
    return round(sum(map(_ADVANCES.__getitem__, text)) * font_px / UNITS_PER_EM)
