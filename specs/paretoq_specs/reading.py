"""The options for reading a table, each declared once.

The flags, the Python arguments, a source's settings and the dashboard's form are all made from `ReadingOptions`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal, get_args

DecimalMark = Literal["point", "comma"]
MissingRule = Literal["ignore", "worst", "shared"]
# Each settles one kind of doubt that has no option of its own. docs/files.md says which.
Assumption = Literal[
    "keep-rows",
    "skip-rows",
    "rows-are-candidates",
    "same-names",
    "different-names",
    "fractions",
    "first-of-pair",
    "second-of-pair",
    "negative-brackets",
    "positive-brackets",
    "minutes-seconds",
    "hours-minutes",
    "billions",
    "bytes",
    "plain-counts",
    "shared-unit",
    "own-unit",
    "same-unit",
    "base-unit",
    "zero-is-real",
    "zero-is-unknown",
    "where-on-rows",
    "epsilon-is-share",
    "comparable",
    "reversed",
    "independent",
    "exact",
]

# What an option takes. "columns" is one name, or several that are joined. "table" is a file or a frame.
Kind = Literal[
    "switch", "text", "columns", "choice", "choices", "tests", "formulas", "units", "amounts", "price", "table"
]
Section = Literal["Which rows", "Reading the file", "Results by case, and further columns"]

FORMAT_NAMES = ("csv", "tsv", "json", "jsonl", "yaml", "markdown", "xlsx", "parquet", "whitespace", "inspect", "go")

_NAME = {"type": "string", "minLength": 1, "maxLength": 200}
_TEXTS = {"type": "array", "maxItems": 20, "items": {"type": "string", "maxLength": 500}}
_SCHEMAS: dict[Kind, dict[str, Any]] = {
    "switch": {"type": "boolean"},
    "text": _NAME,
    "columns": _NAME,
    "tests": _TEXTS,
    "formulas": _TEXTS,
    "units": {"type": "object", "additionalProperties": _NAME},
}


@dataclass(frozen=True)
class Option:
    """How one option is shown and checked. `label` is for a form; `placeholder` and `help` are for `--help` too."""

    kind: Kind
    label: str
    help: str
    placeholder: str | None = None
    section: Section = "Reading the file"
    # The values that a choice allows, or those that a text is offered.
    choices: tuple[str, ...] = ()
    other_flag: str | None = None
    # Whether a frontier's source and the route that reads a file take it.
    in_source: bool = True

    @property
    def schema(self) -> dict[str, Any]:
        one_choice = {"type": "string", "enum": list(self.choices)}
        if self.kind == "choice":
            return one_choice
        if self.kind == "choices":
            return {"type": "array", "maxItems": len(self.choices), "items": one_choice}
        return _SCHEMAS[self.kind]


def _option(kind: Kind, label: str, help: str, placeholder: str | None = None, **details: Any) -> Any:
    metadata = {"option": Option(kind, label, help, placeholder, **details)}
    if kind in ("units", "amounts"):
        return field(default_factory=dict, metadata=metadata)
    if kind in ("choices", "tests", "formulas"):
        return field(default=(), metadata=metadata)
    return field(default=False if kind == "switch" else None, metadata=metadata)


_ROWS: Section = "Which rows"
_BY_CASE: Section = "Results by case, and further columns"


@dataclass(frozen=True, kw_only=True)
class ReadingOptions:
    id: str | None = _option(
        "columns", "Named by", "The column that names the rows; a,b joins two.", "COL", section=_ROWS
    )
    where: Sequence[str] = _option(
        "tests", "Only rows where", "Keep only such rows, as in 'accuracy >= 0.9'.", "TEST", section=_ROWS
    )
    strict: bool = _option(
        "switch", "Refuse empty cells", "Refuse an empty, NaN or infinite value; do not skip its row.", section=_ROWS
    )
    format: str | None = _option("text", "Format", f"One of {', '.join(FORMAT_NAMES)}.", "NAME", choices=FORMAT_NAMES)
    decimal: DecimalMark | None = _option(
        "choice", "Decimal mark", "The decimal mark, where 1,234 could mean either.", choices=get_args(DecimalMark)
    )
    sheet: str | None = _option("text", "Sheet", "The sheet of a workbook.", "NAME")
    table: str | None = _option("text", "Table", "One of a file's tables: its number, heading or path.", "WHICH")
    encoding: str | None = _option("text", "Encoding", "The code page of a text file, such as cp1251.", "NAME")
    across: bool = _option("switch", "A column for each candidate", "The table has a column for each candidate.")
    unit: Mapping[str, str] = _option(
        "units", "Unit, as column=unit", "The unit of a column's bare numbers.", "COL=UNIT"
    )
    assume: Sequence[Assumption] = _option(
        "choices",
        "Assume",
        "Settle a doubt with the word that its refusal gives.",
        "WORD",
        choices=get_args(Assumption),
    )
    per_case: bool = _option("switch", "A row for each case", "Of an evaluation's results: a row for each case.")
    # A frontier has this among its own settings, because it also prices the runs that are pushed to it.
    cost_per_1k_tokens: float | None = _option(
        "price",
        "Price of 1,000 tokens",
        "The price of 1,000 tokens, for answers or runs that have none.",
        "PRICE",
        other_flag="--price",
        in_source=False,
    )
    candidate: str | None = _option(
        "columns",
        "Candidate",
        "Reduce each candidate's rows: to the mean, or as in 'p95(COL)'.",
        "COL",
        section=_BY_CASE,
    )
    case: str | None = _option(
        "columns", "Test case", "The column that says which rows are the same test.", "COL", section=_BY_CASE
    )
    cluster: str | None = _option(
        "columns", "Cluster", "The column that says which tests belong together.", "COL", section=_BY_CASE
    )
    missing: MissingRule | None = _option(
        "choice",
        "Missing results",
        "Ignore missing results, take each as the worst seen, or use only the cases that all have.",
        section=_BY_CASE,
        choices=get_args(MissingRule),
    )
    cap: Mapping[str, Any] = _option(
        "amounts",
        "Cap",
        "The most that one case can cost or take, for verdicts.",
        "COL=MOST",
        section=_BY_CASE,
        in_source=False,
    )
    join: Any = _option(
        "table", "Join", "Add the columns of this table, such as prices.", "FILE", section=_BY_CASE, in_source=False
    )
    on: str | None = _option(
        "columns",
        "Join on",
        "The column by which to join; mine=theirs if the names differ.",
        "COL",
        section=_BY_CASE,
        in_source=False,
    )
    derive: Sequence[str] = _option(
        "formulas", "New column", "A new column, as in 'per_solve = cost / solved'.", "FORMULA", section=_BY_CASE
    )


OPTIONS: dict[str, Option] = {each.name: each.metadata["option"] for each in fields(ReadingOptions)}
SOURCE_OPTIONS = {name: each for name, each in OPTIONS.items() if each.in_source}
# Those that a frontier remembers of its first file. The others say how one file is written, and the next may differ.
REMEMBERED_OPTIONS = (
    "id",
    "where",
    "strict",
    "unit",
    "assume",
    "per_case",
    "candidate",
    "case",
    "cluster",
    "missing",
    "derive",
)
