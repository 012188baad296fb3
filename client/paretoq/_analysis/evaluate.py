"""`evaluate`: from raw test runs to objectives."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from paretoq._analysis.arguments import (
    Columns,
    Number,
    Tests,
    given,
    numbers_by_name,
)
from paretoq._analysis.problems import Problem
from paretoq._analysis.questions import question
from paretoq._analysis.reading_arguments import read_options
from paretoq._analysis.results import ExportedTable, Result
from paretoq._analysis.running import Runner
from paretoq._display.blocks import Block, Listing
from paretoq._display.phrases import counted, listed_briefly
from paretoq._inputs import plain_input
from paretoq_engine.exact.numbers import exact
from paretoq_engine.tools.numbering import plain
from paretoq_engine.tools.tool import Output
from paretoq_specs.digits import Figure, amount
from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.options import option
from paretoq_tables.doubts import Decision
from paretoq_tables.exports.evaluations import figure
from paretoq_tables.runs import read_evaluation

if TYPE_CHECKING:
    from paretoq._service.client import Client


@question
def evaluate(
    data: Any,
    *,
    weights: Mapping[str, Number] | str | None = None,
    id: Columns = None,
    where: Tests = None,
    client: Client | None = None,
    **options: Any,
) -> EvaluateResult:
    """Turn test runs into each candidate's accuracy, latency, cost, robustness and weighted fitness.

    `data` is promptfoo's output, an input of objectives-evaluate, or a table with a row for each run.
    `cost_per_1k_tokens` prices the candidates that have no price of their own.

    >>> run = {"id": "a", "success": True, "duration_ms": 500, "prompt_tokens": 8, "completion_tokens": 2}
    >>> evaluate([run | {"quality_score": 1}], cost_per_1k_tokens=2).candidates[0]["objectives"]
    {'accuracy': 1.0, 'latency': 0.5, 'cost': 0.02, 'robustness': 1.0}
    """
    how = read_options(id, where, options)
    shares = None if weights is None else numbers_by_name(weights, "weights")
    for name in ("case", "cluster", "derive"):
        if getattr(how, name):
            raise InvalidInput(f"evaluate reduces runs in its own way; leave out {option(name)}")
    how = replace(how, id=how.id or how.candidate)
    read = read_evaluation(data, how)
    if read.rows is None and (how.id or how.where or how.on):
        raise InvalidInput(
            f"{option('id')}, {option('where')} and {option('join')} are for a table of runs; leave them out"
        )
    if read.rows is not None and read.rows.are_all_skipped:
        raise InvalidInput(read.rows.why_none_counts())
    if not read.input["candidates"] and read.warnings:
        raise InvalidInput(f"no candidate counts, so there is no answer: {read.warnings[0]}")
    document = plain_input(read.input) | given(cost_per_1k_tokens=how.cost_per_1k_tokens, weights=shares)
    for candidate in document["candidates"]:
        if "cost_per_1k_tokens" not in candidate and "cost_per_1k_tokens" not in document:
            raise InvalidInput(
                f"candidate {quote(candidate['id'])} has no known price; give one with {option('cost_per_1k_tokens')}"
            )
    output = Runner(client, options.get("on_progress")).run(("objectives-evaluate", "1.0.0"), document)
    for candidate in output["candidates"]:
        if candidate["id"] in read.paid:
            candidate["total_cost"] = figure(exact(candidate["total_cost"]) * read.paid[candidate["id"]])
    problems = [] if read.rows is None else [Problem(data, read.rows, [], how, list(read.warnings))]
    return EvaluateResult(problems, output, read.warnings)


class EvaluateResult(Result):
    """`indices` are the candidates, fittest first. In a table of runs, a candidate's index is that of its first row."""

    def __init__(self, problems: Sequence[Problem], output: Output, warnings: Sequence[str]) -> None:
        super().__init__(problems, warnings)
        self._output = output
        found = output["candidates"]
        self._order = sorted(range(len(found)), key=lambda at: -found[at]["fitness"])

    @property
    def candidates(self) -> list[dict[str, Any]]:
        """Each one's `id`, `objectives`, `normalized`, `fitness` and `total_cost`, fittest first."""
        return [self._output["candidates"][at] for at in self._order]

    @property
    def indices(self) -> list[int]:
        if not self._problems:
            return list(self._order)
        rows = self._problems[0].rows
        firsts = [int(rows.indices[positions[0]]) for positions in rows.groups(rows.id_column or "").values()]
        return [firsts[at] for at in self._order]

    @property
    def ids(self) -> list[str]:
        return [candidate["id"] for candidate in self.candidates]

    def to_dict(self) -> dict[str, Any]:
        return dict(plain(self._output))

    def _decision(self) -> Decision:
        fitness = [f"{quote(each['id'])} {amount(each['fitness'])}" for each in self.candidates]
        return Decision(self.candidates, f"the fitness is {listed_briefly(fitness)}")

    def _export(self, typed: bool) -> ExportedTable:
        ranked = self.candidates
        lines = [[each["id"], *each["objectives"].values(), each["fitness"], each["total_cost"]] for each in ranked]
        return ["id", *(ranked[0]["objectives"] if ranked else ()), "fitness", "total_cost"], lines

    def _blocks(self) -> Iterator[Block]:
        headers, lines = self._export(typed=True)
        title = f"{counted(len(self._order), 'candidate')}, fittest first"
        yield Listing(headers, list(lines), lambda line: [line[0], *(Figure(value, 4) for value in line[1:])], title)
