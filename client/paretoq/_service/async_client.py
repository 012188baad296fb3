"""The client's methods for tools, jobs, batches and data sets."""

import codecs
import time
import uuid
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, ClassVar, Self, TypeVar

import httpx

from paretoq._inputs import Outgoing, columns_to_upload, for_the_wire, upload_form
from paretoq._service.connections import AsyncTransport
from paretoq._service.deliveries import AsyncDeliveries
from paretoq._service.frontiers import AsyncFrontiers
from paretoq._service.transport import Transport, as_json, segment
from paretoq_engine.exact.columns import Column
from paretoq_runtime import results
from paretoq_runtime.settings import load_settings
from paretoq_specs import catalog
from paretoq_specs.errors import Conflict, JobFailed, NoService
from paretoq_specs.models import Batch, BatchResult, Dataset, Job, ServiceStatus

State = TypeVar("State", Job, Batch)

_LONG_POLL_S = 30
_PROGRESS_POLL_S = 0.5
_STREAM_TRIES = 5
_RESULT_TYPES = f"{results.MEDIA_TYPE}, application/json"


class AsyncClient:
    """`Client` for asyncio: the same methods, to await or to go through with `async for`.

    Any number of tasks on one event loop may share it. To cancel an await closes its connection, and leaves its job.
    """

    _TRANSPORT: ClassVar[type[Transport]] = AsyncTransport

    def __init__(
        self, url: str | None = None, api_key: str | None = None, *, timeout_s: float = 120, retry_s: float = 30
    ) -> None:
        settings = load_settings(url=url, api_key=api_key)
        key = settings.api_key.get_secret_value() if settings.api_key else None
        self._http = self._TRANSPORT(settings.url or settings.local_url, key, timeout_s, retry_s)
        self._poll_s = min(_LONG_POLL_S, timeout_s / 2)
        self.frontiers = AsyncFrontiers(self._http)
        self.deliveries = AsyncDeliveries(self._http)

    async def close(self) -> None:
        await self._http.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def tools(self) -> list[dict[str, Any]]:
        """Every tool's manifest."""
        listing = await self._http.json("GET", "/v1/tools")
        return list(listing["tools"])

    async def service_status(self) -> ServiceStatus:
        return ServiceStatus(**await self._http.json("GET", "/v1/status"))

    async def execute(self, tool: str, version: str, input: Mapping[str, Any]) -> dict[str, Any]:
        """Run a tool and return its output, however long that takes. Raises `JobFailed` if there is none."""
        path = f"/v1/tools/{segment(tool)}/versions/{segment(version)}/execute"
        key = uuid.uuid4().hex
        document = await self._prepared(tool, version, input)
        response = None
        async with self._http.room_for_long_poll(0) as has_room:
            if has_room:
                with suppress(Conflict):  # the job ended without a result; the same key leads to it
                    response = await self._http.request(
                        "POST", path, body=document, key=key, is_long_poll=True, accept=_RESULT_TYPES
                    )
        if response is None:
            job = await self.submit(tool, version, document, idempotency_key=key)
            return await self.result(await self.wait(job))
        output: dict[str, Any] = await self._http.content_of(response)
        return await self.result(await self.wait(output["id"])) if response.status_code == 202 else output

    async def submit(
        self,
        tool: str,
        version: str,
        input: Mapping[str, Any],
        *,
        time_limit_s: float | None = None,
        idempotency_key: str | None = None,
        priority: int | None = None,
        webhook: Mapping[str, str | None] | None = None,
        labels: Mapping[str, Any] | None = None,
    ) -> Job:
        """`priority` orders your own work: higher goes first. `webhook`, `{"url", "secret"?}`, is told of its end.

        `labels` name its rows and numbers on the dashboard.
        """
        request = {"tool": tool, "version": version, "input": await self._prepared(tool, version, input)}
        options = {"time_limit_s": time_limit_s, "priority": priority, "webhook": webhook, "labels": labels}
        body = request | {name: value for name, value in options.items() if value is not None}
        return Job(**await self._http.json("POST", "/v1/jobs", body=body, key=idempotency_key or uuid.uuid4().hex))

    async def status(self, job: Job | str) -> Job:
        return Job(**await self._http.json("GET", _path("jobs", job)))

    async def wait(
        self, job: Job | str, timeout_s: float | None = None, *, on_progress: Callable[[Job], None] | None = None
    ) -> Job:
        """The job once it is final, whatever its status. Raises `TimeoutError` after `timeout_s`."""
        return await self._wait(Job, _path("jobs", job), timeout_s, on_progress)

    async def result(self, job: Job | str) -> dict[str, Any]:
        """The output. Raises `ResultNotReady` before the job is final, and `JobFailed` if it ended without one."""
        if isinstance(job, Job) and job.result is not None:
            return job.result
        try:
            return dict(await self._http.json("GET", _path("jobs", job, "/result"), accept=_RESULT_TYPES))
        except Conflict as conflict:
            error = (await self.status(job)).error
            raise JobFailed(conflict.detail, error.code if error else "cancelled") from None

    async def cancel(self, job: Job | str) -> Job:
        return Job(**await self._http.json("POST", _path("jobs", job, "/cancel")))

    async def delete(self, job: Job | str) -> None:
        """Free a final job and its result now, rather than when its retention ends."""
        await self._http.request("DELETE", _path("jobs", job), key=uuid.uuid4().hex)

    async def jobs(
        self, *, status: str | None = None, tool: str | None = None, limit: int | None = None
    ) -> AsyncGenerator[Job, None]:
        """Newest first, without results."""
        query = {"status": status, "tool": tool, "limit": min(limit or 200, 200)}
        async for job in self._http.pages("/v1/jobs", "jobs", query, limit):
            yield Job(**job)

    async def submit_batch(
        self,
        jobs: Iterable[Mapping[str, Any]] | bytes,
        *,
        idempotency_key: str | None = None,
        priority: int | None = None,
        webhook: Mapping[str, str | None] | None = None,
    ) -> Batch:
        """Each job is `{"tool", "version", "input", "custom_id"?}`; bytes are JSON Lines of those. All or none."""
        if not isinstance(jobs, bytes):
            jobs = await self._as_lines(jobs)
        kind = "application/x-ndjson"
        if webhook:  # JSON Lines have no place for it
            lines = [line for line in jobs.removeprefix(codecs.BOM_UTF8).split(b"\n") if line.strip()]
            jobs = b'{"webhook":%b,"jobs":[%b]}' % (as_json(webhook), b",\n".join(lines))
            kind = "application/json"
        key = idempotency_key or uuid.uuid4().hex
        query = {"priority": priority}
        return Batch(**await self._http.json("POST", "/v1/batches", body=jobs, media_type=kind, params=query, key=key))

    async def batch(self, batch: Batch | str) -> Batch:
        return Batch(**await self._http.json("GET", _path("batches", batch)))

    async def wait_batch(
        self, batch: Batch | str, timeout_s: float | None = None, *, on_progress: Callable[[Batch], None] | None = None
    ) -> Batch:
        return await self._wait(Batch, _path("batches", batch), timeout_s, on_progress)

    async def batch_results(self, batch: Batch | str) -> AsyncGenerator[BatchResult, None]:
        """One result a job, in input order, streamed. A broken stream is taken up where it stopped."""
        offset = failures = 0
        while failures < _STREAM_TRIES:
            response = await self._http.request(
                "GET", _path("batches", batch, "/results"), params={"offset": offset}, is_stream=True
            )
            try:
                async for line in _lines(self._http.pieces(response)):
                    yield BatchResult.model_validate_json(line)
                    offset += 1
                    failures = 0
                return
            except httpx.TransportError:
                failures += 1
            finally:
                await self._http.release(response)
        raise NoService(f"the results keep breaking off after line {offset}")

    async def cancel_batch(self, batch: Batch | str) -> Batch:
        return Batch(**await self._http.json("POST", _path("batches", batch, "/cancel")))

    async def delete_batch(self, batch: Batch | str) -> None:
        await self._http.request("DELETE", _path("batches", batch), key=uuid.uuid4().hex)

    async def delete_dataset(self, dataset: Dataset | str) -> None:
        await self._http.request("DELETE", _path("datasets", dataset), key=uuid.uuid4().hex)

    async def upload(self, rows: Any) -> Dataset:
        """Store a table, to give as `"dataset": id` in any number of inputs."""
        return await self._upload(await self._http.compute(partial(columns_to_upload, rows)))

    async def _upload(self, columns: Sequence[Column]) -> Dataset:
        body, media_type = await self._http.compute(partial(upload_form, columns))
        return Dataset(**await self._http.json("POST", "/v1/datasets", body=body, media_type=media_type))

    async def _prepared(self, tool: str, version: str, input: Mapping[str, Any]) -> dict[str, Any]:
        return await self._with_dataset(await self._http.compute(partial(_outgoing, tool, version, input)))

    async def _with_dataset(self, outgoing: Outgoing) -> dict[str, Any]:
        if outgoing.columns is None:
            return outgoing.document
        dataset = await self._upload(outgoing.columns)
        return outgoing.document | {"dataset": dataset.id}

    async def _as_lines(self, jobs: Iterable[Mapping[str, Any]]) -> bytes:
        lines: list[bytes] = []
        remaining = iter(jobs)
        while waiting := await self._http.compute(partial(_write_until_upload, remaining, lines)):
            job, outgoing = waiting
            lines.append(as_json({**job, "input": await self._with_dataset(outgoing)}))
        return b"\n".join(lines)

    async def _wait(
        self, kind: type[State], path: str, timeout_s: float | None, on_progress: Callable[[State], None] | None
    ) -> State:
        deadline = time.monotonic() + (float("inf") if timeout_s is None else timeout_s)
        while True:
            wait_s = max(0, min(_PROGRESS_POLL_S if on_progress else self._poll_s, deadline - time.monotonic()))
            async with self._http.room_for_long_poll(wait_s) as has_room:
                query = {"wait": round(max(0, min(wait_s, deadline - time.monotonic())), 3) if has_room else 0}
                state = kind(**await self._http.json("GET", path, params=query, is_long_poll=has_room))
            if on_progress:
                on_progress(state)
            if state.finished_at:
                return state
            if time.monotonic() >= deadline:
                raise TimeoutError(f"{state.id} is still {state.status} after {timeout_s} s")


def _outgoing(tool: str, version: str, input: Mapping[str, Any]) -> Outgoing:
    manifest = catalog.manifests().get((tool, version))
    takes_datasets = manifest is not None and "dataset" in manifest["input_schema"]["properties"]
    return for_the_wire(input, may_upload=takes_datasets and "dataset" not in input)


def _write_until_upload(
    jobs: Iterator[Mapping[str, Any]], lines: list[bytes]
) -> tuple[Mapping[str, Any], Outgoing] | None:
    """Adds a line for each job, and stops at the first whose table must go up before its line can be written."""
    for job in jobs:
        if isinstance(job.get("input"), Mapping):
            outgoing = _outgoing(str(job.get("tool")), str(job.get("version")), job["input"])
            if outgoing.columns is not None:
                return job, outgoing
            job = {**job, "input": outgoing.document}
        lines.append(as_json(job))
    return None


def _path(kind: str, which: Job | Batch | Dataset | str, rest: str = "") -> str:
    return f"/v1/{kind}/{segment(which if isinstance(which, str) else which.id)}{rest}"


async def _lines(pieces: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """Split at line feeds only: JSON strings may hold the other characters that text methods break lines at."""
    pending: list[bytes] = []
    async for piece in pieces:
        *ends, rest = piece.split(b"\n")
        for end in ends:
            yield b"".join([*pending, end])
            pending = []
        pending.append(rest)
