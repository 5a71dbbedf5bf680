"""Join a crawl as a worker, or be refused."""

import os
import socket
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from redis import RedisError

from superspider.crawler.cluster import wire
from superspider.crawler.cluster.redis_state import BEAT, RedisState, connect, running_crawls
from superspider.crawler.start.target import Run
from superspider.inputs.config import credentials
from superspider.inputs.config.browser_files import with_saved_cookies
from superspider.inputs.config.load import flag, merge, validate
from superspider.inputs.config.model import Config
from superspider.model import own_code
from superspider.model.errors import InputError
from superspider.model.urls.hosts import name_of
from superspider.store.file import NAME, CrawlFile

PATIENCE = 60
"""Seconds that a worker waits for a crawl, or for Redis."""
_OF_THE_MACHINE = {"chromium", "render_tabs", "storage_state", "credentials_from_env"}


@dataclass(frozen=True)
class Membership:
    state: RedisState
    name: str

    def refuse(self, reason: str) -> NoReturn:
        with suppress(RedisError):
            self.state.report(self.name, {"beat": 0, "holding": [], "refused": reason})
        raise InputError(f"This worker is refused: {reason}.")


def join(arguments: Mapping[str, Any], scratch: Path) -> tuple[Membership, Run]:
    """The run's file only serves the components. Nothing in it is kept."""
    given = dict(arguments)
    if not given.get("redis"):
        raise InputError("Say where the work is: -a redis=redis://HOST:6379")
    wanted = given.pop("crawl", None)
    state, plan = _find(connect(given.pop("redis")), wanted)
    member = Membership(state, f"{socket.gethostname()} {os.getpid()}")
    for name in (name for name in plan.get("plugins", ()) if name not in own_code.PLUGINS):
        member.refuse(f"it lacks the plugin {name}. Install it, or give -a plugin=FILE")
    if plan["version"] != wire.version():
        member.refuse(f"it has version {wire.version()}, and the crawl {plan['version']}")
    config = _config(member, plan, merge(given), is_named=bool(wanted))
    # What a page asks for while it is rendered goes through the worker's own middlewares.
    for path in sorted(set(plan["middlewares"] * config.renders) - {*own_code.middlewares()}):
        member.refuse(f"to render, it needs {path} in its DOWNLOADER_MIDDLEWARES")
    with CrawlFile.create(scratch / NAME) as file:
        file.meta.config = plan["config"]
        for key in wire.SHARED_META:
            setattr(file.meta, key, plan["meta"][key])
        file.db.executemany("INSERT INTO hosts VALUES (?)", [(host,) for host in plan["hosts"]])
        file.db.executemany("INSERT INTO named_hosts VALUES (?, ?)", plan["named_hosts"])
    return member, Run(file, config)


def _find(server: Any, wanted: str | None) -> tuple[RedisState, wire.Message]:
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        with suppress(RedisError):
            for crawl in [wanted] if wanted else running_crawls(server):
                state = RedisState(server, crawl)
                if (plan := state.plan()) and not plan.get("ended"):
                    return state, plan
                if plan and wanted:
                    raise InputError("That crawl has ended.")
        time.sleep(BEAT)
    raise InputError(f"No crawl was announced within {PATIENCE} s.")


def _config(
    member: Membership, plan: wire.Message, given: dict[str, Any], *, is_named: bool
) -> Config:
    needed = plan["meta"]["secrets"]
    stored: dict[str, Any] = {**credentials.without_programs(plan["config"]), "storage_state": None}
    theirs, ours = validate(stored), validate({**stored, **given})
    for name in sorted(given.keys() - _OF_THE_MACHINE):
        if getattr(ours, name) != getattr(theirs, name):
            member.refuse(f"its {flag(name)} differs from the crawl's")
    # Only for a crawl that it was pointed at, so that one site's login cannot reach another.
    own = credentials.from_environment(needed) if ours.credentials_from_env and is_named else {}
    own["header"] = [*stored["header"], *own.get("header", ())]
    config = validate(with_saved_cookies({**stored, **given, **own}, map(name_of, plan["hosts"])))
    if plan["config"]["storage_state"] and not config.storage_state:
        member.refuse("it needs -a storage_state=FILE")
    present = credentials.secrets_in(config)
    for name, parts in needed.items():
        if name not in present or set(parts) - set(present[name]):
            member.refuse(
                f"it needs {credentials.VARIABLES[name]}, with -a credentials_from_env=true"
            )
    return config
