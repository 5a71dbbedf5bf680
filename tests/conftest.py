import os
from contextlib import ExitStack
from inspect import signature

import pytest
from hypothesis import settings

from tests.in_process import InProcess, assembled, hand_back_the_reactor, one_parser
from tests.running import Crawler, required
from tests.serving import Server

settings.register_profile("quick", derandomize=True, max_examples=150, deadline=None, database=None)
settings.load_profile("quick")
_OURS = ("SUPERSPIDER_", "TYPESAFE_", "GOOGLE_", "PAGESPEED_", "OPENAI_", "ANTHROPIC_", "GEMINI_")
for variable in [name for name in os.environ if name.startswith(_OURS)]:
    del os.environ[variable]


def _servers():
    with ExitStack() as stack:
        yield lambda routes, **options: stack.enter_context(Server(routes, **options))


serve = pytest.fixture(_servers, name="serve")
serve_module = pytest.fixture(_servers, name="serve_module", scope="module")


def _crawler(request, home):
    """In a test that is marked `in_process`, `crawl` and `resume` start no program."""
    return (InProcess if request.node.get_closest_marker("in_process") else Crawler)(home)


@pytest.fixture
def crawler(request, tmp_path):
    return _crawler(request, tmp_path)


@pytest.fixture(scope="module")
def module_crawler(request, tmp_path_factory):
    return _crawler(request, tmp_path_factory.mktemp("crawls"))


@pytest.fixture
def assemble(tmp_path):
    """Gives a crawler, from which `Component.from_crawler` builds one component."""
    with ExitStack() as stack, one_parser():

        def make(**given):
            crawler = assembled(tmp_path / "crawl", **given)
            stack.callback(crawler.spider.assembly.file.close)
            return crawler

        yield make


@pytest.fixture(autouse=True, scope="session")
def _reactor_can_stop(twisted_greenlet):
    yield
    hand_back_the_reactor()


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = required("chromium", "chromium-browser", "google-chrome")
    # Its own background requests go nowhere.
    only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[only_loopback])


def pytest_make_parametrize_id(val):
    """Bytes make unreadable ids, and those of a gzip file differ from worker to worker."""
    return "bytes" if isinstance(val, bytes) else None


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    """pytest-twisted would call every test inside the reactor, where Playwright cannot run."""
    test = pyfuncitem.obj
    test(**{name: pyfuncitem.funcargs[name] for name in signature(test).parameters})
    return True
