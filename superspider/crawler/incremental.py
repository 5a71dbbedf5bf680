"""What an incremental crawl may take over from an earlier one."""

import zlib
from dataclasses import replace
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from json import loads
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from xxhash import xxh3_64_hexdigest, xxh3_128_hexdigest

from superspider.audit.profile import profiles_in
from superspider.audit.stored_facts import stored_facts
from superspider.extract import protections
from superspider.extract.challenge import bot_challenge
from superspider.extract.custom import CustomValue
from superspider.extract.dom import PARSER_VERSION, Page
from superspider.extract.fingerprints import StoredText
from superspider.extract.response import Extracted, ParseJob
from superspider.extract.schema.dates import EXPIRING
from superspider.inputs.config.credentials import has_login, without_secrets
from superspider.inputs.config.model import Config, settings_that
from superspider.inputs.config.option import Effect
from superspider.model import own_code
from superspider.model.facts.crawl import Cut, Fetch, Indexing, RobotsAccess
from superspider.model.facts.files import Protections
from superspider.model.facts.markup import StructuredData
from superspider.model.facts.page import Content
from superspider.model.facts.registry import Facts
from superspider.model.version import VERSION
from superspider.store import tables
from superspider.store.file import CrawlFile
from superspider.store.links import links_of

DECIDING_HEADERS = ("link", "refresh", "x-robots-tag")
_EXTRACTED_HEADERS = (*DECIDING_HEADERS, "content-type", "referrer-policy")
_OF_THE_BODY = ("content-length", "content-encoding", "content-type", "transfer-encoding")
_CONFIRMED = """
    status_code status content_type kind size_bytes transfer_bytes content_encoding read_bytes cut
""".split()
_OF_THIS_FETCH = (Fetch, RobotsAccess, Indexing)
_FETCH = tables.TABLES[Fetch]
_STORED = f"""
    SELECT content_hash, type, token, EXISTS (SELECT 1 FROM sources WHERE url_id = id),
        {_FETCH.columns}
    FROM urls JOIN artifacts ON url_id = id JOIN response USING (url_id)
    WHERE address = ? AND status_code = 200
"""


class Artifact(NamedTuple):
    """What a URL's facts were made from, and by what. They are reused only if all of it matches."""

    content_hash: str
    type: str
    """The kind of body, whether it was read, and the headers that extraction looks at."""
    token: str | None
    """Null if the facts must not be reused."""
    reused: bool = False


def version_token(config: Config) -> str:
    versions = (
        VERSION,
        PARSER_VERSION,
        [(t.create, t.version) for t in tables.TABLES.values()],
        *map(xxh3_64_hexdigest, own_code.fingerprint()),
    )
    return xxh3_64_hexdigest(
        f"{versions}{config.model_dump_json(include=settings_that(Effect.EXTRACTION))}".encode()
    )


def type_of(response: Fetch, wanted: bool) -> str:
    headers = [header for header in response.headers if header[0] in _EXTRACTED_HEADERS]
    has_policy = bool(response.header("content-security-policy"))
    digest = xxh3_64_hexdigest(ascii((sorted(headers, key=itemgetter(0)), has_policy)).encode())
    return f"{response.kind} {'read' if wanted else 'checked'} {digest}"


def artifact_of(
    job: ParseJob, extracted: Extracted, token: str | None, *, is_for_today: bool
) -> Artifact:
    response = job.response
    if response.cut not in (None, Cut.NOT_NEEDED) or any(value.error for value in extracted.custom):
        token = None
    token = _for_today(token) if token and is_for_today else token
    return Artifact(xxh3_128_hexdigest(job.body), type_of(response, job.wanted), token)


def depends_on_the_day(facts: Facts) -> bool:
    """As whether an offer has expired does."""
    data = facts.get(StructuredData)
    return bool(data and any(name in block.source for block in data.blocks for name in EXPIRING))


def _for_today(token: str) -> str:
    return f"{token} {datetime.now(UTC).date()}"


class Stored(NamedTuple):
    id: int
    response: Fetch
    artifact: Artifact
    is_current: bool
    has_bytes: bool


class PreviousCrawl:
    def __init__(self, path: Path, config: Config) -> None:
        self._file = CrawlFile.open(path)
        self.source = self._file.source
        self._db = self._file.db
        self._config = config
        self._token = version_token(config)
        self._profiles = profiles_in(self._file)
        # A validator vouches for one variant of a page, which the request's headers choose.
        old = self._file.config
        self._same_requests = (old.user_agent, list(old.header), old.resolve) == (
            config.user_agent,
            without_secrets(config)["header"],
            config.resolve,
        ) and has_login(config) == self._file.meta.had_login

    def close(self) -> None:
        self._file.close()

    def find(self, address: str) -> Stored | None:
        if not (row := self._db.execute(_STORED, (address,)).fetchone()):
            return None
        artifact, has_source, response = Artifact(*row[:3]), row[3], _FETCH.fact(row[4:])
        is_current = artifact.token == self._token or artifact.token == _for_today(self._token)
        return Stored(row[4], response, artifact, is_current, has_source and not response.cut)

    def conditions(self, stored: Stored, *, internal: bool, wanted: bool) -> dict[str, str]:
        """None where a 304 would leave us with neither usable facts nor the bytes."""
        response = stored.response
        needs_bytes = self._config.store_html and internal and response.kind == "html"
        has_facts = stored.is_current and stored.artifact.type == type_of(response, wanted)
        if not self._same_requests or not (stored.has_bytes or (has_facts and not needs_bytes)):
            return {}
        found = {"If-None-Match": response.header("etag"), "If-Modified-Since": _dated(response)}
        return {name: value for name, value in found.items() if value and value.isprintable()}

    def body(self, stored: Stored) -> bytes:
        sql = "SELECT body FROM sources WHERE url_id = ?"
        return zlib.decompress(self._file.scalar(sql, stored.id))

    def matches(self, stored: Stored, response: Fetch, body: bytes | None, wanted: bool) -> bool:
        """`body` is None after a 304."""
        return (
            stored.is_current
            and (response.status_code, response.cut) == (200, stored.response.cut)
            and stored.artifact.type == type_of(response, wanted)
            and (body is None or stored.artifact.content_hash == xxh3_128_hexdigest(body))
            and not bot_challenge(response, body or b"")
        )

    def extracted(self, url_id: int, address: str, response: Fetch) -> Extracted:
        self._db.execute("BEGIN")  # Or each of some thirty statements would lock the file anew.
        with self._db:
            return self._extracted(url_id, address, response)

    def _extracted(self, url_id: int, address: str, response: Fetch) -> Extracted:
        db = self._db
        profile = self._profiles[
            self._file.scalar("SELECT profile_id FROM urls WHERE id = ?", url_id)
        ]
        facts = stored_facts(db, url_id, profile, _OF_THIS_FETCH)
        # The rest of this fact comes from headers that change at will, such as the ETag.
        fresh, old = protections.read(Page(address, response, None)), facts[Protections]
        facts.add(replace(fresh, has_csp=old.has_csp, referrer_policy=old.referrer_policy))
        content = facts.get(Content)
        sql = "SELECT body, minhash FROM texts WHERE hash = ?"
        text = StoredText(*db.execute(sql, (content.text_hash,)).fetchone()) if content else None
        values = db.execute("SELECT name, value FROM custom_values WHERE url_id = ?", (url_id,))
        custom = [CustomValue(name, loads(value)) for name, value in values]
        return Extracted(facts, links_of(db, url_id), text, custom)


def confirmed(stored: Fetch, answer: Fetch) -> Fetch:
    """The stored response, brought up to date by a 304 (RFC 9111, section 4.3.4)."""
    fresh = [header for header in answer.headers if header[0] not in _OF_THE_BODY]
    renewed = {name for name, _ in fresh}
    return replace(
        answer,
        headers=(*fresh, *(header for header in stored.headers if header[0] not in renewed)),
        **{name: getattr(stored, name) for name in _CONFIRMED},
    )


def _dated(response: Fetch) -> str | None:
    """A date within the second of the fetch could hide a change in that same second."""
    modified = response.header("last-modified")
    try:
        date = response.header("date")
        fetched = (
            parsedate_to_datetime(date)
            if date
            else datetime.fromisoformat(response.fetched_at or "")
        )
        return modified if parsedate_to_datetime(modified or "") < fetched else None
    except (ValueError, TypeError, OverflowError):
        return None
