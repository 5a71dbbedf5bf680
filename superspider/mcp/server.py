"""Register the tools, and turn our errors into results that an agent can act on."""

import inspect
import json
from collections.abc import Callable
from functools import partial, wraps
from typing import Any

import anyio
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, Tool, ToolAnnotations

from superspider.mcp.context import ToolContext
from superspider.mcp.fetch_tools import FetchTools
from superspider.mcp.graph_tools import GraphTools
from superspider.mcp.read_tools import ReadTools
from superspider.mcp.replies import UNTRUSTED, Ambiguous
from superspider.model.errors import SuperSpiderError, UnknownName
from superspider.model.version import VERSION

_INSTRUCTIONS = (
    "Technical SEO audits. Start with crawl_summary, or crawl_site if no crawl is loaded. Then"
    " action_plan, fix the site, recheck_url, and crawl_site with compare_crawls to prove it."
    f" What was not measured is not clean. {UNTRUSTED}"
)
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_WRITES = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
_FETCHES = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=True)


class _StrictServer(MCPServer):
    """An argument that is ignored gives an answer to another question than the one that was put."""

    async def list_tools(self) -> list[Tool]:
        tools = await super().list_tools()
        for tool in tools:
            tool.input_schema["additionalProperties"] = False
        return tools

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        for tool in await self.list_tools():
            known = list(tool.input_schema.get("properties", ()))
            for argument in arguments.keys() - known if tool.name == name else ():
                takes = ", ".join(known) or "none"
                raise ToolError(f"{name} has no argument {argument!r}. Its arguments: {takes}.")
        return await super().call_tool(name, arguments, context)


def make_server(context: ToolContext) -> MCPServer:
    server = _StrictServer(
        "superspider", instructions=_INSTRUCTIONS, version=VERSION, log_level="ERROR"
    )
    for tools, hints in (
        (ReadTools(context), _READS),
        (GraphTools(context), _READS),
        (FetchTools(context), _FETCHES),
    ):
        for name in vars(type(tools)):
            if not name.startswith("_"):
                tool = getattr(tools, name)
                server.add_tool(
                    _answering(tool),
                    description=inspect.getdoc(tool),
                    annotations=_WRITES if name.startswith("export_") else hints,
                    structured_output=False,
                )
    return server


def _answering(tool: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(tool)
    async def answer(**arguments: Any) -> CallToolResult:
        try:
            if inspect.iscoroutinefunction(tool):
                found = await tool(**arguments)
            else:
                found = await anyio.to_thread.run_sync(partial(tool, **arguments))
        except Ambiguous as ambiguous:
            found = ambiguous.question
        except UnknownName as error:
            raise ToolError(f"{error} The valid values: {', '.join(error.known)}") from None
        except SuperSpiderError as error:
            raise ToolError(str(error)) from None
        # Without indentation, which would cost a third more of the model's context.
        text = json.dumps(found, ensure_ascii=False, separators=(",", ":"))
        return CallToolResult(
            content=[TextContent(type="text", text=text)], structured_content=json.loads(text)
        )

    return answer
