"""One way in for every kind of data: a module a format, listed in `registry`."""

import os
from typing import Any

from paretoq_specs.errors import InvalidInput
from paretoq_specs.options import option
from paretoq_tables.exports.promptfoo import is_promptfoo, prompt_records
from paretoq_tables.exports.runs import unfold_wandb
from paretoq_tables.formats.frames import sheet_of_object
from paretoq_tables.formats.records import sheet_of_document
from paretoq_tables.formats.registry import format_of
from paretoq_tables.options import ReadOptions
from paretoq_tables.sheet import Sheet
from paretoq_tables.sources import Source, open_source


def is_file(data: object) -> bool:
    return isinstance(data, str | os.PathLike)


def read_sheet(data: Any, options: ReadOptions) -> Sheet:
    """Read a file, standard input ("-"), a frame, an array or a list of rows."""
    if is_file(data):
        return sheet_of_source(open_source(data, options))
    for name in ("format", "sheet", "encoding"):
        if getattr(options, name) is not None:
            raise InvalidInput(
                f"{option(name)} says how to read a file, and this is a {type(data).__name__}; leave it out"
            )
    return unfold_wandb(sheet_of_object(data, options.limits))


def tree_of(source: Source) -> Any:
    """None for a source whose format holds no tree."""
    read = format_of(source).tree
    return read(source) if read else None


def sheet_of_source(source: Source) -> Sheet:
    format = format_of(source)
    if source.options.sheet is not None and format.name != "xlsx":
        raise InvalidInput(f"{source.label} is not a workbook, so it has no sheets; leave out {option('sheet')}")
    if format.table:
        sheet = format.table(source)
    else:
        tree = tree_of(source)
        sheet = sheet_of_document(prompt_records(tree, source) if is_promptfoo(tree) else tree, source)
    sheet.notes += source.notes
    source.options.progress(1)
    return unfold_wandb(sheet)
