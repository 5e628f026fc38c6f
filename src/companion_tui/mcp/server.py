"""The tools, offered through the official SDK. Only this module needs the `mcp` extra."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import wraps
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from companion_tui.base.errors import CompanionError
from companion_tui.mcp.tools import Tools
from companion_tui.prompt.handout import Refusal, instructions, tool_descriptions, wording
from companion_tui.providers.consent import ConsentNeeded, MustStayHere
from companion_tui.version import __version__

_Tool = Callable[..., Awaitable[str]]


def _discreet(tool: _Tool, log: Callable[[str], None]) -> _Tool:
    """Our errors go to the log. The SDK likewise keeps an unexpected one's words to itself."""

    @wraps(tool)
    async def called(**arguments: Any) -> str:
        try:
            return await tool(**arguments)
        except Refusal as refusal:
            raise ToolError(str(refusal)) from None
        except CompanionError as error:
            log(str(error))
            is_forbidden = isinstance(error, ConsentNeeded | MustStayHere)
            raise ToolError(wording("not_allowed" if is_forbidden else "failed")) from None

    return called


def make_server(tools: Tools) -> MCPServer[Any]:
    server: MCPServer[Any] = MCPServer(
        "companion",
        instructions=instructions(tools.persona, tools.anchor),
        version=__version__,
        log_level="WARNING",
    )
    for name, description in tool_descriptions().items():
        server.add_tool(
            _discreet(getattr(tools, name), tools.log),
            description=description,
            annotations=ToolAnnotations(
                read_only_hint=name != "record_reply", destructive_hint=False, open_world_hint=False
            ),
            structured_output=False,
        )
    return server


async def serve(tools: Tools) -> None:
    """Until stdin closes. Meanwhile the SDK turns any stray write to stdout aside to stderr."""
    reading = asyncio.create_task(tools.read_ahead())
    try:
        await make_server(tools).run_stdio_async()
    finally:
        reading.cancel()
