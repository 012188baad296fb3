"""An evaluation's export gives the figures that it states, however the question is put."""

import json
import shutil
from fractions import Fraction
from pathlib import Path

import pytest

import paretoq
from tests.unit.asking import figures, refusal

REAL = Path(__file__).parents[1] / "real_tools"
MADE_UP = Path(__file__).parents[1] / "doubtful_files"
STAMP = "2025-03-02T09-00-00.000000"


def floats(result):
    return {id: pytest.approx(list(map(float, values)), rel=1e-12) for id, values in figures(result).items()}


@pytest.mark.parametrize(
    ("data", "names"),
    [
        (
            REAL / "promptfoo/fresh.json",
            ["pass_rate", "scores.correct", "scores.style", "cost", "total_cost", "errors"],
        ),
        (REAL / "promptfoo/repeat.json", ["pass_rate", "score", "latency_ms"]),
        (MADE_UP / "promptfoo-weights.json", ["scores.facts"]),
        ([REAL / "inspect/small.eval", REAL / "inspect/large.eval"], ["accuracy", "tokens", "total_tokens"]),
        (REAL / "inspect/reducers.eval", ["mean.accuracy", "max.accuracy"]),
        (MADE_UP / "inspect-reducer", ["accuracy"]),
        (MADE_UP / "inspect-unknown-score", ["accuracy"]),
        (REAL / "lm_eval", ["acc", "acc_norm", "strict-match.exact_match"]),
        (MADE_UP / "lmeval-group", ["exam.acc"]),
        (MADE_UP / "lmeval-lists", ["inst_acc"]),
        (REAL / "gepa/result.json", ["score", "characters"]),
    ],
    ids=str,
)
def test_no_way_of_asking_changes_a_figure(data, names):
    ask = {"maximize": names, "missing": "ignore"}
    plain = paretoq.front(data, **ask)
    sheet = paretoq.front(data, minimize=names[0], missing="ignore", assume="reversed")._problem.rows.sheet
    for name in names[1:]:  # as the sheet of candidates has it, when nobody asks for it
        stated = [float(cell) for cell in sheet.columns[sheet.find(name)]]
        assert [float(values[names.index(name)]) for values in figures(plain).values()] == pytest.approx(stated)
    for more in ({"candidate": "id"}, {"case": "case"}, {"confidence": 0.9}, {"per_case": True, "candidate": "id"}):
        assert figures(paretoq.front(data, **ask, **more)) == figures(plain)
    judged = paretoq.front(data, **ask, confidence=0.9).candidates
    assert {each["id"]: each["estimates"] for each in judged} == floats(plain)
    if len(judged) > 1:
        old, new = list(figures(plain))[:2]
        gate = paretoq.check(data, **ask, baseline=old, challenger=new)
        assert [each["challenger"] for each in gate.criteria] == floats(plain)[new]


def test_the_made_up_exports_have_the_figures_that_were_put_in():
    assert floats(paretoq.front(MADE_UP / "promptfoo-weights.json", maximize="scores.facts")) == {
        "ask [acme:oak]": [0.8],
        "ask [acme:elm]": [0.4],
    }
    reduced = paretoq.front(MADE_UP / "inspect-reducer", maximize="accuracy")
    assert floats(reduced) == {"mockllm/old": [0.6], "mockllm/new": [0]}
    assert figures(paretoq.front(MADE_UP / "inspect-self-graded", minimize="tokens"))["acme/lean"] == [100]
    assert figures(paretoq.front(MADE_UP / "inspect-cached", minimize="tokens"))["fake/small"] == [300]


def test_a_figure_with_no_cases_behind_it_stands_until_cases_are_needed():
    logs = [REAL / "inspect/small.eval", REAL / "inspect/large.eval"]
    assert paretoq.front(logs, minimize="stderr", candidate="id").ids == ["mockllm/large"]
    assert "only for the whole run" in refusal(paretoq.front, logs, minimize="stderr", confidence=0.9)
    assert "only for the whole run" in refusal(paretoq.front, logs, minimize="stderr", where="epoch = 1")
    totals = sorted((REAL / "lm_eval").glob("*/results*"))
    assert figures(paretoq.front(totals, maximize="acc", candidate="model")) == figures(
        paretoq.front(REAL / "lm_eval", maximize="acc")
    )
    assert "--log_samples" in refusal(paretoq.front, totals, maximize="acc", confidence=0.9)
    assert "--log_samples" in refusal(paretoq.front, totals, maximize="median(acc)")


def test_where_tests_candidates_unless_only_cases_have_its_column():
    file = MADE_UP / "promptfoo-gate.json"
    for more in ({}, {"confidence": 0.9}, {"candidate": "prompt"}):
        assert list(floats(paretoq.front(file, maximize="pass_rate", where="pass_rate >= 0.6", **more)).values()) == [
            [0.9]
        ]
    one_case = paretoq.front(file, maximize="pass_rate", where="vars.q = 0")
    assert figures(one_case) == {"old [m]": [1], "new [m]": [1]}


def test_candidates_may_be_pooled_and_cases_grouped():
    file = MADE_UP / "promptfoo-gate.json"
    assert floats(paretoq.front(file, maximize="pass_rate", candidate="provider")) == {"m": [0.7]}
    by_epoch = paretoq.front(REAL / "inspect/small.eval", maximize="accuracy", group_by="epoch")
    assert list(by_epoch.groups) == ["1", "2"]


def test_prompts_that_start_alike_stay_apart(write):
    start = "You are a careful assistant. " * 4
    results = [
        {"provider": {"id": "m"}, "prompt": {"label": start + ending}, "success": passed, "vars": {"q": "1"}}
        for ending, passed in (("Be brief.", True), ("Be long.", False))
    ]
    path = write("\n".join(map(json.dumps, results)), "a.jsonl")
    for candidate in (None, "prompt"):
        assert sorted(figures(paretoq.front(path, maximize="pass_rate", candidate=candidate)).values()) == [[0], [1]]


def test_inspects_tasks_are_compared_like_with_like(write):
    log = json.loads((MADE_UP / "inspect-unscored/1.json").read_text())
    files = [write(json.dumps(log | {"eval": log["eval"] | {"task": task}}), f"{task}.json") for task in ("x", "y")]
    assert "group_by='task'" in refusal(paretoq.front, files, maximize="accuracy")
    for more in ({"group_by": "task"}, {"assume": "comparable"}):
        assert paretoq.front(files, maximize="accuracy", **more).ids == ["acme/steady [x]", "acme/steady [y]"]
    assert floats(paretoq.front(files, maximize="accuracy", candidate="model")) == {"acme/steady": [0.7]}


@pytest.mark.parametrize("change", [{"task_args": {"split": "easy"}}, {"task_version": 2}])
def test_so_are_its_splits_and_versions_but_not_its_ways_to_solve(write, change):
    log = json.loads((MADE_UP / "inspect-unscored/1.json").read_text())
    first = write(json.dumps(log), "1.json")
    changed = write(json.dumps(log | {"eval": log["eval"] | change}), "2.json")
    assert "group_by='setup'" in refusal(paretoq.front, [first, changed], maximize="accuracy")
    assert len(paretoq.front([first, changed], maximize="accuracy", group_by="setup").groups) == 2
    prompted = write(json.dumps(log | {"eval": log["eval"] | {"task_args": {"prompt": "short"}}}), "3.json")
    withdrawn = write(json.dumps(log | {"invalidated": True}), "4.json")
    assert paretoq.front([first, prompted, withdrawn], maximize="accuracy").indices == [0, 1]


def test_a_figure_from_part_of_the_work_is_in_doubt_in_where_too():
    ask = {"minimize": "shots", "where": "acc >= 0.75"}
    assert "rests on 10 cases" in refusal(paretoq.front, MADE_UP / "lmeval-partial", **ask)
    assert not paretoq.front(MADE_UP / "lmeval-partial", **ask, missing="worst")


def harness_results(model, scores, shots=0, **more):
    return json.dumps(
        {
            "results": {task: {"acc,none": score} for task, score in scores.items()},
            "configs": {},
            "versions": {},
            "n-shot": dict.fromkeys(scores, shots),
            "higher_is_better": {task: {"acc": True} for task in scores},
            "model_name": model,
            **more,
        }
    )


def harness_samples(values, **more):
    samples = ({"doc_id": at, "doc": {}, "filtered_resps": [], "acc": value, **more} for at, value in enumerate(values))
    return "\n".join(map(json.dumps, samples))


def test_shots_are_part_of_a_candidate(write):
    wren = [write(harness_results("wren", {"sums": shots / 10}, shots), f"{shots}.json") for shots in (0, 5)]
    assert paretoq.front(wren, maximize="acc").ids == ["wren [5-shot]"]
    lark = write(harness_results("lark", {"sums": 0.4}), "lark.json")
    assert "group_by='shots'" in refusal(paretoq.front, [wren[1], lark], maximize="acc")
    assert paretoq.front([*wren, lark], maximize="acc", where="shots = 0").ids == ["lark"]
    assert "says that higher is better" in refusal(paretoq.front, lark, minimize="acc")


@pytest.mark.parametrize("stated", [Fraction(1, 2), Fraction(2, 3)])
def test_a_group_is_weighted_as_its_figure_shows(write, stated):
    scores = {"exam": float(stated), "art": 1.0, "law": 1 / 3}
    write(harness_results("wren", scores, group_subtasks={"exam": ["art", "law"]}), f"wren/results_{STAMP}.json")
    write(harness_samples([1]), f"wren/samples_art_{STAMP}.jsonl")
    folder = write(harness_samples([1, 0, 0]), f"wren/samples_law_{STAMP}.jsonl").parent
    [judged] = paretoq.front(folder, maximize="exam.acc", confidence=0.9).candidates
    assert (judged["count"], judged["estimates"]) == (4, [pytest.approx(float(stated))])


def test_a_limited_run_can_be_put_on_the_shared_documents(write):
    write(harness_samples([1, 0]), f"lark/samples_sums_{STAMP}.jsonl")
    folder = write(harness_samples([1, 1, 0, 0, 0]), f"wren/samples_sums_{STAMP}.jsonl").parents[1]
    assert '"lark" lacks 3 of 5' in refusal(paretoq.front, folder, maximize="acc")
    assert paretoq.front(folder, maximize="acc", missing="shared").ids == ["wren"]


def test_folders_of_one_name_stay_apart(write):
    write(harness_samples([1, 0]), f"old/wren/samples_sums_{STAMP}.jsonl")
    folder = write(harness_samples([1, 1]), f"new/wren/samples_sums_{STAMP}.jsonl").parents[2]
    assert sorted(figures(paretoq.front(folder, maximize="acc")).values()) == [[0.5], [1]]


def test_a_table_among_logs_is_not_passed_over(write, tmp_path):
    shutil.copy(REAL / "inspect/small.eval", tmp_path)
    write('{"note": "a manifest"}', "logs.json")
    assert "was not read" in paretoq.front(tmp_path, maximize="accuracy").warnings[0]
    write("name,accuracy\nother,0.99\n")
    assert "has the criteria too" in refusal(paretoq.front, tmp_path, maximize="accuracy")
