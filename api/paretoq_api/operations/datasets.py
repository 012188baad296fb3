"""From an uploaded file to a stored data set."""

from typing import Any

from numpy.lib.format import MAGIC_PREFIX

from paretoq_api.operations import OperationContext
from paretoq_specs.large_json.spans import Text
from paretoq_tables.uploads import columns_of_csv, columns_of_npy

NPY = "application/x-npy"
CSV = "text/csv"


def store_dataset(context: OperationContext, owner: str, body: Text, media_type: str) -> dict[str, Any]:
    is_npy = media_type == NPY or (not media_type and body[: len(MAGIC_PREFIX)] == MAGIC_PREFIX)
    with context.checking(len(body)):
        columns = (columns_of_npy if is_npy else columns_of_csv)(body[:], context.settings)
    return {"id": context.ledger.datasets.put(owner, columns), "rows": len(columns[0]), "columns": len(columns)}
