"""objectives-evaluate 1.x: distinct names, and runs that hold what the objectives need."""

from paretoq_specs import objectives, sizes
from paretoq_specs.checks.submission import Submission
from paretoq_specs.criteria import check_unique, weights_of


def check(submission: Submission) -> bool:
    document = submission.document
    candidates, custom = document["candidates"], document.get("custom", [])
    objectives.check_custom(custom)
    weights_of(document.get("weights"), objectives.STANDARD + custom, submission.limits)
    check_unique([candidate["id"] for candidate in candidates], "/candidates", "id")
    for at, candidate in enumerate(candidates):
        objectives.check_runs(candidate, document.get("cost_per_1k_tokens"), custom, f"/candidates/{at}")
    # Each objective is read from every run, and then scaled for every candidate at about four times that cost.
    work = sum(len(candidate["runs"]) + 4 for candidate in candidates) * (len(objectives.STANDARD) + len(custom))
    return work <= sizes.SMALL_CELLS
