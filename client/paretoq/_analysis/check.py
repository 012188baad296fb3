"""`check`: a gate that says whether a challenger is no worse than a baseline."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from paretoq._analysis.arguments import Columns, Number, PerCriterion, Tests, given
from paretoq._analysis.judging import Judged, confidence_of, judge
from paretoq._analysis.loading import load
from paretoq._analysis.problems import Problem
from paretoq._analysis.questions import question
from paretoq._analysis.results import Export, Result
from paretoq._analysis.running import Runner
from paretoq._display.blocks import Block, Listing
from paretoq._display.markdown import code, table
from paretoq._display.phrases import amount, without_folders
from paretoq._display.verdicts import assumptions, outlook, percent, span
from paretoq_engine.exact.numbers import exact, nearest_double
from paretoq_specs.errors import InvalidInput, quote, suggestion
from paretoq_specs.options import option
from paretoq_tables.doubts import Decision
from paretoq_tables.sheet import name_key

if TYPE_CHECKING:
    from paretoq._client import Client

Verdict = Literal["no_worse", "worse", "undecided"]

_EXIT_CODES = {"no_worse": 0, "worse": 3, "undecided": 4}
_LARGEST = 10**100
_HEADERS = ["criterion", "baseline", "challenger", "change", "loss allowed", "verdict"]


class _Allowance(NamedTuple):
    amount: Fraction
    relative: bool = False


@question
def check(
    data: Any,
    *,
    baseline: str | int,
    challenger: str | int,
    maximize: Columns = None,
    minimize: Columns = None,
    id: Columns = None,
    where: Tests = None,
    epsilon: PerCriterion = None,
    confidence: Number = 0.95,
    client: Client | None = None,
    **options: Any,
) -> CheckResult:
    """Say whether `challenger` is surely no worse than `baseline` on every criterion, or surely worse on one.

    `epsilon` is the loss allowed: an amount, or as text such as "5%" a share of the baseline's value. With one row a
    candidate the comparison is exact.

    >>> runs = {"name": ["main", "new"], "score": [0.9, 0.89], "cost": [4, 3]}
    >>> check(runs, baseline="main", challenger="new", maximize="score", minimize="cost", epsilon=0.01).verdict
    'no_worse'
    """
    level = confidence_of(confidence)
    pair_of_ids = [str(baseline), str(challenger)]
    whole = load(data, maximize, minimize, id, where, options, needs_cases=True, compared=pair_of_ids)
    places = [_place(whole, baseline, "baseline"), _place(whole, challenger, "challenger")]
    if places[0] == places[1]:
        raise InvalidInput(f"{option('baseline')} and {option('challenger')} are the same candidate; name two")
    allowed, pair, judged = _allowances(whole, epsilon), whole.only(np.sort(places)), None
    if (cases := pair.rows.cases) and (cases.cases is not None or np.isin(cases.owners, pair.rows.indices).sum() > 2):
        # Only one end of each interval can mislead. A relative allowance rests on the baseline's interval too.
        share, runner = 1 if any(each.relative for each in allowed) else 2, Runner(client, options.get("on_progress"))
        judged = judge(runner, pair, level, share, baseline=whole.rows.id_of(places[0]))
    return CheckResult(whole, places, allowed, judged)


def _place(whole: Problem, name: str | int, argument: str) -> int:
    ids = whole.rows.ids_at(whole.rows.indices.tolist())
    found = [at for at, each in enumerate(ids) if name_key(each) == name_key(str(name))]
    if not found:
        known = suggestion(str(name), list(dict.fromkeys(ids))[:5000]) if ids else "none counts"
        raise whole.refusal(f"{option(argument)}: no {whole.rows.noun} that counts has the id {quote(name)}; {known}")
    if len(found) > 1:
        mend = f"if they are its results, add {option('candidate', whole.rows.id_column)} and {option('case')}"
        raise InvalidInput(f"{option(argument)}: {len(found):,} rows have the id {quote(name)}; {mend}")
    return found[0]


def _allowances(whole: Problem, epsilon: PerCriterion) -> list[_Allowance]:
    found = whole.per_criterion(0 if epsilon is None else epsilon, "epsilon")
    width = len(whole.signs)
    cells = [found.get(each["name"], 0) for each in whole.criteria] if isinstance(found, dict) else list(found or ())
    if len(cells) != width:
        raise InvalidInput(f"{option('epsilon')}: there are {len(cells)} values; give {width}, one a criterion")
    allowances = []
    for cell in cells:
        relative = str(cell).endswith("%")
        size = exact(str(cell)[:-1]) / 100 if relative else exact(cell)
        if not 0 <= size < _LARGEST:
            raise InvalidInput(f"{option('epsilon')}: {quote(cell)} is no loss that can be allowed; give 0 or more")
        allowances.append(_Allowance(size, relative))
    return allowances


class CheckResult(Result):
    """`indices` are the baseline's and the challenger's. The result is true only if the challenger is no worse."""

    def __init__(self, whole: Problem, places: list[int], allowed: Sequence[_Allowance], judged: Judged | None) -> None:
        super().__init__([whole])
        self._rows, self._signs, self._places, self._allowed = whole.rows, whole.signs, places, allowed
        self._judged = judged
        self.criteria: list[dict[str, Any]] = list(map(self._compared, range(len(allowed))))

    @property
    def indices(self) -> list[int]:
        return list(self._rows.indices[self._places].tolist())

    @property
    def ids(self) -> list[str]:
        return self._rows.ids_at(self.indices)

    @property
    def verdict(self) -> Verdict:
        found = {each["verdict"] for each in self.criteria}
        return "worse" if "worse" in found else "undecided" if "undecided" in found else "no_worse"

    @property
    def exit_code(self) -> int:
        return _EXIT_CODES[self.verdict]

    def __bool__(self) -> bool:
        return self.verdict == "no_worse"

    @property
    def markdown(self) -> str:
        """A comment to post on a pull request."""
        lines = [[code(line[0]), *line[1:]] for line in map(self._line, self.criteria)]
        notes = [code(without_folders(text, self._rows.sheet)) for text in (*self._notes(), *self._remarks())]
        parts = [f"**{self._headline(code)}**", table(_HEADERS, lines), "\n".join(f"- {note}" for note in notes)]
        return "\n\n".join(filter(None, parts)) + "\n"

    def to_dict(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            **dict(zip(("baseline", "challenger"), self.ids, strict=True)),
            "confidence": self._judged and self._judged.confidence,
            "criteria": self.criteria,
            "constant": self._judged.output["constant"] if self._judged else [],
            "warnings": self.warnings,
            **given(skipped=self.skipped, units=self.units or None),
        }

    def _decision(self) -> Decision:
        return Decision(self.verdict, f"the verdict is {self.verdict.replace('_', ' ')}")

    def _compared(self, at: int) -> dict[str, Any]:
        """Losses are positive here, whatever the criterion's direction."""
        name, sign, (allowance, relative) = self._rows.names[at], self._signs[at], self._allowed[at]
        before, after = (self._rows.columns[at].exact(place) for place in self._places)
        loss, allowed = sign * (after - before), allowance * (abs(before) if relative else 1)
        entry: dict[str, Any] = {"name": name, "baseline": nearest_double(before), "challenger": nearest_double(after)}
        entry |= {"change": nearest_double(after - before), "interval": None, "allowed": nearest_double(allowed)}
        if self._judged is None or name[:200] in self._judged.output["constant"]:
            return entry | {"verdict": "no_worse" if loss <= allowed else "worse"}
        old, new = sorted(self._judged.candidates, key=lambda each: "differences" in each)
        entry["interval"] = new["differences"][at]
        least, most = sorted(sign * end for end in _ends(entry["interval"]))
        low, high = _ends(old["intervals"][at])
        sizes = (max(0, low, -high), max(-low, high)) if relative and allowance else (1, 1)
        if most <= float(allowance) * sizes[0] or least > float(allowance) * sizes[1]:
            return entry | {"verdict": "no_worse" if loss <= allowed else "worse"}
        margin, gap = most - loss if loss < allowed else loss - least, abs(float(allowed - loss))
        growth = (margin / gap) ** 2 if gap and margin < 100 * gap else math.inf
        more = None if math.isinf(growth) else int(float(f"{math.ceil(new['count'] * max(growth - 1, 0.1)):.2g}"))
        return entry | {"verdict": "undecided", "more_cases": more}

    def _export(self, typed: bool) -> Export:
        names = ["name", "baseline", "challenger", "change", "allowed", "verdict"]
        lines = ([*(each[name] for name in names), *(each["interval"] or (None, None))] for each in self.criteria)
        return [*names, "change low", "change high"], lines

    def _headline(self, shown: Callable[[str], str] = str) -> str:
        old, new = map(shown, self.ids)
        sure = f", at {percent(self._judged.confidence)} confidence" if self._judged else ""
        if self.verdict == "undecided":
            return f"Undecided: the data cannot say whether {new} is no worse than {old}{sure}"
        return f"Passed: {new} is no worse than {old}{sure}" if self else f"Failed: {new} is worse than {old}{sure}"

    def _line(self, each: dict[str, Any]) -> list[str]:
        at, unit = self._rows.names.index(each["name"]), self.units.get(each["name"])
        change = "+" * (each["change"] > 0) + amount(each["change"], 3)
        share = f" ({amount(self._allowed[at].amount * 100)}% of the baseline)" if self._allowed[at].relative else ""
        return [
            each["name"] + (f" ({unit})" if unit else ""),
            *(amount(each[name], 4 if self._judged else 15) for name in ("baseline", "challenger")),
            change + (f" ({span(each['interval'])})" if each["interval"] else ""),
            amount(each["allowed"], 3) + share,
            each["verdict"].replace("_", " "),
        ]

    def _notes(self) -> Iterator[str]:
        for each in self.criteria:
            if each["verdict"] == "undecided" and None in each["interval"]:
                yield f"{each['name']} is open: there are too few cases to bound its change, or it is an extreme"
            elif each["verdict"] == "undecided":
                yield f"{each['name']} is open. {outlook(each['more_cases'], self._rows)}"
        yield from assumptions(self._judged.output) if self._judged else ["One row each, so the comparison is exact"]

    def _blocks(self) -> Iterator[Block]:
        yield Listing(_HEADERS, self.criteria, self._line, self._headline())
        yield from self._notes()


def _ends(interval: Sequence[float | None]) -> tuple[float, float]:
    low, high = interval
    return -math.inf if low is None else low, math.inf if high is None else high
