"""Tell a POST that only reads from one that may change something."""

import json
import re

_NOT_CODE = re.compile(r'"""(?:\\"""|.)*?"""|"(?:\\.|[^"\\])*"|#[^\n\r]*', re.DOTALL)
_READS = re.compile(r"\s*(?:\{|(?:query|fragment)\b)")
_WRITES = re.compile(r"(?:^|\})[\s,\ufeff]*(?:mutation|subscription)\b")


def only_reads(body: bytes | None) -> bool:
    """It is a GraphQL query, or a batch of them. One that is sent by its hash alone is unknown."""
    try:
        sent = json.loads(body or b"")
        operations = sent if isinstance(sent, list) else [sent]
        documents = [_NOT_CODE.sub(" ", operation["query"]) for operation in operations]
    except (ValueError, LookupError, TypeError, RecursionError):
        return False
    return bool(documents) and all(_READS.match(d) and not _WRITES.search(d) for d in documents)
