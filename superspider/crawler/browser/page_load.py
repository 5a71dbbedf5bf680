"""One page's time in a tab: its requests, its console, and whatever cuts it short."""

import asyncio
from base64 import b64decode, b64encode
from collections import Counter
from contextlib import suppress
from typing import Any

from playwright.async_api import CDPSession, ConsoleMessage
from playwright.async_api import Error as BrowserError

from superspider.crawler.browser.measurements import BEACON, NO_TIME
from superspider.crawler.browser.network import Answer, Asked, Network
from superspider.crawler.browser.waiting import Waiting
from superspider.model.facts.browser import Console, Load, Message
from superspider.model.urls.address import absolute

_MOST_REQUESTS = 1000
_ONLY_SEEN = ("Image", "Media", "Font")
_KEPT_MESSAGES = 30
_LEVELS = {"error": "error", "assert": "error", "warning": "warning"}
_ISSUES = {"DeprecationIssue": "deprecationIssueDetails", "CookieIssue": "cookieIssueDetails"}


class RenderFailed(Exception):
    pass


class Crashed(RenderFailed):
    """The tab or the browser died, which need not be this page's doing."""


class Redirected(Exception):
    """By a script, to the address that it carries."""


class PageLoad:
    def __init__(
        self,
        network: Network,
        address: str,
        document: Answer,
        *,
        as_phone: bool,
        is_surveyed: bool,
        replays: "PageLoad | None" = None,
    ) -> None:
        """`replays` is an earlier load, whose answers this one gets again with no request."""
        self.waiting = Waiting()
        self.is_in_doubt = False
        self.is_stretched = False
        self.answers: dict[tuple[str, str, bytes | None], Answer] = {}
        self._replayed = replays.answers if replays else {}
        self._open: dict[object, Load] = {}
        self.is_surveyed = is_surveyed
        self.address = address
        self.loads: list[Load] = []
        self.cut_short: asyncio.Future[Exception] = asyncio.get_running_loop().create_future()
        self._network = network
        self._document: Answer | None = document
        self._as_phone = as_phone
        self._asked = 0
        self._awaited = 0
        self._messages: dict[Message, None] = {}
        self._counts: Counter[str] = Counter()

    @property
    def awaits_data(self) -> bool:
        return self._awaited > 0

    def end(self, cause: Exception) -> None:
        if not self.cut_short.done():
            self.cut_short.set_result(cause)

    async def serve(self, devtools: CDPSession, event: dict[str, Any], *, is_top: bool) -> None:
        """Answer one paused request. A redirect's next hop is paused in its turn."""
        if self.is_stretched and event["resourceType"] in _ONLY_SEEN:
            return  # They add no text or link, and are no part of what a visitor first loads.
        request, named = event["request"], {"requestId": event["requestId"]}
        answer = await self._answer(request, event["resourceType"], is_top=is_top)
        with suppress(BrowserError):  # The page has moved on.
            if answer and answer.load.problem == BEACON:
                await devtools.send("Fetch.fulfillRequest", named | _accepted(request["headers"]))
            elif answer and answer.load.status_code:
                await devtools.send("Fetch.fulfillRequest", named | _fulfilment(answer))
            else:
                await devtools.send("Fetch.failRequest", named | {"errorReason": "Aborted"})

    async def _answer(self, request: dict[str, Any], type: str, *, is_top: bool) -> Answer | None:
        address = absolute(request["url"])
        if type == "Document" and is_top:
            document, self._document = self._document, None
            if (
                document is None
                and address not in (None, self.address)
                and request["method"] == "GET"
            ):
                self.end(Redirected(address))
            return document
        self._asked += 1
        # The tab's icon is asked for by the browser, when it sees fit.
        is_icon = type == "Other" and request["headers"].get("Accept", "").startswith("image/")
        if address is None or is_icon or self._asked > _MOST_REQUESTS:
            return None
        parts = request.get("postDataEntries", ())
        body = b"".join(b64decode(part.get("bytes", "")) for part in parts) or None
        method, headers = request["method"], request["headers"]
        asked = Asked(address, type, method, headers, body, self._as_phone, self.waiting)
        matters = type in ("Script", "XHR", "Fetch")
        self._awaited += matters
        shown = self._network.masks.hide_text(address)[:2000]
        self._open[id(asked)] = Load(shown, type.lower(), None, None, None, NO_TIME, True, True)
        try:
            answer = await self._replay(asked) or await self._network.answer(asked)
        finally:
            self._awaited -= matters
            del self._open[id(asked)]
        self.answers[method, address, body] = answer
        self.is_in_doubt |= answer.is_in_doubt
        self.loads.append(answer.load._replace(address=shown))
        return answer

    async def _replay(self, asked: Asked) -> Answer | None:
        """After as long as it first took. A query that holds the time may differ."""
        path = asked.address.partition("?")[0]
        alike = (
            a
            for (m, url, _), a in self._replayed.items()
            if (m, url.partition("?")[0]) == (asked.method, path)
        )
        answer = self._replayed.get((asked.method, asked.address, asked.body)) or next(alike, None)
        if answer:
            await asyncio.sleep((answer.load.ms or 0) / 1000)
        return answer

    def give_up_waiting(self) -> None:
        """What is still unanswered was kept from the page by us."""
        self.loads += self._open.values()

    def logged(self, message: ConsoleMessage) -> None:
        if (
            message.text.startswith("Failed to load resource")
            or "WebSocket connection" in message.text
        ):
            return  # The loads tell of the first. The second is our doing.
        # What the browser says itself has no arguments.
        level = _LEVELS.get(message.type, "info") if message.args else "browser"
        place = message.location
        if level != "browser" or message.type in _LEVELS:
            self.note(level, message.text, place["url"], place["lineNumber"] + 1)

    def threw(self, error: BrowserError) -> None:
        self.note("error", f"{error.name or 'Uncaught'}: {error.message}")

    def reported(self, event: dict[str, Any]) -> None:
        if key := _ISSUES.get(event["issue"]["code"]):
            details = event["issue"]["details"][key]
            reasons = details.get("cookieExclusionReasons") or details.get("cookieWarningReasons")
            about = details.get("type") or f"{details.get('cookie', {}).get('name')} {reasons}"
            self.note("browser", f"{event['issue']['code'].removesuffix('Issue')}: {about}")

    def note(self, level: str, text: str, script: str = "", line: int | None = None) -> None:
        self._counts[level] += 1
        self._counts["mixed"] += level == "browser" and text.startswith("Mixed Content")
        if self._counts[level] <= _KEPT_MESSAGES:
            text, script = map(self._network.masks.hide_text, (text, script))
            clean = text[:500].encode(errors="replace").decode()
            self._messages[Message(level, clean, script[:500], line if script else None)] = None

    def console(self) -> Console:
        errors, warnings, infos, issues, mixed = (
            self._counts[key] for key in ("error", "warning", "info", "browser", "mixed")
        )
        return Console(errors, warnings, infos, issues, mixed, tuple(self._messages))


def _fulfilment(answer: Answer) -> dict[str, Any]:
    lines = "\0".join(f"{name}: {value}" for name, value in answer.headers if value.isprintable())
    return {
        "responseCode": answer.load.status_code,
        "responsePhrase": "-",  # It refuses a status that it has no phrase for.
        "binaryResponseHeaders": b64encode(lines.encode()).decode(),
        "body": b64encode(answer.body).decode(),
    }


def _accepted(headers: dict[str, str]) -> dict[str, Any]:
    """A beacon that failed would make its script log an error."""
    allowed = {
        "Access-Control-Allow-Origin": headers.get("Origin", "*"),
        "Access-Control-Allow-Credentials": "true",
        "Access-Control-Allow-Headers": headers.get("Access-Control-Request-Headers", "*"),
    }
    return {
        "responseCode": 204,
        "responseHeaders": [{"name": n, "value": v} for n, v in allowed.items()],
    }
