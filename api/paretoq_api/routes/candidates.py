"""A frontier's candidates: those stored, their fronts, and the archive."""

from typing import Annotated

from fastapi import APIRouter, Path, Query, Request, Response
from starlette.convertors import PathConvertor, register_url_convertor

from paretoq_api.access import owner_of
from paretoq_api.backend import backend_of
from paretoq_api.bodies import KEYED, answer, read_body, receipt_of, takes
from paretoq_api.operations import frontiers as operations
from paretoq_api.routes.frontiers import read_frontier, weight_of
from paretoq_engine.frontiers.candidates import CANDIDATES_SCHEMA
from paretoq_specs.frontier_models import CandidateDetail, CandidateList, CandidatesAdded, RankedList


class _AnyText(PathConvertor):
    regex = r"[\s\S]+"  # unlike `path`, this also matches line breaks


register_url_convertor("text", _AnyText())
router = APIRouter(prefix="/v1/frontiers/{name}", tags=["candidates"])


@router.post("/candidates", response_model=CandidatesAdded, openapi_extra=takes(CANDIDATES_SCHEMA, idempotent=True))
async def add_candidates(request: Request, name: str, recompute: bool = False) -> Response:
    """Add or replace by id, all or none."""
    backend = backend_of(request)
    body = await read_body(request, backend.settings.max_body_bytes)
    receipt = await backend.call(receipt_of, request, body)
    return answer(await backend.operate(len(body), operations.add, owner_of(request), name, body, recompute, receipt))


@router.get("/candidates", response_model=CandidateList)
async def list_candidates(request: Request, name: str) -> Response:
    size = await weight_of(request, name)
    return answer(await backend_of(request).operate(size, operations.candidates, owner_of(request), name))


@router.get("/candidates/{id:text}", response_model=CandidateDetail)
async def get_candidate(request: Request, name: str, id: str) -> Response:
    size = await weight_of(request, name)
    return answer(await backend_of(request).operate(size, operations.candidate, owner_of(request), name, id))


@router.delete("/candidates/{id:text}", status_code=204, openapi_extra=KEYED)
async def remove_candidate(request: Request, name: str, id: str) -> Response:
    backend = backend_of(request)
    if not await backend.call(
        backend.ledger.frontiers.remove, await read_frontier(request, name), id, receipt_of(request)
    ):
        raise operations.no_candidate(name, id)
    return Response(status_code=204)


@router.get("/fronts/{rank}", response_model=RankedList)
async def get_front(request: Request, name: str, rank: Annotated[int, Path(ge=1)]) -> Response:
    """One front of the latest generation, untrimmed."""
    size = await weight_of(request, name)
    return answer(await backend_of(request).operate(size, operations.front, owner_of(request), name, rank))


@router.get("/standing", response_model=RankedList)
async def get_standing(request: Request, name: str, limit: Annotated[int, Query(ge=1, le=100_000)] = 5000) -> Response:
    """The latest generation's candidates with their ranks: the first front, then an even sample of the rest."""
    size = await weight_of(request, name)
    return answer(await backend_of(request).operate(size, operations.standing, owner_of(request), name, limit))


@router.get("/archive", response_model=CandidateList)
async def get_archive(request: Request, name: str) -> Response:
    """Past solutions, in the form that adding candidates takes."""
    return answer(b'{"candidates":%b}' % ((await read_frontier(request, name, "archive")).parts["archive"] or b"[]"))
