"""The files that a site keeps for machines, and the links that were tried."""

import json
import re
from datetime import date
from typing import NamedTuple

from superspider.crawler.frontier.probes import MARKDOWN_LINK
from superspider.results.query.rows import Row
from superspider.store.file import CrawlFile
from superspider.workflows.site_report.model import LlmsFile

_PAGE = re.compile(r"\s*<(?:!doctype|html|head|body|!--|meta|script|div|h1|p\b)", re.IGNORECASE)
_SECTION = re.compile(r"^## +(.{1,200})", re.MULTILINE)


class Answer(NamedTuple):
    address: str
    found: bool | None
    status: int | None = None
    size: int | None = None
    text: str = ""


def answer_for(file: CrawlFile, address: str) -> Answer:
    """A page, or what the site says to any unknown path, is not the file."""
    sql = "SELECT status_code, size_bytes, body FROM probes WHERE address = ? AND name <> 'link'"
    row = file.db.execute(f"{sql} AND done AND problem IS NULL ORDER BY id", (address,)).fetchone()
    status, size, body = row or (None, None, None)
    if status is None or status >= 500:
        return Answer(address, None, status)
    text = (body or b"").decode("utf-8-sig", "replace")
    to_any_path = file.scalar("SELECT body FROM probes WHERE name = 'unknown_url'")
    found = bool(text.strip()) and body != to_any_path and not _PAGE.match(text)
    if found and address.endswith((".json", "api-catalog")):
        found = size is None or size > len(body or b"") or _is_json(text)
    return Answer(address, True, status, size, text) if found else Answer(address, False, status)


def _is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict | list)
    except (ValueError, RecursionError):
        return False


def llms_file(answer: Answer, checked: list[Row]) -> LlmsFile:
    if not answer.found:
        return LlmsFile(answer.found, answer.status)
    sections = [name.strip() for name in _SECTION.findall(answer.text)[:200]]
    links = len(MARKDOWN_LINK.findall(answer.text))
    return LlmsFile(True, answer.status, answer.size, sections, links, checked)


def tried_links(file: CrawlFile, name: str) -> list[Row]:
    """Without those where we were turned away, which prove nothing."""
    rows = file.db.execute(
        "SELECT address, status_code, (SELECT page.address FROM urls AS target"
        "  JOIN links ON target_id = target.id JOIN urls AS page ON page.id = source_id"
        "  WHERE target.address = probes.address ORDER BY source_id)"
        " FROM probes WHERE name = ? AND done AND problem IS NULL"
        " AND coalesce(status_code, 0) NOT IN (401, 403) ORDER BY id",
        (name,),
    )
    return [link_row(*row) for row in rows]


def link_row(address: str, status: int | None, page: str | None) -> Row:
    return {"url": address, "status": status, "dead": (status or 500) >= 400, "page": page}


def security_fields(text: str, name: str) -> list[str]:
    found = re.findall(rf"^{name}:[ \t]*(\S.*)", text, re.IGNORECASE | re.MULTILINE)
    return [value.strip() for value in found]


def security_fault(text: str, today: date) -> str | None:
    """By RFC 9116."""
    if not security_fields(text, "Contact"):
        return "it has no Contact"
    try:
        [expires] = (date.fromisoformat(value[:10]) for value in security_fields(text, "Expires"))
    except ValueError:
        return "it needs exactly one Expires, with a date"
    return f"it expired on {expires}" if expires < today else None
