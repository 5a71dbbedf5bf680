"""One pace for all the processes of a crawl."""

from superspider.crawler.cluster.redis_state import RedisState
from superspider.crawler.download.throttle import Throttles
from superspider.crawler.items import Visit


class RedisPace:
    def __init__(self, state: RedisState, throttles: Throttles) -> None:
        self.intervals: dict[str, float] = {}
        self._state, self._throttles = state, throttles

    async def take_turn(self, visit: Visit) -> None:
        interval = self.intervals.get(visit.lane, self._throttles.of(visit).interval)
        await self._state.take_turn(visit.lane, interval)
