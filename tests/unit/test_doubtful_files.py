"""Small made-up files that tempt a reader into a wrong answer. Each lists the outcomes that are right."""

import json
from pathlib import Path

import pytest

from tests import command_line

FOLDER = Path(__file__).parents[1] / "doubtful_files"
CASES = json.loads((FOLDER / "cases.json").read_text())


def outcomes_of(done):
    """All that is true of a run, in the terms of cases.json."""
    yield {"exit": done.returncode}
    if done.returncode != 0 or not done.stdout.startswith("{"):
        return
    answer = json.loads(done.stdout)
    if "front" in answer:
        yield {"front": sorted(row["id"] for row in answer["front"])}
    if len(answer.get("front", ())) == 1:
        yield {"best": answer["front"][0]["values"]}
    if "selected_indices" in answer:
        yield {"selected": answer["selected_indices"]}


def has_verdicts(done, outcome):
    [(verdict, ids)] = outcome.items()
    if verdict not in ("undecided", "beaten") or done.returncode != 0:
        return False
    return {each["verdict"] for each in json.loads(done.stdout)["candidates"] if each["id"] in ids} == {verdict}


def is_refusal(done, outcome, file):
    message = done.stderr.replace(file, "").lower()
    return "refusal" in outcome and done.returncode == 2 and outcome["refusal"].lower() in message


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["args"][1])
def test_the_outcome_is_a_right_one(case):
    file = case["args"][1]
    done = command_line.run(*case["args"], cwd=FOLDER)
    found = list(outcomes_of(done))
    right = [
        each for each in case["right"] if each in found or has_verdicts(done, each) or is_refusal(done, each, file)
    ]
    assert right, f"{case['fault']}\n{done.stdout}{done.stderr}"
