"""What the API answers, for its OpenAPI document and for the client."""

from datetime import datetime
from typing import Any, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field

Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]
STATUSES: tuple[Status, ...] = get_args(Status)
WaitingFor = Literal["worker", "slot", "earlier_jobs", "storage"]
MOST_PRIORITY = 1000
RECOMPUTE_TOOL = "frontier-recompute"
READ_TOOL = "file-read"
QUESTION_TOOL = "frontier-question"


class Wire(BaseModel):
    """Fields read as attributes or as items. Those that a later service adds are kept."""

    model_config = ConfigDict(extra="allow")

    def __getitem__(self, name: str) -> Any:
        try:
            return getattr(self, name)
        except AttributeError:
            raise KeyError(name) from None


class JobError(Wire):
    code: str = Field(
        description="timed_out, out_of_memory, out_of_storage, limit_exceeded, worker_lost, solver_error, source_error"
    )
    message: str


class Job(Wire):
    id: str
    tool: str
    version: str
    status: Status
    progress: float | None = Field(description="From 0 to 1, or null where unknown.")
    attempts: int
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    error: JobError | None
    result: dict[str, Any] | None = Field(default=None, description="The output, when it is under 1 MiB.")
    result_bytes: int | None = None
    batch_id: str | None = None
    custom_id: str | None = None
    priority: int = 0
    waiting_for: str | None = Field(default=None, description=f"While queued: {', '.join(get_args(WaitingFor))}.")
    ahead: int | None = Field(default=None, description="While queued: the earlier jobs of its batch, or single ones.")
    queue: str | None = None
    ran_s: float | None = Field(default=None, description="The time that it has spent running, once it has started.")
    frontier: str | None = Field(default=None, description="The one that it recomputes.")

    @property
    def final(self) -> bool:
        return self.status not in ("queued", "running")


class JobPage(Wire):
    jobs: list[Job]
    next_cursor: str | None


class Batch(Wire):
    id: str
    status: Literal["running", "finished"]
    total: int
    counts: dict[str, int]
    created_at: datetime
    finished_at: datetime | None


class BatchPage(Wire):
    batches: list[Batch]
    next_cursor: str | None


class BatchResult(Wire):
    custom_id: str | None
    job_id: str
    status: Status
    result: dict[str, Any] | None = None
    error: JobError | None = None


class Delivery(Wire):
    """One event for one receiver. Its `id` is the `webhook-id` of every attempt."""

    id: str
    type: str
    text: str
    webhook: dict[str, Any] = Field(description="Its `id`, the start of its `url`, and whether it is `signed`.")
    status: Literal["pending", "delivered", "failed", "cancelled"]
    attempts: int
    created_at: datetime
    last_attempt_at: datetime | None
    next_attempt_at: datetime | None
    error: str | None = Field(description="Of the last attempt.")
    was_resent: bool = False
    frontier: str | None = Field(default=None, description="This, `job` or `batch` says what it is about.")
    job: str | None = None
    batch: str | None = None


class DeliveryPage(Wire):
    deliveries: list[Delivery]
    next_cursor: str | None


class Dataset(Wire):
    id: str
    rows: int
    columns: int


class Manifest(Wire):
    id: str
    version: str
    description: str
    limits: dict[str, Any]
    input_schema: dict[str, Any]
    output_schema: dict[str, Any]
    examples: list[dict[str, Any]]
    execute_url: str


class ToolList(Wire):
    tools: list[Manifest]


class Liveness(Wire):
    status: Literal["ok"]
    service: Literal["paretoq"]


class Readiness(Wire):
    status: Literal["ready"]
    workers: int
    schedulers: int
    durable: bool = Field(description="Whether Redis syncs every write to disk and evicts nothing.")
    warnings: list[str]
    durability: Literal["yes", "no", "unknown"] = "unknown"


class Queue(Wire):
    name: str
    depth: int
    oldest_age_s: float
    parts: int = Field(default=0, description="Parts of split jobs that wait, beside `depth`.")


class Worker(Wire):
    id: str
    queues: list[str]
    slots: int
    threads: int


class Finding(Wire):
    level: Literal["ok", "warning", "problem"]
    message: str


class Quota(Wire):
    """What the caller holds, and may. A limit that does not apply is null."""

    owner: str
    stored_bytes: int
    max_stored_bytes: int | None
    waiting_jobs: int
    max_waiting_jobs: int | None


class ServiceStatus(Wire):
    queues: list[Queue]
    workers: list[Worker]
    schedulers: int
    schedule_lag_s: float
    durable: bool
    warnings: list[str]
    redis_used_bytes: int
    redis_max_bytes: int | None
    durability: Literal["yes", "no", "unknown"] = "unknown"
    findings: list[Finding] = []
    quota: Quota | None = None
    is_starting: bool = Field(default=False, description="Its workers have been started, and are not all there yet.")
    owners_at_quota: int = 0
    waiting_for_storage: int = 0
    delivery_lag_s: float = 0
    database_id: str | None = Field(default=None, description="Of the frontiers' database, if it is in use.")
    now: datetime | None = Field(default=None, description="On Redis's clock, as all other times are.")


class ProblemFault(Wire):
    pointer: str
    message: str
    line: int | None = None


class ProblemDocument(Wire):
    """An RFC 9457 problem document."""

    model_config = ConfigDict(title="Problem")

    type: str
    title: str
    status: int
    code: str
    detail: str
    errors: list[ProblemFault] = []
