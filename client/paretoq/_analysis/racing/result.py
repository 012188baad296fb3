"""What `race` and `plan` have in common: how the race stands, and how that reads."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from paretoq._analysis.problems import Problem
from paretoq._analysis.results import ExportedTable, Result
from paretoq._display.blocks import Block, Listing
from paretoq._display.phrases import counted, listed_briefly
from paretoq._display.verdicts import percent, unseen_note, with_interval
from paretoq_engine.tools.tool import Output
from paretoq_specs.digits import amount, percentage
from paretoq_specs.errors import quote
from paretoq_specs.options import option
from paretoq_tables.doubts import Decision

UNDECIDED = 4

_WORDS = {"on_front": "on the front", "undecided": "undecided", "beaten": "beaten"}
_OPEN_SHOWN = 10


class Standings(Result):
    """`ids` are the front, and `indices` their places among the candidates. Until it is `done`, they are a best guess.

    It is true only when done.
    """

    def __init__(
        self,
        output: Output,
        criteria: Sequence[str],
        has_epsilon: bool,
        problems: Sequence[Problem] = (),
        warnings: Sequence[str] = (),
    ) -> None:
        super().__init__(problems, warnings)
        self._output = output
        self._criteria = criteria
        self._has_epsilon = has_epsilon

    @property
    def done(self) -> bool:
        """Whether the front is known, at the confidence that was asked for."""
        return bool(self._output["done"])

    @property
    def evaluations(self) -> int:
        """How many the race has used. Those from its log count too."""
        return int(self._output["evaluations"])

    @property
    def saving(self) -> float:
        """The share of all candidates on all cases that has not been used."""
        return float(1 - self.evaluations / self._output["pool_size"])

    @property
    def totals(self) -> dict[str, float]:
        """By criterion, the sum over those evaluations."""
        return dict(zip(self._criteria, self._output["totals"], strict=True))

    @property
    def ids(self) -> list[str]:
        return list(self._output["front"])

    @property
    def indices(self) -> list[int]:
        members = set(self.ids)
        return [at for at, entry in enumerate(self.candidates) if entry["id"] in members]

    @property
    def candidates(self) -> list[dict[str, Any]]:
        """All that is known of each, as evaluations-plan gives it."""
        return list(self._output["candidates"])

    @property
    def verdicts(self) -> dict[str, str]:
        """By id: on_front, beaten or undecided."""
        return {entry["id"]: entry["verdict"] for entry in self.candidates}

    @property
    def intervals(self) -> dict[str, dict[str, list[float | None]]]:
        """By id and criterion, the low and the high end of the mean over all cases."""
        return {entry["id"]: dict(zip(self._criteria, entry["intervals"], strict=True)) for entry in self.candidates}

    @property
    def open(self) -> list[str]:
        """The ids that are undecided."""
        return [id for id, verdict in self.verdicts.items() if verdict == "undecided"]

    def __bool__(self) -> bool:
        return self.done

    @property
    def exit_code(self) -> int:
        return 0 if self.done else UNDECIDED

    def to_dict(self) -> dict[str, Any]:
        return {**self._output, "warnings": self.warnings}

    def _decision(self) -> Decision:
        front = listed_briefly(list(map(quote, self.ids)))
        words = f"the front is {front}" if self.done else f"{counted(len(self._output['next']), 'evaluation')} are next"
        return Decision((self.done, self.ids, self._output["next"]), words)

    def _export(self, typed: bool) -> ExportedTable:
        ends = [f"{name} {end}" for name in self._criteria for end in ("low", "high")]
        headers = ["id", "verdict", "beaten_by", "cases", *self._criteria, *ends]
        rows = []
        for each in self.candidates:
            about = [each["id"], each["verdict"], each["beaten_by"], each["count"]]
            rows.append([*about, *each["estimates"], *chain(*each["intervals"])])
        return headers, rows

    def _blocks(self) -> Iterator[Block]:
        yield self._headline()
        if any(entry["count"] for entry in self.candidates):
            yield self._table()
            yield from self._open_questions()
            yield from self._assumptions()

    def _headline(self) -> str:
        used = f"{self.evaluations:,} of {self._output['pool_size']:,} evaluations"
        if self.done:
            return f"Done after {used}, which saves {percentage(self.saving)}"
        if self._output["is_held_up_by_missing"]:
            return f"Not done after {used}: the front depends on results that are missing. {self._advice_on_missing()}"
        return f"Not done after {used}" if self._output["next"] else f"Not done: the budget ran out after {used}"

    def _advice_on_missing(self) -> str:
        if any(self._unmeasured(entry) for entry in self.candidates if entry["verdict"] == "undecided"):
            return "Mend the evaluation, or leave out the candidates that it cannot measure"
        return f"Give {option('missing', 'ignore')}, {option('missing', 'worst')} or {option('missing', 'shared')}"

    def _unmeasured(self, entry: dict[str, Any]) -> list[str]:
        """The criteria for which a candidate has no result at all."""
        by_criterion = zip(self._criteria, entry["missing"], strict=True)
        return [name for name, missing in by_criterion if missing == entry["count"]]

    def _table(self) -> Listing:
        kinds = list(_WORDS)
        entries = sorted(self.candidates, key=lambda entry: (kinds.index(entry["verdict"]), -entry["count"]))
        counts = Counter(self.verdicts.values())
        tally = ", ".join(f"{counts[kind]:,} {word}" for kind, word in _WORDS.items() if counts[kind])
        title = f"At {percent(self._output['confidence'])} confidence: {tally}"
        return Listing(["candidate", *self._criteria, "cases", "verdict"], entries, self._line, title)

    def _line(self, entry: dict[str, Any]) -> list[str]:
        cells = map(self._cell, self._criteria, entry["estimates"], entry["intervals"], entry["missing"])
        verdict = _WORDS[entry["verdict"]]
        if entry["beaten_by"] is not None:
            verdict = f"{'covered' if self._has_epsilon else 'beaten'} by {entry['beaten_by']}"
        return [entry["id"], *cells, f"{entry['count']:,}", verdict]

    def _cell(self, name: str, estimate: float | None, interval: Sequence[float | None], missing: int) -> str:
        if estimate is None:
            return "no result"
        return with_interval(estimate, interval, self.units.get(name)) + (f" ({missing:,} missing)" if missing else "")

    def _open_questions(self) -> Iterator[str]:
        undecided = [entry for entry in self.candidates if entry["verdict"] == "undecided"]
        for entry in undecided[:_OPEN_SHOWN]:
            unmeasured = self._unmeasured(entry)
            if unmeasured:
                yield f"{quote(entry['id'])} has no result for {quote(unmeasured[0])}"
                continue
            likely = "looks to be on the front" if entry["id"] in self.ids else "looks beaten"
            yield f"{quote(entry['id'])} {likely}, but is still open against {quote(entry['against'])}"
        if len(undecided) > _OPEN_SHOWN:
            yield f"{len(undecided) - _OPEN_SHOWN:,} more are open"

    def _assumptions(self) -> Iterator[str]:
        for at, name in enumerate(self._criteria):
            unseen = sorted(filter(None, (entry["largest_unseen"][at] for entry in self.candidates)))
            if unseen:
                sizes = " to ".join(dict.fromkeys([amount(unseen[0], 3), amount(unseen[-1], 3)]))
                yield unseen_note(name, f"{sizes}, by candidate", is_clustered=False)
        for name in self._output["constant"]:
            yield f"{name} never varies within a candidate, so it was taken to have no noise"
