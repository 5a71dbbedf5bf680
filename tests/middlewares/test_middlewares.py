"""Each downloader middleware by itself, with no network."""

from time import monotonic

import pytest
from scrapy.http import Response

from superspider.crawler.items import NoResponse, Purpose, Skipped, new_visit
from superspider.middlewares.headers import HeadersMiddleware
from superspider.middlewares.retry import RetryMiddleware
from superspider.middlewares.robots import RobotsMiddleware
from superspider.model.facts.crawl import Cut, Failure, Fetch
from superspider.model.robots.file import RobotsFile, RobotsState
from tests.in_process import in_reactor

SITE, OTHER = "http://127.0.0.1:9", "http://127.0.0.2:9"


def visit_to(crawler, address, purpose=Purpose.URL):
    return new_visit(crawler.spider.assembly.frontier, address, purpose)


def answer(middleware, visit, fetch):
    """Whether the middleware asks for it again."""
    visit.response, request = fetch, visit.request()
    if fetch.status_code is None:
        return middleware.process_exception(request, NoResponse()) is request
    return (
        middleware.process_response(request, Response(visit.address, fetch.status_code)) is request
    )


@pytest.mark.parametrize(
    ("address", "fetch", "tries"),
    [
        (SITE, Fetch(500, ""), 3),
        (SITE, Fetch(408, ""), 3),
        (SITE, Fetch(200, "", cut=Cut.BROKEN_OFF), 3),
        (SITE, Fetch(None, "No answer", Failure.TIMEOUT), 3),
        (OTHER, Fetch(500, ""), 2),
        (SITE, Fetch(404, ""), 1),
        (SITE, Fetch(None, "The TLS certificate was refused", Failure.TLS), 1),
        (SITE, Fetch(429, "", headers=(("retry-after", "3600"),)), 1),
        (OTHER, Fetch(429, "", headers=(("retry-after", "11"),)), 1),
    ],
)
def test_only_what_may_pass_is_tried_again(assemble, address, fetch, tries):
    retry = RetryMiddleware.from_crawler(crawler := assemble())
    visit = visit_to(crawler, f"{address}/a")
    assert [answer(retry, visit, fetch) for _ in range(tries)] == [True] * (tries - 1) + [False]
    assert visit.response.attempts == tries


def test_a_recovery_keeps_the_first_answer(assemble):
    retry = RetryMiddleware.from_crawler(crawler := assemble())
    visit = visit_to(crawler, f"{SITE}/a")
    assert [answer(retry, visit, Fetch(status, "")) for status in (502, 200)] == [True, False]
    assert (visit.response.first_status, visit.response.recovered) == ("502", True)


def test_retry_after_holds_back_the_whole_server(assemble):
    retry = RetryMiddleware.from_crawler(crawler := assemble())
    answer(retry, visit_to(crawler, f"{SITE}/a"), Fetch(503, "", headers=(("retry-after", "60"),)))
    throttles = crawler.spider.assembly.throttles
    waits = [
        throttles.of(visit_to(crawler, f"{o}/b")).paused_until - monotonic() for o in (SITE, OTHER)
    ]
    assert [wait > 50 for wait in waits] == [True, False]


def sent(crawler, visit):
    HeadersMiddleware.from_crawler(crawler).process_request(request := visit.request())
    return dict(crawler.spider.assembly.sender.outgoing(request, visit, visit.address).headers)


def set_cookie(crawler, visit, line):
    visit.set_cookies = [line]
    crawler.spider.assembly.cookies.keep(visit, visit.address)


def test_a_secret_header_goes_to_the_site_alone(assemble):
    crawler = assemble(header=["X-Key: 1", "Accept-Language: de"], auth="me:x")
    own, other = (sent(crawler, visit_to(crawler, f"{origin}/")) for origin in (SITE, OTHER))
    assert own.keys() - other.keys() == {"X-Key", "Authorization"}
    assert other["Accept-Language"] == "de"


def test_a_cookie_follows_its_redirect_chain_and_no_other_request(assemble):
    crawler = assemble()
    first, hop, away, unrelated = (
        visit_to(crawler, a) for a in (f"{SITE}/a", f"{SITE}/b", f"{OTHER}/", f"{SITE}/c")
    )
    set_cookie(crawler, first, "a=1; Path=/")
    hop.cookies = away.cookies = first.cookies
    assert [sent(crawler, v).get("Cookie") for v in (hop, away, unrelated)] == ["a=1", None, None]


def test_with_a_login_a_renewed_cookie_replaces_the_given_one(assemble):
    first = visit_to(crawler := assemble(cookie="id=old"), f"{SITE}/a")
    assert sent(crawler, first)["Cookie"] == "id=old"
    set_cookie(crawler, first, "id=new; Path=/")
    assert sent(crawler, visit_to(crawler, f"{SITE}/b"))["Cookie"] == "id=new"
    assert first.cookies is None  # It would be stored with the queue.


def verdict(crawler, robots, path):
    crawler.spider.assembly.frontier.site_files.save_robots(robots)
    visit, middleware = (
        visit_to(crawler, robots.origin + path),
        RobotsMiddleware.from_crawler(crawler),
    )
    try:
        in_reactor(lambda: middleware.process_request(visit.request()))
    except Skipped as skipped:
        return skipped.skip
    return crawler.spider.assembly.throttles.of(visit).crawl_delay


@pytest.mark.parametrize(
    ("origin", "rules", "settings", "expected"),
    [
        (SITE, "User-agent: *\nDisallow: /a", {}, "robots_blocked"),
        (SITE, "User-agent: superspider\nDisallow: /a", {}, "robots_blocked_for_us"),
        (SITE, "User-agent: *\nDisallow: /a", {"ignore_robots": True}, 0),
        (OTHER, "User-agent: *\nDisallow: /a", {"ignore_robots": True}, "robots_blocked"),
        (SITE, "User-agent: *\nCrawl-delay: 30", {}, 30),
        (OTHER, "User-agent: *\nCrawl-delay: 30", {}, "asked_to_wait"),
        (OTHER, "", {"no_external": True}, "external"),
    ],
)
def test_robots_txt_skips_a_request_or_sets_its_delay(assemble, origin, rules, settings, expected):
    robots = RobotsFile(origin, RobotsState.FOUND, 200, body=rules.encode())
    assert verdict(assemble(**settings), robots, "/a") == expected
