"""`check`, as a team runs it before a merge. All data here is made up, unless a real tool wrote it or it is public."""

import json

import numpy as np
import pandas as pd
import pytest

import paretoq
from tests import command_line, everyday_data, simulation
from tests.unit.asking import refusal
from tests.unit.test_confidence import BY, passing, results
from tests.unit.test_real_tools import REAL

SCORE = {"maximize": "score", "case": "case"}
COST = {"minimize": "cost", "case": "case"}


def run_of(scores, costs=1, **columns):
    """One candidate's file."""
    return pd.DataFrame({"case": [f"q{at}" for at in range(len(scores))], "score": scores, "cost": costs, **columns})


def verdict(old, new, **options):
    return paretoq.check(old, new, **options).verdict


@pytest.mark.parametrize(
    ("challenger", "epsilon", "code"),
    [
        ((passing(400), 2), None, 0),
        ((passing(300), 2), None, 3),
        ((passing(371, start=29), 2), None, 4),
        ((passing(372), 2), None, 4),
        ((passing(371, start=29), 2), {"score": 0.04}, 0),
        ((passing(371, start=29), 2), {"score": "3%"}, 4),
        ((passing(400), 2.2), {"cost": "10%"}, 0),
        ((passing(400), 2.21), {"cost": "10%"}, 3),
    ],
)
def test_the_gate(challenger, epsilon, code):
    frame = results(new=challenger, old=(passing(372), 2))
    result = paretoq.check(frame, **BY, baseline="old", challenger="new", epsilon=epsilon)
    assert (result.exit_code, bool(result), result.ids) == (code, code == 0, ["old", "new"])


@pytest.mark.slow
def test_the_gate_seldom_passes_a_loss_just_over_the_one_allowed():
    draw, passed = simulation.Setting("binary", 2, 200, 0.126).draw, 0
    for seed in range(200):
        input, _ = draw(np.random.default_rng(seed))
        rows = {"model": input["candidates"], "case": input["cases"], "score": input["rows"][:, 0]}
        passed += bool(
            paretoq.check(
                rows, maximize="score", candidate="model", case="case", baseline=1, challenger=0, epsilon=0.05
            )
        )
    assert 0 < passed <= 15


def test_the_gate_is_exact_on_one_row_each_and_its_comment_keeps_names_as_text():
    rows = {"name": ["@team", "<b>`x`|y"], "a|b": [0.3, 0.2]}
    gate = {"baseline": "@team", "challenger": "<b>`x`|y", "maximize": "a|b"}
    assert [paretoq.check(rows, **gate, epsilon=step).verdict for step in (0.1, "0.0999999999999999999")] == [
        "no_worse",
        "worse",
    ]
    comment = paretoq.check(rows, **gate).markdown
    assert comment.startswith("**Failed: `` <b>`x`|y `` is worse than `@team`**")
    assert "| `a\\|b` | 0.3 | 0.2 | -0.1 | 0 | worse |" in comment
    with pytest.raises(paretoq.InvalidInput, match=r"500 rows have the id .*candidate="):
        paretoq.check(results(a=(passing(1), 1), b=(passing(2), 1)), baseline="a", challenger="b", maximize="score")


def test_the_gate_takes_no_scrap_of_a_run_for_exact():
    gate = {"maximize": "score", "candidate": "model", "case": "case", "baseline": "old", "challenger": "new"}
    for old, new in (([0], [1]), ([0.7] * 50, [0.9] + [None] * 49)):
        assert paretoq.check(results(old=(old, 1), new=(new, 1)), **gate).exit_code == 4


@pytest.mark.parametrize("names", [({}, {}), ({"model": "v1"}, {"model": "v2"}), ({"model": "m"}, {"model": "m"})])
def test_two_files_of_one_candidate_need_no_ids(tmp_path, names):
    run_of(passing(400), **names[0]).to_csv(tmp_path / "main.csv", index=False)
    for passes, status in ((400, 0), (385, 4), (350, 3)):
        run_of(passing(passes), **names[1]).sample(frac=1, random_state=0).to_csv(tmp_path / "pr.csv", index=False)
        done = command_line.run("check", "main.csv", "pr.csv", "--max", "score", "--epsilon", "0.02", cwd=tmp_path)
        assert done.returncode == status, done.stderr


def test_two_tables_of_several_are_matched_by_id():
    old = results(a=(passing(400), 1), b=(passing(300), 1))
    new = results(b=(passing(200), 1), a=(passing(450), 1))
    result = paretoq.check(old, new, **BY, epsilon={"score": 0.02})
    assert (result.exit_code, result.worse) == (3, ["b"])
    assert "no result for the candidate" in refusal(paretoq.check, old, new[new["model"] == "a"], **BY)


def test_a_group_that_fell_is_named_though_the_mean_rose():
    topics = np.repeat(["code", "math"], 500)
    old = run_of(np.concatenate([passing(300), passing(300)]), topic=topics)
    new = run_of(np.concatenate([passing(450), passing(250)]), topic=topics)
    assert verdict(old, new, **SCORE, epsilon=0.02) == "no_worse"
    result = paretoq.check(old, new, **SCORE, epsilon=0.02, group_by="topic")
    assert (result.exit_code, result.worse) == (3, ["math"])
    assert "in `math`" in result.markdown.splitlines()[0]
    alone = paretoq.check(old, new, **SCORE, epsilon=0.02, where="topic = math")
    assert result.criteria[1]["interval"][0] < alone.criteria[0]["interval"][0]
    assert "no result for the group" in refusal(paretoq.check, old, new[:500], **SCORE, group_by="topic")


@pytest.mark.parametrize("role", ["group_by", "cluster"])
def test_a_lone_candidates_cases_are_paired_within_groups_and_clusters(role):
    run = run_of(passing(500, 1000), topic=list("abcdefghij") * 100)
    assert (
        verdict(run, run, maximize="score", epsilon=0.08 if role == "group_by" else 0.02, **{role: "topic"})
        == "no_worse"
    )


def test_an_open_verdict_says_what_would_settle_it_and_lists_the_flips():
    old, new = run_of(passing(80, 100)), run_of(passing(80, 100, start=2))
    result = paretoq.check(old, new, **SCORE, epsilon=0.02)
    (entry,) = result.criteria
    assert entry["flipped"] == {"worse": ["q0", "q1"], "better": ["q80", "q81"]}
    assert result.markdown.startswith("**Undecided")
    assert "got worse on 2 cases: `q0`, `q1`" in result.markdown
    least = entry["least_epsilon"]
    assert [verdict(old, new, **SCORE, epsilon=each) for each in (least, 0.98 * least)] == ["no_worse", "undecided"]
    copies = 1 + -(-entry["more_cases"] // 100)
    larger = [run_of(np.tile(each["score"], copies)) for each in (old, new)]
    assert verdict(*larger, **SCORE, epsilon=0.02) == "no_worse"


@pytest.mark.parametrize("lose", [lambda run: run[:250], lambda run: run.assign(score=run["score"][:250])])
def test_missing_results_never_help(lose):
    old = run_of(passing(250))
    assert verdict(old, lose(old), **SCORE, epsilon=0.02) == "no_worse"  # it lacks only what the baseline failed
    old = run_of(passing(400))
    assert verdict(old, lose(old), **SCORE, epsilon=0.02) == "undecided"
    assert verdict(old, lose(old), **SCORE, epsilon=0.02, missing="shared") == "no_worse"
    assert verdict(old, lose(old), **SCORE, epsilon=0.02, missing="worst") == "worse"


def test_a_scale_leaves_room_for_unseen_cases_and_limits_the_epsilon():
    ten = [run_of([score] * 10) for score in (0.8, 0.9)]
    assert verdict(*ten, **SCORE, confidence=0.999) == "undecided"
    assert "scale" in refusal(paretoq.check, *ten, **SCORE, epsilon=1)


def test_shares_are_not_set_against_percentages():
    for old, new in ((run_of(passing(450)), run_of(100 * passing(250))), ([{"score": 0.9}], [{"score": 50}])):
        assert "up to 100" in refusal(paretoq.check, old, new, maximize="score")


def test_a_flat_cost_is_a_list_price_until_it_has_a_cap():
    old, new = run_of(passing(9, 200), 2), run_of(passing(9, 200), 1.9)
    assert [verdict(old, new, **COST, cap=cap) for cap in (None, {"cost": 10}, {"cost": 2})] == [
        "no_worse",
        "undecided",
        "no_worse",
    ]
    assert "cap" in refusal(paretoq.check, old, new, **COST, cap={"cost": 1.95})


def test_a_cost_with_no_cap_names_the_largest_that_it_allows_for():
    costs = np.random.default_rng(0).uniform(1, 2, 200)
    result = paretoq.check(run_of(costs, costs), run_of(costs, costs), **COST, epsilon="10%")
    assert result.verdict == "no_worse"
    assert 2 < result.criteria[0]["largest_unseen"] < 20
    assert "allows for unseen cases of up to" in result.markdown


def test_hyperfines_timings_are_cases():
    path = REAL / "hyperfine/results.json"
    ask = {"minimize": "mean", "baseline": "sleep 0.02"}
    assert paretoq.check(path, **ask, challenger="sleep 0.05").to_dict()["confidence"] == 0.95
    (first, *_) = json.loads(path.read_text())["results"]
    times = [time * 0.999 for time in first["times"]]
    twin = first | {"command": "twin", "times": times, "mean": float(np.mean(times))}
    assert paretoq.check([first, twin], **ask, challenger="twin").verdict == "undecided"


@pytest.mark.parametrize("text", ["name,ms\nold,20 ± 3\nnew,19 ± 3\n", "name,ms,ms_std\nold,20,3\nnew,19,3\n"])
def test_a_summary_with_a_spread_is_not_exact(write, text):
    ask = {"minimize": "ms", "baseline": "old", "challenger": "new"}
    assert paretoq.check(write(text), **ask).verdict == "undecided"
    assert paretoq.check(write(text), **ask, epsilon=10).verdict == "no_worse"
    assert paretoq.check(write(text), **ask, assume="exact").verdict == "no_worse"


@pytest.mark.parametrize(
    "text",
    [
        "name,time (ms)\nold,20 ± 3\nnew,19 ± 4\n",
        "name,time (ms),time_std (ms)\nold,20,3\nnew,19,4\n",
        "name,time (ms),time_std (s)\nold,20,0.003\nnew,19,0.004\n",
    ],
)
def test_two_spreads_combine_as_independent_errors_in_the_criterions_unit(write, text):
    [entry] = paretoq.check(write(text), minimize="time (ms)", baseline="old", challenger="new").criteria
    margin = 1.96 * 5
    assert entry["interval"] == pytest.approx([-1 - margin, -1 + margin], abs=0.001)


def test_a_confidence_that_the_data_cannot_bear_is_refused():
    rows = {"name": ["old", "new"], "score": [0.5, 0.6]}
    ask = {"maximize": "score", "baseline": "old", "challenger": "new"}
    assert "confidence" in refusal(paretoq.check, rows, **ask, confidence=0.99)


def test_families_that_would_change_the_verdict_are_asked_about():
    gains = np.repeat([1, 1, 1, 0, 0, 0, 0, -1], 50)
    old, new = (run_of((side * gains > 0) * 1, passage=np.repeat(list("abcdefgh"), 50)) for side in (-1, 1))
    assert "cluster='passage'" in refusal(paretoq.check, old, new, **SCORE)
    assert verdict(old, new, **SCORE, cluster="passage") == "undecided"
    assert verdict(old, new, **SCORE, assume="independent") == "no_worse"


def test_two_exports_are_gated_as_they_are():
    small, large = REAL / "inspect/small.eval", REAL / "inspect/large.eval"
    result = paretoq.check(large, small, maximize="accuracy")
    assert (result.criteria[0]["change"], bool(result)) == (-0.4, False)


@pytest.mark.slow
@pytest.mark.parametrize("name", everyday_data.SAFE)
def test_everyday_data_seldom_misleads_the_gate(name):
    assert everyday_data.outcomes(everyday_data.SAFE[name], everyday_data.at_the_gate, range(20))["wrong"] <= 0.1


@pytest.mark.slow
def test_the_simulation_catches_an_uncapped_cost_and_finds_a_gap_over_twelve_clusters():
    assert everyday_data.outcomes(everyday_data.rare_costs, everyday_data.at_the_gate, range(20))["wrong"] > 0.2
    assert everyday_data.outcomes(everyday_data.twelve_clusters, everyday_data.on_the_front, range(30))["right"] >= 0.7


@pytest.mark.slow
@pytest.mark.parametrize("count", [500, None])
def test_a_real_model_passes_against_its_copy_and_a_worse_copy_fails(public_data, count):
    ask = {"maximize": "resolved", "minimize": "cost", "epsilon": {"resolved": 0.02, "cost": "10%"}}
    for _, all_cases in pd.read_csv(public_data / "evals/openhands_complete.csv").groupby("model"):
        run = all_cases[:count]
        lost = run[run["resolved"] == 1].sample(len(run) // 10, random_state=0).index
        weaker = run.assign(resolved=run["resolved"].mask(run.index.isin(lost), 0))
        copies = run, weaker, run.assign(cost=1.5 * run["cost"])
        assert [paretoq.check(run, copy, **ask).exit_code for copy in copies] == [0, 3, 3]
