"""What the shipped candidate is compared with, and what a frontier learns of its first candidates."""

import pytest

from paretoq_api.frontier_views import frontier_json
from paretoq_api.operations import frontier_settings, frontiers
from paretoq_specs import jsontext
from paretoq_specs.errors import Conflict, InvalidInput
from tests.integration.by_hand import OWNER
from tests.integration.frontiers_by_hand import add, context_of, import_as, patch, put, recompute, record_of, viewed
from tests.nights import CRITERIA, Nights

GOOD, BAD = {"shipped": (0.8, 2)}, {"shipped": (0.4, 2)}


def ship(stores, id):
    frontier_settings.ship(context_of(stores), OWNER, jsontext.dumps({"id": id}), "f")


def send(stores, **body):
    return frontiers.add(context_of(stores), OWNER, jsontext.dumps(body), "f", False)


def test_the_baseline_is_taken_at_shipping_and_only_shipping_takes_another(stores):
    nights = Nights(stores, "f", shipped=None)
    nights.night(GOOD)
    ship(stores, "shipped")
    assert nights.night(BAD)[1] == ["shipped_regressed"]
    nights = Nights(stores, "f", max_size=7)
    import_as(stores, "copy", viewed(stores, frontier_json.exported, "f"))
    assert [len(recompute(stores, name)["shipped"]["regressions"]) for name in ("f", "copy")] == [1, 1]
    ship(stores, "shipped")
    generation, told = nights.night(BAD)
    assert (generation["shipped"]["regressions"], told) == ([], [])


@pytest.mark.parametrize(("rival_before", "told"), [(0.79, []), (0.802, ["shipped_beaten"])])
def test_on_the_night_after_shipping_only_a_defeat_that_is_no_jitter_is_told(stores, rival_before, told):
    def night(rival):
        add(
            stores,
            "f",
            [
                {"id": id, "values": {"solved": value, "cost": 1 + (id == "a")}}
                for id, value in (("a", 0.8), ("b", rival))
            ],
        )
        recompute(stores, "f")
        return nights.told()

    nights = Nights(stores, "f", shipped=None)
    night(rival_before)
    ship(stores, "a")
    assert night(0.801) == told


def test_a_frontier_with_no_baseline_takes_that_of_its_last_generation(stores):
    nights = Nights(stores, "f")
    nights.night(GOOD)
    export = viewed(stores, frontier_json.exported, "f")
    del export["baseline"]
    import_as(stores, "copy", export)
    add(stores, "copy", nights.suite.run(BAD))
    assert len(recompute(stores, "copy")["shipped"]["regressions"]) == 1


def test_stale_and_too_old_are_missing_too_and_the_message_says_what_is_stale(stores):
    nights = Nights(stores, "f", max_age_days=5)
    nights.night(GOOD)
    send(stores, candidates=[], failed=[{"id": "shipped", "reason": "it timed out"}])
    assert recompute(stores, "f")["shipped"]["missing"] == "stale"
    [attempt] = stores.ledger.deliveries.claim(60, {})
    assert "generation 2 (all values are stale): The shipped `shipped` is missing" in attempt.body.decode()
    assert nights.night(GOOD)[0]["shipped"]["missing"] is None
    add(stores, "f", [nights.suite.run(GOOD)[0] | {"measured_at": "2001-01-01"}])
    assert (recompute(stores, "f")["shipped"]["missing"], nights.told()) == ("too_old", ["changed", "shipped_missing"])


def test_no_route_ships_an_id_that_is_known_not_to_be_there(stores):
    Nights(stores, "f").night(GOOD)
    for change in (
        lambda: ship(stores, "nobody"),
        lambda: patch(stores, "f", shipped="nobody"),
        lambda: put(stores, "f", criteria=CRITERIA, shipped="nobody"),
    ):
        with pytest.raises(InvalidInput, match='no candidate "nobody"'):
            change()


def test_what_the_first_file_taught_outlasts_new_settings_and_holds_a_rival_file_to_it(stores):
    candidates = [{"id": "a", "values": {"solved": 1, "cost": 2}}]
    put(stores, "f", criteria=CRITERIA)
    send(stores, candidates=candidates, units={"cost": "cents"}, reading={"id": "name"})
    send(stores, candidates=candidates, units={"cost": "cents"}, reading={"where": ["only = tonight"]})
    put(stores, "f", criteria=CRITERIA)
    settings = record_of(stores, "f").settings
    assert (settings["units"], settings["reading"]) == ({"cost": "cents"}, {"id": "name"})
    for units in ({"cost": "$"}, {"solved": "%"}):
        with pytest.raises(Conflict, match="read the file again"):
            send(stores, candidates=candidates, units=units)
