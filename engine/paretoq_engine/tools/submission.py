"""What a tool parses its request from, and the parts that all tools on tables share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from paretoq_engine.exact.columns import Ints
from paretoq_engine.exact.inline_doubles import is_inline
from paretoq_engine.exact.rows import columns_of
from paretoq_engine.exact.tables import Table, TableSummary, summary_of
from paretoq_engine.measures.criteria import Criteria
from paretoq_engine.measures.reference import Reference
from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.limits import Limits

Datasets = Callable[[str], TableSummary | None]


@dataclass(slots=True)
class Rows:
    criteria: Criteria
    summary: TableSummary

    @property
    def table(self) -> Table:
        return Table(self.summary.columns, self.criteria.signs)


@dataclass(slots=True)
class Submission:
    """An input that fits its schema."""

    document: dict[str, Any]
    limits: Limits
    datasets: Datasets

    def rows(self) -> Rows:
        document = self.document
        criteria = Criteria.parse(self.document["criteria"], self.limits)
        if ("rows" in document) == ("dataset" in document):
            raise InvalidInput.at("/rows", 'give either "rows" or "dataset", and not both')
        if "rows" in document:
            return Rows(criteria, summary_of(columns_of(document["rows"], len(criteria), self.limits)))
        summary = self.datasets(document["dataset"])
        if summary is None:
            raise InvalidInput.at("/dataset", f"there is no data set {quote(document['dataset'])}; upload it again")
        if summary.width != len(criteria):
            message = f"there are {len(criteria)} criteria, but the data set has {summary.width} columns"
            raise InvalidInput.at("/criteria", message)
        return Rows(criteria, summary)

    def reference(self, criteria: Criteria) -> Reference:
        return criteria.reference(self.document.get("reference"), self.document.get("margin"), self.limits)

    def positions(self) -> Ints | None:
        """Where each row stands in the caller's table, if `skipped` names rows of that table which were not sent."""
        skipped = self.document.get("skipped")
        if not skipped:
            return None
        rows = self.document.get("rows")
        sent = self.rows().summary.rows if rows is None or is_inline(rows) else len(rows)
        present = np.ones(sent + len(skipped), bool)
        for at, entry in enumerate(skipped):
            index = int(entry["index"])
            if index >= len(present) or not present[index]:
                message = f"{quote(index)} is repeated, or not among the {len(present):,} rows sent and skipped"
                raise InvalidInput.at(f"/skipped/{at}/index", message)
            present[index] = False
        return np.flatnonzero(present)
