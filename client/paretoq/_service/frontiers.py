"""The client's methods for stored frontiers."""

import uuid
from collections.abc import AsyncGenerator, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import Any, overload

from pydantic import Field

from paretoq._analysis.arguments import Columns, Tests, given
from paretoq._analysis.generations import changes_to, diff_of
from paretoq._analysis.questions import rereadable
from paretoq._analysis.reading_arguments import read_options
from paretoq._display.phrases import left_out
from paretoq._service.transport import Transport, segment
from paretoq_engine.frontiers.settings import FrontierSettings
from paretoq_specs import frontier_models
from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.frontier_models import (
    Candidate,
    CandidateDetail,
    Frontier,
    FrontierSummary,
    Generation,
    GenerationDiff,
    GenerationSummary,
    HistoryEntry,
    Pruned,
    RankedCandidate,
)
from paretoq_specs.frontier_names import check_name
from paretoq_specs.models import Delivery, Job
from paretoq_specs.options import option
from paretoq_tables.files import are_files, is_file
from paretoq_tables.for_frontiers.candidates import ReadCandidates
from paretoq_tables.for_frontiers.files import FileReader, read_to_add, solutions_of
from paretoq_tables.for_frontiers.units import unit_by_name
from paretoq_tables.options import ReadOptions
from paretoq_tables.shaping.selection import Selection


class CandidatesAdded(frontier_models.CandidatesAdded):
    """The service's answer, with what the client saw in reading a table."""

    skipped: list[dict[str, Any]]
    warnings: list[str]
    remarks: list[str] = Field(
        default_factory=list, exclude=True, repr=False, description="As the command prints them."
    )


class AsyncFrontiers:
    """Reached as `client.frontiers`."""

    def __init__(self, http: Transport) -> None:
        self._http = http

    async def put(self, /, name: str, criteria: Sequence[Mapping[str, str]], **settings: Any) -> Frontier:
        """Create a frontier, or replace all of its settings."""
        return Frontier(**await self._http.json("PUT", _path(name), body={"criteria": criteria, **settings}))

    async def update(self, name: str, /, **settings: Any) -> Frontier:
        """Change only these settings. A dict is merged by name, and None takes a setting away."""
        return Frontier(**await self._http.json("PATCH", _path(name), body=settings))

    async def get(self, name: str) -> Frontier:
        return Frontier(**await self._http.json("GET", _path(name)))

    async def all(self) -> list[FrontierSummary]:
        listing = await self._http.json("GET", "/v1/frontiers")
        return [FrontierSummary(**each) for each in listing["frontiers"]]

    async def delete(self, name: str) -> None:
        await self._http.request("DELETE", _path(name), key=uuid.uuid4().hex)

    async def add(
        self,
        /,
        name: str,
        candidates: Any,
        *,
        cost_per_1k_tokens: float | None = None,
        id: Columns = None,
        where: Tests = None,
        columns: Mapping[str, str] | None = None,
        measured_at: str | None = None,
        **options: Any,
    ) -> CandidatesAdded:
        """Add or replace candidates by id, all or none.

        They are dicts with `id` and `values` or `runs`, or what `archive` returns, or the rows of any table that
        `paretoq.front` takes. For a table, `columns` maps a criterion to a column of another name, and the answer's
        `skipped` and `warnings` say what was left out or looks wrong.
        """
        data = list(candidates) if _is_listing(candidates) else candidates
        options = {name: rereadable(value) for name, value in options.items()}
        how = read_options(id, where, {**options, "cost_per_1k_tokens": cost_per_1k_tokens})
        if how.cap:
            raise InvalidInput(f"a frontier keeps no {option('cap')}; it is for check and {option('confidence')}")
        sent = _in_wire_form(data)
        if sent is None:
            frontier = await self.get(name)
            read, body = await self._http.compute(partial(_read_for, frontier, data, how, columns or {}, measured_at))
        elif how.id or how.where or how.candidate or how.derive or how.on or columns or measured_at:
            raise InvalidInput(
                "id=, where=, columns= and measured_at= say how to read a table, and these are candidates"
            )
        else:
            read = ReadCandidates(sent, None, [])
            body = {"candidates": sent}
        rows = read.rows
        if options.get("on_progress"):
            options["on_progress"]("Sending", None)
        body |= given(cost_per_1k_tokens=cost_per_1k_tokens)
        counts = await self._http.json("POST", _path(name, "candidates"), body=body, key=uuid.uuid4().hex)

        # These are refused only now, so that the frontier hears of the failures and marks its values as stale.
        if rows is None and read.failures:
            raise InvalidInput(f"every run failed, so nothing was added; {next(iter(read.failures.values()))}")
        if rows is None:
            return CandidatesAdded(**counts, skipped=[], warnings=[])
        if not len(rows.data.sheet):
            raise InvalidInput(f"{rows.data.sheet.label} has no rows, so nothing was added")
        if rows.are_all_skipped:
            raise InvalidInput(rows.why_none_counts())
        skipped = list(map(dict, rows.skipped))
        return CandidatesAdded(
            **counts, skipped=skipped, warnings=read.warnings, remarks=list(_remarks(read, rows, how))
        )

    async def candidate(
        self, name: str, id: str, *, limit: int | None = None, offset: int | None = None
    ) -> CandidateDetail:
        """`limit` and `offset` page `dominated_by` and `dominates`, which are whole by default."""
        window = {"limit": limit, "offset": offset}
        return CandidateDetail(**await self._http.json("GET", _path(name, "candidates", id), params=window))

    async def remove(self, name: str, id: str) -> None:
        await self._http.request("DELETE", _path(name, "candidates", id), key=uuid.uuid4().hex)

    async def ship(self, name: str, id: str | None) -> Frontier:
        """Say which candidate is in use, or with None that none is. No other setting changes."""
        return Frontier(**await self._http.json("PUT", _path(name, "shipped"), body={"id": id}))

    async def test_webhooks(self, name: str) -> list[Delivery]:
        """Queue a test event for each of the frontier's hooks."""
        listing = await self._http.json("POST", _path(name, "webhooks", "test"))
        return [Delivery(**each) for each in listing["deliveries"]]

    async def recompute(self, name: str) -> Job:
        """Queue a job whose result is the new generation."""
        return Job(**await self._http.json("POST", _path(name, "recompute"), key=uuid.uuid4().hex))

    async def prune(self, name: str, before: int) -> Pruned:
        """Delete the generations with a lower number. The latest always stays."""
        path = _path(name, "generations")
        return Pruned(**await self._http.json("DELETE", path, params={"before": before}, key=uuid.uuid4().hex))

    @overload
    def history(self, name: str) -> AsyncGenerator[GenerationSummary, None]: ...

    @overload
    def history(self, name: str, id: str) -> AsyncGenerator[HistoryEntry, None]: ...

    async def history(self, name: str, id: str | None = None) -> AsyncGenerator[GenerationSummary | HistoryEntry, None]:
        """Each generation's figures, newest first. With an id, that candidate's values and rank, oldest first."""
        if id is None:
            query = {"summary": True, "limit": 200}
            async for each in self._http.pages(_path(name, "generations"), "generations", query):
                yield GenerationSummary(**each)
        else:
            async for each in self._http.pages(_path(name, "candidates", id, "history"), "history", {}):
                yield HistoryEntry(**each)

    async def generation(self, name: str, number: int) -> Generation:
        return Generation(**await self._http.json("GET", _path(name, "generations", str(number))))

    async def diff(self, name: str, first: int, second: int) -> GenerationDiff:
        """From the earlier of two generations to the later."""
        old = await self.generation(name, min(first, second))
        new = await self.generation(name, max(first, second))
        unexplained = {each.id for each in old.solutions} ^ {each.id for each in new.solutions}
        between = []
        for number in range(new.generation, old.generation, -1):
            if not unexplained:
                break
            generation = new if number == new.generation else await self.generation(name, number)
            between.append(changes_to(unexplained, generation))
            unexplained -= {*generation.entered, *generation.left}
        return diff_of(old, new, chain(*between))

    async def front(self, name: str, rank: int = 1) -> list[RankedCandidate]:
        listing = await self._http.json("GET", _path(name, "fronts", str(rank)))
        return [RankedCandidate(**each) for each in listing["candidates"]]

    async def archive(self, name: str) -> list[Candidate]:
        listing = await self._http.json("GET", _path(name, "archive"))
        return [Candidate(**each) for each in listing["candidates"]]

    async def export(self, name: str) -> bytes:
        """The whole frontier as one versioned JSON file."""
        response = await self._http.request("GET", _path(name, "export"))
        return response.content

    async def restore(self, name: str, export: bytes) -> Frontier:
        """Make a new frontier from what `export` returned."""
        return Frontier(**await self._http.json("POST", _path(name, "import"), body=export, key=uuid.uuid4().hex))


def _remarks(read: ReadCandidates, rows: Selection, how: ReadOptions) -> Iterator[str]:
    if read.as_before:
        yield f"Read as the frontier remembers, with {read.as_before}"
    elif not how.id and not rows.cases:
        yield f"The ids are those of the column {quote(rows.id_column)}; {option('id')} picks another"
    for name, unit in read.units.items():
        if unit != unit_by_name(name):
            yield f"{name} is stored in {unit}"
    yield from left_out(rows)
    for warning in read.warnings:
        yield f"Warning: {warning}"


def _read_for(
    frontier: Frontier, data: Any, how: ReadOptions, columns: Mapping[str, str], measured_at: str | None
) -> tuple[ReadCandidates, dict[str, Any]]:
    settings = FrontierSettings({"criteria": frontier.criteria, **(frontier.model_extra or {})})
    for name in columns:
        settings.criteria.position(name)
    columns = {name: str(column) for name, column in columns.items()}
    reading = FileReader(how, columns, None if measured_at is None else str(measured_at))
    return read_to_add(data, reading, settings, solutions_of(settings, frontier.candidate_count, frontier.latest))


def _path(name: str, *steps: str) -> str:
    check_name(name)  # here too, because a name with a / would lead to another route
    return "/v1/frontiers/" + "/".join(map(segment, (name, *steps)))


def _is_listing(data: Any) -> bool:
    return isinstance(data, Iterable) and not (is_file(data) or hasattr(data, "shape") or isinstance(data, dict))


def _in_wire_form(data: Any) -> list[Any] | None:
    """None for a table."""
    if not isinstance(data, list) or are_files(data):
        return None
    stored = set(Candidate.model_fields)
    sent = [
        each.model_dump(mode="json", include=stored, exclude_unset=True) if isinstance(each, Candidate) else each
        for each in data
    ]
    nested = (each.get(key) for each in sent if isinstance(each, Mapping) for key in ("values", "runs"))
    by_case = any(isinstance(each, Mapping) and isinstance(each.get("cases"), Mapping) for each in sent)
    return sent if not sent or by_case or any(isinstance(value, Collection) for value in nested) else None
