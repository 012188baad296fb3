"""The time and memory of front-confidence as a job, and of reducing a million rows."""

import numpy as np

from benchmarks.measuring import header, median_of, peak_mib, row, timed
from paretoq_tables.options import ReadOptions
from paretoq_tables.reading import read_sheet
from paretoq_tables.shaping.shaped import shaped
from tests.stack import Stack

CANDIDATES, CASES = 100, 2000


def job(stack, paired, aggregate):
    """Seconds from submission to result, the progress reports seen, and the solver's peak memory so far."""
    random, count = np.random.default_rng(0), CANDIDATES * CASES
    input = {
        "criteria": [
            {"direction": "maximize"},
            {"direction": "minimize"},
            {"direction": "minimize", "aggregate": aggregate},
        ],
        "rows": np.column_stack([random.random(count) < 0.7, *random.lognormal(size=(2, count))]),
        "candidates": np.repeat(range(CANDIDATES), CASES).tolist(),
        **({"cases": list(range(CASES)) * CANDIDATES} if paired else {}),
    }
    seen = set()

    def run():
        queued = stack.client.submit("front-confidence", "1.0.0", input)
        return stack.client.result(stack.client.wait(queued, on_progress=lambda state: seen.add(state.progress)))

    seconds, output = timed(run)
    assert len(output["candidates"]) == CANDIDATES
    return seconds, len(seen - {None}), max(peak_mib(solver.pid) for solver in stack.solvers())


def main():
    with Stack() as stack:
        stack.start()
        header("100 x 2,000 x 3", "seconds", "progress reports", "MiB")
        for paired, aggregate in ((True, "mean"), (True, "p95"), (False, "mean")):
            row(f"{'paired' if paired else 'unpaired'}, {aggregate}", *job(stack, paired, aggregate))
        file, values = stack.folder / "long.csv", np.random.default_rng(0).random((1_000_000, 3)).tolist()
        lines = (f"m{at // 10_000},q{at % 10_000},{a!r},{b!r},{c!r}\n" for at, (a, b, c) in enumerate(values))
        file.write_text("model,case,a,b,c\n" + "".join(lines))

        def read(columns, **options):
            criteria, how = [(column, 1) for column in columns], ReadOptions(**options)
            return median_of(lambda: shaped(read_sheet(file, how), criteria, how), 3)[0]

        header("1,000,000 rows, 17 digits a cell", "seconds")
        row("reading", read(["a", "b", "c"], assume=("rows-are-candidates",)))
        row("reading and reducing to 100 candidates", read(["a", "b", "p95(c)"], candidate="model", case="case"))


if __name__ == "__main__":
    main()
