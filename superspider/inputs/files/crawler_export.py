"""Read what another crawler exported."""

import io
import json
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from superspider.inputs.files.table import WORKBOOK, read_rows
from superspider.inputs.text import text_of
from superspider.model.errors import InputError
from superspider.model.urls.address import absolute

HEADERS = {
    "address": "address, url, dirección, adresse, indirizzo",
    "status_code": "status code, http status code, código de respuesta, código de estado,"
    " statuscode, code http, code de statut, code de réponse, codice di stato",
    "title": "title 1, title, page title, título 1, titel 1, titre 1, titolo 1",
    "meta_description": "meta description 1, meta description, meta descripción 1,"
    " meta-beschreibung 1",
    "h1": "h1-1, h1, h1 1",
    "canonical": "canonical link element 1, canonical, canonical url, elemento de enlace"
    " canónico 1, canonical-link-element 1, kanonisches link-element 1,"
    " élément de lien canonique 1,"
    " élément de lien en version canonique 1, elemento link canonical 1",
    "indexability": "indexability, indexable, indexabilidad, indexierbarkeit, indexabilité,"
    " indicizzabilità",
}
FIELDS = tuple(HEADERS)[1:]
_ADVERTOOLS = {
    "address": "url",
    "status_code": "status",
    "title": "title",
    "meta_description": "meta_desc",
    "h1": "h1",
    "canonical": "canonical",
}


class TheirExport(NamedTuple):
    fields: tuple[str, ...]
    rows: dict[str, dict[str, str]]
    """By address."""
    rejected: list[int]
    """The lines that hold no URL."""


def read_export(content: bytes, mapping: Mapping[str, str], fields: Sequence[str]) -> TheirExport:
    """With no `fields`, all that the format has are wanted."""
    if not content.startswith(WORKBOOK) and (text := text_of(content)).lstrip().startswith("{"):
        keys = {**_ADVERTOOLS, **mapping}
        wanted = tuple(fields) or tuple(name for name in FIELDS if name in keys)
        rows = _json_rows(text, keys, wanted, mapping)
    else:
        wanted, rows = _table(content, mapping, fields)
    found = TheirExport(wanted, {}, [])
    for number, row in rows:
        if address := absolute(row["address"]):
            found.rows.setdefault(address, row)
        else:
            found.rejected.append(number)
    if not found.rows:
        raise InputError("it holds no URL")
    return found


def _key(header: str) -> str:
    return re.sub(r"[^a-z0-9]", "", unicodedata.normalize("NFKD", header).casefold())


def _missing(names: Sequence[str], headers: Sequence[str]) -> InputError:
    return InputError(
        f"it has no column for {', '.join(names)}. Its headers:"
        f" {', '.join(filter(None, headers)) or 'none'}. "
        f"Name one with --map {names[0]}=HEADER, or choose the fields with --fields"
    )


def _table(
    content: bytes, mapping: Mapping[str, str], fields: Sequence[str]
) -> tuple[tuple[str, ...], Iterator[tuple[int, dict[str, str]]]]:
    """The fields to compare, and the rows."""
    rows = read_rows(content, lambda cell: absolute(cell) is not None)
    top = list(islice(rows, 20))
    known = {
        name: [mapping[name]] if name in mapping else HEADERS[name].split(", ")
        for name in ("address", *(fields or FIELDS))
    }

    def places(cells: list[str]) -> dict[str, int]:
        keys = list(map(_key, cells))
        found = {
            name: [keys.index(k) for k in map(_key, names) if k in keys]
            for name, names in known.items()
        }
        return {name: at[0] for name, at in found.items() if at}

    header = max(top, key=lambda row: (len(places(row.cells)), len(row.cells)), default=None)
    columns = places(header.cells) if header else {}
    if not fields and "indexability" not in (*columns, *mapping):
        del known["indexability"]  # Older versions and other crawlers export none.
    if header is None or len(columns) < len(known):
        raise _missing(
            [name for name in known if name not in columns], header.cells if header else []
        )
    return tuple(known)[1:], (
        (number, {name: "".join(cells[at : at + 1]) for name, at in columns.items()})
        for number, cells in chain(top, rows)
        if number > header.number and cells != header.cells
    )


def _json_rows(
    text: str, keys: Mapping[str, str], wanted: Sequence[str], mapping: Mapping[str, str]
) -> Iterator[tuple[int, dict[str, str]]]:
    """advertools joins repeated elements with @@, and leaves out the key of an absent one."""
    seen: dict[str, None] = {}
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        try:
            record: dict[str, Any] = dict(json.loads(line)) if line.strip() else {}
        except (ValueError, TypeError, RecursionError):
            raise InputError(f"line {number} is not a JSON object") from None
        if record:
            seen.update(dict.fromkeys(record))
            values = {name: record.get(keys.get(name, "")) for name in ("address", *wanted)}
            yield (
                number,
                {
                    name: "" if v is None else str(v).partition("@@")[0]
                    for name, v in values.items()
                },
            )
    # If the names are advertools', a key that never occurs means that no page has the element.
    may_be_absent = (
        {"title", "meta_description", "h1", "canonical"} - mapping.keys()
        if "title" in seen
        else set()
    )
    if absent := [
        name
        for name in ("address", *wanted)
        if keys.get(name) not in seen and name not in may_be_absent
    ]:
        raise _missing(absent, list(seen))
