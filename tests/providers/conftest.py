import shutil

import pytest

from tests.providers.fakes import Services
from tests.providers.site import ROUTES


@pytest.fixture(scope="module")
def server(serve_module):
    return serve_module(ROUTES)


@pytest.fixture(scope="module")
def plain(module_crawler, server):
    """A crawl with no provider."""
    return module_crawler.crawl(server)


@pytest.fixture
def stored(plain, crawler):
    folder = crawler.new_folder()
    folder.mkdir()
    shutil.copy(plain.folder / "crawl.db", folder)
    return folder


@pytest.fixture
def services(server, monkeypatch):
    with Services(server.origin) as running:
        for name, value in running.environment.items():
            monkeypatch.setenv(name, value)
        yield running
