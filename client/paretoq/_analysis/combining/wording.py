"""The output of policies-combine in plain words."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from paretoq._display.blocks import Block, Listing
from paretoq._display.phrases import as_json_by, counted, in_unit, listed, listed_briefly
from paretoq._display.verdicts import percent, with_interval
from paretoq_engine.tools.tool import Output
from paretoq_specs.digits import Figure, amount
from paretoq_specs.errors import quote
from paretoq_specs.options import option

Entry = Mapping[str, Any]

_NOUNS = {"single": "a single candidate", "mixture": "a mixture", "route": "a route", "cascade": "a cascade"}
_BUDGETS_SHOWN = 6


def in_brief(policy: Mapping[str, Any]) -> str:
    kind = policy["kind"]
    if kind == "single":
        return str(policy["candidate"])
    if kind == "mixture":
        return _shares(policy["shares"])
    if kind == "route":
        used = dict.fromkeys(name for shares in policy["routes"].values() for name in shares)
        return f"{listed_briefly(list(used))}, by {policy['route_by']}"
    return ", then ".join(policy["steps"])


def _shares(shares: Mapping[str, float]) -> str:
    if len(shares) == 1:
        return next(iter(shares))
    return ", ".join(f"{_share(share)} {name}" for name, share in shares.items())


def _share(share: float) -> str:
    return f"{amount(share * 100, 3)}%"


@dataclass(frozen=True)
class Wording:
    """`units` is by criterion, and `missing` is the rule that incomplete cases came under."""

    output: Output
    units: Mapping[str, str]
    missing: str

    @property
    def _is_applied(self) -> bool:
        return "objective" not in self.output

    def blocks(self) -> Iterator[Block]:
        yield self.headline()
        yield from self.details()
        yield self.alternatives()
        yield from self.findings()
        yield from self._curves()

    def headline(self) -> str:
        policy = self.output["policy"]
        if policy is None:
            return "No policy meets the bounds. These come nearest"
        if self._is_applied:
            return f"Applied {_NOUNS[policy['kind']]}: {in_brief(policy)}"
        return f"For the best {self.output['objective']}, use {_NOUNS[policy['kind']]}: {in_brief(policy)}"

    def details(self) -> Iterator[Listing]:
        policy = self.output["policy"]
        if policy and policy["kind"] == "route":
            routes = [[value, _shares(shares)] for value, shares in policy["routes"].items()]
            yield Listing([policy["route_by"], "goes to"], [*routes, ["(any other)", _shares(policy["default"])]])
        if policy and policy["kind"] == "cascade":
            calls = self.output["alternatives"]["cascade"]["calls"]
            steps = [[str(number), name, _share(calls[name])] for number, name in enumerate(policy["steps"], 1)]
            yield Listing(["step", "candidate", "cases that reach it"], steps)

    def alternatives(self) -> Listing:
        entries = self.output["alternatives"]
        criteria = list(next(iter(entries.values()))["estimate"])
        lines = [
            [kind, *(self._figure(entry, name) for name in criteria), in_brief(entry["policy"])]
            for kind, entry in entries.items()
        ]
        cases = counted(self.output["cases"], "case")
        what = f"On these {cases}" if self._is_applied else f"The best of each kind, on {cases} held out in turn"
        return Listing(
            ["kind", *criteria, "policy"], lines, title=f"{what} ({percent(self.output['confidence'])} intervals)"
        )

    def _amount(self, name: str, value: float, digits: int = 4) -> str:
        return in_unit(Figure(value, digits), self.units.get(name))

    def _figure(self, entry: Entry, name: str) -> str:
        return with_interval(entry["estimate"][name], entry["intervals"][name], self.units.get(name))

    def findings(self) -> Iterator[str]:
        yield from self._misses()
        yield from self._passed_over()
        cascade = self.output["alternatives"].get("cascade")
        if cascade:
            test = cascade["policy"]["escalate_if"]
            adding = f"Its steps add up in {listed(self.output['adds_up'])}" if self.output["adds_up"] else ""
            claim = f"The cascade assumes that in production you can tell, at no cost, when {test}"
            yield ". ".join(filter(None, [claim, adding]))
        if self.output.get("unrouted_cases"):
            yield f"The default took {counted(self.output['unrouted_cases'], 'case')} with no route of their own"
        incomplete = self.output["incomplete"]
        if incomplete:
            fate = "Each such result counts as the worst seen" if self.missing == "worst" else "They were left out"
            yield f"{lacking(incomplete)}. {fate}"

    def _misses(self) -> Iterator[str]:
        where = "" if self._is_applied else " on held-out cases"
        for kind, entry in self.output["alternatives"].items():
            for miss in entry["misses"]:
                name = miss["criterion"]
                bound = f"the bound of {self._amount(name, miss['bound'], 10)} on {name}"
                noise = ", which is within noise" if entry["feasible"] else ""
                yield f"The {_name(kind)} misses {bound} by {self._amount(name, miss['by'], 2)}{where}{noise}"

    def _passed_over(self) -> Iterator[str]:
        """The more complex kinds that look better than the one that is recommended."""
        if self._is_applied or self.output["policy"] is None:
            return
        entries = self.output["alternatives"]
        kinds = list(entries)
        later = [kind for kind in kinds[kinds.index(self.output["policy"]["kind"]) + 1 :] if entries[kind]["feasible"]]
        if later:
            yield f"No gain beyond noise was found in {' or '.join(_NOUNS[kind] for kind in later)}"

    def _curves(self) -> Iterator[Block]:
        if "curves" not in self.output:
            return
        objective = self.output["objective"]
        against = self.output["against"]
        lines = []
        for kind, points in self.output["curves"].items():
            places = sorted({at * (len(points) - 1) // (_BUDGETS_SHOWN - 1) for at in range(_BUDGETS_SHOWN)})
            for point in map(points.__getitem__, places):
                figures = [self._figure(point, name) for name in (objective, against)]
                lines.append([kind, self._amount(against, point["budget"]), *figures])
        title = f"What each budget for {against} buys, on held-out cases"
        yield Listing(["kind", "budget", objective, against], lines, title=title)
        yield f"{as_json_by()} has more budgets. For the policy at one of them, give {option('at_most')}"


def _name(kind: str) -> str:
    return _NOUNS[kind].removeprefix("a ")


def lacking(incomplete: Mapping[str, Any]) -> str:
    example = f"{quote(incomplete['candidate'])} on {quote(incomplete['case'])}"
    return f"A result is missing in {counted(incomplete['cases'], 'case')}, such as that of {example}"
