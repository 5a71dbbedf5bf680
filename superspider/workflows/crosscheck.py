"""Compare a crawl with another crawler's export, field by field."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from superspider.inputs.files.crawler_export import FIELDS, HEADERS, TheirExport, read_export
from superspider.inputs.files.table import MAX_BYTES
from superspider.inputs.text import read_file
from superspider.model.errors import InputError, unknown
from superspider.model.urls.address import resolve
from superspider.results.query.crawl import Crawl
from superspider.results.query.rows import Row

_FACTS = {
    "title": "title",
    "meta_description": "description",
    "h1": "headings",
    "canonical": "canonical",
}
_NEGATIVE = re.compile(r"(?:no|non|not|nicht|false|0)(?![a-z])|non_?index", re.IGNORECASE)


@dataclass
class Tally:
    agree: int = 0
    compared: int = 0
    not_compared: int = 0
    """We did not fetch the URL, or could not measure the field."""


@dataclass
class Crosscheck:
    urls: int
    fields: dict[str, Tally]
    rejected_lines: list[int]
    differences: list[Row] = field(default_factory=list)


def read_theirs(path: Path, mapped: Sequence[str], fields: Sequence[str]) -> TheirExport:
    mapping = {name.strip(): header for name, _, header in (item.partition("=") for item in mapped)}
    for names, known in ((mapping, HEADERS), (fields, FIELDS)):
        for name in names:
            if name not in known:
                raise unknown("field", name, known)
    content = read_file(path, MAX_BYTES)
    try:
        return read_export(content, mapping, fields)
    except InputError as error:
        raise InputError(f"Cannot use {path}: {error}.") from None


def crosscheck(crawl: Crawl, theirs: TheirExport) -> Crosscheck:
    result = Crosscheck(
        len(theirs.rows), {name: Tally() for name in theirs.fields}, theirs.rejected
    )
    ours = {
        row["address"]: row
        for row in crawl.urls(["address", "attempts", *theirs.fields])
        if row["address"] in theirs.rows
    }
    for address, written in theirs.rows.items():
        row = ours.get(address)
        unread = crawl.gaps(address) if row else {}
        for name, tally in result.fields.items():
            measured = row is not None and (
                row[name] is not None if name == "indexability" else row["attempts"]
            )
            if row is None or not measured or _FACTS.get(name) in unread:
                tally.not_compared += 1
                continue
            mine, their = _normal(name, row[name], address), _normal(name, written[name], address)
            tally.compared += 1
            if mine == their:
                tally.agree += 1
            else:
                line = _line(name, crawl.facts(address))
                result.differences.append(
                    {"address": address, "field": name, "ours": mine, "theirs": their, "line": line}
                )
    return result


def _normal(name: str, value: object, address: str) -> str | int | None:
    text = unicodedata.normalize("NFC", " ".join(str("" if value is None else value).split()))
    if not text:
        return None
    if name == "status_code":
        # Other crawlers write 0 for no response, and a spreadsheet may add ".0".
        number = re.match(r"\d+", text)
        return int(number[0]) or None if number else text
    if name == "canonical":
        return resolve(address, text) or text
    if name == "indexability":
        return "non_indexable" if _NEGATIVE.match(text) else "indexable"
    return text


def _line(name: str, facts: Mapping[str, Any]) -> int | None:
    """Where in the source our value comes from."""
    fact = facts.get(_FACTS.get(name, ""))
    if fact is None:
        return None
    places = {"h1": "outline", "canonical": "declarations"}
    found = getattr(fact, places.get(name, "tags"))
    line: int | None = next((each.line for each in found if getattr(each, "level", 1) == 1), None)
    return line
