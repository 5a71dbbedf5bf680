"""Users script against the names in the manual, so none that a release documented may go."""

import json

import anyio
import pytest

import superspider
from superspider.cli import COMMANDS
from superspider.mcp.context import ToolContext
from superspider.mcp.server import make_server
from superspider.web.app import make_app
from tests.running import ROOT
from tests.upgrades.conftest import RELEASES
from tests.upgrades.names import documented_names


@pytest.fixture(scope="module")
def todays(tmp_path_factory):
    """Four of the pages are written from the code. The routes and tools are taken from it here."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("empty"))
        tools = anyio.run(make_server(ToolContext(None, [])).list_tools)
    paths = make_app(None, lambda: None).openapi()["paths"]
    documented = documented_names(ROOT / "docs")
    routes = [f"{method.upper()} {path}" for path, methods in paths.items() for method in methods]
    return {
        **documented,
        "routes": set(routes) & set(documented["routes"]),
        "tools": {tool.name for tool in tools} & set(documented["tools"]),
        "commands": COMMANDS,
        "exports": [name for name in superspider.__all__ if getattr(superspider, name)],
    }


@pytest.mark.parametrize(
    "release", sorted(RELEASES.glob("*.names.json")), ids=lambda path: path.name
)
def test_no_documented_name_has_gone(release, todays):
    released = json.loads(release.read_bytes())
    assert min(map(len, released.values())) > 10
    gone = {kind: sorted(set(names) - set(todays[kind])) for kind, names in released.items()}
    assert {kind: names for kind, names in gone.items() if names} == {}
