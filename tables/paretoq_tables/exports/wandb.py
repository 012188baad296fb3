"""The table that the export script in the guide of Weights & Biases writes."""

import ast

from paretoq_specs.errors import InvalidInput, quote
from paretoq_tables.cells.numerals import PLAIN
from paretoq_tables.sheet import Numeral, Sheet, check_extent, text_of


def unfold_wandb(sheet: Sheet) -> Sheet:
    """Each run's summary and config are one cell. Give each key a column."""
    if not {"summary", "config", "name"} <= set(sheet.names):
        return sheet
    for name in ("summary", "config"):
        at = sheet.names.index(name)
        cells = sheet.columns[at]
        if not all(cell.startswith("{") for cell in cells):
            continue
        unfolded: dict[str, list[str]] = {}
        for row, cell in enumerate(cells):
            try:
                members = _members(ast.parse(cell, mode="eval").body, name)
            except (SyntaxError, ValueError, RecursionError, MemoryError):
                raise sheet.fault(
                    row, at, f"{quote(cell)} is not a dictionary; export it again", InvalidInput
                ) from None
            for key, value in members:
                if key not in unfolded:
                    check_extent(sheet.label, len(sheet), len(unfolded) + 1, sheet.limits)
                    unfolded[key] = [""] * len(sheet)
                unfolded[key][row] = value
        sheet.names[at : at + 1] = unfolded
        sheet.columns[at : at + 1] = unfolded.values()
    return sheet


def _members(node: ast.expr, name: str) -> list[tuple[str, str]]:
    """Reads the syntax tree only: nothing is evaluated."""
    if isinstance(node, ast.Dict):
        pairs = zip(node.keys, node.values, strict=True)
        named = [(f"{name}.{key.value!s}", value) for key, value in pairs if isinstance(key, ast.Constant)]
        return [member for key, value in named for member in _members(value, key)]
    if isinstance(node, ast.Constant):
        return [(name, text_of(node.value))]
    text = ast.unparse(node)
    return [(name, Numeral(text) if PLAIN.fullmatch(text) else text)]
