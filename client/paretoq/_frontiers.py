"""The client's methods for stored frontiers."""

import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from paretoq._transport import Transport, segment
from paretoq_specs.frontiers.models import (
    Candidate,
    CandidateDetail,
    CandidatesAdded,
    Frontier,
    FrontierSummary,
    Generation,
    GenerationSummary,
    RankedCandidate,
)
from paretoq_specs.frontiers.names import check_name
from paretoq_specs.models import Job


class Frontiers:
    """Reached as `client.frontiers`."""

    def __init__(self, http: Transport) -> None:
        self._http = http

    def put(self, name: str, criteria: Sequence[Mapping[str, str]], **settings: Any) -> Frontier:
        """Create a frontier, or replace all of its settings."""
        return Frontier(**self._http.json("PUT", _path(name), body={"criteria": criteria, **settings}))

    def get(self, name: str) -> Frontier:
        return Frontier(**self._http.json("GET", _path(name)))

    def all(self) -> list[FrontierSummary]:
        return [FrontierSummary(**each) for each in self._http.json("GET", "/v1/frontiers")["frontiers"]]

    def delete(self, name: str) -> None:
        self._http.request("DELETE", _path(name))

    def add(
        self, name: str, candidates: Iterable[Mapping[str, Any] | Candidate], *, cost_per_1k_tokens: float | None = None
    ) -> CandidatesAdded:
        """Add or replace candidates by id, all or none. What `archive` returns may be given as it is."""
        stored = set(Candidate.model_fields)
        sent = [
            each.model_dump(mode="json", include=stored) if isinstance(each, Candidate) else each for each in candidates
        ]
        price = {} if cost_per_1k_tokens is None else {"cost_per_1k_tokens": cost_per_1k_tokens}
        return CandidatesAdded(**self._http.json("POST", _path(name, "candidates"), body={"candidates": sent, **price}))

    def candidate(self, name: str, id: str) -> CandidateDetail:
        return CandidateDetail(**self._http.json("GET", _path(name, "candidates", id)))

    def remove(self, name: str, id: str) -> None:
        self._http.request("DELETE", _path(name, "candidates", id))

    def recompute(self, name: str) -> Job:
        """Queue a job whose result is the new generation."""
        return Job(**self._http.json("POST", _path(name, "recompute"), key=uuid.uuid4().hex))

    def history(self, name: str) -> Iterator[GenerationSummary]:
        """Each generation's figures, newest first."""
        found = self._http.pages(_path(name, "generations"), "generations", {"summary": True, "limit": 200})
        return (GenerationSummary(**each) for each in found)

    def generation(self, name: str, number: int) -> Generation:
        return Generation(**self._http.json("GET", _path(name, "generations", str(number))))

    def front(self, name: str, rank: int = 1) -> list[RankedCandidate]:
        return [
            RankedCandidate(**each) for each in self._http.json("GET", _path(name, "fronts", str(rank)))["candidates"]
        ]

    def archive(self, name: str) -> list[Candidate]:
        return [Candidate(**each) for each in self._http.json("GET", _path(name, "archive"))["candidates"]]

    def export(self, name: str) -> bytes:
        """The whole frontier as one versioned JSON file."""
        return self._http.request("GET", _path(name, "export")).content

    def restore(self, name: str, export: bytes) -> Frontier:
        """Make a new frontier from what `export` returned."""
        return Frontier(**self._http.json("POST", _path(name, "import"), body=export))


def _path(name: str, *steps: str) -> str:
    check_name(name)  # here too, because a name with a / would lead to another route
    return "/v1/frontiers/" + "/".join(map(segment, (name, *steps)))
