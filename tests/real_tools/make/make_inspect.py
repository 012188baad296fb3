"""Run `python make_inspect.py` with inspect-ai installed; writes ../inspect/, blanking paths and tracebacks."""

import contextlib
import json
import tempfile
import zipfile
from pathlib import Path

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.log import convert_eval_logs, read_eval_log
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import Score, match, mean, scorer, stderr
from inspect_ai.solver import generate

OUT = Path(__file__).resolve().parent.parent / "inspect"
WRONG = {"small": {(2, 1), (3, 2), (4, 1), (4, 2), (5, 1)}, "large": {(4, 2)}}  # (sample, epoch)


def model(name, fail_on):
    seen = []

    def reply(messages, tools, tool_choice, config):
        n = int(messages[-1].text[0])
        seen.append(n)
        if n == fail_on:
            raise RuntimeError("made-up failure")
        output = ModelOutput.from_content(name, "no idea" if (n, seen.count(n)) in WRONG[name] else str(2 * n))
        sent, got = 10 + n, n * (2 if name == "small" else 7)
        output.usage = ModelUsage(input_tokens=sent, output_tokens=got, total_tokens=sent + got)
        return output

    return get_model(f"mockllm/{name}", custom_outputs=reply, memoize=False)


@scorer(metrics={"brief": [mean(), stderr()], "length": [mean()]})
def shape():
    async def score(state, target):
        text = state.output.completion
        return Score(value={"brief": int(len(text) < 2), "length": len(text)})

    return score


def blank(value):
    if isinstance(value, dict):
        return {k: "" if k in ("traceback", "traceback_ansi", "location") else blank(v) for k, v in value.items()}
    if isinstance(value, list):
        return [blank(v) for v in value]
    return value.replace(str(Path.cwd()), "") if isinstance(value, str) else value


def compact(raw):
    return json.dumps(blank(json.loads(raw)), separators=(",", ":"))


def run(file, name="small", scorers=None, epochs=2, fail_on=None):
    data = [
        Sample(id=n, input=f"{n} + {n}?", target=str(2 * n), metadata={"level": "easy" if n < 4 else "hard"})
        for n in range(1, 6)
    ]
    task = inspect_ai.Task(name="sums", dataset=data, solver=generate(), scorer=scorers or match(), epochs=epochs)
    (log,) = inspect_ai.eval(task, model=model(name, fail_on), log_dir="logs", display="none", max_samples=1)
    with zipfile.ZipFile(log.location) as source, zipfile.ZipFile(OUT / file, "w") as target:
        for member in source.infolist():  # same members, order and compression as Inspect wrote
            target.writestr(member.filename, compact(source.read(member)), member.compress_type)


def report(path):
    log = read_eval_log(str(path))
    return {
        "status": log.status,
        "model": log.eval.model,
        "samples": len(log.samples or []),
        "scores": [
            {"name": s.name, "scorer": s.scorer, "reducer": s.reducer}
            | {"metrics": {k: m.value for k, m in s.metrics.items()}}
            for s in (log.results.scores if log.results else [])
        ],
        "model_usage": {k: u.model_dump(exclude_none=True) for k, u in log.stats.model_usage.items()},
    }


OUT.mkdir(exist_ok=True)
with tempfile.TemporaryDirectory() as tmp, contextlib.chdir(tmp):
    run("small.eval")
    run("large.eval", "large")
    run("two_scorers.eval", scorers=[match(), shape()])
    run("reducers.eval", epochs=inspect_ai.Epochs(2, ["mean", "max"]))
    run("failed.eval", fail_on=3)
    convert_eval_logs(str(OUT / "small.eval"), "json", "converted")
    (OUT / "small.json").write_text(compact(Path("converted/small.json").read_text()) + "\n")
expected = {path.name: report(path) for path in [*sorted(OUT.glob("*.eval")), OUT / "small.json"]}
(OUT / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")
