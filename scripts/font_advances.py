"""Write superspider/extract/advances.json from Liberation Sans 2 (needs fonttools).

usage: python scripts/font_advances.py LiberationSans-Regular.ttf
"""

import json
import sys
from collections import defaultdict
from pathlib import Path

from fontTools.ttLib import TTFont

TARGET = Path(__file__).parent.parent / "superspider" / "extract" / "advances.json"


def main(font_path: str) -> None:
    font = TTFont(font_path)
    characters: dict[int, str] = defaultdict(str)
    for code, glyph in sorted(font.getBestCmap().items()):
        if chr(code).isprintable():
            characters[font["hmtx"][glyph][0]] += chr(code)
    table = json.dumps(dict(sorted(characters.items())), ensure_ascii=False, indent=0)
    TARGET.write_text(table + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1])
