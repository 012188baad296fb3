"""Run `python make_mlflow.py` with mlflow installed; writes ../mlflow/, blanking paths and the user name."""

import contextlib
import json
import os
import tempfile
from pathlib import Path

OUT = Path(__file__).resolve().parent.parent / "mlflow"
RUNS = [
    ("small", "FINISHED", {"accuracy": 0.71, "cost": 0.4, "latency_ms": 120}),
    ("large", "FINISHED", {"accuracy": 0.88, "cost": 2.5, "latency_ms": 480}),
    ("crashed", "FAILED", {"accuracy": 0.95, "cost": 0.1}),
    ("unfinished", "RUNNING", {"accuracy": 0.9, "cost": 0.2, "latency_ms": 90}),
    ("", "FINISHED", {"accuracy": 0.8, "cost": 1.1, "latency_ms": 260}),
]


def main(tmp):
    os.environ.update(MLFLOW_DISABLE_TELEMETRY="true", DO_NOT_TRACK="1")
    import mlflow

    mlflow.set_tracking_uri("sqlite:///store.db")
    experiment = mlflow.set_experiment("toy").experiment_id
    client = mlflow.MlflowClient()
    for i, (name, status, metrics) in enumerate(RUNS):
        tags = {"mlflow.user": "", "mlflow.source.name": "train.py", "mlflow.source.type": "LOCAL"}
        run_id = client.create_run(experiment, run_name=name, tags=tags).info.run_id
        client.log_param(run_id, "layers", 2 + i)
        client.log_param(run_id, "optimizer", "sgd" if i % 2 else "adam")
        client.log_metric(run_id, "accuracy", 0.5, step=0)
        for key, value in metrics.items():
            client.log_metric(run_id, key, value, step=1)
        if status != "RUNNING":
            client.set_terminated(run_id, status)
        if not name:  # MLflow invents a name at creation and ignores an empty one, but its tag can be deleted
            client.delete_tag(run_id, "mlflow.runName")
    (OUT / "runs.csv").write_text(mlflow.search_runs().to_csv().replace(tmp + "/", ""))
    expected = [
        {"id": run.info.run_id, "name": run.info.run_name, "status": run.info.status, "metrics": run.data.metrics}
        for run in client.search_runs([experiment])
    ]
    (OUT / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")


OUT.mkdir(exist_ok=True)
with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
    main(folder)
