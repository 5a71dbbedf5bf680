"""Download the local embedding model, so that the tests contact no other host."""

import sys

from superspider.providers.embeddings import local_model
from superspider.providers.service import Gap

for download in (False, True):
    try:
        local_model(download=download)
        break
    except Gap as gap:
        reason = gap.reason
else:
    print(f"One test will be skipped, as {reason}.", file=sys.stderr)
