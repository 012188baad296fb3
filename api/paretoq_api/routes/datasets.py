"""Uploaded tables."""

from fastapi import APIRouter, Request, Response

from paretoq_api.access import owner_of
from paretoq_api.backend import backend_of
from paretoq_api.bodies import KEYED, answer, media_type, receipt_of, takes
from paretoq_api.operations.datasets import CSV, NPY, store_dataset
from paretoq_specs.errors import NotFound, quote
from paretoq_specs.models import Dataset

router = APIRouter(prefix="/v1/datasets", tags=["datasets"])

_BODY = takes({}, {NPY: {"type": "string", "format": "binary"}, CSV: {"type": "string"}})


@router.post("", status_code=201, response_model=Dataset, openapi_extra=_BODY)
async def upload_dataset(request: Request) -> Response:
    """The id is a hash of the numbers, so uploading them again stores nothing new."""
    backend = backend_of(request)
    async with backend.body(backend.settings.max_dataset_bytes, (NPY, CSV)) as body:
        dataset = await backend.operate(store_dataset, body, media_type(request))
    return answer(dataset, 201, {"Location": f"/v1/datasets/{dataset['id']}"})


@router.get("/{id}", response_model=Dataset)
async def get_dataset(request: Request, id: str) -> Response:
    backend = backend_of(request)
    summary = await backend.call(backend.ledger.datasets.summary, owner_of(request), id)
    if summary is None:
        raise NotFound(f"there is no data set {quote(id)}; upload it again")
    return answer({"id": id, "rows": summary.rows, "columns": summary.width})


@router.delete("/{id}", status_code=204, openapi_extra=KEYED)
async def delete_dataset(request: Request, id: str) -> Response:
    """A data set that no unfinished job needs."""
    backend = backend_of(request)
    await backend.call(backend.ledger.retention.delete, "dataset", owner_of(request), id, receipt_of(request))
    return Response(status_code=204)
