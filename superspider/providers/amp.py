"""The user's own AMP validator: a program that answers as amphtml-validator does."""

import json
import os
import subprocess
import zlib
from functools import partial
from pathlib import Path

from xxhash import xxh3_128_hexdigest

from superspider.inputs.config.model import Config
from superspider.model.facts.providers import AmpFaults, State
from superspider.providers.provider import Access, Page, Provider, Store, Work, storing
from superspider.providers.service import Call, Gap

_MOST_PAGES = 10_000
_CODE = "SUPERSPIDER_AMP_JS"


def _access(config: Config) -> Access:
    is_there = config.amp_validator and config.amp_validator.is_file()
    if not is_there:
        return Access(None, lacks="--amp-validator does not name its program")
    if config.no_external and not _own_code():
        lacks = f"it would download its code, which --no-external forbids. Name a copy in {_CODE}"
        return Access(None, lacks=lacks)
    return Access(None, lacks=None)


def _own_code() -> list[str]:
    """As an absolute path, since the validator would fetch an address."""
    named = os.environ.get(_CODE)
    return ["--validator_js", str(Path(named).absolute())] if named else []


def _collect(work: Work) -> Store:
    def validate(packed: bytes | None) -> list[str]:
        if packed is None:
            raise Gap(State.FAILED, "the page's HTML was not stored")
        command = [str(work.config.amp_validator and work.config.amp_validator.absolute())]
        try:
            done = subprocess.run(
                [*command, *_own_code(), "--format", "json", "-"],
                input=zlib.decompress(packed),
                capture_output=True,
                timeout=work.config.provider_timeout,
            )
        except subprocess.TimeoutExpired:
            raise TimeoutError from None
        errors = (e for e in json.loads(done.stdout)["-"]["errors"] if e["severity"] == "ERROR")
        return [f"Line {int(e['line'])}: {e['message'][:300]}" for e in errors][:100]

    def call(page: Page) -> Call:
        packed = work.file.scalar("SELECT body FROM sources WHERE url_id = ?", page.id)
        return Call(xxh3_128_hexdigest(packed or b""), partial(validate, packed))

    answers = work.service.ask_each((page, call(page)) for page in work.pages)
    return storing(
        work, AmpFaults, ((p, a if isinstance(a, Gap) else AmpFaults(a)) for p, a in answers)
    )


PROVIDER = Provider(
    "amp",
    "AMP validator",
    "--amp-validator",
    lambda config: config.amp_validator,
    _access,
    _collect,
    applies_to="page",
    where="id IN (SELECT url_id FROM amp)",
    cap=lambda _: _MOST_PAGES,
    cap_option="the limit of 10,000 pages",
    workers=2,
)
