"""Start the program as a fork of a process that has imported it, which spares a second a run."""

import multiprocessing
import os
import runpy
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, nullcontext
from importlib import import_module
from multiprocessing import forkserver
from pathlib import Path

FORKS = sys.platform == "linux"


def _child(module, words, home, environment, pipes, file_size_limit):
    import resource

    from superspider.workflows import subprocess_job

    # Its own jobs are forks of the same process, which it cannot wait for and need not start.
    forkserver._forkserver.ensure_running = lambda: None
    subprocess_job.Popen = ForkedJob
    os.setsid()
    os.chdir(home)
    os.environ.clear()
    os.environ.update(environment)
    if (startup := Path(environment.get("PYTHONPATH", "/"), "sitecustomize.py")).exists():
        runpy.run_path(startup)
    if file_size_limit:
        resource.setrlimit(resource.RLIMIT_FSIZE, (file_size_limit, file_size_limit))
    for number, pipe in pipes.items():
        os.dup2(pipe.fileno(), number)
        pipe.close()
    sys.stdout, sys.stderr = (os.fdopen(number, "w", encoding="utf-8") for number in (1, 2))
    sys.argv[1:] = words
    sys.exit(import_module(module).main())


def _is_first():
    return forkserver._forkserver._forkserver_address is None


def _fork(module, words, home, environment, pipes, file_size_limit=None):
    """`pipes` has the child's ends, by the number of the stream."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["tests.preloaded"])
    with chdir(Path(__file__).parents[1]) if _is_first() else nullcontext():
        forkserver._forkserver.ensure_running()
    given = {"arguments": (module, words, home, environment, pipes, file_size_limit)}
    process = context.Process(target=runpy.run_path, args=(__file__, given, "fork"))
    process.start()
    for pipe in pipes.values():
        pipe.close()
    return process


def _as_file(pipe, mode, **options):
    with pipe:
        return os.fdopen(os.dup(pipe.fileno()), mode, **options)


class ForkedJob:
    """As much of `subprocess.Popen` as a `Job` uses."""

    def __init__(self, module):
        (reads, ours_in), (ours_out, writes) = (multiprocessing.Pipe(False) for _ in range(2))
        self.wait = _fork(module, [], Path.cwd(), {**os.environ}, {0: reads, 1: writes}).join
        self.stdin, self.stdout = _as_file(ours_in, "wb"), _as_file(ours_out, "rb")


class Forked:
    """As much of `subprocess.Popen` as the tests use."""

    def __init__(self, words, home, environment, file_size_limit=None):
        ours, theirs = zip(*(multiprocessing.Pipe(False) for _ in range(2)), strict=True)
        pipes = dict(enumerate(theirs, 1))
        self._process = _fork("superspider.cli", words, home, environment, pipes, file_size_limit)
        self.pid = self._process.pid
        self.stdout, self.stderr = (_as_file(pipe, "r", encoding="utf-8") for pipe in ours)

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
elif __name__ == "__main__":  # The program itself, with its jobs forked.
    import_module("superspider.workflows.subprocess_job").Popen = ForkedJob
    sys.exit(import_module("superspider.cli").main())
