"""Start jobs on scrapyd nodes, and ask how they are doing."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from pathlib import PurePosixPath
from typing import Any

import httpx2

from superspider.inputs.config.credentials import secrets_in
from superspider.inputs.config.load import merge, validate
from superspider.inputs.config.model import FROM_THE_ENVIRONMENT, Config
from superspider.model import own_code
from superspider.model.errors import InputError, SuperSpiderError
from superspider.model.urls.address import host_of
from superspider.results.export.summary import OUTCOME
from superspider.results.query.rows import Row

_PROJECT = "superspider"
_LOG_TAIL = 20_000


def without_login(address: str) -> str:
    return re.sub(r"(?<=//)[^/]*@|\?.*", "", address)


@cache
def _client() -> httpx2.Client:
    """One for all calls, since to make one takes longer than a call does."""
    return httpx2.Client(timeout=60, trust_env=False)


class Node:
    def __init__(self, address: str) -> None:
        self._address = (address if "://" in address else f"http://{address}").rstrip("/")
        self.name = without_login(self._address)

    def load(self) -> int:
        """It also fails if the node lacks the project."""
        listed = self._ask(f"listjobs.json?project={_PROJECT}")
        return len(listed["pending"]) + len(listed["running"])

    def schedule(self, spider: str, **arguments: object) -> str:
        return str(
            self._ask("schedule.json", project=_PROJECT, spider=spider, **arguments)["jobid"]
        )

    def jobs(self) -> Iterator[Row]:
        listed = self._ask(f"listjobs.json?project={_PROJECT}")
        for state in ("pending", "running", "finished"):
            for job in (job for job in listed[state] if job["spider"] != "worker"):
                said = "" if state == "pending" else self._last_word(job["log_url"], state)
                outcome, _, detail = (
                    said.partition(" ") if state == "finished" else (state, "", said)
                )
                yield {"node": self.name, "job": job["id"], "state": outcome, "detail": detail}

    def _last_word(self, log: str | None, state: str) -> str:
        """scrapyd calls a job finished however it ended, so the log must tell."""
        tail = ""
        if log:  # A job that has just started has none yet.
            with suppress(httpx2.HTTPError, httpx2.InvalidURL):
                tail = _client().get(f"{self._address}{log}").text[-_LOG_TAIL:]
        sign = f"INFO: {OUTCOME}" if state == "finished" else "INFO: "
        said = re.findall(rf"^[\d :-]+\[superspider\] {sign}(.*)", tail, re.MULTILINE)
        return str(said[-1]) if said else "failed its log does not say why" * (state == "finished")

    def _ask(self, path: str, **form: Any) -> dict[str, Any]:
        try:
            method, address = "POST" if form else "GET", f"{self._address}/{path}"
            response = _client().request(method, address, data=form)
            reply = dict(response.raise_for_status().json())
        except (httpx2.HTTPError, httpx2.InvalidURL, ValueError, TypeError) as error:
            status = getattr(
                getattr(error, "response", None), "status_code", "no answer from scrapyd"
            )
            raise SuperSpiderError(f"{self.name} gives {status}.") from None
        if reply.get("status") != "ok":
            raise SuperSpiderError(f"{self.name} says: {str(reply.get('message'))[-300:]}")
        return reply


def start_workers(config: Config, crawl: str) -> None:
    """scrapyd logs its arguments, so a node has its secrets in its own environment."""
    arguments = {"redis": without_login(str(config.redis)), "crawl": crawl}
    arguments |= {"credentials_from_env": "true"} if secrets_in(config) else {}
    arguments |= {"storage_state": str(config.storage_state)} if config.storage_state else {}
    for node in map(Node, config.scrapyd):
        for _ in range(config.workers_per_node):
            node.schedule("worker", **arguments, **_own_code(own_code.SENDING * config.renders))


def _own_code(settings: Iterable[str]) -> dict[str, object]:
    """The node must have the same files and modules."""
    plugins, given = own_code.own_code()
    texts = {n: v if isinstance(v, str) else json.dumps(v) for n, v in given.items()}
    return {
        **({"plugin": ",".join(plugins)} if plugins else {}),
        "setting": [f"{name}={texts[name]}" for name in settings if name in texts],
    }


def schedule_sites(sites: Sequence[str], nodes: Sequence[Node], given: Mapping[str, Any]) -> None:
    """Each goes to the node with the least to do. Its files stay there."""
    settings = merge(given)
    config = validate(settings)
    if secrets_in(config) or config.page_speed not in (None, FROM_THE_ENVIRONMENT):
        raise InputError("scrapyd logs a job's settings, so they may hold no credential or key.")
    options = config.model_dump(mode="json", include=settings.keys() - {"output"})
    own = _own_code(own_code.SCRAPY_SETTINGS)
    loads = {node: node.load() for node in nodes}
    stamp = datetime.now(UTC).strftime("%Y-%m-%d_%H-%M-%S")
    for number, site in enumerate(sites, 1):
        node, name = min(loads, key=loads.__getitem__), re.sub(r"[^\w.-]", "_", host_of(site))
        job = f"{name}-{stamp}-{number}"
        output = {"output": str(PurePosixPath(config.output, job))} if config.output else {}
        node.schedule("site", url=site, jobid=job, options=json.dumps(options | output), **own)
        loads[node] += 1
