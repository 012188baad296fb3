"""A policy as the caller gives it or saves it."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from paretoq_specs import jsontext
from paretoq_specs.errors import BadInput, InvalidInput, quote
from paretoq_specs.options import option
from paretoq_specs.policies import check_policy
from paretoq_tables.files import is_file
from paretoq_tables.formats.writing import writing
from paretoq_tables.options import ReadOptions
from paretoq_tables.sources import open_source


def read_policy(given: Any, how: ReadOptions) -> dict[str, Any]:
    if not (is_file(given) or isinstance(given, Mapping)):
        raise InvalidInput(f"{option('apply')} takes a policy, or the name of its file; this is {quote(given)}")
    source = open_source(given, ReadOptions(limits=how.limits, doubts=how.doubts)) if is_file(given) else None
    try:
        document: dict[str, Any] = dict(given) if source is None else jsontext.loads(source.text.encode())
        check_policy(document)
    except BadInput as error:
        label = "this" if source is None else source.label
        raise InvalidInput(f"{option('apply')}: {label} is not a policy: {error.detail}") from None
    return document


def write_policy(path: Path, policy: Mapping[str, Any]) -> None:
    with writing(path):
        path.write_text(json.dumps(policy, indent=2) + "\n")
