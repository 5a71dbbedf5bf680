"""A request's visit and its result, as JSON. Nothing that is read from Redis is ever run."""

import json
import zlib
from base64 import b64decode, b64encode
from typing import Any

from xxhash import xxh3_64_hexdigest

from superspider.crawler.frontier.queue import Ticket
from superspider.crawler.items import Item, Purpose, Visit
from superspider.extract.custom import CustomValue
from superspider.extract.fingerprints import StoredText
from superspider.extract.response import Extracted
from superspider.model.facts.crawl import Fetch
from superspider.model.facts.registry import Facts
from superspider.model.version import VERSION
from superspider.store.tables import KINDS, TABLES

Message = dict[str, Any]
SHARED_META = ("mode", "target", "secrets", "credential_origins", "mask_salt", "robots_substitute")
"""What a worker is told of the crawl, beside its settings and hosts."""


def version() -> str:
    """Also tells apart two checkouts of one release whose facts differ."""
    facts = [(table.create, table.version) for table in TABLES.values()]
    return f"{VERSION}+{xxh3_64_hexdigest(json.dumps(facts).encode())[:8]}"


def pack(content: bytes) -> str:
    return b64encode(zlib.compress(content, 1)).decode()


def unpack(text: str) -> bytes:
    return zlib.decompress(b64decode(text))


def dump_response(response: Fetch | None) -> list[Any] | None:
    return TABLES[Fetch].row(0, response) if response else None


def load_response(row: list[Any] | None) -> Fetch | None:
    return TABLES[Fetch].fact(row) if row else None


def dump_visit(visit: Visit) -> Message:
    return {
        "address": visit.address,
        "internal": visit.internal,
        "lane": visit.lane,
        "wanted": visit.wanted,
        "is_start": visit.is_start,
        "cookies": visit.cookies,
        "conditions": visit.conditions,
        "response": dump_response(visit.response),
    }


def load_visit(sent: Message) -> Visit:
    address, internal, lane = sent["address"], sent["internal"], sent["lane"]
    return Visit(
        address,
        internal,
        lane,
        Purpose.LEASED,
        Ticket(lane, 0, 0, address, internal, wanted=sent["wanted"]),
        response=load_response(sent["response"]),
        cookies=sent["cookies"],
        conditions=tuple(sent["conditions"]),
        is_start=sent["is_start"],
    )


def dump_extracted(extracted: Extracted | None) -> Message | None:
    if extracted is None:
        return None
    facts = extracted.facts
    return {
        "facts": [(TABLES[type(f)].name, TABLES[type(f)].row(0, f)) for f in facts],
        "gaps": [(TABLES[kind].name, reason) for kind, reason in facts.gaps.items()],
        "links": extracted.links,
        "text": extracted.text and [part and b64encode(part).decode() for part in extracted.text],
        "custom": extracted.custom,
    }


def load_extracted(sent: Message | None) -> Extracted | None:
    if sent is None:
        return None
    facts = Facts(*(TABLES[KINDS[name]].fact(row) for name, row in sent["facts"]))
    facts.gaps.update((KINDS[name], reason) for name, reason in sent["gaps"])
    text = sent["text"] and StoredText(*(part and b64decode(part) for part in sent["text"]))
    custom = list(map(CustomValue._make, sent["custom"]))
    return Extracted(facts, list(map(tuple, sent["links"])), text, custom)


def dump_rendered(item: Item) -> Message:
    return {
        "extracted": dump_extracted(item.extracted),
        "raw": dump_extracted(item.raw),
        "may_set_noindex": item.may_set_noindex,
        "html": pack(item.rendered_html),
        "screenshots": {device: pack(shot) for device, shot in item.screenshots.items()},
    }


def load_rendered(item: Item, sent: Message) -> None:
    item.extracted, item.raw = load_extracted(sent["extracted"]), load_extracted(sent["raw"])
    item.rendered_html, item.may_set_noindex = unpack(sent["html"]), sent["may_set_noindex"]
    item.screenshots = {device: unpack(shot) for device, shot in sent["screenshots"].items()}
