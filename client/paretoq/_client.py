"""The Python client."""

import codecs
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, Self, TypeVar

import httpx

from paretoq._deliveries import Deliveries
from paretoq._frontiers import Frontiers
from paretoq._inputs import columns_to_upload, for_the_wire, upload_form
from paretoq._transport import Transport, as_json, segment
from paretoq_engine.exact.columns import Column
from paretoq_runtime.settings import load_settings
from paretoq_specs import catalog
from paretoq_specs.errors import Conflict, JobFailed, NoService
from paretoq_specs.models import Batch, BatchResult, Dataset, Job, ServiceStatus

State = TypeVar("State", Job, Batch)

_LONG_POLL_S = 30
_PROGRESS_POLL_S = 0.5
_STREAM_TRIES = 5


class Client:
    """Talks to a paretoq service. `url` and `api_key` default to PARETOQ_URL and PARETOQ_API_KEY.

    A request that meets an outage or back-pressure is retried for `retry_s`, and never makes a job twice. In an
    input, `rows` may be a list, a NumPy array or a pandas or Polars frame; a large table goes up as a data set.
    """

    def __init__(
        self, url: str | None = None, api_key: str | None = None, *, timeout_s: float = 120, retry_s: float = 30
    ) -> None:
        settings = load_settings(url=url, api_key=api_key)
        key = settings.api_key.get_secret_value() if settings.api_key else None
        self._http = Transport(settings.url or settings.local_url, key, timeout_s, retry_s)
        self._poll_s = min(_LONG_POLL_S, timeout_s / 2)
        self.frontiers = Frontiers(self._http)
        self.deliveries = Deliveries(self._http)

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def tools(self) -> list[dict[str, Any]]:
        """Every tool's manifest."""
        return list(self._http.json("GET", "/v1/tools")["tools"])

    def service_status(self) -> ServiceStatus:
        return ServiceStatus(**self._http.json("GET", "/v1/status"))

    def execute(self, tool: str, version: str, input: Mapping[str, Any]) -> dict[str, Any]:
        """Run a tool and return its output, however long that takes. Raises `JobFailed` if there is none."""
        path = f"/v1/tools/{segment(tool)}/versions/{segment(version)}/execute"
        key = uuid.uuid4().hex
        document = self._prepared(tool, version, input)
        try:
            response = self._http.request("POST", path, body=document, key=key)
        except Conflict:  # the job ended without a result; the same key leads to it
            return self.result(self.submit(tool, version, document, idempotency_key=key))
        output: dict[str, Any] = response.json()
        return self.result(self.wait(output["id"])) if response.status_code == 202 else output

    def submit(
        self,
        tool: str,
        version: str,
        input: Mapping[str, Any],
        *,
        time_limit_s: float | None = None,
        idempotency_key: str | None = None,
        priority: int | None = None,
        webhook: Mapping[str, str | None] | None = None,
    ) -> Job:
        """`priority` orders your own work: higher goes first. `webhook`, `{"url", "secret"?}`, is told of its end."""
        request = {"tool": tool, "version": version, "input": self._prepared(tool, version, input)}
        options = {"time_limit_s": time_limit_s, "priority": priority, "webhook": webhook}
        body = request | {name: value for name, value in options.items() if value is not None}
        return Job(**self._http.json("POST", "/v1/jobs", body=body, key=idempotency_key or uuid.uuid4().hex))

    def status(self, job: Job | str) -> Job:
        return Job(**self._http.json("GET", _path("jobs", job)))

    def wait(
        self, job: Job | str, timeout_s: float | None = None, *, on_progress: Callable[[Job], None] | None = None
    ) -> Job:
        """The job once it is final, whatever its status. Raises `TimeoutError` after `timeout_s`."""
        return self._wait(Job, _path("jobs", job), timeout_s, on_progress)

    def result(self, job: Job | str) -> dict[str, Any]:
        """The output. Raises `ResultNotReady` before the job is final, and `JobFailed` if it ended without one."""
        if isinstance(job, Job) and job.result is not None:
            return job.result
        try:
            return dict(self._http.json("GET", _path("jobs", job, "/result")))
        except Conflict as conflict:
            error = self.status(job).error
            raise JobFailed(conflict.detail, error.code if error else "cancelled") from None

    def cancel(self, job: Job | str) -> Job:
        return Job(**self._http.json("POST", _path("jobs", job, "/cancel")))

    def delete(self, job: Job | str) -> None:
        """Free a final job and its result now, rather than when its retention ends."""
        self._http.request("DELETE", _path("jobs", job), key=uuid.uuid4().hex)

    def jobs(self, *, status: str | None = None, tool: str | None = None, limit: int | None = None) -> Iterator[Job]:
        """Newest first, without results."""
        found = self._http.pages("/v1/jobs", "jobs", {"status": status, "tool": tool, "limit": min(limit or 200, 200)})
        return (Job(**job) for job in islice(found, limit))

    def submit_batch(
        self,
        jobs: Iterable[Mapping[str, Any]] | bytes,
        *,
        idempotency_key: str | None = None,
        priority: int | None = None,
        webhook: Mapping[str, str | None] | None = None,
    ) -> Batch:
        """Each job is `{"tool", "version", "input", "custom_id"?}`; bytes are JSON Lines of those. All or none."""
        if not isinstance(jobs, bytes):
            jobs = b"\n".join(as_json(self._prepared_entry(job)) for job in jobs)
        kind = "application/x-ndjson"
        if webhook:  # JSON Lines have no place for it
            lines = [line for line in jobs.removeprefix(codecs.BOM_UTF8).split(b"\n") if line.strip()]
            jobs = b'{"webhook":%b,"jobs":[%b]}' % (as_json(webhook), b",\n".join(lines))
            kind = "application/json"
        key = idempotency_key or uuid.uuid4().hex
        query = {"priority": priority}
        return Batch(**self._http.json("POST", "/v1/batches", body=jobs, media_type=kind, params=query, key=key))

    def batch(self, batch: Batch | str) -> Batch:
        return Batch(**self._http.json("GET", _path("batches", batch)))

    def wait_batch(
        self, batch: Batch | str, timeout_s: float | None = None, *, on_progress: Callable[[Batch], None] | None = None
    ) -> Batch:
        return self._wait(Batch, _path("batches", batch), timeout_s, on_progress)

    def batch_results(self, batch: Batch | str) -> Iterator[BatchResult]:
        """One result a job, in input order, streamed. A broken stream is taken up where it stopped."""
        offset = failures = 0
        while failures < _STREAM_TRIES:
            response = self._http.request(
                "GET", _path("batches", batch, "/results"), params={"offset": offset}, stream=True
            )
            try:
                for line in _lines(response.iter_bytes()):
                    yield BatchResult.model_validate_json(line)
                    offset += 1
                    failures = 0
                return
            except httpx.TransportError:
                failures += 1
            finally:
                response.close()
        raise NoService(f"the results keep breaking off after line {offset}")

    def cancel_batch(self, batch: Batch | str) -> Batch:
        return Batch(**self._http.json("POST", _path("batches", batch, "/cancel")))

    def delete_batch(self, batch: Batch | str) -> None:
        self._http.request("DELETE", _path("batches", batch), key=uuid.uuid4().hex)

    def delete_dataset(self, dataset: Dataset | str) -> None:
        self._http.request("DELETE", _path("datasets", dataset), key=uuid.uuid4().hex)

    def upload(self, rows: Any) -> Dataset:
        """Store a table, to give as `"dataset": id` in any number of inputs."""
        return self._upload(columns_to_upload(rows))

    def _upload(self, columns: Sequence[Column]) -> Dataset:
        body, media_type = upload_form(columns)
        return Dataset(**self._http.json("POST", "/v1/datasets", body=body, media_type=media_type))

    def _prepared(self, tool: str, version: str, input: Mapping[str, Any]) -> dict[str, Any]:
        manifest = catalog.manifests().get((tool, version))
        takes_datasets = manifest and "dataset" in manifest["input_schema"]["properties"] and "dataset" not in input
        return for_the_wire(input, (lambda columns: self._upload(columns).id) if takes_datasets else None)

    def _prepared_entry(self, job: Mapping[str, Any]) -> Mapping[str, Any]:
        if not isinstance(job.get("input"), Mapping):
            return job
        return {**job, "input": self._prepared(str(job.get("tool")), str(job.get("version")), job["input"])}

    def _wait(
        self, kind: type[State], path: str, timeout_s: float | None, on_progress: Callable[[State], None] | None
    ) -> State:
        deadline = time.monotonic() + (float("inf") if timeout_s is None else timeout_s)
        while True:
            wait_s = max(0, min(_PROGRESS_POLL_S if on_progress else self._poll_s, deadline - time.monotonic()))
            state = kind(**self._http.json("GET", path, params={"wait": round(wait_s, 3)}))
            if on_progress:
                on_progress(state)
            if state.finished_at:
                return state
            if time.monotonic() >= deadline:
                raise TimeoutError(f"{state.id} is still {state.status} after {timeout_s} s")


def _path(kind: str, which: Job | Batch | Dataset | str, rest: str = "") -> str:
    return f"/v1/{kind}/{segment(which if isinstance(which, str) else which.id)}{rest}"


def _lines(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """Split at line feeds only: JSON strings may hold the other characters that text methods break lines at."""
    pending: list[bytes] = []
    for piece in pieces:
        *ends, rest = piece.split(b"\n")
        for end in ends:
            yield b"".join([*pending, end])
            pending = []
        pending.append(rest)
