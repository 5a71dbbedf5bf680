import pytest

from tests.running import required_browser


@pytest.fixture(autouse=True, scope="session")
def chromium():
    return required_browser()
