"""Run `python make_lm_eval.py` with lm-eval installed; writes ../lm_eval/, blanking paths and the environment dump."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

OUT = Path(__file__).resolve().parent.parent / "lm_eval"
CHOICES = ["red", "a deep shade of green", "light blue"]
DOCS = [
    {"q": f"Item {i}?", "choices": CHOICES, "gold": i % 3, "a": a}
    for i, a in enumerate(["lol", "lo", "lo", "lo", "no"])
]
COMMON = {
    "dataset_path": "json",
    "dataset_kwargs": {"data_files": {"test": "docs.jsonl"}},
    "test_split": "test",
    "doc_to_text": "q",
    "metadata": {"version": 1.0},
}
FIRST = {"function": "take_first"}


def metrics(*names):
    return [{"metric": name, "aggregation": "mean", "higher_is_better": True} for name in names]


TASKS = {
    "toy_choice": {
        "output_type": "multiple_choice",
        "doc_to_choice": "choices",
        "doc_to_target": "gold",
        "metric_list": metrics("acc", "acc_norm"),
    },
    "toy_gen": {
        "output_type": "generate_until",
        "doc_to_target": "a",
        "generation_kwargs": {"until": ["\n"]},
        "metric_list": metrics("exact_match"),
        "filter_list": [
            {"name": "strict-match", "filter": [FIRST]},
            {"name": "flexible-extract", "filter": [{"function": "regex", "regex_pattern": "(lo)"}, FIRST]},
        ],
    },
}

shutil.rmtree(OUT, ignore_errors=True)
with tempfile.TemporaryDirectory() as tmp:
    Path(tmp, "tasks").mkdir()
    Path(tmp, "docs.jsonl").write_text("".join(json.dumps(doc) + "\n" for doc in DOCS))
    for name, task in TASKS.items():
        Path(tmp, "tasks", f"{name}.yaml").write_text(json.dumps({"task": name, **COMMON, **task}))
    env = dict.fromkeys(("HF_HUB_DISABLE_TELEMETRY", "HF_DATASETS_OFFLINE", "HF_HUB_OFFLINE", "DO_NOT_TRACK"), "1")
    env |= {"PATH": os.environ["PATH"], "HOME": tmp}
    for seed, model in enumerate(["toy/small", "toy/large"], 1):
        command = [sys.executable, "-m", "lm_eval", "--model", "dummy", "--model_args", f"pretrained={model}"]
        command += ["--tasks", ",".join(TASKS), "--include_path", "tasks", "--seed", str(seed)]
        subprocess.run([*command, "--log_samples", "--output_path", "out"], cwd=tmp, env=env, check=True)
    for path in Path(tmp, "out").glob("*/results_*.json"):
        results = json.loads(path.read_text().replace(tmp + "/", ""))
        path.write_text(json.dumps(results | {"pretty_env_info": ""}, indent=1) + "\n")
    shutil.copytree(Path(tmp, "out"), OUT)
