"""Each of these costs its own URL, with the reason on its row, and nothing else."""

import gzip
import time
import zlib

import pytest

from tests.serving import Reply, page, text

pytestmark = pytest.mark.in_process

OPENING = b"<!doctype html><title>Seen</title><a href=/found>x</a><p>"
HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"


def raw(*parts, forever=None, pause=0.0):
    def send(handler):
        handler.wfile.write(b"".join(parts))
        deadline = time.monotonic() + 20
        while forever is not None and time.monotonic() < deadline:
            handler.wfile.write(forever)
            time.sleep(pause)

    return send


def bomb():
    packer = zlib.compressobj(wbits=31)
    start = packer.compress(OPENING) + packer.flush(zlib.Z_FULL_FLUSH)
    megabyte = packer.compress(b" " * 2**20) + packer.flush(zlib.Z_FULL_FLUSH)
    return start + megabyte * 5000


GZIP = [("Content-Encoding", "gzip")]
ROUTES = {
    "/drip": raw(HEAD, b"\r\n", OPENING, forever=b"x", pause=0.1),
    "/endless": raw(HEAD, b"\r\n", OPENING, forever=b"word " * 20_000),
    "/cut": raw(HEAD, b"Content-Length: 9999\r\n\r\n", OPENING),
    "/cut-chunks": raw(HEAD, b"Transfer-Encoding: chunked\r\n\r\nfff\r\n", OPENING),
    "/cut-gzip": Reply(gzip.compress(OPENING + bytes(range(256)))[:-40], headers=GZIP),
    "/bomb": Reply(bomb(), headers=GZIP),
    "/corrupt": Reply(OPENING, headers=GZIP),
    "/deep": Reply(OPENING + b"<div>" * 100_000),
    "/silent": raw(forever=b"", pause=0.1),
    "/hang-up": raw(),
    "/garbage": raw(b"SSH-2.0-OpenSSH\r\n\r\n"),
    "/stream": raw(b"HTTP/1.1 200 OK\r\nContent-Type: audio/mpeg\r\n\r\n", forever=bytes(9999)),
    "/odd-headers": raw(
        b"HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 301 D\xe9plac\xe9\r\nLocation: /caf\xe9\r\n",
        b"Content-Security-Policy: " + b"x" * 40_000 + b"\r\nContent-Length: 0\r\n\r\n",
    ),
    "/untidy": raw(
        HEAD,
        b"Content-Length: 57\r\nbad name: x\r\nno colon\r\nContent-Length: 57\r\n\r\n",
        OPENING,
    ),
    "/untyped": Reply(OPENING, type=None),
}


@pytest.fixture(scope="module")
def result(serve_module, module_crawler):
    entities = '<!DOCTYPE x [<!ENTITY a "lol">' + "".join(
        f'<!ENTITY {"a" * (n + 1)} "{f"&{chr(97) * n};" * 10}">' for n in range(1, 12)
    )
    routes = {
        **ROUTES,
        "/": page(*ROUTES, "/fine"),
        "/fine": page(title="Fine"),
        "/robots.txt": text("Sitemap: {origin}/laughs.xml"),
        "/laughs.xml": Reply(f"{entities}]><urlset>&{'a' * 12};</urlset>", type="text/xml"),
    }
    result = module_crawler.crawl(serve_module(routes), "--timeout", 2, "--concurrency", 16)
    assert (result.code, result["/fine"]["title"]) == (0, "Fine")
    return result


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("/drip", "still arriving"),
        ("/endless", "size limit"),
        ("/bomb", "size limit"),
        ("/cut", "broke off"),
        ("/cut-chunks", "broke off"),
        ("/cut-gzip", "broke off"),
        ("/corrupt", "corrupt"),
    ],
)
def test_a_partial_body_keeps_its_status_and_raises_no_missing_finding(result, path, reason):
    row = result[path]
    assert (row["status_code"], row["word_count"]) == (200, None)
    about_size = {"text_response_uncompressed", "html_over_fetch_limit"}
    assert set(row["issues"]) - about_size == {"response_truncated"}
    assert row["title"] == (None if path == "/corrupt" else "Seen")
    assert reason in row["not_measured"][0]
    assert result.outcome(path, "h1_missing") == "not_measured"


def test_deep_markup(result):
    assert (result["/deep"]["title"], result["/deep"]["word_count"]) == ("Seen", None)
    assert "nests over 512" in result["/deep"]["not_measured"][0]


@pytest.mark.parametrize(
    ("path", "failure"),
    [("/silent", "timeout"), ("/hang-up", "protocol"), ("/garbage", "protocol")],
)
def test_no_response(result, path, failure):
    row = result[path]
    assert (row["status_code"], row["failure"], row["attempts"]) == (None, failure, 4)
    assert (row["indexability_reason"], row["issues"]) == ("no_response", ["internal_no_response"])


def test_an_endless_stream_has_a_status_but_no_size(result):
    assert (result["/stream"]["status_code"], result["/stream"]["size_bytes"]) == (200, None)


def test_untidy_headers_are_read_as_a_browser_reads_them(result):
    assert result["/odd-headers"]["redirect_url"] == f"{result.origin}/caf%E9"
    assert [result[path]["title"] for path in ("/untyped", "/untidy")] == ["Seen", "Seen"]


def test_an_entity_bomb_costs_its_sitemap(result):
    assert "entities" in result.report("sitemaps")[0]["problem"]
    assert result["/"]["in_sitemap"] is None
