"""Optuna's studies and GEPA's results, straight from memory."""

import optuna
import pytest
from gepa.core.result import GEPAResult

import paretoq
from tests.unit.asking import refusal

optuna.logging.set_verbosity(optuna.logging.ERROR)
pytestmark = pytest.mark.filterwarnings("ignore::optuna.exceptions.ExperimentalWarning")


def studied(seed, directions=("maximize", "minimize"), most_size=None, names=None):
    def objective(trial):
        size = trial.suggest_int("size", 0, 9)
        luck = trial.suggest_float("luck", 0, 1)
        if most_size is not None:
            trial.set_constraint("size", size - most_size)
        if luck < 0.1:
            raise optuna.TrialPruned if size % 2 else ValueError
        return [round(size * luck, 1), size * 1000, luck][: len(directions)]

    study = optuna.create_study(directions=directions, sampler=optuna.samplers.RandomSampler(seed))
    if names:
        study.set_metric_names(names)
    study.optimize(objective, n_trials=40, catch=ValueError)
    study.ask()
    return study


@pytest.mark.parametrize("most_size", [None, 5, -1])
@pytest.mark.parametrize("width", [1, 2, 3])
@pytest.mark.parametrize("seed", range(3))
def test_the_front_of_a_study_is_its_best_trials(seed, width, most_size):
    names = ["score", "cost", "duration"][:width] if seed else None
    study = studied(seed, ["maximize", "minimize", "minimize"][:width], most_size, names)
    result = paretoq.front(study)
    assert result.indices == [trial.number for trial in study.best_trials]
    assert result.ids == list(map(str, result.indices))


def test_constraints_from_a_samplers_function_count():
    study = optuna.create_study(directions=["minimize"] * 2)
    for values, excess in (([1, 1], 0.5), ([2, 2], 0), ([0, 3], float("nan"))):
        study.add_trial(optuna.create_trial(values=values, system_attrs={"constraints": (-1, excess)}))
    assert paretoq.front(study).indices == [trial.number for trial in study.best_trials] == [1]


def test_the_other_questions_know_a_studys_names_and_directions():
    study = studied(0, names=["score", "cost"])
    within = [trial for trial in study.best_trials if trial.values[1] <= 4000]
    best = max(within, key=lambda trial: trial.values[0])
    assert paretoq.choose(study, at_most={"cost": 4000}, order="score").indices == [best.number]
    assert paretoq.sort(study).fronts[0] == [trial.number for trial in study.best_trials]
    assert paretoq.hypervolume(study, reference={"score": 0, "cost": 10_000}).hypervolume > 0
    assert set(paretoq.front(study, where="size <= 2").to_frame()["params_size"]) <= {0, 1, 2}
    assert "higher is better" in refusal(paretoq.front, study, minimize="score")
    assert "no trials" in refusal(paretoq.front, optuna.create_study())


def test_a_gepa_result_is_read_with_its_score_and_objectives():
    result = GEPAResult(
        candidates=[{"prompt": text} for text in ("Solve it.", "Solve it step by step.", "Do solve it.")],
        parents=[[None], [0], [0]],
        val_aggregate_scores=[0.5, 1.0, 0.5],
        val_subscores=[{0: 1.0, 1: 0.0}, {0: 1.0, 1: 1.0}, {0: 0.0, 1: 1.0}],
        per_val_instance_best_candidates={0: {0, 1}, 1: {1, 2}},
        discovery_eval_counts=[0, 4, 8],
        val_aggregate_subscores=[{"safety": 0.1}, {"safety": 0.2}, {"safety": 0.9}],
    )
    assert paretoq.front(result).ids == ["1", "2"]
    assert paretoq.front(result, maximize="score", minimize="characters").ids == ["0", "1"]
