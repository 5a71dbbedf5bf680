"""A tab with a context of its own. It is emptied between pages, and replaced after a mishap."""

import asyncio
import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from time import monotonic
from typing import Any

from playwright.async_api import CDPSession, Dialog, Page
from playwright.async_api import Error as BrowserError
from scrapy import Request
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler
from scrapy_playwright.page import PageMethod

from superspider.crawler.browser.launch import measuring_script
from superspider.crawler.browser.page_load import Crashed, PageLoad, RenderFailed
from superspider.inputs.config.model import Config
from superspider.model.urls.address import origin_of

_WORLD = "superspider"
_PAGES_A_TAB = 40
_LONGEST_EXTRA_WAIT = 5.0
_LONGEST_PACED_WAIT = 60.0
"""A page that polls would otherwise wait for its turns for ever."""
_DEAD = re.compile(r"crashed|has been closed|Target closed|Connection closed")
_TALLEST_WINDOW = 16_000
_numbers = count()


@dataclass(frozen=True)
class Device:
    name: str
    width: int
    height: int
    user_agent: str

    @property
    def is_phone(self) -> bool:
        return self.name == "mobile"


@dataclass
class Visited:
    seen: dict[str, Any] = field(default_factory=dict)
    screenshot: bytes | None = None


class Tab:
    def __init__(
        self,
        handler: ScrapyPlaywrightDownloadHandler,
        device: Device,
        config: Config,
        axe: str | None,
        saved: dict[str, dict[str, str]],
    ) -> None:
        """`saved` is the local storage of a login, by origin."""
        self._handler, self._device, self._config = handler, device, config
        self._axe = None if device.is_phone else axe
        self._saved = saved
        self._name = f"tab {next(_numbers)}"
        self._page: Page | None = None
        self._devtools: CDPSession
        self._top = ""
        self._page_load: PageLoad | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        self._pages = 0

    @property
    def is_worn(self) -> bool:
        return self._pages >= _PAGES_A_TAB

    async def visit(self, page_load: PageLoad) -> Visited:
        """Raises RenderFailed or Redirected. The tab must then be closed."""
        self._page_load, visited = page_load, Visited()
        self._pages += 1
        size = {"width": self._device.width, "height": self._device.height}
        meta = {
            "playwright": True,
            "playwright_include_page": True,
            "playwright_page": self._page,
            "playwright_context": self._name,
            "playwright_context_kwargs": {
                "viewport": size,
                "screen": size,
                "user_agent": self._device.user_agent,
                "is_mobile": self._device.is_phone,
                "has_touch": self._device.is_phone,
                "service_workers": "block",
                "accept_downloads": False,
            },
            "playwright_page_init_callback": self._prepare,
            "playwright_page_goto_kwargs": {"timeout": 0},
            "playwright_page_methods": [PageMethod(self._measure, page_load, visited)],
        }
        request = Request(page_load.address, meta={**meta, "verbatim_url": True})
        work = asyncio.create_task(self._handler.download_request(request))
        try:
            waits: list[asyncio.Future[Any]] = [work, page_load.cut_short]
            clock = page_load.waiting.clock
            deadline = clock() + self._config.render_timeout
            while (left := deadline - clock()) > 0 and not any(each.done() for each in waits):
                await asyncio.wait(waits, timeout=max(left, 0.1), return_when="FIRST_COMPLETED")
            if page_load.cut_short.done():
                raise page_load.cut_short.result()
            if work.done():
                work.result()
            elif visited.seen:  # Only our own checks ran out of time, which is not its fault.
                self._pages = _PAGES_A_TAB
            else:
                raise RenderFailed(f"it had not settled after {self._config.render_timeout:g} s")
        except BrowserError as error:
            cause = error.message.partition("\n")[0][:200]
            raise (Crashed if _DEAD.search(cause) else RenderFailed)(cause) from None
        finally:
            self._page_load = None
            for task in self._tasks:  # Or they would go on taking turns from other pages.
                task.cancel()
            work.cancel()
            work.add_done_callback(lambda task: task.cancelled() or task.exception())
        return visited

    async def close(self) -> None:
        if wrapper := self._handler.context_wrappers.get(self._name):
            with suppress(BrowserError, TimeoutError):
                await asyncio.wait_for(wrapper.context.close(), 10)

    async def _prepare(self, page: Page, _: Request) -> None:
        # Playwright's routes never see a redirect's target, so we intercept for ourselves.
        await page.unroute_all()
        if page is self._page:
            await self._devtools.send("Emulation.setScriptExecutionDisabled", {"value": False})
            return
        self._page, self._devtools = page, await page.context.new_cdp_session(page)
        send = self._devtools.send
        self._top = (await send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        self._devtools.on("Fetch.requestPaused", self._paused)
        self._devtools.on("Audits.issueAdded", self._relay(PageLoad.reported))
        page.on("console", self._relay(PageLoad.logged))
        page.on("pageerror", self._relay(PageLoad.threw))
        page.on("crash", lambda _: self._fail("it crashed the tab", Crashed))
        page.on("close", lambda _: self._fail("the browser closed", Crashed))
        page.on("download", lambda _: self._fail("it started a download"))
        page.on("dialog", self._dismiss)
        page.on("popup", self._shut)
        login = f"Object.assign(localStorage, {json.dumps(self._saved)}[location.origin]);"
        source = measuring_script() + (f"if (window === top) {login}" if self._saved else "")
        await asyncio.gather(
            send("Page.enable"),
            send("Fetch.enable"),
            send("Audits.enable"),
            send("Page.addScriptToEvaluateOnNewDocument", {"source": source, "worldName": _WORLD}),
        )

    async def _measure(self, page: Page, page_load: PageLoad, visited: Visited) -> None:
        await asyncio.sleep(self._config.render_wait / 1000)
        await _wait_for_data(page_load)
        if self._device.is_phone:
            visited.seen = await self._run("superspider.phone()")
        else:
            if page_load.is_surveyed:
                await self._run("superspider.markUnseen()", quietly=True)
            any_image = json.dumps(any(load.type == "image" for load in page_load.loads))
            visited.seen = await self._run(f"superspider.desktop({any_image})")
        if self._config.screenshots:
            area: Any = {"x": 0, "y": 0, "width": self._device.width, "height": _TALLEST_WINDOW}
            whole = self._config.screenshots_full_page
            visited.screenshot = await page.screenshot(
                type="jpeg", quality=70, full_page=whole, clip=area if whole else None, timeout=0
            )
        if not self._device.is_phone:
            await page.keyboard.press("Shift")  # It activates no link and no control.
            visited.seen["inp"] = await self._run("superspider.interaction()")
        if self._axe:
            visited.seen["axe"] = await self._run(
                f"{self._axe}\n;superspider.accessibility()", quietly=True
            )
        visited.seen["html"] = await self._stretched(page, page_load) or visited.seen["html"]
        await self._empty(page_load.address)

    async def _stretched(self, page: Page, page_load: PageLoad) -> str | None:
        """The DOM, if it changes once all of the page is in sight.

        Googlebot does not scroll, but makes its window as tall as the page. This comes last, so
        that everything else is measured in a real window.
        """
        size: Any = {"width": self._device.width, "height": self._device.height}
        height = await self._run("superspider.watchChanges()")
        if height <= self._device.height:
            return None
        page_load.is_stretched = True
        await page.set_viewport_size(size | {"height": min(height, _TALLEST_WINDOW)})
        await self._run("superspider.settle()")
        await _wait_for_data(page_load)
        html: str | None = await self._run("superspider.changedHtml()")
        await page.set_viewport_size(size)
        return html

    async def _empty(self, address: str) -> None:
        """A search engine meets each page with no cookie and no storage, and so do we."""
        self._page_load, send = None, self._devtools.send
        await send("Emulation.setScriptExecutionDisabled", {"value": True})
        origin = {"origin": origin_of(address), "storageTypes": "local_storage,indexeddb"}
        await asyncio.gather(
            self._run("superspider.forget()", quietly=True),
            send("Storage.clearDataForOrigin", origin),
            send("Network.clearBrowserCookies"),
        )

    async def _run(self, expression: str, *, quietly: bool = False) -> Any:
        send = self._devtools.send
        world = await send("Page.createIsolatedWorld", {"frameId": self._top, "worldName": _WORLD})
        options = {
            "contextId": world["executionContextId"],
            "awaitPromise": True,
            "returnByValue": True,
        }
        reply = await send("Runtime.evaluate", {"expression": expression, **options})
        if "exceptionDetails" not in reply:
            return json.loads(reply["result"].get("value", "null"))
        if quietly:
            return None
        cause = reply["result"].get("description", "").partition("\n")[0]
        raise RenderFailed(f"it could not be measured: {cause[:200]}")

    def _relay(self, take: Callable[[PageLoad, Any], None]) -> Callable[[Any], None]:
        return lambda event: take(self._page_load, event) if self._page_load else None

    def _paused(self, event: dict[str, Any]) -> None:
        if self._page_load:
            is_top = event["frameId"] == self._top
            task = asyncio.create_task(self._page_load.serve(self._devtools, event, is_top=is_top))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    def _fail(self, cause: str, kind: type[RenderFailed] = RenderFailed) -> None:
        if self._page_load:
            self._page_load.end(kind(cause))

    async def _dismiss(self, dialog: Dialog) -> None:
        leaves = dialog.type == "beforeunload"
        if not leaves:
            self._fail(f"it opened a dialog ({dialog.type})")
        with suppress(BrowserError):
            await (dialog.accept() if leaves else dialog.dismiss())

    async def _shut(self, popup: Page) -> None:
        with suppress(BrowserError):
            await popup.close()


async def _wait_for_data(page_load: PageLoad) -> None:
    clock = page_load.waiting.clock
    deadline, latest = clock() + _LONGEST_EXTRA_WAIT, monotonic() + _LONGEST_PACED_WAIT
    while page_load.awaits_data and clock() < deadline:
        if monotonic() > latest:
            page_load.give_up_waiting()
            return
        await asyncio.sleep(0.05)
        if not page_load.awaits_data:
            await asyncio.sleep(0.15)  # For the answer to be shown, or the next request made.
