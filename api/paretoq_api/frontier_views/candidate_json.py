"""A frontier's candidates: as they are stored, as the latest generation ranked them, and over time."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import chain, islice

import numpy as np

from paretoq_api.frontier_views import Snapshot, batched_list, json_list
from paretoq_api.routes import cursor_of
from paretoq_engine.exact.columns import Ints
from paretoq_engine.frontiers.ranking import sample, sides
from paretoq_frontiers import candidates, generations, history
from paretoq_frontiers.rankings import StoredRanking
from paretoq_specs import jsontext
from paretoq_specs.errors import NotFound, quote

_NOBODY: Ints = np.zeros(0, np.int64)


def stored(snapshot: Snapshot) -> Iterator[bytes]:
    return batched_list(b'{"candidates":', candidates.lines(snapshot.connection, snapshot.frontier), b"}")


def candidate(snapshot: Snapshot, id: str, window: slice = slice(None)) -> Iterator[bytes]:
    """Its values as stored now, and its place in the latest generation. `window` is the part of each list to give."""
    frontier = snapshot.frontier
    ranking = StoredRanking(snapshot.connection, frontier)
    position = ranking.position_of(id)
    line = candidates.lines_of(snapshot.connection, frontier, [id]).get(id)
    place = {"rank": None, "crowding": None}
    neighbours = {"dominated_by": _NOBODY, "dominates": _NOBODY}
    if position is not None:
        ranked_line = ranking.ranked_line(position)
        ranked = jsontext.loads(ranked_line)
        place = {name: ranked[name] for name in place}
        neighbours = sides(ranking.orders(), position)
        if "source" in frontier.settings:  # a row of the source lies over the stored one
            line = ranked_line
    if line is None:
        raise candidates.missing(frontier, id)
    yield jsontext.dumps(place | jsontext.loads(line))[:-1]
    for side, positions in neighbours.items():
        ids = (jsontext.dumps(batch)[1:-1] for batch in ranking.ids(positions[window]))
        yield from json_list(f',"{side}_count":{len(positions)},"{side}":'.encode(), ids)
    yield b"}"


def candidate_history(snapshot: Snapshot, id: str, after: int, limit: int) -> Iterator[bytes]:
    connection = snapshot.connection
    frontier = snapshot.frontier
    after = min(after, frontier.latest_generation)
    with closing(history.of_candidate(connection, frontier, id, after)) as found:
        entries = list(islice(found, limit + 1))
    if not entries and not after and not candidates.lines_of(connection, frontier, [id]):
        raise NotFound(f"frontier {quote(frontier.name)} has no candidate {quote(id)}, stored or in any generation")
    page = entries[:limit]
    numbers = range(page[0]["generation"], page[-1]["generation"] + 1) if page else range(0)
    intervals = generations.intervals_of(connection, frontier, id, numbers)
    page = [
        each | {"intervals": intervals[each["generation"]]} if each["generation"] in intervals else each
        for each in page
    ]
    cursor = cursor_of(page[-1]["generation"] if len(entries) > limit else None)
    yield jsontext.dumps({"history": page, "next_cursor": cursor})


def front(snapshot: Snapshot, rank: int) -> Iterator[bytes]:
    ranking = StoredRanking(snapshot.connection, snapshot.frontier)
    positions = np.flatnonzero(ranking.ranks == rank)
    return _ranked_list(ranking, [positions], len(positions))


def ranked_sample(snapshot: Snapshot, limit: int, find: str = "") -> Iterator[bytes]:
    ranking = StoredRanking(snapshot.connection, snapshot.frontier)
    positions = np.arange(ranking.size)
    if find:
        wanted = find.lower()
        is_found: list[bool] = []
        for ids in ranking.all_ids():
            is_found += [wanted in id.lower() for id in ids]
            yield b""  # so that a long search gives way to other requests
        positions = np.flatnonzero(is_found)
    groups = [positions[group] for group in sample(ranking.ranks[positions], limit)]
    exact = ranking.position_of(find) if find else None
    if exact is not None and not any(exact in group for group in groups):  # it takes the place of the last
        groups = [np.array([exact]), *_without_last(groups)]
    yield from _ranked_list(ranking, groups, len(positions))


def _without_last(groups: Sequence[Ints]) -> list[Ints]:
    *first, last = (group for group in groups if len(group))
    return [*first, last[:-1]]


def ranked_candidate(snapshot: Snapshot, id: str, window: slice) -> Iterator[bytes]:
    ranking = StoredRanking(snapshot.connection, snapshot.frontier)
    position = ranking.position_of(id)
    if position is None:
        raise NotFound(
            f"the latest generation of frontier {quote(snapshot.frontier.name)} has no candidate {quote(id)}"
        )
    ranks = ranking.ranks
    yield ranking.ranked_line(position)[:-1]
    above_and_below = sides(ranking.orders(), position).values()
    for side, positions in zip(("beaten_by", "beats"), above_and_below, strict=True):
        best_first = positions[np.argsort(ranks[positions], kind="stable")]
        shown = best_first[window]
        ids = dict(zip(sorted(shown.tolist()), chain.from_iterable(ranking.ids(shown)), strict=True))
        listed = [{"id": ids[each], "rank": int(ranks[each])} for each in shown.tolist()]
        yield b"," + jsontext.dumps({side: listed, f"{side}_count": len(positions)})[1:-1]
    yield b"}"


def archive(snapshot: Snapshot) -> Iterator[bytes]:
    yield b'{"candidates":%b}' % StoredRanking(snapshot.connection, snapshot.frontier).archive()


def _ranked_list(ranking: StoredRanking, groups: Sequence[Ints], total: int) -> Iterator[bytes]:
    batches = chain.from_iterable(map(ranking.ranked_lines, groups))
    return batched_list(b'{"candidates":', batches, b',"total":%d}' % total)
