"""What `check` returns, and how it reads in a terminal and on a pull request."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from paretoq._analysis.arguments import given
from paretoq._analysis.gate.comparing import Comparison
from paretoq._analysis.gate.matching import names_of_sides
from paretoq._analysis.problems import Problem
from paretoq._analysis.results import ExportedTable, Result
from paretoq._display.blocks import Block, Listing
from paretoq._display.markdown import code, table
from paretoq._display.phrases import counted, without_folders
from paretoq._display.verdicts import outlook, percent, span, unseen_note
from paretoq_engine.measures.gate import Allowance, Verdict, overall
from paretoq_specs.digits import Figure, amount, amounts, in_full_if_short, told_apart
from paretoq_specs.options import option
from paretoq_tables.doubts import Decision

Shown = Callable[[str], str]

_EXIT_CODES = {"no_worse": 0, "worse": 3, "undecided": 4}
_HEADERS = ["criterion", "baseline", "challenger", "change", "loss allowed", "verdict"]
_BASES = {
    "exact": "One row each, so the comparison is exact",
    "spreads": "One row each, with a spread that was taken for its standard error. Single results would say more",
}
_UNBOUNDED = (
    "Its change has no bound. That takes about ten cases or clusters, or a spread on both sides; "
    "a minimum or maximum never has one"
)
_MOST_NAMED = 20
_LONGEST_CASE = 80


class CheckResult(Result):
    """`indices` are the baseline's and the challenger's, for each comparison. It is true only if none is worse."""

    def __init__(
        self,
        problems: Sequence[Problem],
        comparisons: Sequence[Comparison],
        allowances: Sequence[Allowance],
        confidence: float,
    ) -> None:
        super().__init__(problems)
        self._comparisons = comparisons
        self._allowances = allowances
        self._confidence = None if all(each.basis == "exact" for each in comparisons) else confidence
        self._is_several = any(each.pair.label for each in comparisons)
        self._is_clustered = any(each.is_clustered for each in comparisons)

    @property
    def indices(self) -> list[int]:
        return [side.row_index for each in self._comparisons for side in each.pair[:2]]

    @property
    def ids(self) -> list[str]:
        return [side.id for each in self._comparisons for side in each.pair[:2]]

    @property
    def verdict(self) -> Verdict:
        return overall([each.verdict for each in self._comparisons])

    @property
    def exit_code(self) -> int:
        return _EXIT_CODES[self.verdict]

    def __bool__(self) -> bool:
        return self.verdict == "no_worse"

    @property
    def criteria(self) -> list[dict[str, Any]]:
        """Each one's values, change and verdict. With several comparisons, each has its `group`."""
        return [given(group=each.pair.label or None) | entry for each in self._comparisons for entry in each.criteria]

    @property
    def worse(self) -> list[str]:
        """With several comparisons: the groups or ids that surely fell."""
        return self._labels("worse")

    @property
    def markdown(self) -> str:
        """A comment to post on a pull request."""
        names = 2 if self._is_several else 1
        lines = [[*map(code, line[:names]), *line[names:]] for line in map(self._line, self.criteria)]
        remarks = [code(self._without_folders(text)) for text in (*self._assumed(), *self._remarks())]
        parts = [
            f"**{self._headline(code)}**",
            table(self._headers, lines),
            "\n".join(f"- {line}" for line in _first(list(self._flipped(code)))),
            "\n".join(f"- {line}" for line in (*self._notes(code), *remarks)),
        ]
        return "\n\n".join(filter(None, parts)) + "\n"

    def to_dict(self) -> dict[str, Any]:
        pairs = [each.pair for each in self._comparisons]
        baseline, challenger = names_of_sides(pairs) if pairs[0].is_matched else self.ids[:2]
        groups = [{"group": each.pair.label, "verdict": each.verdict} for each in self._comparisons]
        return {
            "verdict": self.verdict,
            "baseline": baseline,
            "challenger": challenger,
            "confidence": self._confidence,
            "criteria": self.criteria,
            "constant": list(dict.fromkeys(name for each in self._comparisons for name in each.constant)),
            "warnings": self.warnings,
            **({"groups": groups, "worse": self.worse} if self._is_several else {}),
            **given(skipped=self.skipped, units=self.units or None),
        }

    def _decision(self) -> Decision:
        return Decision(self.verdict, f"the verdict is {self.verdict.replace('_', ' ')}")

    def _export(self, typed: bool) -> ExportedTable:
        names = [*["group"] * self._is_several, "name", "baseline", "challenger", "change", "allowed", "verdict"]
        lines = ([*(each[name] for name in names), *(each["interval"] or (None, None))] for each in self.criteria)
        return [*names, "change low", "change high"], lines

    def _blocks(self) -> Iterator[Block]:
        yield Listing(self._headers, self.criteria, self._line, self._headline(str), len(self.criteria))
        yield from self._notes(str)
        yield from self._assumed()

    def _remarks(self) -> list[str]:
        return list(dict.fromkeys(super()._remarks()))

    def _labels(self, verdict: Verdict) -> list[str]:
        return [each.pair.label for each in self._comparisons if each.verdict == verdict and each.pair.label]

    def _without_folders(self, text: str) -> str:
        for problem in self._problems:
            text = without_folders(text, problem.rows.sheet)
        return text

    @property
    def _headers(self) -> list[str]:
        return [self._problems[0].how.group_by or "id", *_HEADERS] if self._is_several else _HEADERS

    def _headline(self, shown: Shown) -> str:
        old, new = map(shown, names_of_sides([each.pair for each in self._comparisons]))
        ending = "" if self._confidence is None else f", at {percent(self._confidence)} confidence"
        if self._is_several and self:
            ending = f" in any of the {len(self._comparisons):,}{ending}"
        elif self._is_several:
            ending = f" in {_some(self._labels(self.verdict), shown)}{ending}"
        if self.verdict == "undecided":
            return f"Undecided: the data cannot say whether {new} is no worse than {old}{ending}"
        return f"Passed: {new} is no worse than {old}{ending}" if self else f"Failed: {new} is worse than {old}{ending}"

    def _line(self, each: dict[str, Any]) -> list[str]:
        allowance = self._allowances[self._problems[0].rows.names.index(each["name"])]
        unit = self.units.get(each["name"])
        sides = each["baseline"], each["challenger"]
        values = told_apart([Figure(value, 4) if self._confidence else in_full_if_short(value) for value in sides])
        size, allowed = amounts([abs(each["change"]), each["allowed"]], 3)
        change = "+" * (each["change"] > 0) + "-" * (each["change"] < 0) + str(size)
        share = f" ({amount(allowance.size * 100)}% of the baseline)" if allowance.is_share else ""
        return [
            *([each["group"]] if self._is_several else []),
            each["name"] + (f" ({unit})" if unit else ""),
            *map(str, values),
            change + (f" ({span(each['interval'])})" if each["interval"] else ""),
            str(allowed) + share,
            each["verdict"].replace("_", " "),
        ]

    def _flipped(self, shown: Shown) -> Iterator[str]:
        for each in self.criteria:
            for way, cases in each.get("flipped", {}).items():
                if cases:
                    names = _some([name[:_LONGEST_CASE] for name in cases], shown)
                    yield f"{shown(_subject(each))} got {way} on {counted(len(cases), 'case')}: {names}"

    def _notes(self, shown: Shown) -> Iterator[str]:
        yield from _first([self._why_open(each, shown) for each in self.criteria if each["verdict"] == "undecided"])
        for name in self._problems[0].rows.names:
            unseen = [
                each["largest_unseen"] for each in self.criteria if each["name"] == name and each.get("largest_unseen")
            ]
            if unseen:
                yield unseen_note(shown(name), amount(min(unseen), 3), self._is_clustered)

    def _assumed(self) -> list[str]:
        by_comparison = ([_BASES[each.basis]] if each.basis in _BASES else each.assumed for each in self._comparisons)
        texts = list(dict.fromkeys(text for own in by_comparison for text in own))
        if self._confidence is None and self._comparisons[0].pair.is_matched:
            texts.append(f"If the rows are the cases of one candidate, name their column with {option('case')}")
        return texts

    def _why_open(self, each: dict[str, Any], shown: Shown) -> str:
        opening = f"{shown(_subject(each))} is open"
        if None in each["interval"]:
            return f"{opening}. {_UNBOUNDED}"
        if each["missing"]:
            missing = counted(each["missing"], "missing result")
            cause = f"It must hold whatever the {missing} would have been, unless {option('missing')} is given"
        elif self._problems[0].rows.cases is None:
            cause = "Its spread is too wide to say"
        else:
            cause = outlook(each["more_cases"], self._is_clustered)
        least = each["least_epsilon"]
        if least is None:
            return f"{opening}. {cause}"
        return (
            f"{opening}. {cause}. It would pass at an epsilon of {least if isinstance(least, str) else amount(least)}"
        )


def _subject(entry: dict[str, Any]) -> str:
    return f"{entry['name']} in {entry['group']}" if "group" in entry else str(entry["name"])


def _first(lines: list[str]) -> list[str]:
    more = [f"And {len(lines) - _MOST_NAMED:,} more such lines"] if len(lines) > _MOST_NAMED else []
    return lines[:_MOST_NAMED] + more


def _some(names: Sequence[str], shown: Shown) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(map(shown, names[:_MOST_NAMED])) + more
