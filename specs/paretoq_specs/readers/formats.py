"""One way in for every format."""

import os
from pathlib import Path
from typing import Any

from paretoq_specs.errors import InvalidInput
from paretoq_specs.readers.delimited import find_delimiter, read_delimited
from paretoq_specs.readers.exports import unfold_wandb
from paretoq_specs.readers.frames import sheet_of_frame
from paretoq_specs.readers.parquet import read_parquet
from paretoq_specs.readers.promptfoo import is_promptfoo, prompt_records
from paretoq_specs.readers.records import sheet_of_document
from paretoq_specs.readers.sheet import Progress, Sheet
from paretoq_specs.readers.sources import Source, open_source
from paretoq_specs.readers.trees import TREE_FORMATS, binary_format, checked_format, read_tree, text_format
from paretoq_specs.readers.whitespace import read_whitespace, starts_with_numbers
from paretoq_specs.settings import load_settings


def read_sheet(
    source: str | Path | Any,
    *,
    format: str | None = None,
    sheet: str | None = None,
    progress: Progress | None = None,
    encoding: str | None = None,
) -> Sheet:
    """Read a file, standard input ("-"), or a pandas or Polars frame. `sheet` names a page of a workbook."""
    if not is_file(source):
        return unfold_wandb(sheet_of_frame(source, load_settings()))
    return sheet_of_source(open_source(source, encoding), format, sheet, progress)


def is_file(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def sheet_of_source(source: Source, format: str | None, page: str | None, progress: Progress | None = None) -> Sheet:
    report = progress or (lambda _: None)
    format = checked_format(format) or binary_format(source)
    if format == "xlsx":
        from paretoq_specs.readers.workbook import read_workbook

        sheet = read_workbook(source, page, report)
    elif page is not None:
        raise InvalidInput(f"{source.label} is not a workbook, so it has no sheets; leave out --sheet")
    else:
        sheet = read_parquet(source) if format == "parquet" else _sheet_of_text(source, format, report)
    sheet.notes += dict.fromkeys(source.notes)
    report(1)
    return unfold_wandb(sheet)


def _sheet_of_text(source: Source, asked: str | None, progress: Progress) -> Sheet:
    text = source.text()
    format = asked or text_format(source, text)
    if format in TREE_FORMATS:
        tree = read_tree(source, text, format)
        return sheet_of_document(prompt_records(tree, source) if is_promptfoo(tree) else tree, source)
    if format == "whitespace":
        return read_whitespace(source, text, progress)
    delimiter = "\t" if asked == "tsv" else find_delimiter(text)
    # Tabs between bare numbers are whitespace too, and then empty lines part the sets.
    bare = asked is None and format != "tsv" and delimiter in (None, "\t") and starts_with_numbers(text)
    if bare or (format is None and delimiter is None):
        return read_whitespace(source, text, progress)
    return read_delimited(source, text, delimiter or ",", progress)
