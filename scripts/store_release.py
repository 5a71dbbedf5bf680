"""Keep a release's crawl files, watch and public names, for tests/upgrades to open ever after.

usage: python -m scripts.store_release CHECKOUT NAME

CHECKOUT is a checkout of the release, in which ./skl has run. It needs Chromium.
"""

import json
import os
import signal
import sqlite3
import subprocess
import sys
import tarfile
import threading
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.running import ROOT, wait_until
from tests.serving import Server, page
from tests.upgrades import site
from tests.upgrades.names import documented_names

RELEASES = ROOT / "tests" / "upgrades" / "releases"
_REPORTS = ("--format", "json", "--save-all-reports")
_CUSTOM = (
    *("--store-html", "--mute", "h2_missing /about It is short"),
    *("--custom-extractors", '[{"name": "heading", "expression": "h1"}]'),
    *("--search-console-file", "Pages.csv"),
    *("--segments", '[{"name": "Teas", "pattern": "/teas/"}]'),
)
_NAMES_IN_CODE = """
import json, superspider, superspider.cli
print(json.dumps({"commands": sorted(superspider.cli.COMMANDS), "exports": superspider.__all__}))
"""


class Release:
    def __init__(self, checkout: Path, home: Path, proxy: Server) -> None:
        self.python = checkout / ".venv" / "bin" / "python"
        self._home, self._proxy = home, proxy

    def start(self, *words: str) -> subprocess.Popen[bytes]:
        environment = {**os.environ, "SUPERSPIDER_PROXY": self._proxy.origin}
        command = [self.python, "-m", "superspider", *words]
        return subprocess.Popen(command, cwd=self._home, env=environment)

    def run(self, *words: str) -> None:
        if code := self.start(*words).wait():
            sys.exit(f"{words[0]} ended with {code}.")

    def crawl_words(self, name: str) -> tuple[str, ...]:
        return "--output", name, "--credentials-from-env", "--quiet", *_REPORTS

    def cut_short(self, name: str, how: signal.Signals) -> None:
        """Send the signal while the last pages are not answering."""
        released, routes = threading.Event(), self._proxy.routes
        silent = {site.ORIGIN + path: lambda _: released.wait() and None for path in site.TEAS[2:]}
        self._proxy.routes = {**routes, **silent}
        process = self.start("crawl", site.ORIGIN, *self.crawl_words(name))
        wait_until(lambda: _fetched(self._home / name / "crawl.db") >= 10)
        process.send_signal(how)
        process.wait()
        released.set()
        self._proxy.routes = routes

    def watch(self) -> None:
        """Two runs with a change between them, and a webhook that has not yet taken the events."""
        hook = ("--webhook", "http://127.0.0.1:9/hook")
        self.run("watch", "add", site.ORIGIN, "--name", "teas", "--credentials-from-env", *hook)
        self._proxy.routes[f"{site.ORIGIN}/about"] = page(title="About us")
        self.run("watch", "run", "teas")
        self._proxy.routes = site.routes()
        self.run("watch", "run", "teas")


def _fetched(path: Path) -> int:
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as db:
            return int(db.execute("SELECT count(*) FROM response").fetchone()[0])
    except sqlite3.Error:
        return 0


def _anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def main(checkout: Path, name: str) -> None:
    with TemporaryDirectory() as folder, Server(site.routes()) as proxy:
        home = Path(folder)
        release = Release(checkout, home, proxy)
        (home / "Pages.csv").write_text(site.SEARCH_EXPORT, encoding="utf-8")
        release.run("crawl", site.ORIGIN, *release.crawl_words("finished"), *_CUSTOM)
        browser = ("--render", "--accessibility", "--store-html")
        release.run("crawl", site.ORIGIN, *release.crawl_words("rendered"), *browser)
        (home / "map.csv").write_text(site.MAP, encoding="utf-8")
        release.run("redirects", "map.csv", *release.crawl_words("redirect_map"))
        release.cut_short("interrupted", signal.SIGINT)
        release.cut_short("killed", signal.SIGKILL)
        release.watch()
        RELEASES.mkdir(exist_ok=True)
        with tarfile.open(RELEASES / f"{name}.tar.xz", "w:xz") as archive:
            archive.add(home, ".", filter=_anonymous)
        in_code = json.loads(
            subprocess.check_output([release.python, "-c", _NAMES_IN_CODE], cwd=home)
        )
    names = {**in_code, **documented_names(checkout / "docs")}
    text = json.dumps(names, indent=0)
    (RELEASES / f"{name}.names.json").write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2])
