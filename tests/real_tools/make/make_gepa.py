"""Run `python make_gepa.py` with gepa installed; writes ../gepa/result.json, which holds nothing to blank."""

import json
from pathlib import Path

import gepa
from gepa.core.adapter import EvaluationBatch

OUT = Path(__file__).resolve().parent.parent / "gepa"
SOLVES = {  # prompt: the validation cases it gets right
    "Answer.": {0, 1},
    "Answer with care.": {1, 2, 3},
    "Think it through, then answer with care.": {0, 1, 2, 3, 4},
    "Check, then answer.": {0, 2, 3, 5},
}
PROMPTS = list(SOLVES)
PROPOSALS = iter(PROMPTS[1:])


class Adapter:
    def evaluate(self, batch, candidate, capture_traces=False):
        prompt = candidate["prompt"]
        scores = [PROMPTS.index(prompt) / 4 if case == "train" else float(case in SOLVES[prompt]) for case in batch]
        return EvaluationBatch(
            outputs=["right" if score == 1 else "wrong" for score in scores],
            scores=scores,
            trajectories=list(batch) if capture_traces else None,
            objective_scores=[{"accuracy": score, "brevity": 1 - len(prompt) / 50} for score in scores],
        )

    def make_reflective_dataset(self, candidate, eval_batch, components_to_update):
        return {"prompt": [{"Feedback": "Try again."}]}

    def propose_new_texts(self, candidate, reflective_dataset, components_to_update):
        return {"prompt": next(PROPOSALS)}


result = gepa.optimize(
    seed_candidate={"prompt": PROMPTS[0]},
    trainset=["train"] * 2,
    valset=list(range(6)),
    adapter=Adapter(),
    frontier_type="hybrid",
    reflection_minibatch_size=2,
    max_metric_calls=36,
)
OUT.mkdir(exist_ok=True)
(OUT / "result.json").write_text(json.dumps(result.to_dict()) + "\n")
