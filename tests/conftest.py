import os
from contextlib import ExitStack

import pytest
from hypothesis import settings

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


@pytest.fixture
def crawler(tmp_path):
    return Crawler(tmp_path)


@pytest.fixture(scope="module")
def module_crawler(tmp_path_factory):
    return Crawler(tmp_path_factory.mktemp("crawls"))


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
