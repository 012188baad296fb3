"""The `paretoq` command, from a file through the queue to a printed answer."""

import csv
import json
from pathlib import Path

import openpyxl
import optuna
import pytest

from tests import command_line

ROOT = Path(__file__).parents[2]
SMALL = "name,kind,accuracy,cost\ngap,x,0.99,\nweak,x,0.7,3\nbest,x,0.9,2\ncheap,y,0.6,1\nworse,y,0.5,4\n"
CRITERIA = ("--max", "accuracy", "--min", "cost")
AIDER = ("--max", "pass_rate_2", "--min", "total_cost")


@pytest.fixture
def paretoq(service, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")

    def run(*arguments, stdin="", status=0):
        words = [*map(str, arguments), "--url", service.url]
        done = command_line.run(*words, input=stdin, cwd=ROOT)
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture
def answer(paretoq):
    return lambda *arguments, **options: json.loads(paretoq(*arguments, "--json", **options).stdout)


def test_front_counts_the_files_rows_skipped_ones_included(answer):
    assert answer("front", "-", *CRITERIA, stdin=SMALL) == {
        "front": [
            {"index": 2, "id": "best", "values": {"accuracy": 0.9, "cost": 2}},
            {"index": 3, "id": "cheap", "values": {"accuracy": 0.6, "cost": 1}},
        ],
        "excluded": [{"index": 1, "id": "weak", "dominated_by": 2}, {"index": 4, "id": "worse", "dominated_by": 1}],
        "skipped": [{"index": 0, "reason": "cost is empty"}],
    }


def test_front_says_who_wins_and_by_how_much_and_keeps_names_as_text(paretoq):
    done = paretoq("front", "-", *CRITERIA, "--explain", "weak", stdin=SMALL.replace("best", "[red]best\x1b[2J"))
    assert "accuracy +0.2, cost -1" in done.stdout
    assert "[red]best\\x1b[2J" in done.stdout
    assert "worse" not in done.stdout
    assert "line 2 (gap): cost is empty" in done.stderr


def test_the_printed_winners_are_the_tools_witnesses(paretoq, answer):
    # c and d differ beyond doubles; a and b are copies, so neither beats the other.
    table = "name,accuracy,cost\na,0.5,3\nb,0.5,3\nc,0.7,2.00000000000000000001\nd,0.7,2\ne,0.4,3\nf,0.1,1\n"
    printed = paretoq("front", "-", *CRITERIA, stdin=table).stdout.splitlines()
    pairs = [["a", "c"], ["b", "c"], ["c", "d"], ["e", "a"]]
    assert [line.split()[:2] for line in printed[-4:]] == pairs
    excluded = answer("front", "-", *CRITERIA, stdin=table)["excluded"]
    assert [[entry["id"], "abcdef"[entry["dominated_by"]]] for entry in excluded] == pairs


def test_names_survive_a_terminal_that_knows_only_ascii(service, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    table = SMALL.replace("best", "Zoë😀")
    as_json = service.run_as_process("front", "-", *CRITERIA, "--json", input=table)
    assert json.loads(as_json.stdout)["front"][0]["id"] == "Zoë😀"
    assert "Zo\\xeb\\U0001f600" in service.run_as_process("front", "-", *CRITERIA, input=table).stdout


def test_where_applies_before_dominance_and_groups_have_their_own_fronts(answer):
    found = answer("front", "-", *CRITERIA, "--where", "name != best", "--group-by", "kind", stdin=SMALL)
    assert [(row["group"], row["id"]) for row in found["front"]] == [("x", "weak"), ("y", "cheap")]


def test_epsilon_thins_the_front(answer):
    found = answer("front", "-", *CRITERIA, "--epsilon", "cost=1", stdin=SMALL)
    assert [row["id"] for row in found["front"]] == ["best"]


def test_a_table_with_no_rows_left_has_an_empty_front(paretoq):
    done = paretoq("front", "-", *CRITERIA, "--where", "accuracy > 1", "--json", stdin=SMALL, status=3)
    assert json.loads(done.stdout)["front"] == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--max", "acuracy"), 'did you mean "accuracy"'),
        ((), "--max COL"),
        (("--max", "accuracy,cost"), "one at a time"),
        ((*CRITERIA, "--epsilon", "accuracy=1", "--epsilon", "cost=1"), "--epsilon is given twice"),
        ((*CRITERIA, "--epsilon", "0,02"), "write decimals with a point"),
        ((*CRITERIA, "--strict"), 'line 2, column "cost"'),
        ((*CRITERIA, "--output", "front.pdf"), ".xlsx"),
    ],
)
def test_bad_input_exits_with_2_and_the_mend(paretoq, arguments, message):
    done = paretoq("front", "-", *arguments, "--json", stdin=SMALL, status=2)
    assert message in done.stderr


def test_output_keeps_other_columns_and_never_writes_a_formula(paretoq, tmp_path):
    for name in ("a.csv", "a.json", "a.xlsx"):
        paretoq("front", "-", *CRITERIA, "--output", tmp_path / name, stdin=SMALL.replace("best", "=1+1"))
    records = json.loads((tmp_path / "a.json").read_text())
    assert records[2] == {
        "name": "weak",
        "kind": "x",
        "accuracy": 0.7,
        "cost": 3,
        "status": "excluded",
        "beaten_by": "=1+1",
        "reason": "accuracy +0.2, cost -1",
    }
    assert next(csv.DictReader((tmp_path / "a.csv").read_text().splitlines()))["name"] == "'=1+1"
    page = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    assert [(cell.value, cell.data_type) for cell in page[2][:3]] == [("=1+1", "s"), ("x", "s"), (0.9, "n")]


def test_a_large_table_is_cut_short(paretoq):
    rows = "".join(f"{n},{-n}\n" for n in range(30_000))
    printed = paretoq("front", "-", "--min", "x", "--min", "y", stdin="x,y\n" + rows).stdout
    assert "30,000 of 30,000 rows" in printed
    assert "29,000 more; --output" in printed


def test_the_front_of_an_optuna_export_is_its_best_trials(answer, tmp_path):
    def objective(trial):
        x, y = trial.suggest_float("x", 0, 1), trial.suggest_int("y", 0, 5)
        trial.set_user_attr("prompt", 'Be brief, "exact".\nAnswer:')
        if trial.number % 7 == 3:
            raise optuna.TrialPruned
        return (float("nan") if trial.number % 11 == 5 else x * y), x + y / 3, (x - 0.5) ** 2

    study = optuna.create_study(
        directions=["maximize", "minimize", "minimize"], sampler=optuna.samplers.RandomSampler(1)
    )
    study.optimize(objective, n_trials=80)
    study.trials_dataframe().to_csv(tmp_path / "trials.csv")
    found = answer("front", tmp_path / "trials.csv", "--max", "values_0", "--min", "values_1", "--min", "values_2")
    assert {row["id"]: list(row["values"].values()) for row in found["front"]} == {
        str(trial.number): trial.values for trial in study.best_trials
    }
    assert len(found["skipped"]) == sum(trial.state.name != "COMPLETE" for trial in study.trials) > 0


def test_sort(answer, paretoq):
    found = answer("sort", "-", *CRITERIA, "--select", "3", stdin=SMALL)
    assert (found["fronts"], found["selected_indices"]) == ([[2, 3], [1], [4]], [2, 3, 1])
    assert dict(zip(found["indices"], found["ranks"], strict=True)) == {1: 2, 2: 1, 3: 1, 4: 3}
    assert "4 rows in 3 fronts" in paretoq("sort", "-", *CRITERIA, stdin=SMALL).stdout


def test_a_reference_follows_the_criteria_as_typed(answer):
    for reference in ("5,0.5", "accuracy=0.5,cost=5"):
        flags = ("--min", "cost", "--max", "accuracy", "--reference", reference, "--exact", "--contributions")
        found = answer("hypervolume", "-", *flags, stdin=SMALL)
        assert (found["hypervolume_exact"], found["outside_reference"]) == ("13/10", [4])


def test_hypervolume_measures_each_set_against_one_reference(answer, paretoq):
    groups = answer("hypervolume", "examples/runs.dat")["groups"]
    assert groups[0]["reference"] == groups[1]["reference"] == [5.4, 5.4]
    assert "Hypervolume: 15" in paretoq("hypervolume", "examples/runs.dat", "--union", "--reference", "6").stdout


def test_compare_ranks_the_better_set_higher(answer, paretoq, tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n1,5\n3,3\n5,1\n")
    (tmp_path / "b.csv").write_text("y,x\n5,1\n3,3\n1,4\n")
    for source in (["examples/runs.dat"], [tmp_path / "a.csv", tmp_path / "b.csv", "--min", "x", "--min", "y"]):
        sets = answer("compare", *source, "--reference", "6,6")["sets"]
        assert [(entry["rank"], entry["hypervolume"]) for entry in sets] == [(2, 13), (1, 15)]
    assert "66.7%" in paretoq("compare", "examples/runs.dat").stdout


def test_choose_finds_the_best_pair_not_the_largest_contributors(answer):
    found = answer("choose", "-", "--reference", "10,10", "--count", "2", stdin="2 9\n3 8\n6 3\n7 0\n")
    assert found["selected_indices"] == [1, 3]


def test_choose_by_weights_order_and_bounds(answer, paretoq):
    assert answer("choose", "-", *CRITERIA, "--weights", "accuracy=3,cost=1", stdin=SMALL)["selected_indices"] == [2]
    assert "gives up" in paretoq("choose", "-", *CRITERIA, "--order", "cost", stdin=SMALL).stdout
    assert (
        "accuracy 0.05" in paretoq("choose", "-", *CRITERIA, "--at-least", "accuracy=95%", stdin=SMALL, status=3).stdout
    )


def test_choose_shows_what_where_tested_and_names_a_tie(paretoq):
    table = "name,score,cost\na,35.6,0\nb,74.2,1\nc,80,1\n"
    lines = paretoq("choose", "-", "--min", "cost", "--where", "score >= 70", stdin=table).stdout.splitlines()
    assert lines[3].split() == ["b", "1", "74.2"]
    assert lines[4] == 'That was a tie: "c" and "b" are equal on every criterion, so the first row was taken'


def test_knapsack_scales_decimals_exactly(answer):
    items = "name,kg,worth\ngap,,9\na,0.1,0.1\nb,0.2,0.2\nc,0.25,0.29\n"
    found = answer("knapsack", "-", "--weight", "kg", "--value", "worth", "--capacity", "0.3", stdin=items)
    assert found == {"optimum_value": 0.3, "total_weight": 0.3, "selected_indices": [1, 2]}


def test_knapsack_goes_beyond_the_bounded_tool(paretoq):
    items = "w\n" + "".join(f"{10_001 + n}\n" for n in range(150))
    printed = paretoq("knapsack", "-", "--weight", "w", "--value", "w", "--capacity", "20003.9", stdin=items).stdout
    assert "Total w: 20003," in printed


def test_evaluate_reads_promptfoo(answer, paretoq):
    candidates = answer("evaluate", "examples/promptfoo.json")["candidates"]
    assert [candidate["objectives"]["accuracy"] for candidate in candidates] == [0.5, 0.75, 0.75, 1]
    assert "step-by-step [large]" in paretoq("evaluate", "examples/promptfoo.json", "--weights", "accuracy=1").stdout


def test_the_aider_leaderboard(paretoq, answer, public_data):
    board = public_data / "aider_polyglot_leaderboard.yml"
    assert "--assume zero-is-unknown" in paretoq("front", board, *AIDER, status=2).stderr
    found = answer("front", board, *AIDER, "--assume", "zero-is-real")
    assert (len(found["front"]), len(found["skipped"])) == (5, 1)
    priced = answer("front", board, *AIDER, "--where", "total_cost > 0")["front"]
    assert len(priced) == 8
    cheapest = min(
        (row for row in priced if row["values"]["pass_rate_2"] >= 70), key=lambda row: row["values"]["total_cost"]
    )
    chosen = answer("choose", board, "--min", "total_cost", "--where", "pass_rate_2 >= 70 and total_cost > 0")
    assert chosen["selected_indices"] == [cheapest["index"]]
    refused = paretoq("choose", board, "--min", "total_cost", "--where", "pass_rate_2 >= 70", status=2)
    assert "--assume zero-is-unknown" in refused.stderr


def test_the_timm_results(answer, public_data):
    found = answer(
        "front", public_data / "timm_results_imagenet.csv", "--max", "top1", "--min", "param_count", "--id", "model"
    )
    assert len(found["front"]) == 34


@pytest.mark.parametrize(("name", "column"), [("", "values_0"), ("_named", "values_accuracy"), ("_single", "value")])
def test_the_optuna_files(answer, public_data, name, column):
    path = public_data / f"optuna_trials{name}.csv"
    with path.open(newline="") as file:
        trials = list(csv.DictReader(file))
    found = answer("front", path, "--min", column)
    assert [row["index"] for row in found["skipped"]] == [
        at for at, trial in enumerate(trials) if trial["state"] != "COMPLETE"
    ]
    assert found["front"][0]["values"][column] == min(
        float(trial[column]) for trial in trials if trial["state"] == "COMPLETE"
    )


def test_the_published_hypervolumes(answer, public_data):
    with (public_data / "hypervolume/expected.tsv").open() as file:
        cases = list(csv.DictReader(file, delimiter="\t"))
    for case in cases:
        union = ["--union"] if case["sets"] == "union" else []
        found = answer(
            "hypervolume", public_data / "hypervolume" / case["file"], "--reference", case["reference"], *union
        )
        volumes = [group["hypervolume"] for group in found.get("groups", [found])]
        assert volumes == pytest.approx([float(case["hypervolume"])] * len(volumes), rel=1e-9)
