"""One way in for every kind of data."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from paretoq_specs.errors import InvalidInput, LimitExceeded, quote
from paretoq_specs.options import option
from paretoq_tables.cells.column_units import stated_unit_name
from paretoq_tables.exports import evaluator_of
from paretoq_tables.exports.case_table import sheet_of_evaluation
from paretoq_tables.exports.evaluations import Evaluator, ParsedFile
from paretoq_tables.exports.gepa import is_gepa_result, with_gepas_goals
from paretoq_tables.exports.optuna import is_study, sheet_of_study
from paretoq_tables.exports.promptfoo import is_promptfoo_table
from paretoq_tables.exports.runs import name_unnamed_runs
from paretoq_tables.exports.wandb import unfold_wandb
from paretoq_tables.files import are_files, files_of
from paretoq_tables.formats.across import upright
from paretoq_tables.formats.documents import sheet_of_document
from paretoq_tables.formats.frames import sheet_of_object
from paretoq_tables.formats.registry import format_of
from paretoq_tables.options import ReadOptions
from paretoq_tables.shaping.joining import join, key_names
from paretoq_tables.shaping.stacking import stacked
from paretoq_tables.sheet import Sheet, fold
from paretoq_tables.sources import HeldFile, Source, open_source


def read_sheet(data: Any, options: ReadOptions) -> Sheet:
    """Read files, standard input ("-"), a frame, an array, a list of rows or an optimiser's result."""
    if are_files(data):
        key = repr(data if not isinstance(data, HeldFile) else data.name), repr(replace(options, join=None))
        return _finished(options.doubts.once(key, lambda: _of_files(data, options)).copy(), options)
    for name in ("format", "sheet", "table", "encoding"):
        if getattr(options, name) is not None:
            raise InvalidInput(
                f"{option(name)} says how to read a file, and this is a {type(data).__name__}; leave it out"
            )
    if is_study(data):
        return _finished(sheet_of_study(data, options.limits), options)
    if is_gepa_result(data):
        return with_gepas_goals(read_sheet(data.to_dict(), options))
    if evaluator_of(data) or _is_keyed_by_name(data):
        return sheet_of_runs([ParsedFile(Source("the data", "", b"", options), data)])
    sheet = sheet_of_object(data, options.limits)
    sheet.typed = True
    return _finished(upright(sheet, options), options)


def _is_keyed_by_name(data: Any) -> bool:
    return isinstance(data, dict) and bool(data) and all(isinstance(each, dict) for each in data.values())


def _of_files(data: Any, options: ReadOptions) -> Sheet:
    notes: list[str] = []
    sheet = _of_runs(open_runs(data, options, notes))
    sheet.notes += notes
    return sheet


def open_runs(data: Any, options: ReadOptions, notes: list[str]) -> list[ParsedFile]:
    """Each file with its tree, which is None where its format holds rows of cells."""
    runs = []
    size = 0
    for file in [data] if isinstance(data, HeldFile) else files_of(data, notes):
        source = open_source(file, options)
        size += len(source.data)
        if size > 4 * options.limits.max_dataset_bytes:
            raise LimitExceeded(
                f"the files come to over {size:,} bytes; give fewer, or raise PARETOQ_MAX_DATASET_BYTES"
            )
        format = format_of(source)
        if options.sheet is not None and format.name != "xlsx":
            raise InvalidInput(f"{source.label} is not a workbook, so it has no sheets; leave out {option('sheet')}")
        if options.table is not None and not format.tree and format.name not in ("markdown", "xlsx"):
            raise InvalidInput(f"{source.label} holds only one table; leave out {option('table')}")
        runs.append(ParsedFile(source, format.tree(source) if format.tree else None))
    return runs


def sheet_of_runs(runs: Sequence[ParsedFile]) -> Sheet:
    return _finished(_of_runs(runs), runs[0].source.options)


def _of_runs(runs: Sequence[ParsedFile]) -> Sheet:
    options = runs[0].source.options
    label = runs[0].source.label + (f" (and {len(runs) - 1:,} more)" if len(runs) > 1 else "")
    evaluators = [evaluator_of(tree) if options.table is None else None for _, tree in runs]
    known = {each.name: each for each in evaluators if each}
    if len(known) > 1:
        raise InvalidInput(f"these files are from {' and '.join(known)}, whose figures differ; give those of one tool")
    if known:
        [evaluator] = known.values()
        own = [run for run, each in zip(runs, evaluators, strict=True) if each]
        sheet = sheet_of_evaluation(evaluator.read(own, options), label, options)
        sheet.notes += [note for source, _ in own for note in source.notes]
        sheet.notes += [_passed_over(run, evaluator) for run, each in zip(runs, evaluators, strict=True) if not each]
    else:
        sheets = list(map(_table, runs))
        sheet = sheets[0] if len(sheets) == 1 else stacked(sheets, label)
    options.progress(1)
    return sheet


def _passed_over(run: ParsedFile, evaluator: Evaluator) -> str:
    """A folder of logs also holds manifests and settings. A file with the criteria in it is neither."""
    stranger = f"{run.source.label} is not from {evaluator.name} like the others"
    asked = run.source.options.asked
    has_criteria = False
    with suppress(InvalidInput):
        has_criteria = bool(asked) and len(_table(run).places_of(asked)) == len(asked)
    if has_criteria:
        raise InvalidInput(
            f"{stranger}, but has the criteria too; give it alone, or only the files of {evaluator.name}"
        )
    return f"{stranger}, and was not read"


def _table(run: ParsedFile) -> Sheet:
    read = format_of(run.source).table if run.tree is None else None
    sheet = read(run.source) if read else sheet_of_document(run.tree, run.source)
    sheet.notes += run.source.notes
    if is_promptfoo_table(sheet):
        sheet.hint = (
            f"{sheet.label} is promptfoo's table of answers; give its JSON, from promptfoo eval --output FILE.json"
        )
        return sheet
    return upright(sheet, run.source.options)


def _finished(sheet: Sheet, options: ReadOptions) -> Sheet:
    """With the units and the joined columns that the options give. An export's cases get them too."""
    sheet = name_unnamed_runs(unfold_wandb(sheet))
    if (options.join is None) != (options.on is None):
        raise InvalidInput(f"{option('join')} and {option('on')} go together: the other table, and the column to match")
    other = None
    if options.on is not None:
        other = read_sheet(options.join, ReadOptions(options.limits, assume=options.assume, doubts=options.doubts))
    sheets = [sheet] if sheet.case_table is None else [sheet, sheet.case_table.sheet]
    for name, unit in options.unit.items():
        if unit == "m":
            raise InvalidInput(f"{option('unit')}: write min for minutes, or M for millions")
        if any(fold(formula.partition("=")[0]) == fold(name) for formula in options.derive):
            raise InvalidInput(
                f"{option('unit')}: {quote(name)} takes its unit from its formula; give those of its columns"
            )
        holders = [each for each in sheets if each.has(name)]
        if not holders and other is not None and other.has(name.removeprefix("joined.")):
            other.units[other.names[other.find(name.removeprefix("joined."))]] = unit
            continue
        for holder in holders or sheets:
            holder.units[holder.names[holder.find(name)]] = unit
    for each in sheets:
        _give_usual_units(each, options)
    if other is not None and options.on is not None:
        keyed = [each for each in sheets if all(map(each.has, key_names(each, options.on)))]
        for each in keyed or sheets:
            join(each, other, options.on)
    return sheet


def _give_usual_units(sheet: Sheet, options: ReadOptions) -> None:
    for name, unit in options.usual_units.items():
        for at in sheet.places_of([name]):
            if not stated_unit_name(sheet, at):
                sheet.units[sheet.names[at]] = unit
