"""`race`, as a program calls it. All data here is made up."""

import asyncio
import csv
import itertools
import math
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

import paretoq
from paretoq import InvalidInput, JobFailed
from paretoq._analysis.racing import evaluating, outages
from tests import race_pools
from tests.stack import ROOT

GOALS = {"maximize": "score", "minimize": "cost"}
SIZE = 8
COUNT = 400
POOL = race_pools.make("models", 1, SIZE, COUNT)


def looked_up(candidate, case):
    return {"score": POOL.score[candidate, case], "cost": POOL.cost[candidate, case]}


def raced(evaluate=looked_up, **options):
    return paretoq.race(evaluate, range(SIZE), range(COUNT), **GOALS, **options)


class Counting:
    """`raises(candidate, case, attempt)` says when a call fails."""

    def __init__(self, raises=lambda *_: False):
        self.calls = Counter()
        self.raises = raises

    def __call__(self, candidate, case):
        self.calls[candidate, case] += 1
        if self.raises(candidate, case, self.calls[candidate, case]):
            raise TimeoutError("no answer")
        return looked_up(candidate, case)


@pytest.fixture(scope="module")
def usual():
    return raced()


class Clock:
    """A pause moves it on, and takes no time."""

    def __init__(self):
        self.skipped_s = 0

    def perf_counter(self):
        return time.perf_counter() + self.skipped_s

    def sleep(self, seconds):
        self.skipped_s += seconds


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(evaluating, "time", clock)
    monkeypatch.setattr(outages, "time", clock)
    return clock


def test_it_finds_the_front_of_the_whole_pool_and_counts_its_calls():
    evaluate = Counting()
    result = raced(evaluate)
    means = np.column_stack([-POOL.score.mean(axis=1), POOL.cost.mean(axis=1)])
    assert result.indices == paretoq.front(means).indices
    assert (result.ids, result.done, result.open, bool(result)) == (list(map(str, result.indices)), True, [], True)
    assert result.evaluations == evaluate.calls.total() == len(evaluate.calls) < 0.9 * SIZE * COUNT
    assert result.totals["cost"] == pytest.approx(sum(POOL.cost[pair] for pair in evaluate.calls))
    for at, intervals in enumerate(result.intervals.values()):
        assert intervals["score"][0] - 1e-9 <= POOL.score[at].mean() <= intervals["score"][1] + 1e-9
        assert intervals["cost"][0] - 1e-9 <= POOL.cost[at].mean() <= intervals["cost"][1] + 1e-9
    frame = result.to_frame()
    assert frame[frame.verdict == "on_front"].id.tolist() == result.ids
    assert frame.cases.sum() == result.evaluations
    assert repr(result).startswith(f"Done after {result.evaluations:,} of 3,200 evaluations")


def test_the_seed_sets_the_order_and_the_listing_does_not(usual):
    backwards = paretoq.race(looked_up, range(SIZE), range(COUNT)[::-1], **GOALS)
    assert backwards.to_dict() == usual.to_dict()
    assert raced(seed=1).totals != usual.totals


def test_an_epsilon_saves_more(usual):
    loose = raced(epsilon={"score": 0.1, "cost": "30%"})
    assert race_pools.is_right(POOL, loose.indices, 0.1, 0.3)
    assert loose.evaluations < usual.evaluations


@pytest.mark.parametrize("is_coroutine", [False, True])
def test_calls_run_side_by_side_for_the_same_answer(usual, is_coroutine):
    first_four = iter(range(4))
    barrier = asyncio.Barrier(4) if is_coroutine else threading.Barrier(4, timeout=30)

    def plain(candidate, case):
        if next(first_four, None) is not None:
            barrier.wait()
        return looked_up(candidate, case)

    async def coroutine(candidate, case):
        if next(first_four, None) is not None:
            await asyncio.wait_for(barrier.wait(), 30)
        return looked_up(candidate, case)

    assert raced(coroutine if is_coroutine else plain, concurrency=4).to_dict() == usual.to_dict()


def test_a_coroutine_function_can_be_raced_from_a_running_loop(usual):
    async def evaluate(candidate, case):
        return looked_up(candidate, case)

    async def as_in_a_notebook():
        return raced(evaluate)

    assert asyncio.run(as_in_a_notebook()).ids == usual.ids


@pytest.mark.parametrize("budget", [0, 100, 700])
def test_a_race_that_runs_out_of_budget_says_what_is_open(budget):
    evaluate = Counting()
    result = raced(evaluate, budget=budget)
    assert (result.done, bool(result), result.exit_code) == (False, False, 4)
    assert result.evaluations == evaluate.calls.total() == budget
    assert result.open
    assert "the budget ran out" in repr(result)


def test_no_call_starts_once_a_total_is_reached():
    evaluate = Counting()
    result = raced(evaluate, max_total={"cost": 1000})
    costs = [POOL.cost[pair] for pair in evaluate.calls]
    assert sum(costs[:-1]) < 1000 <= sum(costs)
    assert not result.done


def test_progress_names_who_is_still_in(usual):
    stages = []
    raced(on_progress=lambda stage, share: stages.append((stage, share)))
    assert stages[0] == ("8 of 8 still in: 0, 1, 2, 3, 4, 5, ...", 1 / 3200)
    assert int(stages[-1][0].split()[0]) < SIZE
    assert stages[-1][1] == usual.evaluations / 3200


def test_a_terminal_gets_a_bar(monkeypatch, capsys):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    paretoq.race(lambda *_: {"score": 1}, ["[bold]\x1b[2J"], range(5), maximize="score")
    shown = capsys.readouterr().err
    assert "1 of 1 still in: [bold]" in shown
    assert "\x1b[2J" not in shown


KILLED_HALFWAY = """
import itertools, os, signal, sys
from tests.unit.test_race import looked_up, raced
calls = itertools.count(1)
def evaluate(candidate, case):
    if next(calls) > int(sys.argv[2]):
        os.kill(os.getpid(), signal.SIGKILL)
    return looked_up(candidate, case)
raced(evaluate, log=sys.argv[1])
"""


@pytest.mark.slow
def test_a_race_that_is_killed_resumes_to_the_same_answer_and_repeats_no_call(tmp_path, usual):
    log = tmp_path / "race.csv"
    half = usual.evaluations // 2
    killed = subprocess.run([sys.executable, "-c", KILLED_HALFWAY, log, str(half)], cwd=ROOT)
    assert killed.returncode == -signal.SIGKILL
    evaluate = Counting()
    assert raced(evaluate, log=log).to_dict() == usual.to_dict()
    assert evaluate.calls.total() == usual.evaluations - half


@pytest.mark.parametrize("name", ["race.csv", "race.jsonl"])
def test_a_log_cut_at_any_byte_resumes_with_its_whole_rows(tmp_path, name):
    results = {'=say "hi",\nthen\r\nstop': 0.123456789, "Zoë\udcff": 0.5}
    calls = []

    def race():
        calls.clear()
        evaluate = lambda candidate, case: calls.append(case) or {"score": results[candidate] / case}  # noqa: E731
        return paretoq.race(evaluate, results.keys(), [1, 3], maximize="score", log=log).to_dict()

    log = tmp_path / name
    expected = race()
    whole = log.read_bytes()
    repeated = []
    for length in range(len(whole) + 1):
        log.write_bytes(whole[:length])
        assert (race(), log.read_bytes()) == (expected, whole)
        repeated.append(len(calls))
    assert repeated == sorted(repeated, reverse=True)
    assert set(repeated) == {0, 1, 2, 3, 4}


@pytest.mark.parametrize("name", ["race.csv", "race.jsonl"])
def test_the_log_is_a_table_for_front_and_for_plan(tmp_path, usual, name):
    log = tmp_path / name
    raced(log=log)
    assert set(paretoq.front(log, candidate="candidate", case="case", missing="ignore", **GOALS).ids) == set(usual.ids)
    planned = paretoq.plan(log, range(COUNT), **GOALS)
    assert (planned.done, planned.candidates) == (True, usual.candidates)


def test_names_of_several_lines_take_one_in_the_log_and_stay_apart(tmp_path):
    log = tmp_path / "race.csv"
    scores = {"be\nbrief": 0.2, "be brief": 0.4, "be  brief": 0.6, "Be brief.": 0.5}
    cases = ["Paris", "paris"]
    paretoq.race(lambda prompt, _: {"score": scores[prompt]}, scores.keys(), cases, maximize="score", log=log)
    assert len(log.read_text().splitlines()) == 9
    planned = paretoq.plan(log, cases, candidates=scores.keys(), maximize="score")
    assert {each["id"]: each["estimates"][0] for each in planned.candidates} == scores


def test_no_name_becomes_a_formula_in_the_log(tmp_path):
    log = tmp_path / "race.csv"
    paretoq.race(lambda *_: {"score": -1}, ["=1+1"], ["@case"], maximize="score", log=log)
    assert list(csv.reader(log.read_text().splitlines()))[1] == ["'=1+1", "'@case", "-1.0", ""]
    assert paretoq.plan(log, ["@case"], candidates=["=1+1"], maximize="score").ids == ["=1+1"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "name,size\nx,1", "its columns are"),
        ("a.csv", "notes with no line break", "it is not the log of a race"),
        ("a.csv", "candidate,case,score,cost,failure\n0,0,high,1,\n", "line 2 has a result that is not a number"),
        ("a.csv", 'candidate,case,score,cost,failure\n"0,0,1,1,\n0,1,1,1,\n', "line 2 has a stray quote"),
        ("a.jsonl", '{"candidate": 0, "case": 0, "score": 1}\n', 'line 1 has no "cost"'),
        ("a.jsonl", "{oops\n", "line 1 is not JSON"),
        ("a.xlsx", "", "end the name in .csv"),
    ],
)
def test_another_file_is_refused_as_a_log_and_left_alone(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(InvalidInput, match=cause):
        raced(log=tmp_path / name)
    assert (tmp_path / name).read_text() == content


def test_an_interrupt_keeps_the_calls_that_were_under_way(tmp_path, usual):
    calls = []

    def interrupted(candidate, case):
        if (candidate, len(calls) > 300) == (0, True):
            raise KeyboardInterrupt
        calls.append(case)
        return looked_up(candidate, case)

    with pytest.raises(KeyboardInterrupt):
        raced(interrupted, log=tmp_path / "race.csv", concurrency=4)
    evaluate = Counting()
    assert raced(evaluate, log=tmp_path / "race.csv").ids == usual.ids
    assert len(calls) + evaluate.calls.total() == usual.evaluations


def test_a_call_that_raises_is_tried_again(usual):
    flaky = Counting(lambda candidate, case, attempt: (candidate + case) % 7 == 0 and attempt < 4)
    assert raced(flaky).to_dict() == usual.to_dict()


def test_a_call_that_always_raises_is_a_missing_result_and_is_said(tmp_path, usual):
    def fails_on_some(candidate, case, _attempt):
        return candidate == usual.indices[0] and case % 200 == 0

    log = tmp_path / "race.csv"
    result = raced(Counting(fails_on_some), log=log)
    assert (result.done, result.ids) == (True, usual.ids)
    assert "raised on every try" in result.warnings[0]
    assert set(pd.read_csv(log).failure.dropna()) == {"TimeoutError: no answer"}
    again = Counting()
    assert (raced(again, log=log).to_dict(), again.calls) == (result.to_dict(), {})


@pytest.mark.parametrize(
    ("missing", "front"), [(None, None), ("ignore", ["picky"]), ("worst", ["steady"]), ("shared", ["picky", "steady"])]
)
def test_missing_results_that_change_the_answer_need_a_rule(missing, front):
    def evaluate(candidate, case):
        is_hard = case % 10 == 0
        is_solved = case % 10 > 2 or (is_hard and case % 20 == 0)
        return {"score": None if is_hard and candidate == "picky" else is_solved}

    result = paretoq.race(evaluate, ["picky", "steady"], range(200), maximize="score", missing=missing)
    assert (result.ids if result.done else None) == front
    assert ("Give missing='ignore'" in repr(result)) == (missing is None)


@pytest.mark.parametrize(("missing", "concurrency"), [(None, 1), ("worst", 1), (None, 256)])
def test_an_outage_stops_the_race_and_leaves_no_missing_result(tmp_path, usual, missing, concurrency):
    log = tmp_path / "race.csv"
    calls = itertools.count(1)
    outage = Counting(lambda *_: next(calls) > 100)
    with pytest.raises(JobFailed, match="failed on 14 cases in a row, last with TimeoutError: no answer") as raised:
        raced(outage, log=log, missing=missing, concurrency=concurrency)
    assert isinstance(raised.value.__cause__, TimeoutError)
    assert raced(log=log, missing=missing).to_dict() == usual.to_dict()


@pytest.mark.parametrize("missing", [None, "worst"])
@pytest.mark.parametrize(
    ("first_call", "seconds", "concurrency"), [(100, 100, 1), (255, 8, 1), (220, 100, 1), (100, 5, 64), (1, 1, 64)]
)
def test_an_outage_that_ends_changes_nothing(clock, usual, missing, first_call, seconds, concurrency):
    # The first round has 256 calls.
    calls = itertools.count(1)

    def is_down(*_):
        return next(calls) >= first_call and clock.skipped_s < seconds

    assert raced(Counting(is_down), concurrency=concurrency, missing=missing).to_dict() == usual.to_dict()


def test_one_candidates_outage_is_not_counted_as_its_worst_results(clock, usual):
    def is_down(candidate, *_):
        return candidate == usual.indices[0] and evaluate.calls.total() > 100 and clock.skipped_s < 60

    evaluate = Counting(is_down)
    assert raced(evaluate, missing="worst").to_dict() == usual.to_dict()


def test_failures_between_successes_cost_little_waiting(clock):
    first_case = int(paretoq.plan(None, range(COUNT), candidates=["x"], **GOALS).next[0][1])
    evaluate = Counting(lambda _candidate, case, _attempt: case == first_case)
    raced(evaluate)
    assert (evaluate.calls[0, first_case], clock.skipped_s) == (4, pytest.approx(0.55))


def test_a_function_that_never_returns_is_an_error_however_few_the_cases():
    with pytest.raises(JobFailed, match="as did every other call, with ZeroDivisionError"):
        paretoq.race(lambda *_: 1 / 0, ["only"], range(10), maximize="score", missing="worst")


def test_an_exit_inside_a_coroutine_ends_the_race_and_not_the_next_one(usual):
    async def exits(*_):
        sys.exit(3)

    async def evaluate(candidate, case):
        return looked_up(candidate, case)

    with pytest.raises(SystemExit):
        raced(exits, concurrency=4)
    assert raced(evaluate, budget=10).evaluations == 10


def test_two_races_can_share_what_belongs_to_an_event_loop():
    loops = set()

    async def evaluate(candidate, case):
        loops.add(asyncio.get_running_loop())
        return looked_up(candidate, case)

    raced(evaluate, budget=10, concurrency=4)
    raced(evaluate, budget=10)
    assert len(loops) == 1


def test_a_candidate_that_never_works_is_an_error_unless_failures_count_as_worst(usual):
    broken = usual.indices[0]
    with pytest.raises(JobFailed, match=f'"{broken}" failed'):
        raced(Counting(lambda candidate, *_: candidate == broken))
    assert broken not in raced(Counting(lambda candidate, *_: candidate == broken), missing="worst").indices


@dataclass
class Prompt:
    text: str


@pytest.mark.parametrize(
    ("candidates", "ids"),
    [
        ({"short": object(), "long": object()}, ["short", "long"]),
        (np.array([3, 4]), ["3", "4"]),
        ([{"id": 7, "name": "x"}, {"name": "y"}], ["7", "y"]),
        ([min, max], ["min", "max"]),
        ([{"t": 0.5, "k": 1}, Prompt("hi")], ['{"k": 1, "t": 0.5}', '{"text": "hi"}']),
        (pd.DataFrame({"name": ["a", "b"]}), ["a", "b"]),
        ([object(), object()], ["0", "1"]),
    ],
)
def test_any_objects_are_raced_under_a_name(candidates, ids):
    assert paretoq.race(lambda *_: {"score": 1}, candidates, range(3), maximize="score").ids == ids


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"evaluate": lambda *_: 0.5}, "returned 0.5; return a dict"),
        ({"evaluate": lambda *_: {"scor": 1}}, 'evaluating "0" on the case "\\d+": its result has no "score"'),
        ({"evaluate": lambda *_: {"score": "1"}}, "return a number"),
        ({"evaluate": lambda *_: {"score": math.inf}}, "return a finite value"),
        ({"evaluate": ["a", "b"]}, "the first argument is the function"),
        ({"candidates": ["a", "a"]}, '"a" is there 2 times'),
        ({"candidates": "ab"}, "takes a list"),
        ({"candidates": range(501)}, "the limit is 500"),
        ({"cases": []}, "cases= is empty"),
        ({"cases": [object()], "log": "never.csv"}, "needs a name of its own for each of the cases"),
        ({"maximize": None, "minimize": None}, "name the criteria"),
        ({"epsilon": {"price": 1}}, 'epsilon=: there is no criterion "price"'),
        ({"epsilon": {"score": 2}}, "spans the whole scale"),
        ({"confidence": 95}, "write it as 0.95"),
        ({"budget": 1.5}, "budget=: 1.5 is not a whole number"),
        ({"concurrency": 0}, "concurrency=: 0 is not a whole number of 1 or more"),
        ({"missing": "drop"}, "missing="),
        ({"max_total": {"dollars": 5}}, '"dollars" is not a criterion'),
        ({"cap": {"cost": 0.5}}, "give a cap that is no lower"),
    ],
)
def test_bad_arguments_and_results_are_refused_with_their_cause(change, message):
    arguments = {"evaluate": looked_up, "candidates": range(SIZE), "cases": range(COUNT), **GOALS} | change
    with pytest.raises(InvalidInput, match=message):
        paretoq.race(**arguments)
