import http.client
import io
from contextlib import closing
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from superspider import InputError
from superspider.audit.analysis.redirect_map import conflicting
from superspider.inputs.files.redirect_map import read_map, with_matches
from superspider.results.export.folder import OutputFolder
from superspider.results.export.server_rules import write_server_rules
from tests.rules.sites.site import NOINDEX, essay
from tests.running import free_port
from tests.serving import page, redirect, text
from tests.web_servers import running

ROWS = [
    ("/good", "/new", "ok"),
    ("/stays", "/new", "not_redirected"),
    ("/astray", "/new", "wrong_target"),
    ("/for-now", "/new", "not_permanent"),
    ("/to-hidden", "/hidden", "target_not_indexable"),
    ("/twice", "/new", "conflict"),
    ("/half", "", "invalid"),
    ("/twice", "/other", "conflict"),
    ("/escaped", "/café", "ok"),
    ("/shut", "/new", "not_measured"),
    ("/other", "/other", "ok"),
]
MAP_CASES = {
    "mapped_url_not_redirected": "/stays",
    "mapped_url_wrong_target": "/astray",
    "mapped_url_not_permanent": "/for-now",
    "mapped_target_not_indexable": "/to-hidden",
    "redirect_map_conflict": "/twice",
    "old_url_missing_from_map": "/products/blue-teapot.html",
}


@pytest.fixture(scope="module")
def migration(serve_module, module_crawler):
    old = {
        "/good": page(title="Good"),
        "/kept": page(title="Kept"),
        "/products/blue-teapot.html": page(title="Blue teapot | Shop"),
        "/p?id=7": page(title="Seven", body=essay(7)),
        "/jobs": page(title="Careers", body="Join"),
    }
    server = serve_module({"/": page(*old, title="Home"), **old})
    baseline = module_crawler.crawl(server)
    new = {
        "/new": page(title="New | Shop"),
        "/kept": page(title="Kept | Shop"),
        "/other": page(title="Other | Shop"),
        "/shop/teapot-blue": page(title="Teapot, blue | Shop", body="A"),
        "/shop/teapot-red": page(title="Teapot, red | Shop", body="B"),
        "/story": page(title="Renamed", body=essay(7)),
    }
    server.routes = {
        "/": page(*new, title="Home"),
        **new,
        "/robots.txt": text("User-agent: *\nDisallow: /shut"),
        **dict.fromkeys(("/good", "/twice", "/shut"), redirect("/new")),
        "/stays": page(),
        "/astray": redirect("/other"),
        "/for-now": redirect("/hop"),
        "/hop": redirect("/new", 302),
        "/to-hidden": redirect("/hidden"),
        "/hidden": page(head=NOINDEX),
        "/escaped": redirect("/caf%c3%a9"),
        **dict.fromkeys(("/caf%c3%a9", "/caf%C3%A9"), page()),
    }
    lines = ["Old URL,New URL", *(f"{old},{new}" for old, new, _ in ROWS)]
    (module_crawler.home / "map.csv").write_text("\n".join(lines), encoding="utf-8")
    words = {"command": "redirects", "target": "map.csv"}
    return (
        module_crawler.crawl(server, "--base-url", server.origin, **words),
        module_crawler.crawl(server, "--baseline", baseline.folder, **words),
    )


def test_a_verdict_for_each_row_in_its_order(migration):
    for result in migration:
        verdicts = [(row["line"], row["verdict"]) for row in result.report("redirect_map")]
        assert verdicts == [(line, row[2]) for line, row in enumerate(ROWS, 2)]
        assert "/twice" not in (result.folder / "redirects.nginx.conf").read_text(encoding="utf-8")


@pytest.mark.parametrize("code", MAP_CASES)
def test_the_map_rules(migration, code):
    passing = "/kept" if code == "old_url_missing_from_map" else "/good"
    outcomes = [migration[1].outcome(path, code) for path in (MAP_CASES[code], passing)]
    assert outcomes == ["failed", "passed"]


def test_forgotten_urls_get_inferred_targets(migration):
    rows, origin = migration[1].report("redirect_suggestions"), migration[1].origin
    assert [(row["old_url"], row["proposed_target"]) for row in rows] == [
        (f"{origin}/jobs", None),
        (f"{origin}/p?id=7", f"{origin}/story"),
        (f"{origin}/products/blue-teapot.html", f"{origin}/shop/teapot-blue"),
    ]
    assert all(row["basis"].startswith("inferred") for row in rows[1:])


def workbook(*rows):
    book, file = Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


A, B, C = (f"https://example.com/{path}" for path in ("a,1", "b", "c"))


@pytest.mark.parametrize(
    "content",
    [
        f'old,new\n"{A}",{B}\n{C},{B}',
        f"Redirects for example.com;\n\nQuelle;Ziel;Notiz\n{A};{B};x\n;;\n{C};{B};\n",
        f"Redirect to\tRedirect from\r\n{B}\t{A}\r\n{B}\t{C}",
        f"Status;Address;newUrl\n301;/a,1;{B}\n301;/c;/b",
        f"{A} {B}\n{C} {B}",
        f"{A};{B};\n{C};{B};",
        f"\ufeffURL antigua|URL nueva\n{A}|{B}\n{C}|{B}".encode("utf-16"),
        workbook(["Migration"], [], ["Source", "Destination"], [A, B], [], ["/c", "/b"]),
    ],
)
def test_a_map_as_people_save_it(content):
    rows = read_map(content if isinstance(content, bytes) else content.encode())
    assert [(row.old, row.new) for row in rows] == [(A, B), (C, B)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"One,Two\n{B},{C}", "unclear which of the columns 1 \\(One\\), 2 \\(Two\\) is old"),
        (f"{B},{C},{C}", "unclear"),
        ("old,new\n/a,/b", "--base-url"),
        (f"{B}\n{C}", "no row holds both"),
        ("", "no row holds both"),
    ],
)
def test_an_unclear_map_is_refused(content, message):
    with pytest.raises(InputError, match=message):
        read_map(content.encode())


@given(
    st.lists(st.text('/ab ,;|\t"#?é', max_size=12), max_size=6), st.sampled_from(["", "from,to\n"])
)
def test_any_map_is_read_or_refused(lines, header):
    try:
        rows = read_map((header + "\n".join(lines)).encode(), base="https://example.com/")
    except InputError:
        return
    assert [row.line for row in rows] == sorted({row.line for row in rows})
    assert all(url.startswith("https://") for row in rows for url in (row.old, row.new) if url)


@given(st.lists(st.tuples(st.sampled_from("abcde"), st.sampled_from("abcde")), unique_by=lambda pair: pair[0]))  # fmt: skip
def test_conflicts_are_exactly_the_cycles(pairs):
    def returns(start):
        at, onward = start, {old: new for old, new in pairs if old != new}
        return any((at := onward.get(at)) == start for _ in range(5))

    assert conflicting(pairs) == {old for old, _ in pairs if returns(old)}


AWKWARD = {
    "/plain": "/new",
    "/with%20space": "/to%20space",
    "/caf%C3%A9": "/k%C3%B6ln",
    "/a.b+(c)*[d]$": "/cost$1&x=$host",
    "/quote%22;%7B%7D%23'": "/semi;colon'",
    "/back%5Cslash": "/b?q=%22%5C",
    "/latin%E9": "/latin",
    "/line%0Abreak": "/line",
    "/p?id=1&x=%20": "/one",
    "/p?id=2": "/two?keep=1#part",
    "/p": "/p-index",
    "/About": "/about",
    "/same": "/same?v=2",
    "/double//slash": "/double/slash",
    "/100%25": "/50%25",
}
UNTOUCHED = ("/about", "/same?v=2", "/plain/more", "/aXb+(c)*[d]$", "/double/slash", "/new")


def web_server(name, folder, port):
    rules = folder / f"redirects.{name}.conf"
    own = (
        f"include {rules}; location / {{ return 404; }}" if name == "nginx" else f"Include {rules}"
    )
    return running(name, folder, port, own)


@pytest.mark.parametrize("name", ["nginx", "apache"])
def test_the_rules_work_in_a_real_server(tmp_path, name):
    origin = f"http://127.0.0.1:{(port := free_port())}"
    rows = [{"old_url": origin + old, "new_url": origin + new, "verdict": "ok", "kind": "url"} for old, new in AWKWARD.items()]  # fmt: skip
    write_server_rules(OutputFolder(tmp_path), rows)

    def location(target):
        with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
            connection.request("GET", target)
            answer = connection.getresponse()
            return answer.status == 301 and unquote(answer.headers["Location"].removeprefix(origin))

    with web_server(name, tmp_path, port):
        assert {old: location(old) for old in AWKWARD} == {
            o: unquote(n) for o, n in AWKWARD.items()
        }
        assert [target for target in UNTOUCHED if location(target)] == []
        assert location("/plain?utm_source=x") == "/new?utm_source=x"


PATTERNS = """
/docs/v1/moved /elsewhere
/docs/v1/* /docs/v2/:splat 301!
/blog/:year/:slug/ /posts/:slug/:year
^/p/(\\d+)-([a-z-]+)\\.html$ /shop/$2?id=$1
/é/* /caf%C3%A9/*
/(en|de)/help/(.*) /$1/manual/$2
/loop/* /loop/in/:splat
"""
CAUGHT = {
    "/docs/v1/moved?a=1": "/elsewhere?a=1",
    "/docs/v1/": "/docs/v2/",
    "/docs/v1/a%20b/c+d%0D%0AX:%20y?q=%26": "/docs/v2/a%20b/c+d%0D%0AX:%20y?q=%26",
    "/blog/2020/tea/": "/posts/tea/2020",
    "/p/12-green-tea.html?x=1": "/shop/green-tea?id=12",
    "/%C3%A9/%C3%BC": "/caf%C3%A9/%C3%BC",
    "/de/help/a/b": "/de/manual/a/b",
    **dict.fromkeys(("/docs/v10/a", "/blog/2020/a/b/", "/p/x-tea.html", "/p/1-teaxhtml", "/loop/a", "/x?/docs/v1/a")),
}  # fmt: skip


@pytest.mark.parametrize("name", ["nginx", "apache"])
def test_pattern_rules_work_in_a_real_server(tmp_path, name):
    origin = f"http://127.0.0.1:{(port := free_port())}"
    read = read_map(PATTERNS.encode(), base=origin)
    rows = [{"line": r.line, "old_url": r.old or r.old_written, "new_url": r.new or r.new_written, "verdict": "ok", "kind": r.kind} for r in read]  # fmt: skip
    write_server_rules(OutputFolder(tmp_path), rows)

    def location(target):
        with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
            connection.request("GET", target)
            answer = connection.getresponse()
            return answer.headers["Location"].removeprefix(origin) if answer.status == 301 else None

    with web_server(name, tmp_path, port):
        assert {old: location(old) for old in CAUGHT} == CAUGHT
    asked = [origin + old for old in CAUGHT if "moved" not in old and "loop" not in old]
    expected = {row.old: row.new for row in with_matches(read, asked) if row.kind == "match"}
    assert expected == {old: origin + new for old in asked if (new := CAUGHT[old[len(origin) :]])}
    listed = (tmp_path / "_redirects").read_text("utf-8")
    assert [line for line in listed.splitlines() if line[0] != "#"] == [
        "/docs/v1/moved /elsewhere 301",
        "/docs/v1/* /docs/v2/:splat 301",
        "/blog/:p1/:p2/ /posts/:p2/:p1 301",
        "/%C3%A9/* /caf%C3%A9/:splat 301",
    ]
    assert "row 8 would catch its own target" in listed


@pytest.mark.parametrize(
    "content",
    [
        b"/a /b 301\n/docs/* /manual/:splat 301\n",
        b"\xef\xbb\xbf# /x /y\r\n/a \t /b\r\n\r\n/docs/*\t/manual/:splat   301! # Why\r\n/* /app 200\r\n",
        "Our map\rOld;New\r/a;/b\r/docs/*;/manual/:splat\r".encode("utf-16"),
        b"/a, /b\n/docs/*, /manual/*\n",
        b"source,target\n/a,/b\n^/docs/(.*)$,/manual/$1\n",
        b"from,to\n/a,/b\n^https://s.test/docs/(.*),https://s.test/manual/$1\n",
    ],
)
def test_patterns_as_people_save_them(content):
    rows = with_matches(read_map(content, base="https://s.test"), ["https://s.test/docs/x/y"])
    assert [(row.old, row.new) for row in rows if row.kind != "pattern"] == [
        ("https://s.test/a", "https://s.test/b"),
        ("https://s.test/docs/x/y", "https://s.test/manual/x/y"),
    ]


@pytest.mark.parametrize(
    "row", ["^/a/(?!b)(.*) /c/$1", "/a/* /b/$2", "/a/*/* /b/:splat", "/a /b/:splat", "/a/:x /b/:y"]
)
def test_an_unclear_pattern_is_named_by_its_line(row):
    with pytest.raises(InputError, match="the pattern on line 2 cannot be understood"):
        read_map(f"/x /y\n{row}\n".encode(), base="https://s.test")


PIECES = st.lists(st.sampled_from([*"/a*^$()[]{}\\.+?|:é\"%", ":x", ":splat", "$1", "(.*)", "\\d", "[z-a]+"]), max_size=8).map("".join)  # fmt: skip


@given(PIECES, PIECES)
def test_any_pattern_is_refused_or_reads_again_as_itself(old, new):
    try:
        [row] = read_map(f"/{old} /{new}\n".encode(), base="https://s.test")
    except InputError:
        return
    again = read_map(f"{row.old_written} {row.new_written}".encode(), base="https://s.test")
    probes = ["https://s.test/a", "https://s.test/a/a", "https://s.test/1"]
    assert with_matches(again, probes) == with_matches([row], probes)
