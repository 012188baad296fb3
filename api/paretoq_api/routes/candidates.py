"""A frontier's candidates: those stored, their fronts, and the archive."""

from typing import Annotated

from fastapi import APIRouter, Path, Query, Request, Response
from fastapi.routing import APIRoute
from starlette.convertors import PathConvertor, register_url_convertor
from starlette.routing import Match
from starlette.types import Scope

from paretoq_api.access import owner_of
from paretoq_api.backend import frontier_backend_of
from paretoq_api.bodies import KEYED, answer, receipt_of, takes
from paretoq_api.frontier_views import candidate_json
from paretoq_api.operations import frontiers as operations
from paretoq_api.routes import Cursor, Limit, place_of
from paretoq_api.routes.frontiers import view
from paretoq_engine.frontiers.candidates import CANDIDATES_SCHEMA
from paretoq_specs.errors import MethodNotAllowed
from paretoq_specs.frontier_models import (
    CandidateDetail,
    CandidateList,
    CandidatesAdded,
    HistoryPage,
    RankedList,
    StandingCandidate,
)


class _AnyText(PathConvertor):
    regex = r"[\s\S]+"  # unlike `path`, this also matches line breaks


def _is_of_history(scope: Scope) -> bool:
    """Paths are decoded before they are routed, and `a%2Fhistory` is the id of a candidate."""
    return bool(scope["raw_path"].partition(b"/candidates/")[2].endswith(b"/history"))


class _HistoryRoute(APIRoute):
    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        return super().matches(scope) if _is_of_history(scope) else (Match.NONE, {})


register_url_convertor("text", _AnyText())
router = APIRouter(prefix="/v1/frontiers/{name}", tags=["candidates"])

_Offset = Annotated[int, Query(ge=0, description="How many ids of each list to pass over.")]


@router.post("/candidates", response_model=CandidatesAdded, openapi_extra=takes(CANDIDATES_SCHEMA, idempotent=True))
async def add_candidates(request: Request, name: str, recompute: bool = False) -> Response:
    """Add or replace by id, all or none."""
    backend = frontier_backend_of(request)
    async with backend.body() as body:
        return answer(
            await backend.operate(operations.add, body, name, recompute, receipt_of(request, body.digest.digest()))
        )


@router.get("/candidates", response_model=CandidateList)
async def list_candidates(request: Request, name: str) -> Response:
    return await view(request, name, candidate_json.stored)


async def get_candidate_history(
    request: Request, name: str, id: str, limit: Limit = 1000, cursor: Cursor = ""
) -> Response:
    """Its values and rank in every generation that ranked it, oldest first."""
    return await view(request, name, candidate_json.candidate_history, id, place_of(cursor) or 0, limit)


router.add_api_route(
    "/candidates/{id:text}/history",
    get_candidate_history,
    response_model=HistoryPage,
    route_class_override=_HistoryRoute,
)


@router.get("/candidates/{id:text}", response_model=CandidateDetail)
async def get_candidate(
    request: Request,
    name: str,
    id: str,
    limit: Annotated[int | None, Query(ge=0, description="The most ids in each list; all by default.")] = None,
    offset: _Offset = 0,
) -> Response:
    return await view(
        request, name, candidate_json.candidate, id, slice(offset, None if limit is None else offset + limit)
    )


@router.delete("/candidates/{id:text}", status_code=204, openapi_extra=KEYED)
async def remove_candidate(request: Request, name: str, id: str) -> Response:
    if _is_of_history(request.scope):
        raise MethodNotAllowed(
            "a candidate's history goes only by pruning; to delete the candidate, leave /history out"
        )
    backend = frontier_backend_of(request)
    await backend.call(operations.remove, backend.stores, owner_of(request), name, id, receipt_of(request))
    return Response(status_code=204)


@router.get("/fronts/{rank}", response_model=RankedList)
async def get_front(request: Request, name: str, rank: Annotated[int, Path(ge=1)]) -> Response:
    """One front of the latest generation, untrimmed."""
    return await view(request, name, candidate_json.front, rank)


@router.get("/standing", response_model=RankedList)
async def get_standing(
    request: Request,
    name: str,
    limit: Annotated[int, Query(ge=1, le=100_000)] = 5000,
    find: Annotated[str, Query(max_length=1000, description="Only those with this text in their id.")] = "",
) -> Response:
    """The latest generation's candidates with their ranks: the first front, then an even sample of the rest."""
    return await view(request, name, candidate_json.ranked_sample, limit, find)


# The id is no part of the path, where a browser would read "." and ".." as folders.
@router.get("/standing/candidate", response_model=StandingCandidate)
async def get_ranked_candidate(
    request: Request, name: str, id: str, limit: Limit = 100, offset: _Offset = 0
) -> Response:
    """One candidate of the latest generation, with those that beat it and those that it beats, best ranked first."""
    return await view(request, name, candidate_json.ranked_candidate, id, slice(offset, offset + limit))


@router.get("/standing/history", response_model=HistoryPage)
async def get_history_by_query(
    request: Request, name: str, id: str, limit: Limit = 1000, cursor: Cursor = ""
) -> Response:
    """A candidate's history, for a browser."""
    return await get_candidate_history(request, name, id, limit, cursor)


@router.delete("/candidates", status_code=204, openapi_extra=KEYED)
async def remove_candidate_by_query(request: Request, name: str, id: str) -> Response:
    """Remove one candidate, for a browser."""
    return await remove_candidate(request, name, id)


@router.get("/archive", response_model=CandidateList)
async def get_archive(request: Request, name: str) -> Response:
    """Past solutions, in the form that adding candidates takes."""
    return await view(request, name, candidate_json.archive)
