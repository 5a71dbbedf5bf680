import json
import shutil
import tarfile
from pathlib import Path

import pytest

from superspider.store.added_facts import MADE_EARLIER
from tests.upgrades import site

RELEASES = Path(__file__).with_name("releases")


class Stored:
    """What one release left in a folder, with the site answering as it did then."""

    def __init__(self, crawler, proxy):
        self.crawler, self.proxy, self.home = crawler, proxy, crawler.home
        self.reach = ("--proxy", proxy.origin)

    def as_released(self, crawl, report):
        return json.loads((self.home / "as released" / crawl / f"{report}.json").read_bytes())

    def run(self, *words, folder=None, **options):
        folder = folder and self.home / folder
        return self.crawler.run(*words, folder=folder, origin=site.ORIGIN, **options)

    def export(self, crawl, **options):
        folder = self.crawler.new_folder()
        wanted = ("--save-all-reports", "--format", "json", "--output", folder)
        return self.run("export", "--load-crawl", crawl, *wanted, folder=folder, **options)


def assert_kept(now, then, *, but=()):
    """The same rows in the same order. There may be new keys, which are said to be not measured."""
    now = [
        row | {"not_measured": [line for line in row["not_measured"] if MADE_EARLIER not in line]}
        if isinstance(row.get("not_measured"), list)
        else row
        for row in now
    ]
    if then and then[0].keys() == {
        "address",
        "status_code",
        "not_measured",
    }:  # Only URLs with gaps.
        now = [row for row in now if row["not_measured"]]
    keys = [key for key in (then[0] if then else ()) if key not in but]
    assert [{key: row[key] for key in keys} for row in now] == [
        {key: row[key] for key in keys} for row in then
    ]


@pytest.fixture(
    scope="session", params=sorted(RELEASES.glob("*.tar.xz")), ids=lambda path: path.name[:-7]
)
def release(request, tmp_path_factory):
    with tarfile.open(request.param) as files:
        # Debian 12's Python 3.11.2 has no filters.
        files.extraction_filter = getattr(tarfile, "data_filter", None)
        files.extractall(folder := tmp_path_factory.mktemp("release"))
    return folder


@pytest.fixture
def stored(release, crawler, serve):
    shutil.copytree(release, crawler.home, dirs_exist_ok=True)
    (crawler.home / "as released").symlink_to(release)
    return Stored(crawler, serve(site.routes()))
