"""What a tool is given beside its input."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from paretoq_specs.columns import Column
from paretoq_specs.settings import ACCEPTED
from paretoq_specs.tables import Table, columns_of, signs_of
from paretoq_worker.solvers.effort import Effort

Document = dict[str, Any]


@dataclass(frozen=True)
class Context:
    effort: Effort = field(default_factory=Effort)
    dataset: Callable[[str], Sequence[Column]] | None = None

    def table(self, document: Document) -> Table:
        signs = signs_of(document["criteria"])
        if "rows" in document:
            return Table(columns_of(document["rows"], len(signs), ACCEPTED), signs)
        assert self.dataset is not None
        return Table(self.dataset(document["dataset"]), signs)
