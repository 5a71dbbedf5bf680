"""Against simulated servers, in simulated time, and once against a real one."""

from heapq import heappop, heappush
from statistics import fmean

import pytest

from superspider.crawler.download.auto_pace import AutoPace
from tests.crawler.download.limited import Refusing


def simulate(answer, requests=3000):
    """`answer` gives the seconds that a request sent at some time takes, or None to refuse it."""
    pace, now, flying, latencies = AutoPace(10, 64, 0), 0.0, [], []
    for _ in range(requests):
        due = now + 1 / pace.rate
        while flying and (flying[0][0] <= due or len(flying) >= pace.connections):
            now, sent = heappop(flying)
            pace.answered(sent, now - sent, now, is_page=True)
        if now < due:
            pace.held_back()
        now = max(now, due)
        if (seconds := answer(now)) is None:
            pace.refused(now, now)
        else:
            latencies.append(seconds)
            heappush(flying, (now + seconds, now))
    return len(latencies) / now, latencies


@pytest.mark.parametrize(("workers", "seconds"), [(1, 0.04), (2, 0.5), (4, 0.02), (20, 0.3)])
def test_a_server_that_queues_is_kept_busy_and_quick(workers, seconds):
    free_at = [0.0] * workers

    def answer(now):
        heappush(free_at, done := max(heappop(free_at), now) + seconds)
        return done - now

    rate, latencies = simulate(answer)
    assert rate > 0.7 * workers / seconds
    assert fmean(latencies) < 1.5 * seconds


@pytest.mark.parametrize(("capacity", "burst"), [(3, 5), (30, 30), (100, 5), (100, 100)])
def test_a_rate_limit_is_found_and_seldom_met(capacity, burst):
    tokens, then = burst, 0.0

    def answer(now):
        nonlocal tokens, then
        tokens, then = min(tokens + (now - then) * capacity, burst), now
        if tokens < 1:
            return None
        tokens -= 1
        return 0.05

    rate, latencies = simulate(answer)
    assert rate > 0.7 * capacity
    assert len(latencies) > 2970


def test_a_section_that_is_slower_at_any_pace_is_no_lasting_strain():
    rate, _ = simulate(lambda now: 0.02 if now < 3 else 0.3)
    assert rate > 50


def test_it_goes_past_the_usual_rate_and_loses_no_page_to_a_429(serve, crawler):
    site = Refusing(150, 20, 2, 0.01)
    done = crawler.crawl(serve(site), "--rate", "Auto")
    assert {done[f"/{n}"]["status_code"] for n in range(150)} == {200}
    assert site.refused < 10
