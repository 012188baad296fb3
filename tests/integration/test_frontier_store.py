"""What the database holds, set against plain dictionaries."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from paretoq_api import frontier_views
from paretoq_api.frontier_views import candidate_json, frontier_json
from paretoq_api.operations import frontiers
from paretoq_frontiers import history, migrations, rankings, schema
from paretoq_frontiers.rows import measure_rows
from paretoq_specs import jsontext
from paretoq_specs.errors import InvalidInput, NotFound
from tests.integration.by_hand import OWNER, stored_bytes
from tests.integration.frontiers_by_hand import add, import_as, put, recompute, record_of, remove, viewed

# A candidate's JSON has a field of the second name too.
CRITERIA = [{"name": "cost", "direction": "minimize"}, {"name": "metadata", "direction": "minimize"}]
ODD_IDS = ["\0", "a\0b", "a", "A", "a ", "'; --", "%", "\n", "\u2028", "é", "e\u0301", "\uffff", "\U0001f600", '"}']
LONG_IDS = ["\U0001f600" * 999 + last for last in "abcdef"]
IDS = [*ODD_IDS, *LONG_IDS, *(f"plain {number}" for number in range(20))]


@pytest.fixture(autouse=True)
def small_groups(monkeypatch):
    monkeypatch.setattr(history, "_GROUP_SIZE", 3)
    monkeypatch.setattr(rankings, "_GROUP_SIZE", 4)


def candidate(id, cost, other=0):
    return {"id": id, "values": {"cost": cost, "metadata": other}, "metadata": {"values": {"cost": "decoy"}}}


def beats(one, other):
    return one != other and all(one[name] <= other[name] for name in one)


def ranks_of(values):
    ranks = {}
    for id in sorted(values, key=lambda id: sum(values[id].values())):
        ranks[id] = 1 + max((ranks[rival] for rival in ranks if beats(values[rival], values[id])), default=0)
    return ranks


def history_of(stores, name, id):
    try:
        entries = viewed(stores, candidate_json.candidate_history, name, id, 0, 1000)["history"]
    except NotFound:
        return []
    return [(each["generation"], each["values"], each["rank"]) for each in entries]


def live_through_nights(stores, nights):
    """The candidates at the end, and each one's history."""
    chance = random.Random(nights)
    values = {}
    histories = {id: [] for id in IDS}
    put(stores, "f", criteria=CRITERIA)
    for night in range(1, nights + 1):
        sent = [candidate(id, chance.randrange(9), chance.randrange(9)) for id in chance.sample(IDS, 15)]
        new_count = sum(each["id"] not in values for each in sent)
        values |= {each["id"]: each["values"] for each in sent}
        counts = {"added": new_count, "replaced": 15 - new_count, "candidate_count": len(values), "job": None}
        assert add(stores, "f", sent) == counts
        for id in chance.sample(IDS, 5):
            assert remove(stores, "f", id) == (values.pop(id, None) is not None)
        recompute(stores, "f")
        for id, rank in ranks_of(values).items():
            histories[id].append((night, values[id], rank))
    return values, histories


def test_candidates_ranks_and_histories_agree_with_brute_force(stores):
    values, histories = live_through_nights(stores, 5)
    assert {each["id"]: each["values"] for each in viewed(stores, candidate_json.stored, "f")["candidates"]} == values
    assert {id: history_of(stores, "f", id) for id in IDS} == histories
    ranks = ranks_of(values)
    assert {
        each["id"]: each["rank"] for each in viewed(stores, candidate_json.ranked_sample, "f", 100)["candidates"]
    } == ranks
    for id, own in values.items():
        found = viewed(stores, candidate_json.candidate, "f", id)
        assert (found["values"], found["rank"]) == (own, ranks[id])
        assert found["dominated_by"] == sorted(rival for rival in values if beats(values[rival], own))
        assert found["dominates"] == sorted(rival for rival in values if beats(own, values[rival]))


def test_a_pruned_frontier_comes_back_from_its_export_and_reuses_no_number(stores):
    _, histories = live_through_nights(stores, 4)
    assert frontiers.prune(stores, OWNER, "f", 3) == {"deleted": 2, "oldest_generation": 3}
    export = viewed(stores, frontier_json.exported, "f")
    import_as(stores, "copy", export)
    assert viewed(stores, frontier_json.exported, "copy") == export | {"name": "copy"}
    kept = {id: [entry for entry in entries if entry[0] >= 3] for id, entries in histories.items()}
    for name in ("f", "copy"):
        assert {id: history_of(stores, name, id) for id in IDS} == kept
        with pytest.raises(NotFound, match="was pruned; it has 3 to 4"):
            viewed(stores, frontier_json.generation, name, 2)
        assert frontiers.prune(stores, OWNER, name, 100) == {"deleted": 1, "oldest_generation": 4}
        assert recompute(stores, name)["generation"] == 5


@pytest.mark.parametrize(
    ("spoil", "pointer"),
    [
        (lambda export: export["history"].append(export["history"][-1]), "/history/2/id"),
        (lambda export: export["history"].reverse(), "/history/1/generation"),
        (lambda export: export["generations"].pop(1), "/generations/1/generation"),
        (lambda export: export["generations"].pop(0), "/history/0/generation"),
    ],
)
def test_an_export_that_contradicts_itself_is_refused(stores, spoil, pointer):
    put(stores, "f", criteria=CRITERIA)
    add(stores, "f", [candidate("a", 1)])
    for _ in range(3):
        recompute(stores, "f")
    export = viewed(stores, frontier_json.exported, "f")
    spoil(export)
    with pytest.raises(InvalidInput) as refusal:
        import_as(stores, "copy", export)
    assert refusal.value.errors[0]["pointer"] == pointer


def test_the_bytes_that_count_against_the_quota_are_those_stored(stores):
    def counted_and_stored():
        tables = (
            schema.candidates,
            schema.generations,
            schema.history,
            schema.rankings,
            schema.ranked_groups,
            schema.watches,
        )
        with stores.reading() as connection:
            in_rows = sum(measure_rows(connection, table).bytes for table in tables)
        return record_of(stores, "f").stored_bytes - empty_bytes, in_rows

    put(stores, "f", criteria=CRITERIA)
    empty_bytes = record_of(stores, "f").stored_bytes
    live_through_nights(stores, 3)
    counted, stored = counted_and_stored()
    assert counted == stored > 0
    before = stored_bytes(stores.ledger)
    frontiers.prune(stores, OWNER, "f", 3)
    counted_after, stored_after = counted_and_stored()
    assert counted_after == stored_after < stored
    assert before - stored_bytes(stores.ledger) == pytest.approx(1.5 * (stored - stored_after), abs=1)
    frontiers.delete(stores, OWNER, "f")
    put(stores, "f", criteria=CRITERIA)
    assert counted_and_stored() == (0, 0)


def test_a_reader_sees_one_instant_and_holds_nobody_up(stores):
    live_through_nights(stores, 2)
    expected = viewed(stores, frontier_json.exported, "f")
    pieces = frontier_views.viewed(stores, OWNER, "f", frontier_json.exported)
    first = next(pieces)
    add(stores, "f", [candidate("later", -1)])
    recompute(stores, "f")
    frontiers.delete(stores, OWNER, "f")
    assert jsontext.loads(first + b"".join(pieces)) == expected


def test_writers_at_once_lose_nothing(stores):
    def send(writer):
        sent = [candidate(f"own {writer}", writer), candidate("first", writer), candidate("second", writer)]
        return add(stores, "f", sent)["added"]

    put(stores, "f", criteria=CRITERIA)
    with ThreadPoolExecutor(6) as threads:
        added = sum(threads.map(send, range(30)))
    found = {each["id"]: each["values"] for each in viewed(stores, candidate_json.stored, "f")["candidates"]}
    assert added == len(found) == record_of(stores, "f").candidate_count == 32
    assert found["first"] == found["second"]


def test_the_migrations_make_the_tables_that_the_queries_expect(stores):
    assert ScriptDirectory.from_config(migrations.configuration()).get_heads() == [schema.REVISION]
    with stores.reading() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": schema.VERSION_TABLE})
        assert compare_metadata(context, schema.metadata) == []
