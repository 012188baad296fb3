"""From a large file to its printed front, as a whole process, against a short script of Polars and moocore."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars

from benchmarks.measuring import header, row
from tests.stack import PARETOQ, ROOT, environment

SCRIPT = """
import sys, moocore, polars
table = polars.{read}(sys.argv[1]){reduce}
kept = moocore.is_nondominated(table.select("accuracy", "latency", "cost").to_numpy(), maximise=[True, False, False])
print(table.filter(kept), int(kept.sum()), "rows")
"""
PROBE = """
import os, subprocess, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0)
print(time.perf_counter() - began, usage.ru_maxrss, file=sys.stderr)
sys.exit(status != 0)
"""
BY_CASE = '.group_by("name").agg(polars.col("accuracy", "latency", "cost").mean())'
READERS = {".csv": "read_csv", ".parquet": "read_parquet", ".jsonl": "read_ndjson"}
CRITERIA = ["--max", "accuracy", "--min", "latency", "--min", "cost"]
CANDIDATES = 100
ENV = environment(max_rows=10_000_000, max_cells=50_000_000, max_dataset_bytes=1 << 30)


def runs(rows, random):
    """Each number has all the 17 digits that a program prints."""
    numbers = dict(zip(("accuracy", "latency", "cost"), random.random((3, rows)), strict=True))
    return polars.DataFrame({"name": [f"run-{number}" for number in range(rows)], **numbers})


def results_by_case(rows, random):
    """Right or wrong, a time to the millisecond, and a cost to the millionth."""
    cases = rows // CANDIDATES
    skill, slowness, price = random.uniform(0.2, 0.9, (3, CANDIDATES)).repeat(cases, axis=1)
    return polars.DataFrame(
        {
            "name": [f"model-{number}" for number in range(CANDIDATES) for _ in range(cases)],
            "case": [f"task-{number}" for number in range(cases)] * CANDIDATES,
            "accuracy": (random.random(rows) < skill).astype(int),
            "latency": (10 * slowness * random.lognormal(0, 0.5, rows)).round(3),
            "cost": (price * random.lognormal(-3, 0.5, rows)).round(6),
        }
    )


def write(table, file):
    if file.suffix == ".jsonl":
        file.write_text("".join(json.dumps(record) + "\n" for record in table.iter_rows(named=True)))
    else:
        (table.write_csv if file.suffix == ".csv" else table.write_parquet)(file)


def measured(command):
    """Seconds, the most memory in MiB, and what it printed. A small process starts it, or our memory would count."""
    ended = subprocess.run([sys.executable, "-c", PROBE, *command], capture_output=True, text=True, env=ENV, check=True)
    seconds, kib = ended.stderr.split()[-2:]
    return float(seconds), int(kib) / 1024, ended.stdout


def compare(name, file, is_by_case, turns):
    script = SCRIPT.format(read=READERS[file.suffix], reduce=BY_CASE if is_by_case else "")
    roles = ["--candidate", "name", "--case", "case"] if is_by_case else ["--id", "name"]
    commands = [sys.executable, "-c", script, file], [*PARETOQ, "front", file, *CRITERIA, *roles]
    theirs, ours = zip(*([measured(command) for command in commands] for _ in range(turns)), strict=True)
    assert ours[0][2].startswith(f"{theirs[0][2].split()[-2]} of "), (ours[0][2][:100], theirs[0][2])
    (their_s, their_mib), (our_s, our_mib) = (
        [statistics.median(each[at] for each in side) for at in (0, 1)] for side in (theirs, ours)
    )
    row(f"{name}, {file.stat().st_size >> 20} MiB", their_s, our_s, our_s / their_s, round(their_mib), round(our_mib))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--turns", type=int, default=7)
    parser.add_argument("--keep", type=Path, help="A folder in which to leave the files.")
    given = parser.parse_args()
    random = np.random.default_rng(given.seed)
    small = [*PARETOQ, "front", ROOT / "examples/prompts.csv", "--max", "accuracy", "--min", "cost_usd"]
    print(f"30 rows: {statistics.median(measured(small)[0] for _ in range(given.turns)):.2f} s.")
    header("file", "script, s", "paretoq, s", "times as long", "script, MiB", "paretoq, MiB")
    with tempfile.TemporaryDirectory() as scratch:
        for name, file_name, make, rows in (
            ("CSV", "runs.csv", runs, given.rows),
            ("Parquet", "runs.parquet", runs, given.rows),
            ("JSON Lines", "runs.jsonl", runs, given.rows),
            ("CSV by case", "cases.csv", results_by_case, given.rows),
            ("CSV, a tenth of the rows", "tenth.csv", runs, given.rows // 10),
            ("CSV, ten times the rows", "tenfold.csv", runs, given.rows * 10),
        ):
            file = Path(given.keep or scratch) / file_name
            write(make(rows, random), file)
            compare(name, file, make is results_by_case, given.turns if rows <= given.rows else 3)


if __name__ == "__main__":
    main()
