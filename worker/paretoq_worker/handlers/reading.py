"""The job that reads a file. Its input is a line of JSON, and then the file's bytes."""

from dataclasses import replace
from typing import Any

from paretoq_engine.frontiers.readings import front_of
from paretoq_engine.frontiers.settings import SourceSettings
from paretoq_engine.measures.criteria import Criteria
from paretoq_engine.solvers.effort import Effort
from paretoq_frontiers import generations, records
from paretoq_ledger.leases import Claimed, Outcome
from paretoq_runtime.packing import unpack
from paretoq_runtime.settings import load_settings
from paretoq_specs import jsontext
from paretoq_specs.cells import Cell
from paretoq_specs.errors import BadInput, JobFailed
from paretoq_specs.limits import ACCEPTED
from paretoq_specs.options import spelled_as_flags
from paretoq_stores import Stores
from paretoq_tables.candidates import frontier_decision, read_candidates
from paretoq_tables.doubts import settled
from paretoq_tables.glance import glance
from paretoq_tables.options import ReadOptions
from paretoq_tables.shaping.shaped import asking_for
from paretoq_tables.sources import HeldFile
from paretoq_worker.handlers.source import criteria_in, options_of


def read_file(job: Claimed, stores: Stores, effort: Effort) -> Outcome:
    head, _, content = unpack(job.input).partition(b"\n")
    asked = jsontext.loads(head)
    file = HeldFile(asked["name"], content)
    given = asked["options"]
    source = SourceSettings.of({**given, "pattern": file.name})
    options = options_of(source, given.get("cost_per_1k_tokens"), load_settings(), bool(given.get("by_case")))
    try:
        with spelled_as_flags():  # those of `frontier add`
            if "criteria" not in given:
                return Outcome.of(jsontext.dumps(glance(file, options)))
            criteria = Criteria.parse(given["criteria"], ACCEPTED)
            rivals = _rivals(stores, job.owner, given["frontier"], criteria) if "frontier" in given else {}
            found = _candidates(file, criteria, source, options, rivals)
            columns = [column for column, _ in criteria_in(source, criteria).values()]
            return Outcome.of(jsontext.dumps(glance(file, asking_for(columns, options)) | found))
    except BadInput as error:
        raise JobFailed(error.detail, "source_error") from None


def _rivals(stores: Stores, owner: str, name: str, criteria: Criteria) -> dict[str, list[Cell]]:
    """The solutions of the frontier that the file is meant for."""
    with stores.reading() as connection:
        latest = jsontext.loads(generations.latest(connection, records.read(connection, owner, name)))
    names = list(map(str, criteria.names))
    solutions = [each for each in (latest["solutions"] if latest else ()) if each["values"].keys() >= set(names)]
    return {each["id"]: [each["values"][name] for name in names] for each in solutions}


def _candidates(
    file: HeldFile, criteria: Criteria, source: SourceSettings, options: ReadOptions, rivals: dict[str, list[Cell]]
) -> dict[str, Any]:
    wanted = criteria_in(source, criteria)
    read = settled(
        lambda doubts: read_candidates(file, wanted, replace(options, doubts=doubts), source.measured_at),
        lambda each, doubt: frontier_decision(
            each.values, doubt, lambda: front_of(rivals | each.values, criteria.signs)
        ),
    )
    rows = read.rows
    if rows is None:
        return {"candidates": read.candidates, "failed": [], "id_column": "id", "units": {}, "skipped": []}
    return {
        "candidates": read.candidates,
        "failed": [{"id": id, "reason": why} for id, why in read.failures.items()],
        "id_column": rows.id_column,
        "units": rows.unit_names,
        "skipped": [f"{rows.data.sheet.place(row['index'])}: {row['reason']}" for row in rows.skipped],
        "warnings": read.warnings,
    }
