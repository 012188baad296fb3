"""The arguments that `race` and `plan` share, as evaluations-plan takes them."""

from typing import Any

from paretoq._analysis.arguments import Number, PerCriterion, given, names_of, number_of, values_of
from paretoq._analysis.judging import confidence_of
from paretoq_engine.exact.numbers import exact, plain_number
from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.options import option

TOOL = "evaluations-plan", "1.0.0"


def directed(maximize: Any, minimize: Any) -> list[dict[str, Any]]:
    criteria = [{"name": name, "direction": "maximize"} for name in names_of(maximize)]
    return criteria + [{"name": name, "direction": "minimize"} for name in names_of(minimize)]


def require_criteria(criteria: list[dict[str, Any]]) -> None:
    if not criteria:
        raise InvalidInput(f"name the criteria with {option('maximize', 'NAME')} and {option('minimize', 'NAME')}")


def settings_of(confidence: Number, budget: Number | None, seed: int, missing: str | None) -> dict[str, Any]:
    return given(
        confidence=confidence_of(confidence),
        budget=None if budget is None else whole_number(budget, "budget", least=0),
        seed=whole_number(seed, "seed", least=0),
        missing=missing,
    )


def whole_number(value: Number, argument: str, least: int) -> int:
    number = exact(number_of(value, argument))
    if number.denominator != 1 or number < least:
        raise InvalidInput(f"{option(argument)}: {quote(value)} is not a whole number of {least} or more")
    return int(number)


def plain_epsilon(epsilon: PerCriterion) -> Any:
    """For results that have no units. A list would follow `maximize` and then `minimize`."""
    if epsilon is None:
        return 0
    found = values_of(epsilon, "epsilon")
    if isinstance(found, dict):
        return {name: _amount_or_share(value) for name, value in found.items()}
    cells = list(map(_amount_or_share, found))
    return cells[0] if len(cells) == 1 else cells


def _amount_or_share(value: Any) -> Any:
    text = str(plain_number(value)).strip()
    return text.replace(" ", "") if text.endswith("%") else number_of(value, "epsilon")
