"""The user's own code in this process: plugins, and Scrapy settings that name components.

These are no part of `Config`, which is stored, uploaded and sent over APIs. They come only from the
user's command, program or environment, and pass from a process to the ones that it starts.
"""

import inspect
import json
import os
import sys
import traceback
from collections.abc import Iterable, Mapping
from functools import cache
from importlib import import_module
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any, NamedTuple

from superspider.model.errors import InputError

ENTRY_POINTS = "superspider.plugins"
VARIABLE = "SUPERSPIDER_PLUGINS"
Plugins = str | Path | Iterable[str | Path]
Settings = Mapping[str, Any] | Iterable[str]

PLUGINS: dict[str, str] = {}
"""By name, what another process loads: a module's name, or a file's path. Empty if nothing can."""
SCRAPY_SETTINGS: dict[str, Any] = {}
SENDING = ("DOWNLOADER_MIDDLEWARES", "ADDONS")
"""The settings that name components which may change how requests are sent."""
_loading: list[str] = []
_DECLARING = (
    "superspider.rules.provider_rule",
    "superspider.plugin",
    "superspider.model.facts.registry",
    "superspider.rules.registry",
)


class OwnCode(NamedTuple):
    plugins: tuple[str, ...]
    settings: dict[str, Any]


def own_code(plugins: Plugins = (), settings: Settings = ()) -> OwnCode:
    """What this process has, and these besides. Nothing is loaded."""
    if _loading:
        raise InputError('it starts a crawl. Put that call under `if __name__ == "__main__":`')
    given = {**SCRAPY_SETTINGS, **_plain(_as_mapping(settings))}
    for name in (name for name, source in PLUGINS.items() if not source):
        raise InputError(
            f"The crawl runs in a process of its own, which cannot load what {name} declares."
            " Move that into a file."
        )
    written = [plugins] if isinstance(plugins, str | Path) else plugins
    return OwnCode((*PLUGINS.values(), *map(_source, written)), given)


def load(code: OwnCode) -> None:
    """With those that are installed, or named in the environment."""
    SCRAPY_SETTINGS.update(code.settings)
    named = (*code.plugins, *map(_source, in_a_list(os.environ.get(VARIABLE, ""))))
    if code.settings:
        _look_in(Path.cwd())
    for module in _installed():
        load_plugin(module, " It is installed: mend it, or uninstall its package.")
    for source in named:
        load_plugin(source)


@cache
def _installed() -> list[str]:
    from importlib.metadata import entry_points

    return [point.module for point in entry_points(group=ENTRY_POINTS)]


def in_a_list(written: str) -> list[str]:
    return [name for each in written.split(",") if (name := each.strip())]


def load_plugin(source: str, advice: str = "") -> None:
    is_file = source.endswith(".py")
    name = Path(source).stem if is_file else source
    if name in PLUGINS:
        if is_file and PLUGINS[name] not in (source, name):
            raise InputError(f"Two plugins are called {name}: {PLUGINS[name]} and {source}.")
        return
    _look_in(Path(source).parent if is_file else Path.cwd())
    _loading.append(name)
    try:
        _run_file(name, source) if is_file else import_module(name)
    except (Exception, SystemExit) as error:  # noqa: BLE001
        raise InputError(f"Cannot load the plugin {source}{_fault(error)}.{advice}") from None
    finally:
        _loading.pop()
    PLUGINS[name] = source


def declarer() -> str | None:
    """The plugin that is making a declaration, or None if we are."""
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__name__") in (__name__, "dataclasses", *_DECLARING):
        frame = frame.f_back
    module = frame.f_globals.get("__name__", "") if frame else ""
    if module.startswith("superspider."):
        return None
    return _loading[-1] if _loading else _imported(module)


def middlewares() -> list[str]:
    values = (SCRAPY_SETTINGS.get(name) or {} for name in SENDING)
    lists = (json.loads(value) if isinstance(value, str) else value for value in values)
    return sorted(path for each in lists for path, place in each.items() if place is not None)


def need(plugins: Iterable[str], components: Iterable[str]) -> None:
    """Refuse to fetch for a crawl without the code that it was made with."""
    load(OwnCode((), {}))
    for name in (name for name in plugins if name not in PLUGINS):
        raise InputError(
            f"That crawl used the plugin {name}, and a crawl file never loads code."
            " Give it again with --plugin, or start a new crawl."
        )
    for path in sorted(set(components).difference(middlewares())):
        raise InputError(
            f"That crawl used the middleware {path}, and a crawl file never loads code."
            " Give it again with --set, or start a new crawl."
        )


def fingerprint() -> list[bytes]:
    """Changes with a plugin's source, so that no page keeps what an earlier edit measured."""
    files = (getattr(sys.modules.get(name), "__file__", None) for name in sorted(PLUGINS))
    return [Path(file).read_bytes() for file in files if file and Path(file).is_file()]


def _look_in(folder: Path) -> None:
    """For modules, as in a Scrapy project, but after all that is installed."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


def _imported(module: str) -> str:
    """A module that the user's program has imported is a plugin too, and so is its script."""
    file = getattr(sys.modules.get(module), "__file__", None)
    source = module if file else ""
    if module == "__main__" and file and file.endswith(".py"):
        module, source = Path(file).stem, str(Path(file).resolve())
    PLUGINS.setdefault(module, source)
    return module


def _source(written: str | Path) -> str:
    text = str(written).strip()
    if all(part.isidentifier() for part in text.split(".")) and not text.endswith(".py"):
        return text
    path = Path(text).expanduser()
    if path.suffix != ".py" or not path.is_file():
        raise InputError(f"There is no plugin at {text}. Name a .py file, or a module.")
    return str(path.resolve())


def _run_file(name: str, path: str) -> None:
    """Under its own name, so that a Scrapy setting can name a class in it."""
    other = find_spec(name) if name.isidentifier() else None
    if other and other.origin and Path(other.origin).resolve() != Path(path):
        raise InputError(f"there is a module called {name} already, so the file needs another name")
    if name not in sys.modules:
        spec = spec_from_file_location(name, path)
        assert spec
        assert spec.loader
        sys.modules[name] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])


def _fault(error: BaseException) -> str:
    ours = str(Path(__file__).parents[1])
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [f for f in frames if not f.filename.startswith((ours, "<")) and f.name == "<module>"]
    line = f", line {theirs[0].lineno}" if theirs else ""
    kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
    return f"{line}: {kind}{str(error).rstrip('.')}"


def _as_mapping(settings: Settings) -> Mapping[str, Any]:
    if isinstance(settings, Mapping):
        return settings
    pairs = [
        each.partition("=") for each in ([settings] if isinstance(settings, str) else settings)
    ]
    if not all(name.strip() and equals for name, equals, _ in pairs):
        raise InputError("Bad value for --set: write it as NAME=VALUE.")
    return {name.strip(): value for name, _, value in pairs}


def _plain(value: Any) -> Any:
    """With each class as its import path, which another process can load."""
    if isinstance(value, type):
        module = _imported("__main__") if value.__module__ == "__main__" else value.__module__
        return f"{module}.{value.__qualname__}"
    if isinstance(value, Mapping):
        return {_plain(key): _plain(each) for key, each in value.items()}
    return value
