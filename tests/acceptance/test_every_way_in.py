"""A table gives one answer, in whatever form and by whatever way it comes."""

import io
import operator
from fractions import Fraction
from itertools import product

import jsonschema
import numpy as np
import optuna
import pandas as pd
import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import paretoq
from paretoq import InvalidInput, solve
from paretoq_specs import catalog
from tests.stack import Stack

KINDS = {
    "float64": st.sampled_from([0.1, 0.2, 0.30000000000000004, -1.5, 1e-7, 1e20, None]),
    "float32": st.sampled_from([0.1, 0.2, 0.7, -1.5, 3, None]),
    "int64": st.sampled_from([0, 1, -3, 2**53, 2**53 + 1]),
}
TABLES = st.tuples(st.sampled_from(list(KINDS)), st.integers(1, 3)).flatmap(
    lambda shape: st.tuples(
        st.just(shape[0]),
        st.lists(st.lists(KINDS[shape[0]], min_size=shape[1], max_size=shape[1]), min_size=1, max_size=7),
    )
)


def forms(kind, rows, folder):
    names = [str(at) for at in range(len(rows[0]))]
    lines = [
        ["name", *names],
        *([f"r{at}", *("" if cell is None else repr(cell) for cell in row)] for at, row in enumerate(rows)),
    ]
    (file := folder / "table.csv").write_text("".join(",".join(line) + "\n" for line in lines))
    array = np.array([[np.nan if cell is None else cell for cell in row] for row in rows], kind)
    records = [dict(zip(names, row, strict=True)) for row in rows]
    scalars = [dict(zip(names, row, strict=True)) for row in array]
    return file, pd.DataFrame(array, columns=names), pl.DataFrame(array, names, orient="row"), array, records, scalars


@settings(max_examples=25, deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck))
@given(TABLES, st.integers(0, 3))
def test_one_table_has_one_answer(service, tmp_path, table, maximised):
    kind, rows = table
    columns = range(len(rows[0]))
    criteria = {"maximize": columns[:maximised], "minimize": columns[maximised:]}
    whole = {
        at: [Fraction(repr(cell)) * (-1 if column < maximised else 1) for column, cell in enumerate(row)]
        for at, row in enumerate(rows)
        if None not in row
    }
    unbeaten = [
        at
        for at, own in whole.items()
        if not any(other != own and all(map(operator.le, other, own)) for other in whole.values())
    ]
    answers = []
    for data, client in product(forms(kind, rows, tmp_path), (None, service.client)):
        if not whole:
            with pytest.raises(paretoq.InvalidInput, match="every row is skipped"):
                paretoq.front(data, **criteria, client=client)
            continue
        front = paretoq.front(data, **criteria, client=client)
        assert (front.indices, [each["index"] for each in front.skipped]) == (
            unbeaten,
            [at for at in range(len(rows)) if at not in whole],
        )
        chosen = paretoq.choose(data, **criteria, at_most={0: 0.1}, client=client)
        volume = paretoq.hypervolume(data, **criteria, contributions=True, client=client)
        ranked = paretoq.sort(data, **criteria, client=client)
        answers.append([front.beaten_by, chosen.to_dict(), volume.to_dict(), ranked.to_dict()])
    assert answers == answers[:1] * len(answers)


@pytest.fixture(scope="module")
def study():
    def objective(trial):
        x, y = trial.suggest_float("x", 0, 1), trial.suggest_float("y", 0, 1)
        if trial.number % 5 == 1:
            raise optuna.TrialPruned
        trial.set_constraint("room", 0.3 - y)
        return x, x + y

    study = optuna.create_study(directions=["maximize", "minimize"], sampler=optuna.samplers.RandomSampler(2))
    study.optimize(objective, n_trials=40)
    return study


OPTUNA = [{"name": "values_0", "direction": "maximize"}, {"name": "values_1", "direction": "minimize"}]


def test_the_front_of_a_study_is_its_best_trials(service, study):
    frame, best = study.trials_dataframe(), [trial.number for trial in study.best_trials]
    for client in (None, service.client):
        result = paretoq.front(frame, maximize=["values_0"], minimize=["values_1"], client=client)
        assert result.indices == best
    reasons = {each["reason"] for each in result.skipped}
    assert reasons == {'the trial is "PRUNED", not COMPLETE', "the trial breaks a constraint of its study"}

    job = {"tool": "pareto-front-find", "version": "2.0.0", "input": {"criteria": OPTUNA, "rows": frame}}
    client = service.client
    [line] = client.batch_results(client.wait_batch(client.submit_batch([job])))
    for output in (solve(**job), client.execute(**job), client.wait(client.submit(**job)).result, line.result):
        assert (output["nondominated_indices"], output["skipped"]) == (best, result.skipped)
        assert {each["index"]: each["dominated_by"] for each in output["excluded"]} == result.beaten_by


@pytest.mark.parametrize(
    ("tool", "options", "expected"),
    [
        ("front-sort", {"select": 1}, {"ranks": [None, 2, 1], "fronts": [[2], [1]], "selected_indices": [2]}),
        (
            "hypervolume-compute",
            {"reference": [4], "contributions": True},
            {"contributions": [None, 0, 1], "outside_reference": [1]},
        ),
        ("candidates-choose", {}, {"selected_indices": [2], "choices": [{"index": 2, "neighbours": []}]}),
        ("dominance-compare", {"pairs": [[2, 1]]}, {"relations": ["dominates"]}),
    ],
)
def test_every_tool_counts_the_frames_own_rows(service, tool, options, expected):
    frame = pd.DataFrame({"number": [0, 1, 2], "value": [1, 5, 3], "state": ["PRUNED", "COMPLETE", "COMPLETE"]})
    input = {"criteria": [{"name": "value", "direction": "minimize"}], "rows": frame, **options}
    output = service.client.execute(tool, "1.0.0", input)
    jsonschema.validate(output, catalog.manifest(tool, "1.0.0")["output_schema"])
    assert output == solve(tool, "1.0.0", input) == output | expected
    assert [each["index"] for each in output["skipped"]] == [0]


def test_rows_are_never_dropped_unsaid(service):
    frame = pd.DataFrame({"name": ["a", "b", "Total"], "cost": [1, 2, 3]})
    criteria = [{"name": "cost", "direction": "maximize"}]
    [shown] = service.client.execute(
        "fronts-compare", "1.0.0", {"criteria": criteria, "sets": [{"name": "s", "rows": frame}]}
    )["sets"]
    assert shown["skipped"] == [{"index": 2, "reason": 'it sums up other rows ("Total")'}]
    with pytest.raises(InvalidInput, match="row 2 was skipped"):
        solve("dominance-compare", "1.0.0", {"criteria": criteria, "rows": frame, "pairs": [[0, 2]]})
    with pytest.raises(InvalidInput, match=r"row 2.*cannot skip rows"):
        service.client.upload(frame.set_index("name"))
    with pytest.raises(InvalidInput, match=r"row 1.*is NaN; drop the row"):
        solve("front-sort", "1.0.0", {"criteria": criteria, "rows": frame[:2].assign(cost=[1, None])})


@pytest.mark.parametrize("kind", ["float16", "float32"])
def test_a_narrow_float_means_its_shortest_decimal_everywhere(service, kind):
    array = np.array([[0.1], [0.2]], kind)
    input = {"criteria": [{"direction": "maximize"}], "constraints": [{"criterion": np.int64(0), "max": array[0, 0]}]}
    np.save(file := io.BytesIO(), array)
    dataset = service.http.post("/v1/datasets", content=file.getvalue()).json()["id"]
    assert service.client.execute("candidates-choose", "1.0.0", input | {"dataset": dataset})["selected_indices"] == [0]
    for rows, run in product(
        (array, pd.DataFrame(array), list(array), [[array[0, 0]], [0.2]]), (solve, service.client.execute)
    ):
        assert run("candidates-choose", "1.0.0", input | {"rows": rows})["selected_indices"] == [0]


def test_a_frontier_takes_a_frame(service, study):
    frontiers = service.client.frontiers
    frontiers.put("from a frame", OPTUNA)
    added = frontiers.add("from a frame", study.trials_dataframe())
    assert added.added + len(added.skipped) == 40 > added.added
    generation = service.client.wait(frontiers.recompute("from a frame")).result
    assert set(generation["entered"]) == {str(trial.number) for trial in study.best_trials}
    assert frontiers.add("from a frame", [{"name": "new", "a": 1, "values_1": 0}], columns={"values_0": "a"}).added == 1


def test_a_refusal_for_want_of_a_key_can_be_caught_by_name():
    with Stack(api_keys="team:key", precompile=False) as stack, pytest.raises(paretoq.Unauthorized):
        stack.start("api").client.tools()
    assert {paretoq.QueueFull.code, paretoq.StoreUnavailable.code} == {"queue_full", "store_unavailable"}
