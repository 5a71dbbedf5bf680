"""From files to sums, with no crawl."""

import bz2
import gzip
import http.client
import json
import random
import re
from collections import Counter
from datetime import UTC, datetime

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from superspider import InputError
from superspider.providers.logs.format_string import layout_of
from superspider.providers.logs.ranges import read_ranges
from superspider.providers.logs.sources import zstd
from tests.logs.lines import BING, BROWSER, CLAUDE, GOOGLE, GPT, line, read
from tests.running import free_port, wait_until
from tests.web_servers import running

REQUESTS = [
    *[("/", GOOGLE, "Googlebot", 200)] * 3,
    ("/a?q=1&r=%22", GOOGLE, "Googlebot", 200),
    ("/caf%c3%a9", BING, "Bingbot", 200),
    ("/gone", GPT, "GPTBot", 404),
    ("/moved", 'Odd "quoted" \\ \xe9 ' + CLAUDE, "ClaudeBot", 301),
    ("/Googlebot", BROWSER, None, 200),
    ("/", "NotGooglebot/1.0 Googlebot-Image/1.0 (+http://a.example/gptbot)", None, 200),
    ("/", None, None, 200),
]
NGINX = '$remote_addr - $remote_user [$time_local] "$request" $status $body_bytes_sent "$http_referer" "$http_user_agent"'
APACHE = r"%h %l %u %t \"%r\" %>s %b \"%{Referer}i\" \"%{User-Agent}i\""
AS_JSON = '{"time":"$time_iso8601","remote_addr":"$remote_addr","request":"$request","status":$status,"http_user_agent":"$http_user_agent"}'
FORMATS = {
    "nginx": [NGINX, f'{NGINX} "$http_x_forwarded_for"', f"$host {NGINX}", AS_JSON, "own ${msec}|$status|$request_uri|$upstream_addr|$http_user_agent"],
    "apache": [APACHE, f"%v:%p {APACHE}", APACHE.replace("%h", "%{X-Forwarded-For}i"), r'own %{%Y-%m-%d %T %z}t\t%m\t%U%q\t%>s\t%D\t\"%{User-agent}i\"'],
}  # fmt: skip


@pytest.mark.parametrize("name", FORMATS)
def test_every_count_of_a_real_servers_logs_is_exact(name, tmp_path, monkeypatch):
    monkeypatch.setenv("TZ", "XXX-14")
    port, logs = free_port(), [tmp_path / f"{n}.log" for n in range(len(FORMATS[name]))]
    if name == "nginx":
        formats = [
            f"log_format f{n} {'escape=json' * (f[0] == '{')} '{f}';"
            for n, f in enumerate(FORMATS[name])
        ]
        site = "".join(f"access_log {log} f{n};" for n, log in enumerate(logs))
        site += "location /gone { return 404; } location /moved { return 301 /; } location / { return 200; }"
    else:
        formats = [f'LogFormat "{format}" f{n}' for n, format in enumerate(FORMATS[name])]
        rules = ("^/gone - [R=404,L]", "^/moved / [R=301,L]", ". - [R=200,L]")
        written = (f"CustomLog {log} f{n}" for n, log in enumerate(logs))
        site = "\n".join(
            [*formats, *written, "RewriteEngine On", *(f"RewriteRule {r}" for r in rules)]
        )
    days = {str(datetime.now(UTC).date())}
    with running(name, tmp_path, port, site, " ".join(formats)):
        client = http.client.HTTPConnection("127.0.0.1", port)
        for target, agent, *_ in REQUESTS:
            headers = {
                "Referer": GOOGLE,
                "X-Forwarded-For": "66.249.66.1, 10.0.0.1",
                "Host": "localhost",
            }
            client.request(
                "GET", target, headers=headers | ({"User-Agent": agent} if agent else {})
            )
            client.getresponse().read()
        wait_until(lambda: all(log.read_bytes().count(b"\n") == len(REQUESTS) for log in logs))
    days.add(str(datetime.now(UTC).date()))
    expected = Counter((t.replace("%c3%a9", "%C3%A9"), bot, s) for t, _, bot, s in REQUESTS if bot)
    for log, format in zip(logs, formats, strict=True):
        imported, hits = read(log.read_bytes(), log_format=format if "own " in format else None)
        found = Counter()
        for (address, bot, day, status), count in hits.items():
            found[re.sub("^https?://localhost", "", address), bot, status] += count
            assert day in days
        assert (found, imported.lines, imported.unreadable) == (expected, len(REQUESTS), 0), format


TEXT = "".join(
    line(f"/{n % 7}", agent=[GOOGLE, BROWSER][n % 2], time=f"10:00:{n % 50:02} +0000")
    for n in range(200)
)
SAVED = {
    "CRLF": TEXT.replace("\n", "\r\n").encode(),
    "CR": TEXT.replace("\n", "\r").encode(),
    "marks and blank lines": ("\ufeff" + TEXT.replace("\n", " \n\n \t\n\ufeff", 9)).encode(),
    "UTF-16": TEXT.encode("utf-16"),
    "zeros and no last line end": bytes(999) + TEXT.encode()[:-1],
    "gzip in two members": gzip.compress(TEXT[:999].encode()) + gzip.compress(TEXT[999:].encode()),
    "zstd": zstd.compress(TEXT.encode()),
    "bzip2": bz2.compress(TEXT.encode()),
}  # fmt: skip


def test_however_a_log_is_saved_it_has_the_same_hits():
    """Each is an import of the same hits, so one that was read otherwise would add to them."""
    imported, hits = read(TEXT, *SAVED.values())
    assert (imported.lines, imported.unreadable) == (200 * (1 + len(SAVED)), 0)
    assert (sum(hits.values()), imported.hits_added, imported.hits_known) == (
        100,
        100,
        100 * len(SAVED),
    )


IIS = f"""#Software: Microsoft Internet Information Services 10.0
#Fields: date time s-ip cs-method cs-uri-stem cs-uri-query s-port cs-username c-ip cs(User-Agent) cs(Referer) sc-status sc-substatus
2026-03-01 10:00:00 10.0.0.1 GET /other - 443 - 192.0.2.1 Mozilla/5.0 - 200 0
#Fields: date time cs-host cs-uri-stem cs-uri-query sc-status cs(User-Agent)
2026-03-01 10:00:00 example.com /é x=1 404 {GOOGLE.replace(" ", "+")}
"""
CLOUDFRONT = "2026-03-01 10:00:00 LHR3-C2 335 66.249.66.1 GET d1.cloudfront.net /%25C3%25A9 404 - {} x=1 - Error id example.com https 123 0.3".replace(
    " ", "\t"
).format(GOOGLE.replace(" ", "%20"))
BALANCED = f'2026-03-01T10:00:00.186641Z app/lb/50dc 66.249.66.1:2817 10.0.0.1:80 0.000 0.001 0.000 404 200 34 366 "GET https://example.com:443/%C3%A9?x=1 HTTP/1.1" "{GOOGLE}" ECDHE TLSv1.2'
CLOUDFLARE = {
    "ClientIP": "66.249.66.1",
    "ClientRequestHost": "example.com",
    "ClientRequestURI": "/é?x=1",
    "ClientRequestUserAgent": GOOGLE,
    "EdgeResponseStatus": 404,
}
CADDY = {
    "level": "error",
    "ts": 1772359200.52,
    "request": {
        "client_ip": "66.249.66.1",
        "method": "GET",
        "host": "example.com",
        "uri": "/%c3%a9?x=1",
        "headers": {"User-Agent": [GOOGLE]},
    },
    "status": 404,
}
OTHERS = {
    "IIS": IIS,
    "CloudFront": CLOUDFRONT,
    "Classic Load Balancer": BALANCED,
    "Application Load Balancer": f'h2 {BALANCED} arn:aws "Root=1" "example.com"',
    "Caddy": json.dumps(CADDY),
    "Cloudflare in nanoseconds": json.dumps(CLOUDFLARE | {"EdgeStartTimestamp": 1772359200_000000000}),
    "Cloudflare in RFC 3339": json.dumps(CLOUDFLARE | {"EdgeStartTimestamp": "2026-03-01T10:00:00Z"}),
    "late at night in the west": "example.com:443 " + line(r"/\xc3\xa9?x=1", 404).replace("01/Mar/2026:10:00:00 +0000", "28/Feb/2026:23:30:00 -0800"),
}  # fmt: skip


@pytest.mark.parametrize("name", OTHERS)
def test_each_other_format(name):
    imported, hits = read(OTHERS[name])
    assert hits == {("https://example.com/%C3%A9?x=1", "Googlebot", "2026-03-01", 404): 1}
    assert imported.unreadable == 0


@pytest.mark.parametrize(
    ("key", "visitor", "own"),
    [("ClientRequestSource", "eyeball", "edgeWorkerCacheAPI"), ("WorkerSubrequest", False, True)],
)
def test_what_cloudflare_asks_for_itself_is_no_hit(key, visitor, own):
    hit = CLOUDFLARE | {"EdgeStartTimestamp": 1772359200}
    lines = (hit | {key: visitor}, hit | {key: own, "EdgeResponseStatus": 504})
    imported, hits = read("\n".join(map(json.dumps, lines)))
    assert hits == {("https://example.com/%C3%A9?x=1", "Googlebot", "2026-03-01", 404): 1}
    assert imported.unreadable == 0


def test_a_load_balancers_own_answers_count():
    """With no target, its times are -1 and the target's status is a dash."""
    refused = BALANCED.replace("10.0.0.1:80 0.000 0.001 0.000 404 200", "- -1 -1 -1 403 -")
    _, hits = read(f"https {refused}")
    assert hits == {("https://example.com/%C3%A9?x=1", "Googlebot", "2026-03-01", 403): 1}


def test_rotated_files_that_overlap_count_nothing_twice_and_two_servers_add_up():
    lines = [line(f"/{n % 3}", time=f"10:00:{n // 6:02} +0000") for n in range(60)]
    other = line("/0", time="10:00:01 +0000", client="66.249.66.2")
    _, hits = read("".join(lines[:36]), "".join(lines[18:]), other)
    assert [hits[f"/{n}", "Googlebot", "2026-03-01", 200] for n in range(3)] == [21, 20, 20]


def test_bad_lines_are_counted_and_the_first_are_shown():
    imported, hits = read(line() + "\nnot a line\n" + line(day=32) + "x\n" * 9 + line("*", 400))
    assert (imported.lines, imported.unreadable, sum(hits.values())) == (13, 11, 2)
    assert imported.examples[0] == "1.log, line 3: not a line"


def test_an_archive_that_is_cut_off_keeps_its_whole_lines():
    rng = random.Random(1)
    packed = gzip.compress("".join(line(f"/{rng.random()}") for _ in range(2000)).encode())
    imported, hits = read(packed[: len(packed) // 2])
    assert (900 < len(hits) == imported.lines < 1100, imported.unreadable) == (True, 0)
    assert "1.log is cut off" in imported.notes[0]


@pytest.mark.parametrize(
    ("content", "format", "said"),
    [
        ("[error] something\n", None, "known formats are Apache and nginx"),
        (random.Random(1).randbytes(5000), None, "No line of 1.log can be read"),
        ("\n", None, "1.log is empty"),
        (line().partition(' "-"')[0], None, "has no user agent"),
        ("#Fields: date time cs-uri-stem sc-status\n2026-03-01 10:00:00 / 200", None, "has no user agent"),
        (b"PK\x03\x04", None, "Unpack it"),
        (line(), "%t %>s %U %{User-Agent}i", "No line of 1.log fits --log-format"),
        (line(), '%h %l %u %t "%r" %>s %b', "it has no user agent"),
    ],
)  # fmt: skip
def test_what_is_of_no_use_is_refused(content, format, said):
    with pytest.raises(InputError, match=said):
        read(content, log_format=format)


@settings(max_examples=60)
@given(
    st.lists(
        st.sampled_from(["$status", "%>s", "%{", "}i", "${a}", "%%", "'", '"'])
        | st.text(st.characters(codec="utf-8"), max_size=3)
    )
)
def test_any_format_string_is_refused_or_is_a_sound_pattern(pieces):
    layout = layout_of("".join(pieces) + ' ;$msec $status $request_uri "$http_user_agent"')
    sql = f"SELECT {layout.select()} FROM (SELECT {layout.parts} AS parts FROM (SELECT '' AS line))"
    assert set(duckdb.execute(sql).fetchone()) == {None}


@pytest.mark.parametrize(
    ("name", "text", "owners"),
    [
        ("common-crawlers.json", '{"creationTime": "2026", "prefixes": [{"ipv4Prefix": "66.249.64.0/27"}]}', {"Googlebot"}),
        ("ranges.json", '{"GPTBot": ["20.0.0.0/28"], "bingbot": {"prefixes": ["2001:db8::/32"]}}', {"GPTBot", "Bingbot"}),
        ("ranges.csv", "bot,range\nChatGPT-User;20.0.0.1\n", {"ChatGPT-User"}),
        ("ranges.txt", "# Googlebot\n66.249.64.0/27\n\n# Perplexity\n2001:db8::/32", {"Googlebot", "PerplexityBot", "Perplexity-User"}),
        ("ranges.txt", "66.249.64.0/27", {None}),
    ],
)  # fmt: skip
def test_whose_ranges_a_file_has(name, text, owners):
    assert read_ranges(name, text).keys() == owners
