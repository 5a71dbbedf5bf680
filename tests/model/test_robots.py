import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from protego import Protego

from superspider.model.robots.parser import MAX_BYTES, RobotsTxt


def allowed(rules, path, agent="superspider"):
    return RobotsTxt(rules.encode()).verdict(f"https://example.com{path}", agent).allowed


@pytest.mark.parametrize(
    ("rules", "path", "expected"),
    [
        ("Disallow: /shop", "/shopping", False),
        ("Disallow: /shop", "/Shop", True),
        ("Disallow:", "/", True),
        ("Disallow: /\nAllow: /open", "/open/x", True),
        ("Allow: /x\nDisallow: /x", "/x", True),
        ("Disallow: /*.zip$", "/a.zip", False),
        ("Disallow: /*.zip$", "/a.zip?v=1", True),
        ("Disallow: /*ab*b$", "/ab", True),
        ("Disallow: /*?", "/a?", False),
        ("Disallow: /*?", "/a%3Fb", True),
        ("Disallow: /a?b\nAllow: /a*bc", "/a?bc", True),
        ("Disallow: /süß", "/s%c3%bc%C3%9F", False),
        ("Disallow: /%7Eme", "/~me", False),
        ("Disallow: /a%2Fb", "/a/b", True),
        ("Disallow: /a-%2A.html", "/a-*.html", False),
        ("Disallow: /", "/robots.txt", True),
        ("Disallow /typo", "/typo", False),
        ("Dissallow: /typo", "/typo", False),
        ("Disallow: /\nAllow: /docs/index.html", "/docs/", True),
    ],
)
def test_paths(rules, path, expected):
    assert allowed(f"User-agent: *\n{rules}", path) is expected


@pytest.mark.parametrize(
    ("rules", "agent", "expected"),
    [
        ("User-agent: *\nDisallow: /\nUser-agent: SuperSpider/2\nAllow: /x", "superspider", True),
        ("User-agent: spider\nUser-agent: super\nDisallow: /", "superspider", True),
        ("User-agent: Applebot\nDisallow: /", "Applebot-Extended", True),
        ("User-agent: Googlebot\nDisallow: /", "Googlebot-Image", False),
        ("User-agent: *\nAllow: /\nUser-agent: Googlebot\nDisallow: /", "Applebot", False),
        ("User-agent: Applebot\nAllow: /\nUser-agent: Googlebot\nDisallow: /", "Applebot", True),
        ("User-agent: Googlebot\nDisallow: /", "Amazonbot", True),
        ("User-agent: a\nCrawl-delay: 1\n\nUser-agent: b\nDisallow: /", "a", False),
        (
            "User-agent: a\nDisallow: /x\nUser-agent: b\nAllow: /\nUser-agent: A\nDisallow: /",
            "a",
            False,
        ),
        ("Disallow: /\nUser-agent: *\nAllow: /x", "a", True),
    ],
)
def test_groups(rules, agent, expected):
    assert allowed(rules, "/page", agent) is expected


def test_the_deciding_line_is_named_whatever_the_line_ends():
    robots = RobotsTxt(b"\xef\xbb\xbfUSER-AGENT : *\r\n\r# note\ndisallow:/a # why\rAllow: /ab")
    assert robots.verdict("https://example.com/a", "x") == (False, 4, "disallow:/a # why")
    assert robots.verdict("https://example.com/b", "x") == (True, None, None)


def test_a_crawl_delay_binds_only_the_agents_above_it():
    robots = RobotsTxt(
        b"User-agent: *\nUser-agent: a\nCrawl-delay: 2\nUser-agent: b\nCrawl-delay: 60\n"
    )
    assert [robots.crawl_delay(agent) for agent in ("superspider", "a", "b")] == [2, 2, 60]


def test_nothing_past_500_kib_counts_nor_half_a_rule():
    head = "User-agent: *\nDisallow: /early\n#"
    rules = head.ljust(MAX_BYTES - len("\nDisallow: /"), "x") + "\nDisallow: /late\n"
    assert [allowed(rules, path) for path in ("/early", "/late", "/")] == [False, True, True]


@given(st.text("ab/*", max_size=8), st.booleans(), st.text("ab/", max_size=10))
def test_wildcards_match_as_a_regular_expression_does(pattern, anchored, path):
    expression = "/" + pattern.replace("*", ".*") + "$" * anchored
    rules = f"User-agent: *\nDisallow: /{pattern}{'$' * anchored}"
    assert allowed(rules, f"/{path}") is (re.match(expression, f"/{path}") is None)


@given(
    st.lists(
        st.sampled_from([b"user-agent:", b"disallow:", b"*", b"/", b"\n"]) | st.binary(max_size=4)
    )
)
def test_any_bytes_give_a_verdict_that_names_a_real_line(pieces):
    body = b"".join(pieces)
    verdict = RobotsTxt(body).verdict("https://example.com/a", "superspider")
    assert verdict.allowed or 1 <= verdict.line_number <= len(body.splitlines())


_PATHS = st.text("ab/.", max_size=5).map("/".__add__)
_PATTERNS = st.builds(
    str.__add__, st.text("ab/.*", max_size=5).map("/".__add__), st.sampled_from(["", "$"])
)
_RULES = st.lists(
    st.tuples(st.sampled_from(["Allow", "Disallow"]), _PATTERNS), min_size=1, max_size=4
)


@given(st.dictionaries(st.sampled_from(["*", "superspider", "other"]), _RULES), _PATHS)
def test_protego_agrees(groups, path):
    rules = "\n".join(
        f"User-agent: {agent}\n" + "".join(f"{verb}: {pattern}\n" for verb, pattern in lines)
        for agent, lines in groups.items()
    )
    assert allowed(rules, path) == Protego.parse(rules).can_fetch(
        f"https://example.com{path}", "superspider"
    )


@pytest.mark.parametrize(
    ("rules", "path", "ours"),
    [
        pytest.param("User-agent: super\nDisallow: /", "/a", True, id="a part of our name is not us"),
        pytest.param("User-agent: superspider/2\nDisallow: /", "/a", False, id="a version is ignored"),
        pytest.param("\ufeffUser-agent: *\nDisallow: /", "/a", False, id="a byte-order mark is skipped"),
        pytest.param("User-agent: superspider\nCrawl-delay: 1\nUser-agent: b\nDisallow: /", "/a", False, id="a delay ends no group"),
        pytest.param("User-agent: *\nDisallow: /a?b\nAllow: /a*bc", "/a?bc", True, id="length is as written"),
        pytest.param("User-agent: *\nDisallow: /*?", "/a%3Fb", True, id="an escaped ? is no query"),
        pytest.param(f"User-agent: *\n#{'x' * MAX_BYTES}\nDisallow: /", "/a", True, id="500 KiB is the end"),
    ],
)  # fmt: skip
def test_where_protego_differs_from_google_we_follow_google(rules, path, ours):
    theirs = Protego.parse(rules).can_fetch(f"https://example.com{path}", "superspider")
    assert (allowed(rules, path), theirs) == (ours, not ours)
