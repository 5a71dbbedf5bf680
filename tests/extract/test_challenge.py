import pytest

from superspider.extract.challenge import bot_challenge
from superspider.model.facts.crawl import Fetch

IMPERVA = '<script src="/_Incapsula_Resource?SWJIYLWA=1a"></script>'
PROSE = "<p>" + "tea leaves " * 60


@pytest.mark.parametrize(
    ("body", "vendor"),
    [
        (f'<html><head><meta name="robots" content="noindex,nofollow">{IMPERVA}<body>', "Imperva"),
        ('<iframe src="/_Incapsula_Resource?CWUDNSAI=9">Incapsula incident ID: 1</iframe>', "Imperva"),
        ("<title>One moment, please...</title><h1>Please wait while your request is being verified...", "Imunify360"),
        ('<title>Client Challenge</title><link href="/_fs-ch-1T/assets/styles.css">', "Fastly"),
        (f"<title>Teas</title>{IMPERVA}{PROSE}", None),
        (f'<title>Shop</title>{IMPERVA}<div id="app"></div>', None),
        (f'{IMPERVA}<script src="/app.js"></script><div id="app"></div>', None),
        (f'<title>Client Challenge</title><script src="/_fs-ch-1T/a.js"></script>{PROSE}', None),
        ("<title>One moment, please...</title><p>A poem", None),
    ],
)  # fmt: skip
def test_a_firewalls_page_that_answers_200(body, vendor):
    assert bot_challenge(Fetch(200, "OK", kind="html"), body.encode()) == vendor
