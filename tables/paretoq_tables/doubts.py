"""Data that can be read in several ways. A doubt matters only if it changes the answer.

The code that meets a doubt asks `Doubts.choose` which way to go. `settled` answers the question once for each way, and
returns the first answer if all agree.
"""

from collections import deque
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from paretoq_specs.errors import InvalidInput
from paretoq_specs.options import Setting, option
from paretoq_specs.reading import Assumption

Value = TypeVar("Value")
# The names of a doubt's interpretations. Doubts of one kind are settled by one option, and so are read alike.
DoubtKind = tuple[str, ...]

_MOST_ATTEMPTS = 48


class Interpretation(NamedTuple):
    """One way to read the data. `meaning` starts a clause ("as 1234"), and `setting` is how a user asks for it."""

    name: str
    meaning: str
    setting: str
    # Another way to ask for it, in a bracket.
    aside: str = ""


def assuming(name: Assumption, meaning: str) -> Interpretation:
    return Interpretation(name, meaning, option("assume", name))


class Doubt:
    """`fact` names the place and what stands there. The likeliest interpretation comes first."""

    def __init__(self, fact: str, *interpretations: Interpretation) -> None:
        self.fact = fact
        self.interpretations = interpretations
        self.kind: DoubtKind = tuple(each.name for each in interpretations)

    @property
    def remark(self) -> str:
        """For an answer that did not depend on it."""
        first, *others = (each.meaning for each in self.interpretations)
        return f"{self.fact}. It was read {first}; the answer is the same {' or '.join(others)}"

    def refusal(self, outcomes: str = "") -> "Unsettled":
        settings = [each.setting + (f" ({each.aside})" if each.aside else "") for each in self.interpretations]
        outcomes = outcomes or f"It can be read {' or '.join(each.meaning for each in self.interpretations)}"
        error = Unsettled(f"{self.fact}. {outcomes}. Say which with {', '.join(settings[:-1])} or {settings[-1]}")
        error.question = {"fact": self.fact, "outcomes": outcomes, "choices": list(map(_choice, self.interpretations))}
        return error


class Unsettled(InvalidInput):
    """A doubt that matters. `question` is the same for a form to ask."""

    question: dict[str, Any]


def _choice(interpretation: Interpretation) -> dict[str, Any]:
    """With no `option`, the user must do what `setting` says."""
    setting = interpretation.setting
    offer = {"option": setting.name, "value": setting.value} if isinstance(setting, Setting) else {}
    return {"meaning": interpretation.meaning, "setting": str(setting), **offer}


class Doubts:
    """For a reading whose answer nobody will compare with another, so that every doubt is a refusal."""

    def choose(self, doubt: Doubt) -> str:
        """The name of the interpretation to go on with."""
        raise doubt.refusal()

    @property
    def remarks(self) -> list[str]:
        return []

    def once(self, key: Hashable, read: Callable[[], Value]) -> Value:
        """What `read` returns, which later attempts at the same question need not read again."""
        return read()


class ReadingAttempt(Doubts):
    """One try at a question. It follows `chosen`, and elsewhere takes the first interpretation."""

    def __init__(
        self, chosen: Mapping[DoubtKind, str] | None = None, memory: dict[Hashable, Any] | None = None
    ) -> None:
        self.chosen = chosen or {}
        self.met: list[Doubt] = []
        self.memory = {} if memory is None else memory

    def choose(self, doubt: Doubt) -> str:
        self.met.append(doubt)
        return self.chosen.get(doubt.kind, doubt.kind[0])

    @property
    def remarks(self) -> list[str]:
        return list(dict.fromkeys(doubt.remark for doubt in self.met))

    def once(self, key: Hashable, read: Callable[[], Value]) -> Value:
        if key in self.memory:
            remembered: Value = self.memory[key]
            return remembered
        met_before = len(self.met)
        value = read()
        if len(self.met) == met_before:
            self.memory[key] = value
        return value


class Decision(NamedTuple):
    """What two answers must share to be the same answer, and that in words: "the front is A, B"."""

    key: object
    words: str


@dataclass(frozen=True)
class _Branch:
    """An attempt still to be made. It differs from an earlier one in reading `doubt` as `interpretation`."""

    chosen: dict[DoubtKind, str]
    doubt: Doubt
    interpretation: Interpretation
    earlier_answer: Any


def settled(answer: Callable[[Doubts], Value], decision: Callable[[Value, Doubt], Decision]) -> Value:
    """The answer, if it is the same under every combination of interpretations. Otherwise a refusal."""
    first = ReadingAttempt()
    first_answer = answer(first)
    if not first.met:
        return first_answer
    waiting = deque(_branches(first, first_answer))
    tried: set[frozenset[tuple[DoubtKind, str]]] = set()
    while waiting:
        branch = waiting.popleft()
        combination = frozenset(branch.chosen.items())
        if combination in tried:
            continue
        tried.add(combination)
        if len(tried) > _MOST_ATTEMPTS:
            raise branch.doubt.refusal()
        attempt = ReadingAttempt(branch.chosen, first.memory)
        expected = decision(branch.earlier_answer, branch.doubt)
        try:
            other_answer = answer(attempt)
        except InvalidInput as error:
            raise _refusal(branch, expected.words, f"there is no answer ({error.detail})") from None
        found = decision(other_answer, branch.doubt)
        if found.key != expected.key:
            raise _refusal(branch, expected.words, found.words)
        waiting.extend(_branches(attempt, other_answer))
    return first_answer


def _branches(attempt: ReadingAttempt, its_answer: Any) -> Iterator[_Branch]:
    for doubt in attempt.met:
        if doubt.kind not in attempt.chosen:
            for interpretation in doubt.interpretations[1:]:
                yield _Branch({**attempt.chosen, doubt.kind: interpretation.name}, doubt, interpretation, its_answer)


def _refusal(branch: _Branch, first_outcome: str, other_outcome: str) -> InvalidInput:
    first_meaning = branch.doubt.interpretations[0].meaning
    other_meaning = branch.interpretation.meaning
    return branch.doubt.refusal(f"Read {first_meaning}, {first_outcome}; read {other_meaning}, {other_outcome}")
