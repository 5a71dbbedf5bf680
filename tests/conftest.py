import os
from contextlib import ExitStack

import pytest
from hypothesis import settings

from tests.running import Crawler
from tests.serving import Server

settings.register_profile("quick", derandomize=True, max_examples=150, deadline=None, database=None)
settings.load_profile("quick")
for variable in [name for name in os.environ if name.startswith("SUPERSPIDER_")]:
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


def pytest_make_parametrize_id(val):
    """Bytes make unreadable ids, and those of a gzip file differ from worker to worker."""
    return "bytes" if isinstance(val, bytes) else None
