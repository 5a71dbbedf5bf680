"""Run the program in a fork of a process that has imported it, which spares a second a run."""

import multiprocessing
import os
import runpy
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

FORKS = sys.platform == "linux"
_IMPORTED = """
    cli.crawl cli.display cli.export crawler.download.handler crawler.extensions.discovery
    crawler.extensions.feeds crawler.extensions.heartbeat crawler.run middlewares.robots
    pipelines.finish spiders.site spiders.worker workflows.run
"""


def _child(words, home, environment, streams):
    from superspider.cli import main

    os.chdir(home)
    os.environ.clear()
    os.environ.update(environment)
    for number, path in enumerate(streams, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), number)
    sys.exit(main(words))


def run_forked(words, home):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([f"superspider.{name}" for name in _IMPORTED.split()])
    with TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("out", "err")]
        given = {"arguments": (words, home, dict(os.environ), streams)}
        process = context.Process(target=runpy.run_path, args=(__file__, given, "fork"))
        process.start()
        process.join(120)
        process.kill()
        assert process.exitcode is not None, "it did not end"
        texts = (path.read_text(encoding="utf-8") for path in streams)
        return subprocess.CompletedProcess(words, process.exitcode, *texts)


if __name__ == "fork":
    _child(*globals()["arguments"])
