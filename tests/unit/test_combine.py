"""`combine` as its users meet it. All data here is made up."""

import json

import pandas as pd
import pytest

import paretoq
from paretoq_specs.policies import check_policy
from tests import command_line
from tests.unit.asking import refusal

CRITERIA = {"maximize": "score", "minimize": "cost"}
FLAGS = ["--max", "score", "--min", "cost"]


def results(count=200):
    """`small` passes the easy half for 1, and `large` passes all for 4."""
    rows = []
    for case in range(count):
        topic = ["easy", "hard"][case % 2]
        rows.append({"candidate": "small", "case": case, "topic": topic, "score": int(topic == "easy"), "cost": 1})
        rows.append({"candidate": "large", "case": case, "topic": topic, "score": 1, "cost": 4})
    return rows


def parts_of(policy):
    check_policy(policy)
    return {name: part for name, part in policy.items() if name not in ("version", "measured_by")}


@pytest.fixture
def file(tmp_path):
    pd.DataFrame(results()).to_csv(tmp_path / "runs.csv", index=False)
    return tmp_path / "runs.csv"


def test_each_kind_is_found_and_the_simplest_of_the_best_is_recommended():
    result = paretoq.combine(results(), **CRITERIA, at_most={"cost": 3}, route_by="topic", escalate_if="score = 0")
    found = {kind: (parts_of(entry["policy"]), entry["estimate"]) for kind, entry in result.alternatives.items()}
    shares = pytest.approx({"large": 2 / 3, "small": 1 / 3})
    routes = {"easy": {"small": 1}, "hard": {"large": 1}}
    assert found == {
        "single": ({"kind": "single", "candidate": "small"}, {"score": 0.5, "cost": 1}),
        "mixture": ({"kind": "mixture", "shares": shares}, pytest.approx({"score": 5 / 6, "cost": 3})),
        "route": (
            {"kind": "route", "route_by": "topic", "routes": routes, "default": shares},
            {"score": 1, "cost": 2.5},
        ),
        "cascade": (
            {"kind": "cascade", "steps": ["small", "large"], "escalate_if": "score = 0"},
            {"score": 1, "cost": 3},
        ),
    }
    assert result.policy["kind"] == "route"
    assert result.estimate == {"score": 1, "cost": 2.5}
    assert sorted(result.ids) == ["large", "small"]
    assert "in production you can tell, at no cost, when score = 0" in str(result)


def test_there_is_no_route_or_cascade_unless_it_is_asked_for():
    assert list(paretoq.combine(results(), **CRITERIA).alternatives) == ["single", "mixture"]


def test_with_a_floor_on_the_score_the_cost_is_made_least():
    result = paretoq.combine(results(), **CRITERIA, at_least={"score": 0.75})
    assert result.policy["shares"] == {"small": 0.5, "large": 0.5}
    assert result.estimate["cost"] == pytest.approx(2.5, abs=0.01)


def test_with_no_bound_each_kind_has_a_curve():
    curves = paretoq.combine(results(), **CRITERIA).curves
    assert [point["estimate"] for point in curves["single"]] == [{"score": 0.5, "cost": 1}, {"score": 1, "cost": 4}]
    assert len(curves["mixture"]) == 16
    for point in curves["mixture"]:
        assert point["estimate"] == pytest.approx({"score": (point["budget"] + 2) / 6, "cost": point["budget"]})


def test_the_order_of_rows_changes_nothing():
    rows = [row | {"cost": row["cost"] + at % 7} for at, row in enumerate(results())]
    forward, backward = (paretoq.combine(each, **CRITERIA, at_most={"cost": 5}) for each in (rows, rows[::-1]))
    assert forward.estimate == pytest.approx(backward.estimate, rel=1e-9)


def test_a_bound_that_the_held_out_cases_miss_is_said_with_the_amount():
    rows = [row | {"cost": row["cost"] * (1 + row["case"] % 13) / 7} for row in results()]
    result = paretoq.combine(rows, **CRITERIA, at_most={"cost": 2})
    assert result.misses == [{"criterion": "cost", "bound": 2, "by": pytest.approx(result.estimate["cost"] - 2)}]
    assert "misses the bound of 2 on cost by" in str(result)


def test_bounds_that_nothing_meets_give_no_policy_and_no_file(file):
    done = command_line.run("combine", file, *FLAGS, "--at-most", "cost=0.5", "-o", file.with_name("policy.json"))
    assert done.returncode == 3
    assert "No policy meets the bounds" in done.stdout
    assert "misses the bound of 0.5 on cost by 0.5" in done.stdout
    assert not file.with_name("policy.json").exists()


def test_a_policy_is_scored_on_other_results_and_an_unseen_value_takes_the_default():
    result = paretoq.combine(results(), **CRITERIA, at_most={"cost": 2.5}, route_by="topic")
    later = [row | {"topic": row["topic"].replace("easy", "new")} for row in results(40)]
    applied = result.apply(later)
    assert applied.estimate == {"score": 1, "cost": 3.25}
    assert applied.misses == [{"criterion": "cost", "bound": 2.5, "by": 0.75}]
    assert not applied
    assert "The default took 20 cases" in str(applied)


def test_a_saved_policy_needs_no_further_flags(file):
    policy = file.with_name("policy.json")
    command_line.run("combine", file, *FLAGS, "--at-most", "cost=3", "--escalate-if", "score < 1", "-o", policy)
    assert json.loads(policy.read_text())["steps"] == ["small", "large"]
    done = command_line.run("combine", file, "--apply", policy, "--json")
    assert json.loads(done.stdout)["estimate"] == {"score": 1, "cost": 3}


def test_a_policy_needs_only_the_results_of_the_calls_that_it_makes():
    policy = {"version": 1, "kind": "cascade", "steps": ["small", "large"], "escalate_if": "score = 0"}
    served = [row for row in results() if row["candidate"] == "small" or row["topic"] == "hard"]
    assert paretoq.combine(served, **CRITERIA, apply=policy).estimate == {"score": 1, "cost": 3}


def test_a_cascade_goes_by_its_test_and_not_by_the_score():
    rows = [row | {"judge": 0.2 if row["case"] % 4 == 1 else 0.9} for row in results()]
    result = paretoq.combine(rows, **CRITERIA, at_most={"cost": 2.5}, escalate_if="judge < 0.7")
    assert result.alternatives["cascade"]["estimate"] == {"score": 0.75, "cost": 2}


def test_a_criterion_that_may_or_may_not_add_up_is_asked_about():
    rows = [row | {"memory": 2} for row in results()]
    asked = {"maximize": "score", "minimize": ["cost", "memory"], "escalate_if": "score = 0"}
    assert '"memory" may add up over the steps' in refusal(paretoq.combine, rows, **asked)
    for adds_up, memory in ((["cost"], 2), (["memory"], 3)):
        cascade = paretoq.combine(rows, **asked, adds_up=adds_up).alternatives["cascade"]
        assert cascade["estimate"] == {"score": 1, "cost": 3, "memory": memory}


def test_missing_results_that_change_the_answer_are_asked_about():
    rows = [row for row in results() if row["candidate"] == "small" or row["topic"] == "easy" or row["case"] > 150]
    asked = CRITERIA | {"at_least": {"score": 0.9}}
    assert "missing in 75 cases" in refusal(paretoq.combine, rows, **asked)
    assert paretoq.combine(rows, **asked, missing="shared").to_dict()["cases"] == 125
    assert paretoq.combine(rows, **asked, missing="worst").policy is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"route_by": "cost"}, "known before the call"),
        ({"route_by": "topik"}, '"topic"'),
        ({"route_by": "topic,case"}, "give one at a time"),
        ({"escalate_if": "score"}, "escalate_if"),
        ({"escalate_if": "scor = 0"}, '"score"'),
        ({"at_most": {"price": 1}}, '"price"'),
        ({"apply": {"version": 1, "kind": "single", "candidate": "smal"}}, 'it calls "smal", which has no results'),
        ({"apply": {"version": 2, "kind": "single", "candidate": "small"}}, "is not a policy"),
        ({"apply": {"version": 1, "kind": "single", "candidate": "small"}, "route_by": "topic"}, "leave them out"),
        ({"where": "case = 0"}, "none can be held out"),
    ],
)
def test_refusals(arguments, message):
    assert message in refusal(paretoq.combine, results(), **CRITERIA, **arguments)


def test_a_knapsack_of_sampled_means_points_here():
    asked = {"candidate": ["topic", "candidate"], "case": "case", "weight": "cost", "value": "score", "capacity": 5}
    result = paretoq.knapsack(results(), **asked, one_per="topic")
    assert "Total score on these cases: 2" in str(result)
    assert "optimum" not in str(result)
    assert "`combine` with" in result.warnings[0]


@pytest.mark.parametrize(
    ("learnt", "later", "keys"),
    [
        ((1, 2), (1.0, 2.0), ["1", "2"]),
        (("True", "FALSE"), (True, False), ["false", "true"]),
        (("", 7), (None, 7), ["", "7"]),
    ],
)
def test_a_route_knows_a_value_however_it_is_spelled(learnt, later, keys):
    first, second = (
        [row | {"topic": values[row["topic"] == "hard"]} for row in results()] for values in (learnt, later)
    )
    result = paretoq.combine(first, **CRITERIA, at_most={"cost": 2.5}, route_by="topic")
    assert list(result.policy["routes"]) == keys
    applied = result.apply(pd.DataFrame(second))
    assert (applied.estimate, applied.warnings) == ({"score": 1, "cost": 2.5}, [])


def test_a_cascades_test_needs_the_unit_that_the_cells_have_and_takes_false_for_0():
    rows = [row | {"wait": f"{200 - 150 * row['score']} ms"} for row in results()]
    assert '"wait > 125 ms"' in refusal(paretoq.combine, rows, **CRITERIA, escalate_if="wait > 125")
    for test in ("wait > 0.125 s", "score = false"):
        assert paretoq.combine(rows, **CRITERIA, escalate_if=test).alternatives["cascade"]["estimate"]["cost"] == 3


def test_a_list_price_has_no_noise_and_no_cost_can_be_negative():
    assert paretoq.combine(results(), **CRITERIA, at_most={"cost": 2}).intervals["cost"] == [2, 2]
    wild = [row | {"cost": 1000 * (row["case"] == 3)} for row in results(12)]
    assert paretoq.combine(wild, **CRITERIA).intervals["cost"][0] >= 0


def test_a_table_with_no_results_is_refused():
    document = {"criteria": [{"name": "score", "direction": "maximize"}], "rows": [], "candidates": [], "cases": []}
    with pytest.raises(paretoq.InvalidInput, match="there are no results"):
        paretoq.solve("policies-combine", "1.0.0", document)
