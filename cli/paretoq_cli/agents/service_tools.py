"""The tools that talk to a service. They submit and read, and change no frontier."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from paretoq._service.async_client import AsyncClient
from paretoq_specs import catalog

Content = dict[str, Any]

_LONGEST_WAIT_S = 50


class ServiceTools:
    def __init__(self, client: AsyncClient) -> None:
        self._client = client

    def by_name(self) -> dict[str, Callable[..., Awaitable[Content]]]:
        tools: list[Callable[..., Awaitable[Content]]] = [
            self.list_job_tools,
            self.submit_job,
            self.get_job,
            self.cancel_job,
            self.list_frontiers,
            self.get_frontier,
        ]
        return {each.__name__: each for each in tools}

    async def list_job_tools(self, tool: str | None = None) -> Content:
        """List the tools that the service runs as jobs. With `tool`, give that one's input schema and examples."""
        manifests = await self._client.tools()
        if tool is None:
            return {"tools": [{name: each[name] for name in ("id", "version", "description")} for each in manifests]}
        newest = catalog.manifest(tool, catalog.versions(tool)[-1])
        return {name: newest[name] for name in ("id", "version", "semantics", "input_schema", "examples")}

    async def submit_job(self, tool: str, input: dict[str, Any], version: str | None = None) -> Content:
        """Queue a job on the service, and give its id for `get_job`. The version is the newest unless given."""
        job = await self._client.submit(tool, version or catalog.versions(tool)[-1], input)
        return job.model_dump(mode="json", exclude_none=True)

    async def get_job(self, id: str, wait_s: float = 10) -> Content:
        """Give a job's status, and its result once it has succeeded. It waits for the end, for 50 s at most."""
        with suppress(TimeoutError):
            await self._client.wait(id, min(wait_s, _LONGEST_WAIT_S))
        job = await self._client.status(id)
        result = {"result": await self._client.result(job)} if job.status == "succeeded" else {}
        return job.model_dump(mode="json", exclude_none=True, exclude={"result"}) | result

    async def cancel_job(self, id: str) -> Content:
        """Stop a job. One that is already final stays as it is."""
        job = await self._client.cancel(id)
        return job.model_dump(mode="json", exclude_none=True)

    async def list_frontiers(self) -> Content:
        """List the stored frontiers, each with its last run and how its shipped candidate stands."""
        frontiers = await self._client.frontiers.all()
        return {"frontiers": [each.model_dump(mode="json", exclude_none=True) for each in frontiers]}

    async def get_frontier(self, name: str, generation: int | None = None) -> Content:
        """Give a stored frontier's front, and what changed and why, in its latest generation or another."""
        frontier = await self._client.frontiers.get(name)
        shown = frontier.latest if generation is None else await self._client.frontiers.generation(name, generation)
        # Its other settings are left out, since a webhook's address is as good as a key.
        about = {"name", "criteria", "last_run", "changed_since_generation"}
        return {
            **frontier.model_dump(mode="json", include=about),
            "generation": shown and shown.model_dump(mode="json", exclude_none=True),
        }
