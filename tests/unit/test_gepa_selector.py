from collections import Counter
from types import SimpleNamespace

import gepa
from gepa.core.adapter import EvaluationBatch

from paretoq.gepa import ParetoSelector


class Scripted:
    """Each further word gains accuracy and loses brevity, so every candidate is a compromise."""

    def evaluate(self, batch, candidate, capture_traces=False):
        words = len(candidate["prompt"].split())
        objectives = {"accuracy": 1 - 1 / (1 + words), "brevity": 1 / words}
        scores, traces = [objectives["accuracy"]] * len(batch), list(batch) if capture_traces else None
        return EvaluationBatch(
            outputs=list(batch), scores=scores, trajectories=traces, objective_scores=[objectives] * len(batch)
        )

    def make_reflective_dataset(self, candidate, eval_batch, components_to_update):
        return {"prompt": [{"Feedback": "Say more."}]}

    def propose_new_texts(self, candidate, reflective_dataset, components_to_update):
        return {"prompt": candidate["prompt"] + " more"}


def test_it_drives_a_real_run():
    def parents(seed):
        run = gepa.optimize(
            seed_candidate={"prompt": "Answer"},
            trainset=[0, 1],
            valset=[0, 1],
            adapter=Scripted(),
            max_metric_calls=90,
            reflection_minibatch_size=2,
            candidate_selection_strategy=ParetoSelector(seed=seed),
        )
        return [each[0] for each in run.parents[1:]]

    assert len(set(first := parents(1))) > 2
    assert first == parents(1) != parents(2)


def test_compromises_and_the_best_keep_a_chance():
    objectives = [{"a": 1, "cost": 9}, {"a": 0, "cost": 1}, {"a": 0.7, "cost": 4}, {"a": 0.1, "cost": 8}, {}]
    state = SimpleNamespace(prog_candidate_objective_scores=objectives, program_full_scores_val_set=[1, 0, 0.7, 0.1, 0])
    selector = ParetoSelector(minimize="cost")
    counts = Counter(selector.select_candidate_idx(state) for _ in range(500))
    assert min(counts[0], counts[1]) > counts[2] > counts[3] > counts[4]
