import gzip
import random
import zlib

import brotli
import pytest

from superspider.crawler.download.decompress import codings_of, decode, zstd
from superspider.model.facts.crawl import Cut

BODY = random.Random(0).randbytes(100_000).hex().encode()
PACKERS = [
    ("gzip", gzip.compress),
    ("X-Gzip", gzip.compress),
    ("deflate", zlib.compress),
    ("deflate", lambda body: zlib.compress(body, wbits=-15)),
    ("br", lambda body: brotli.compress(body, quality=1)),
    ("zstd", zstd.compress),
    ("gzip, br", lambda body: brotli.compress(gzip.compress(body), quality=1)),
]


@pytest.mark.parametrize(("header", "pack"), PACKERS)
def test_whole_cut_and_bomb(header, pack):
    codings = codings_of(header)
    assert decode(pack(BODY), codings, len(BODY)) == (BODY, None)
    part, cut = decode(pack(BODY)[:-2000], codings, len(BODY))
    assert (BODY.startswith(part), cut) == (True, Cut.BROKEN_OFF)
    assert decode(pack(bytes(20_000_000)), codings, 50_000) == (bytes(50_000), Cut.TOO_LARGE)


@pytest.mark.parametrize("coding", ["gzip", "br", "zstd"])
def test_corrupt(coding):
    assert decode(b"<html>not compressed at all", [coding], 100) == (b"", Cut.UNDECODABLE)


def test_a_name_that_is_no_compression_is_passed_over():
    assert decode(b"text", codings_of("UTF-8"), 100) == (b"text", None)
