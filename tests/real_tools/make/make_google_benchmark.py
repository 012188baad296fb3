"""Run `python make_google_benchmark.py` with google-benchmark; writes ../google_benchmark/, blanking host and path."""

import contextlib
import json
import sys
from pathlib import Path

import google_benchmark as benchmark

OUT = Path(__file__).resolve().parent.parent / "google_benchmark" / "results.json"


def add(name, size, unit):
    def body(state):
        while state:
            sum(range(size))
        state.items_processed = state.iterations * size

    benchmark.register(benchmark.option.unit(unit)(body), name=name)


add("sum_small", 100, benchmark.kNanosecond)
add("sum_medium", 10_000, benchmark.kMicrosecond)
add("sum_large", 500_000, benchmark.kMillisecond)
OUT.parent.mkdir(exist_ok=True)
with contextlib.suppress(SystemExit):
    benchmark.main([sys.argv[0], "--benchmark_repetitions=2", "--benchmark_min_time=0.05s", f"--benchmark_out={OUT}"])
results = json.loads(OUT.read_text())
results["context"].update(host_name="", executable="")
OUT.write_text(json.dumps(results, indent=1) + "\n")
