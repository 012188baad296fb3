"""Lists the tools, checks a call's arguments, and hands it to whatever answers it."""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import AsyncExitStack
from importlib.metadata import version
from pathlib import Path
from typing import Any

import typer
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from paretoq._service.async_client import AsyncClient
from paretoq_cli import app
from paretoq_cli.agents.processes import Answerers
from paretoq_cli.agents.questions import FUNCTIONS, Progress
from paretoq_cli.agents.replies import MOST_BYTES, Reply, refusal, reply_of
from paretoq_cli.agents.service_tools import Content, ServiceTools
from paretoq_cli.agents.signatures import description_of, help_of_arguments, input_schema_of
from paretoq_specs.digits import percentage
from paretoq_specs.errors import NotFound, ParetoqError, quote, suggestion
from paretoq_specs.schemas import Schema

Context = ServerRequestContext[Any]

_CHANGING = ("submit_job", "cancel_job")


async def serve(roots: list[Path], url: str | None) -> None:
    async with AsyncExitStack() as cleanup:
        # First, since it keeps a child process from the protocol's streams.
        incoming, outgoing = await cleanup.enter_async_context(stdio_server())
        answerers = Answerers(roots)
        cleanup.callback(answerers.close)
        service = ServiceTools(await cleanup.enter_async_context(AsyncClient(url, retry_s=5))).by_name() if url else {}
        tools = _Tools(answerers, service)
        server: Server[Any] = Server(
            "paretoq",
            version=version("paretoq"),
            instructions=_instructions(roots),
            on_list_tools=tools.list,
            on_call_tool=tools.call,
        )
        await server.run(incoming, outgoing, server.create_initialization_options())


def _instructions(roots: list[Path]) -> str:
    return (
        "Exact answers about trade-offs among candidates. Name the criteria's columns with maximize and minimize. "
        "Where there is a row for each candidate and test case, name those columns with candidate and case. "
        f"Files are read only in {', '.join(map(str, roots))}, and a relative path starts at {roots[0]}. "
        "A refusal says which argument would settle it. "
        f"An answer of over {MOST_BYTES:,} bytes has its lists cut, and says so under `cut`."
    )


class _Tools:
    def __init__(self, answerers: Answerers, service: Mapping[str, Callable[..., Awaitable[Content]]]) -> None:
        self._answerers = answerers
        self._service = service
        functions: dict[str, Callable[..., Any]] = {**FUNCTIONS, **service}
        commands = vars(typer.main.get_command(app))["commands"]
        self._tools = {
            name: types.Tool(
                name=name,
                description=description_of(function),
                input_schema=input_schema_of(function, help_of_arguments(commands[name]) if name in FUNCTIONS else {}),
                annotations=types.ToolAnnotations(read_only_hint=name not in _CHANGING, open_world_hint=False),
            )
            for name, function in functions.items()
        }

    async def list(self, _: Context, __: types.PaginatedRequestParams | None) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[*self._tools.values()])

    async def call(self, context: Context, call: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            text, content = await self._reply(context, call.name, call.arguments or {})
        except ParetoqError as error:
            text, content = refusal(error)
        shown = types.TextContent(type="text", text=text)
        return types.CallToolResult(content=[shown], structured_content=content, is_error=content is None)

    async def _reply(self, context: Context, name: str, sent: dict[str, Any]) -> Reply:
        if name not in self._tools:
            raise NotFound(f"there is no tool {quote(name)}; {suggestion(name, [*self._tools])}")
        arguments = {key: value for key, value in sent.items() if value is not None or key == "data"}
        Schema(self._tools[name].input_schema).check(arguments)
        if name in self._service:
            return reply_of(await self._service[name](**arguments))
        steps = 0

        async def report(progress: Progress) -> None:
            """The protocol wants a figure that only grows, and a question may go through its stages many times."""
            nonlocal steps
            steps += 1
            share = "" if progress.done is None else f" {percentage(progress.done)}"
            await context.session.report_progress(steps, message=progress.stage + share)

        return await self._answerers.answer(name, arguments, report)
