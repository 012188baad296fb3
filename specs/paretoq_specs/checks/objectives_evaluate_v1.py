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
    return sum(len(candidate["runs"]) for candidate in candidates) <= sizes.SMALL_LIST
