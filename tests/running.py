"""Run the real program, and read what it wrote."""

import os
import shutil
import socket
import subprocess
import sys
import time
from functools import cached_property
from pathlib import Path

import pytest
from pydantic_core import from_json, to_json

import superspider
from superspider.inputs.config.browser_files import BROWSERS
from tests.forking import FORKS, Forked

ROOT = Path(__file__).parent.parent
_PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
TIMED = {"first_byte_ms", "response_ms", "fetched_at"}


def untimed(rows):
    return [{key: value for key, value in row.items() if key not in TIMED} for row in rows]


def required(*names):
    """A program's path. A user's machine may lack it, but CI's may not."""
    found = next(filter(None, map(shutil.which, names)), None)
    if found is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not installed")
    return found


def required_browser():
    return required(*BROWSERS)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


class Result:
    def __init__(self, done, folder, origin=""):
        self.code, self.out, self.err = done.returncode, done.stdout, done.stderr
        self.folder, self.origin = folder, origin
        assert "Traceback" not in self.err, self.err

    def report(self, name):
        """From its file, if it was written. Else from the crawl, so that few need be."""
        if (written := self.folder / f"{name}.json").exists():
            return from_json(written.read_bytes())
        with self.open() as crawl:
            return from_json(to_json(list(crawl.report(name))))

    @cached_property
    def rows(self):
        """By path for the crawled origin, else by address."""
        return {self._short(row["address"]): row for row in self.report("urls")}

    def _short(self, address):
        return (
            address.removeprefix(self.origin) if address.startswith(self.origin + "/") else address
        )

    def __getitem__(self, path):
        return self.rows[path]

    @property
    def fetched(self):
        return [path for path, row in self.rows.items() if row["attempts"]]

    def skip(self, path):
        return (self[path]["skip_reason"] or "").partition(":")[0]

    def open(self):
        return superspider.open_crawl(self.folder)

    def outcome(self, path, code):
        with self.open() as crawl:
            return crawl.outcomes(self[path]["address"])[code]


class Crawler:
    def __init__(self, home):
        self.home = home
        self._runs = 0

    def new_folder(self):
        self._runs += 1
        return self.home / f"crawl{self._runs}"

    def command(self, *words):
        return [sys.executable, "-m", "superspider", *map(str, words)]

    def launch(self, *words, env=None, file_size_limit=None):
        """In a session of its own, with its output in pipes."""
        words, env = list(map(str, words)), {**os.environ, **(env or {})}
        if FORKS and not Path(env.get("PYTHONPATH", "/"), "superspider").exists():
            return Forked(words, self.home, env, file_size_limit)
        if file_size_limit:
            pytest.skip("a limit on the size of files is only set on Linux")
        return subprocess.Popen(
            self.command(*words), cwd=self.home, env=env, start_new_session=True, **_PIPES
        )

    def run(self, *words, folder=None, origin="", input=None, **options):
        if input is not None:
            done = subprocess.run(self.command(*words), cwd=self.home, input=input, **_PIPES)
            return Result(done, folder, origin)
        process = self.launch(*words, **options)
        texts = process.communicate(timeout=120)
        return Result(
            subprocess.CompletedProcess(words, process.returncode, *texts), folder, origin
        )

    def crawl(self, server, *words, path="/", command="crawl", target=None, **options):
        folder = self.new_folder()
        target = target or server.origin + path
        words = (command, target, "--output", folder, "--format", "json", *words)
        return self.run(*words, folder=folder, origin=server.origin, **options)

    def start(self, server, *words):
        folder = self.new_folder()
        return self.launch(server.origin, "--output", folder, "--format", "json", *words), folder

    def resume(self, server, folder, *words, **options):
        return self.run("resume", folder, *words, folder=folder, origin=server.origin, **options)
