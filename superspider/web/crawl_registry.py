"""The crawls that the dashboard may show, and those that it runs. Requests name them by id."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request
from xxhash import xxh3_64_hexdigest

from superspider.crawler.start.target import Source
from superspider.finish.opening import reading
from superspider.results.query.crawl import Crawl
from superspider.results.query.rows import Row
from superspider.results.query.stored import crawl_files, describe
from superspider.web.late_work import LateWork
from superspider.workflows.subprocess_job import Job


class CrawlRegistry:
    def __init__(self, root: Path, also: Path | None = None) -> None:
        """`also` is a crawl file that the user named, wherever it lies."""
        self.root = root
        self._paths: dict[str, Path] = {}
        self._jobs: dict[str, Job] = {}
        self._late: dict[Path, LateWork] = {}
        self._samples = TemporaryDirectory(ignore_cleanup_errors=True)
        self.named = self._add(also) if also else None
        self._named_baseline = also and Path(describe(also).get("baseline") or "")

    def crawls(self) -> list[Row]:
        """The newest first."""
        for path in crawl_files(self.root):
            self._add(path)
        samples = Path(self._samples.name).resolve()
        listed = {id: p for id, p in list(self._paths.items()) if not p.is_relative_to(samples)}
        found = [self.state(id) for id, path in listed.items() if path.exists()]
        return sorted(found, key=lambda row: row.get("started_at", ""), reverse=True)

    def state(self, id: str) -> Row:
        job = self._jobs.get(id)
        running = job is not None and job.running
        activity = self.late_work(id).activity
        row = {
            "id": id,
            **describe(self.path_of(id)),
            "controllable": running,
            "activity": activity,
        }
        baseline = row.pop("baseline", None)
        row["baseline_id"] = baseline and self._known(Path(baseline))
        if job and running:
            status = "stopping" if job.stopping else "paused" if job.paused else "running"
            figures = asdict(job.progress) if job.progress else row.get("figures", {})
            row.update(status=status, activity=figures.pop("activity", "Starting"), figures=figures)
        elif job:
            row["problem"] = row["problem"] or job.problem
        return row

    def open(self, id: str, *, at_once: bool = False) -> AbstractContextManager[Crawl]:
        """`at_once` is for rows and findings. After a change, the charts and plan take longer."""
        if not at_once:
            self.late_work(id).wait_for_sums()
        return reading(self.path_of(id), at_once=at_once)

    def late_work(self, id: str) -> LateWork:
        path = self.path_of(id)
        return self._late.setdefault(path, LateWork(path))

    @contextmanager
    def changing(self, id: str) -> Iterator[Path]:
        with self.late_work(id).paused():
            yield self.path_of(id)

    def start(self, command: str, source: Source | None, settings: Mapping[str, Any]) -> str:
        job = Job(command, source, settings)
        id = self._add(job.begun())
        self._jobs[id] = job
        return id

    def sample(self, source: Source | None, settings: Mapping[str, Any]) -> str:
        folder = mkdtemp(dir=self._samples.name)
        with Job("page", source, {**settings, "output": folder}) as job:
            return self._add(job.result())

    def _known(self, baseline: Path) -> str | None:
        """The user's own crawl may have its baseline anywhere. Others' may not open any file."""
        is_named = self.named and baseline.is_file() and baseline == self._named_baseline
        return self._add(baseline) if is_named else self.id_of(baseline)

    def resume(self, id: str, credentials: Mapping[str, Any]) -> None:
        job = self._jobs.get(id)
        if job and job.running and not job.stopping:
            job.pause(False)
        else:
            path = self.path_of(id)
            if late := self._late.pop(path, None):
                late.drop()
            self.start("resume", str(path), credentials)

    def job(self, id: str) -> Job:
        self.path_of(id)
        if id not in self._jobs or not self._jobs[id].running:
            raise HTTPException(409, "This dashboard is not running that crawl.")
        return self._jobs[id]

    def running(self) -> list[Job]:
        return [job for job in self._jobs.values() if job.running]

    def id_of(self, path: Path) -> str | None:
        is_ours = path.exists() and path.resolve().is_relative_to(self.root.resolve())
        return self._add(path) if is_ours else None

    def _add(self, path: Path) -> str:
        path = path.resolve()
        id = xxh3_64_hexdigest(bytes(path))[:12]
        self._paths[id] = path
        return id

    def path_of(self, id: str) -> Path:
        if id not in self._paths:
            for path in crawl_files(self.root):
                self._add(path)
        if id not in self._paths or not self._paths[id].exists():
            raise HTTPException(404, "There is no such crawl. It may have been moved or deleted.")
        return self._paths[id]


def _registry(request: Request) -> CrawlRegistry:
    registry: CrawlRegistry = request.app.state.registry
    return registry


RegistryDep = Annotated[CrawlRegistry, Depends(_registry)]
