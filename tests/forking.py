"""Start the program as a fork of a process that has imported it, which spares a second a run."""

import multiprocessing
import os
import runpy
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

FORKS = sys.platform == "linux"
_IMPORTED = """
    cli.compare cli.crawl cli.display cli.export cli.plan cli.site_report cli.watch
    crawler.download.handler crawler.extensions.discovery crawler.extensions.feeds
    crawler.extensions.heartbeat crawler.run middlewares.robots pipelines.finish spiders.site
    spiders.worker web.server workflows.run
"""


def _child(words, home, environment, pipes, file_size_limit):
    import resource

    from superspider.cli import main

    os.setsid()
    os.chdir(home)
    os.environ.clear()
    os.environ.update(environment)
    if (startup := Path(environment.get("PYTHONPATH", "/"), "sitecustomize.py")).exists():
        runpy.run_path(startup)
    if file_size_limit:
        resource.setrlimit(resource.RLIMIT_FSIZE, (file_size_limit, file_size_limit))
    for number, pipe in enumerate(pipes, 1):
        os.dup2(pipe.fileno(), number)
        pipe.close()
    sys.stdout, sys.stderr = (os.fdopen(number, "w", encoding="utf-8") for number in (1, 2))
    sys.exit(main(words))


class Forked:
    """As much of `subprocess.Popen` as the tests use."""

    def __init__(self, words, home, environment, file_size_limit=None):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload([f"superspider.{name}" for name in _IMPORTED.split()])
        ours, theirs = zip(*(context.Pipe(duplex=False) for _ in range(2)), strict=True)
        given = {"arguments": (words, home, environment, theirs, file_size_limit)}
        self._process = context.Process(target=runpy.run_path, args=(__file__, given, "fork"))
        self._process.start()
        self.pid = self._process.pid
        self.stdout, self.stderr = (os.fdopen(os.dup(p.fileno()), encoding="utf-8") for p in ours)
        for pipe in (*ours, *theirs):
            pipe.close()

    @property
    def returncode(self):
        return self._process.exitcode

    def send_signal(self, number):
        if self.returncode is None:
            os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    def communicate(self, timeout=120):
        if self.stdout.closed:
            return "", ""
        threads = ThreadPoolExecutor()
        reads = [threads.submit(stream.read) for stream in (self.stdout, self.stderr)]
        try:
            texts = [read.result(timeout) for read in reads]
            self._process.join(timeout)
        finally:
            self.kill()
            threads.shutdown(wait=False)
        self.stdout.close()
        self.stderr.close()
        return texts


if __name__ == "fork":
    _child(*globals()["arguments"])
