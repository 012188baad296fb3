"""A policy as the JSON document of `paretoq_specs.policies`, in which candidates and groups go by their names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from paretoq_engine.exact.numbers import nearest_double
from paretoq_engine.measures.combining.policies import Cascade, Policy, Routing, Shares
from paretoq_specs.errors import InvalidInput, quote, suggestion
from paretoq_specs.policies import VERSION


@dataclass(frozen=True)
class Names:
    """`route_by` is the column that holds the groups, and `escalate_if` the test that a cascade makes."""

    candidates: Sequence[str]
    groups: Sequence[str]
    route_by: str | None
    escalate_if: str | None

    def document_of(self, policy: Policy) -> dict[str, Any]:
        heading = {"version": VERSION, "kind": policy.kind}
        if isinstance(policy, Cascade):
            return {**heading, "steps": [self.candidates[at] for at in policy.steps], "escalate_if": self.escalate_if}
        default = self._named(policy.default)
        if policy.kind == "single":
            return {**heading, "candidate": next(iter(default))}
        if policy.kind == "mixture":
            return {**heading, "shares": default}
        routes = {self.groups[group]: self._named(shares) for group, shares in policy.routes.items()}
        return {**heading, "route_by": self.route_by, "routes": routes, "default": default}

    def _named(self, shares: Shares) -> dict[str, float]:
        """The largest first."""
        in_turn = sorted(shares, key=lambda candidate: (-shares[candidate], candidate))
        return {self.candidates[candidate]: nearest_double(shares[candidate]) for candidate in in_turn}

    def policy_of(self, document: Mapping[str, Any]) -> Policy:
        """Only the routes of the groups that are here are kept."""
        kind = document["kind"]
        if kind == "cascade":
            return Cascade(list(map(self._number_of, document["steps"])))
        if kind == "single":
            return Routing(kind, self._numbered({document["candidate"]: 1}))
        if kind == "mixture":
            return Routing(kind, self._numbered(document["shares"]))
        routes = document["routes"]
        known = {at: self._numbered(routes[name]) for at, name in enumerate(self.groups) if name in routes}
        needs_default = len(known) < len(self.groups)
        return Routing(kind, self._numbered(document["default"]) if needs_default else {}, known)

    def _numbered(self, shares: Mapping[str, float]) -> Shares:
        total = sum(map(Fraction, shares.values()))
        return {self._number_of(name): Fraction(share) / total for name, share in shares.items() if share}

    def _number_of(self, name: str) -> int:
        if name not in self.candidates:
            advice = suggestion(name, self.candidates)
            raise InvalidInput.at("/policy", f"it calls {quote(name)}, which has no results here; {advice}")
        return self.candidates.index(name)
