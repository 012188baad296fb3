"""Every number that a reader derives, against the one that the tool itself gave for that run."""

import json
from pathlib import Path

import pandas as pd
import pytest

import paretoq
from paretoq_tables.cells.scalars import scalar_of
from paretoq_tables.options import ReadOptions
from paretoq_tables.reading import read_sheet

REAL = Path(__file__).parents[1] / "real_tools"


def own(name):
    return json.loads((REAL / name).read_text())


def rows(path, **options):
    sheet = read_sheet(REAL / path, ReadOptions(**options))
    sheet = sheet.case_table.sheet if options.get("per_case") else sheet
    return [dict(zip(sheet.names, map(scalar_of, row), strict=True)) for row in zip(*sheet.columns, strict=True)]


def means(path):
    return pd.DataFrame(rows(path, per_case=True)).groupby("id", sort=False).mean(numeric_only=True)


@pytest.mark.parametrize("run", ["fresh", "cached", "repeat"])
def test_promptfoo(run):
    read, printed = rows(f"promptfoo/{run}.json"), own("promptfoo/printed_totals.json")[run]
    assert sum(row["pass_rate"] * row["tests"] for row in read) == printed["passed"]
    assert sum(row["errors"] for row in read) == printed["error"]
    for row, prompt in zip(read, own(f"promptfoo/{run}.json")["results"]["prompts"], strict=True):
        totals = prompt["metrics"]
        answered, weights = totals["testPassCount"] + totals["testFailCount"], totals["namedScoreWeights"]
        wanted = {f"scores.{name}": total / weights.get(name, 1) for name, total in totals["namedScores"].items()}
        wanted |= {"score": totals["score"] / row["tests"], "tokens": totals["tokenUsage"]["total"] / answered}
        wanted["cost"] = None if run == "cached" else totals["cost"] / answered
        if not totals["testErrorCount"]:  # otherwise its total includes the time that the errors took
            wanted["latency_ms"] = totals["totalLatencyMs"] / answered
        assert {name: row[name] for name in wanted} == pytest.approx(wanted)


def test_promptfoo_agrees_with_itself():
    whole = rows("promptfoo/fresh.json")
    assert rows("promptfoo/fresh.jsonl") == [{k: v for k, v in row.items() if k != "scores.blend"} for row in whole]
    for name in ("pass_rate", "score", "cost", "latency_ms", "tokens"):
        assert list(means("promptfoo/fresh.json")[name]) == pytest.approx([row[name] for row in whole])
    assert len({row["case"] for row in rows("promptfoo/repeat.json", per_case=True)}) == 2
    assert rows("promptfoo/cached.json", cost_per_1k_tokens=2)[0]["cost"] == pytest.approx(whole[0]["tokens"] / 500)


@pytest.mark.parametrize("log", ["small.eval", "small.json", "large.eval", "reducers.eval", "two_scorers.eval"])
def test_inspect(log):
    [row], told = rows(f"inspect/{log}"), own("inspect/expected.json")[log]
    wanted = {"model": told["model"], **told["model_usage"][told["model"]]}
    for score in told["scores"]:
        prefix = f"{score['reducer'] or score['name']}." if len(told["scores"]) > 1 else ""
        wanted |= {prefix + name: value for name, value in score["metrics"].items()}
    assert {name: row[name] for name in wanted} == wanted
    by_case = means(f"inspect/{log}").iloc[0]
    assert by_case["total_tokens"] * told["samples"] == row["total_tokens"]
    shared = [name for name in by_case.index if name.endswith(("accuracy", "mean")) and name in row]
    assert list(by_case[shared]) == pytest.approx([row[name] for name in shared])


def test_a_failed_inspect_run_does_not_count():
    result = paretoq.front([REAL / "inspect/failed.eval", REAL / "inspect/large.eval"], minimize="total_tokens")
    assert (result.ids, [each["index"] for each in result.skipped]) == (["mockllm/large"], [0])


@pytest.mark.parametrize("folder", ["toy__small", "toy__large"])
def test_lm_eval(folder):
    told = own(next((REAL / "lm_eval" / folder).glob("results*")))["results"]
    wanted = {f"toy_choice.{name}": told["toy_choice"][f"{name},none"] for name in ("acc", "acc_norm")}
    for kind in ("strict-match", "flexible-extract"):
        wanted[f"toy_gen.{kind}.exact_match"] = told["toy_gen"][f"exact_match,{kind}"]
    folder = f"lm_eval/{folder}"
    for row in (*rows(folder), *rows(f"{folder}/samples*"), means(folder).iloc[0]):
        assert {name: row[name] for name in wanted} == pytest.approx(wanted)


def test_mlflow():
    finished = [run for run in own("mlflow/expected.json") if run["status"] == "FINISHED"]
    result = paretoq.front(REAL / "mlflow/runs.csv", maximize="accuracy", minimize=["cost", "latency_ms"])
    assert result.ids == [finished[0]["id"], "large", "small"]
    assert [list(each["values"].values()) for each in result.to_dict()["front"]] == [
        list(run["metrics"].values()) for run in finished
    ]


def test_gepa():
    read, told = rows("gepa/result.json"), own("gepa/result.json")
    assert [row["score"] for row in read] == told["val_aggregate_scores"]
    assert list(means("gepa/result.json")["score"]) == pytest.approx(told["val_aggregate_scores"])
    assert [row["objectives.brevity"] for row in read] == [each["brevity"] for each in told["val_aggregate_subscores"]]
    assert paretoq.choose(REAL / "gepa/result.json", maximize="score").indices == [told["best_idx"]]


def test_hyperfine():
    best = min(own("hyperfine/results.json")["results"], key=lambda each: each["mean"])
    for file in ("results.md", "results.json"):
        assert paretoq.front(REAL / "hyperfine" / file, minimize="mean", id="command").ids == [best["command"]]


def test_google_benchmark():
    told, seconds = own("google_benchmark/results.json")["benchmarks"], {"ns": 1e-9, "us": 1e-6, "ms": 1e-3}
    times = [each for each in told if each.get("aggregate_name") not in ("stddev", "cv")]
    best = min(times, key=lambda each: each["real_time"] * seconds[each["time_unit"]])
    assert paretoq.front(REAL / "google_benchmark/results.json", minimize="real_time").indices == [told.index(best)]
    assert len({each["time_unit"] for each in told}) > 1


def test_public_exports_give_their_tools_figures(public_data):
    evals = public_data / "evals"
    fresh = rows(evals / "promptfoo_fresh.json")
    figures = {round(value, 3) for row in fresh for name, value in row.items() if name.startswith("scores.")}
    assert {0.833, 0.714} <= figures
    assert {row["cost"] for row in rows(evals / "promptfoo_cached.json")} == {None}
    logs = [(row["accuracy"], row["total_tokens"]) for row in rows(evals / "inspect_?.eval")]
    assert logs == [(0.5625, 480), (1, 1600)]
