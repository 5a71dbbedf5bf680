"""What was downloaded and is not yet stored. While it is large, no new request starts."""

from scrapy import signals
from scrapy.http import Response
from scrapy.signalmanager import SignalManager

_MOST_BYTES = 5_000_000


class Backlog:
    def __init__(self, manager: SignalManager) -> None:
        self.awaiting_render = 0
        """Pages."""
        self._body_bytes = 0
        for signal in (signals.item_scraped, signals.item_dropped, signals.item_error):
            manager.connect(self._remove, signal)

    @property
    def is_full(self) -> bool:
        return self._body_bytes >= _MOST_BYTES

    def add(self, response: Response) -> None:
        """Until its item leaves the pipelines."""
        self._body_bytes += len(response.body)

    def _remove(self, response: object) -> None:
        if isinstance(response, Response):
            self._body_bytes -= len(response.body)
