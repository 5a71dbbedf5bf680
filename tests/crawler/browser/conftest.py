import pytest

from tests.running import required


@pytest.fixture(autouse=True, scope="session")
def chromium():
    return required("chromium", "chromium-browser", "google-chrome")
