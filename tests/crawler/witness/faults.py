"""A site that shuts the crawler out, in each of the ways that real ones do."""

import threading
from itertools import count

from tests.serving import Reply, page, redirect

_ids = count(1000)
FAULTS = {
    "outage": lambda _: Reply("Bad gateway", 502),
    "silence": lambda _: lambda handler: setattr(handler, "close_connection", True),
    "ban": lambda _: Reply("Forbidden", 403),
    "ban as 404": lambda _: Reply("Not found", 404),
    "ban as 418": lambda _: Reply("No", 418),
    "ban as a redirect": lambda target: redirect(f"/sorry?from={target}", 302),
    "rate limit": lambda _: Reply("Slow down", 429, headers=[("Retry-After", "0")]),
    "challenge": lambda _: page(title="Just a moment..."),
    "stand-in": lambda target: page("/status", title="Tea Ltd", body=f"Not {target}: {next(_ids)}"),
}


def tree(size):
    """With faults of its own, which must be reported whatever else happens."""

    def node(n):
        children = (f"/s{c % 4}/{c}" for c in range(6 * n + 1, min(6 * n + 7, size)))
        return page("/", *children, title=f"Page {n}", body=f"<h1>Number {n}</h1>")

    closed = [f"/closed/{n}" for n in range(12)]
    return {
        **{f"/s{n % 4}/{n}": node(n) for n in range(1, size)},
        "/": page("/s1/1", "/s2/2", "/s3/3", "/s0/4", "/s1/5", "/s2/6", "/more", title="Home"),
        "/more": page("/gone", "/old", "/crashes", *closed, title="More"),
        "/old": redirect("/s1/1"),
        "/crashes": Reply("Oops", 500),
        **dict.fromkeys(closed, Reply("Members only", 403)),
    }


class Fickle:
    def __init__(self, routes):
        self._routes, self._lock = routes, threading.Lock()
        self.plan()

    def plan(self, after=None, fault=None, *, returns=False):
        """Fail after that many requests. If it `returns`, only until it has been asked gently."""
        with self._lock:
            self._after, self._fault, self._returns = after, FAULTS.get(fault), returns
            self.requests = self.refused = self._witnesses = 0
            self._worked = set()

    def __call__(self, target):
        with self._lock:
            self.requests += 1
            is_down = self._fault and self.requests > self._after
            if not is_down or (self._returns and self._witnesses >= 4):
                reply = self._routes.get(target)
                self._worked |= {target} if reply and reply.status == 200 else set()
                return reply
            self.refused += 1
            self._witnesses += target in self._worked
            return self._fault(target)
