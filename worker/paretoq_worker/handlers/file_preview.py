"""The job that reads a file. Its input is a line of JSON, and then the file's bytes."""

from dataclasses import replace
from typing import Any

from paretoq_engine.frontiers.settings import FrontierSettings, SourceSettings, checked_settings
from paretoq_engine.solvers.context import SolverContext
from paretoq_frontiers import generations, records
from paretoq_ledger.leases import Claimed, Outcome
from paretoq_runtime.packing import unpack
from paretoq_runtime.settings import load_settings
from paretoq_specs import jsontext
from paretoq_specs.errors import BadInput, JobFailed
from paretoq_specs.frontier_models import Generation
from paretoq_specs.limits import ACCEPTED
from paretoq_specs.options import spelled_as
from paretoq_stores import Stores
from paretoq_tables.doubts import Unsettled
from paretoq_tables.for_frontiers.candidates import ReadCandidates
from paretoq_tables.for_frontiers.files import FileReader, Solutions, read_to_add, solutions_of
from paretoq_tables.glance import glance
from paretoq_tables.shaping.shaped import asking_for
from paretoq_tables.sources import HeldFile
from paretoq_worker.handlers.source import reader_of


def read_file(job: Claimed, stores: Stores, context: SolverContext) -> Outcome:
    head, _, content = unpack(job.input).partition(b"\n")
    asked = jsontext.loads(head)
    file = HeldFile(asked["name"], content)
    given = asked["options"]
    source = SourceSettings.of({**given, "pattern": file.name})
    reader = reader_of(source, given.get("cost_per_1k_tokens"), load_settings())
    reader = replace(
        reader, options=replace(reader.options, needs_cases=bool(given.get("by_case"))), tests_for_every_file=()
    )
    try:
        with spelled_as("fields" if given.get("for_form") else "flags"):  # the flags of `frontier add`
            return Outcome.of(jsontext.dumps(_read(file, reader, given, stores, job.owner)))
    except BadInput as error:
        if given.get("for_form") and isinstance(error, Unsettled):
            return Outcome.of(jsontext.dumps({"doubt": error.question}))
        raise JobFailed(error.detail, "source_error") from None


def _read(file: HeldFile, reader: FileReader, given: dict[str, Any], stores: Stores, owner: str) -> dict[str, Any]:
    if "criteria" not in given:
        return glance(file, reader.options)
    frontier, solutions = _frontier(stores, owner, given)
    read, body = read_to_add(file, reader, frontier, solutions)
    columns = [column for column, _ in reader.criteria(frontier).values()]
    return glance(file, asking_for(columns, reader.options)) | _findings(read) | body


def _frontier(stores: Stores, owner: str, given: dict[str, Any]) -> tuple[FrontierSettings, Solutions | None]:
    """The one that the file is meant for, or else a new one with the criteria that are given."""
    if "frontier" not in given:
        return checked_settings({"criteria": given["criteria"]}, ACCEPTED), None
    with stores.reading() as connection:
        frontier = records.read(connection, owner, given["frontier"])
        latest = jsontext.loads(generations.latest(connection, frontier))
    settings = FrontierSettings(frontier.settings)
    return settings, solutions_of(settings, frontier.candidate_count, Generation(**latest) if latest else None)


def _findings(read: ReadCandidates) -> dict[str, Any]:
    rows = read.rows
    if rows is None:
        return {"id_column": "id", "units": {}, "skipped": []}
    return {
        "id_column": rows.id_column,
        "skipped": [f"{rows.data.sheet.place(row['index'])}: {row['reason']}" for row in rows.skipped],
        "warnings": read.warnings,
        "as_before": read.as_before,
    }
