from asyncio import Event

from superspider.crawler.download.throttle import Throttle


def test_the_pace_drops_after_a_429_and_recovers():
    pace = Throttle(5, rate=10, going=Event())
    pace.answered(429, 0)
    assert pace.interval == 0.2
    for _ in range(30):
        pace.answered(200, 0.05)
    assert pace.interval == 0.1


def test_the_pace_drops_while_the_server_is_slow_but_not_for_one_slow_page():
    pace = Throttle(5, rate=10, going=Event())
    for latency in (0.1, 0.1, 20):
        pace.answered(200, latency)
    assert pace.interval == 0.1
    for _ in range(15):
        pace.answered(200, 3)
    assert pace.interval > 1
