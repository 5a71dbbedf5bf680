"""Fetch one site's robots.txt the way a crawl would."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from superspider.finish.opening import open_crawl
from superspider.model.errors import InputError, SuperSpiderError
from superspider.model.robots.file import RobotsFile, RobotsState
from superspider.model.urls.address import origin_of, path_of, typed
from superspider.workflows.implied import implied_command
from superspider.workflows.run import run_job


def fetch_robots(site: str, given: Mapping[str, Any]) -> RobotsFile:
    url = typed(site) if implied_command(site) == "crawl" and not Path(site).is_dir() else None
    if url is None:
        raise InputError(f"'{site.rpartition('@')[2]}' is not a file or a URL.")
    address, login = url
    origin = origin_of(address)
    if path_of(address) not in ("/", "/robots.txt"):
        raise InputError(f"A site's rules are at {origin}/robots.txt. Save any other as a file.")
    with TemporaryDirectory() as folder:
        settings = {
            "auth": login,
            **given,
            "output": folder,
            "save_crawl": True,
            "max_redirects": 0,
        }
        run_job("page", [f"{origin}/robots.txt"], settings, lambda _: None)
        with open_crawl(folder) as crawl:
            robots = crawl.robots_txt(origin)
    if robots is None or robots.state in (RobotsState.HOST_DOWN, RobotsState.NOT_READ):
        cause = robots.problem if robots else "the request was not made"
        raise SuperSpiderError(f"Cannot read {origin}/robots.txt: {cause}.")
    return robots
