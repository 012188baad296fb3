"""Data that can be read in several ways: the same answer is given, another is refused, and a flag settles it."""

import os
import pickle
import re
import shlex
import threading
from fractions import Fraction
from typing import get_args

import pytest

import paretoq
from paretoq_specs.reading import OPTIONS, Assumption
from paretoq_tables.doubts import Decision, Doubt, Interpretation, settled
from tests import command_line
from tests.stack import ROOT
from tests.unit.asking import figures, refusal

BY = {"maximize": "score", "minimize": "cost"}
HEADER = "name,score,cost\n"
# A table whose front depends on its reading, and the front under each flag that its refusal names.
DOUBTS = {
    "decimal mark": ('a,1,"1,200"\nb,1,900\n', {"--decimal point": "b", "--decimal comma": "a"}),
    "pair": (
        "a,1,3/15\nb,1,4/16\nc,1,6/14\n",
        {"--assume fractions": "a", "--assume first-of-pair": "a", "--assume second-of-pair": "c"},
    ),
    "brackets": ("a,(3),1\nb,2,1\n", {"--assume negative-brackets": "b", "--assume positive-brackets": "a"}),
    "clock": ("a,1,1:30\nb,1,10 min\n", {"--assume minutes-seconds": "a", "--assume hours-minutes": "b"}),
    "billions": ("a,512B,1\nb,2K,1\n", {"--assume billions": "a", "--assume bytes": "b"}),
    "bare count": ("a,13,1\nb,7B,1\n", {"--assume plain-counts": "b", "--unit score=B": "a"}),
    "hash": ("a,1,1\n#2,2,1\n", {"--assume keep-rows": "#2", "--assume skip-rows": "a"}),
    "weighted average": (
        "a,9,9\nb,1,1\nOverall,8,1\n",
        {"--assume skip-rows": "a b", "--assume keep-rows": "Overall a"},
    ),
    "unlabelled sum": (
        "a,137,211\nb,359,467\nc,571,683\nRazem,1067,1361\n",
        {"--assume skip-rows": "a b c", "--assume keep-rows": "Razem a b c"},
    ),
    "zero": ("a,1,0\nb,1,3.27\n", {"--assume zero-is-real": "a", "--assume zero-is-unknown": "b"}),
    "zero beside an empty cell": (
        "a,1,0\nb,1,3.27\nc,0,\n",
        {"--assume zero-is-real": "a", "--assume zero-is-unknown": "b"},
    ),
    "names that repeat": (
        "a,1,1\na,0,1\nb,0.9,1\nb,0.9,1\n",
        {"--assume rows-are-candidates": "a", "--candidate name": "b"},
    ),
}


def front_by_command(path, *flags):
    done = command_line.run("front", path, "--max", "score", "--min", "cost", "--json", *flags)
    ids = re.findall(r'"id":"([^"]*)","values"', done.stdout)
    return done.returncode, " ".join(sorted(ids)), done.stderr


@pytest.mark.parametrize("kind", DOUBTS)
def test_a_doubt_that_matters_is_refused_and_each_flag_that_it_names_settles_it(write, kind):
    rows, fronts = DOUBTS[kind]
    path = write(HEADER + rows)
    status, _, message = front_by_command(path)
    assert status == 2
    for flag, front in fronts.items():
        assert flag in message
        status, found, said = front_by_command(path, *shlex.split(flag))
        assert (status, found, "Warning" in said) == (0, front, False)


@pytest.mark.parametrize(
    "rows",
    [
        'a,1,"1,200"\nb,1,900\n',
        "a,(3),1\n",
        "a,1,1:30\nb,1,10 min\n",
        "a,13,1\nb,7M,1\n",
        "#2,2,1\n",
        "a,9,9\nb,1,1\nOverall,8,1\n",
    ],
)
def test_a_doubt_that_does_not_matter_is_answered(write, rows):
    result = paretoq.front(write(HEADER + "z,99000000,1\n".replace(",1", ",1 s" if ":" in rows else ",1") + rows), **BY)
    assert result.ids == ["z"]
    assert "the answer is the same" in result.warnings[0]


def test_a_figure_is_refused_for_any_difference(write):
    path = write(HEADER + 'a,2,"1,200"\nb,1,"1,900"\n')
    assert paretoq.front(path, **BY).ids == ["a"]
    assert "the volume is" in refusal(paretoq.hypervolume, path, **BY, reference={"score": 0, "cost": 2000})


def test_two_doubts_that_matter_only_together_are_found():
    def doubt(name):
        return Doubt(name, Interpretation(f"{name}-no", "without", "x"), Interpretation(f"{name}-yes", "with", "y"))

    def answer(doubts):
        return all([doubts.choose(doubt(name)).endswith("yes") for name in "ab"])  # noqa: C419  both must be asked

    message = refusal(settled, answer, lambda found, _: Decision(found, f"it is {found}"))
    assert message == "b. Read without, it is False; read with, it is True. Say which with x or y"


def test_data_that_can_be_read_only_once_is_answered_under_each_reading(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=(HEADER + "a,3,1\n#2,2,1\n",), daemon=True).start()
    assert paretoq.front(pipe, **BY).ids == ["a"]
    rows = iter([{"name": "a", "score": 2, "cost": "1,200"}, {"name": "b", "score": 1, "cost": "1,900"}])
    result = paretoq.front(rows, **BY)
    assert pickle.loads(pickle.dumps(result)).ids == ["a"]


@pytest.mark.parametrize(
    ("rows", "counting"),
    [
        ("a,0.9,4\nb,0.7,1\nTotal (2 models),1.6,5\n", "a b"),
        ("a,0.9,4\nb,0.7,1\nAll models,0.8,5\n", "a b"),
        ("a,0.91,4\nb,0.72,1\nc,0.6,2\nMittelwert,0.74,2.33\n", "a b c"),
        ("Average,0.8,2.5\na,0.9,4\nb,0.7,1\n", "a b"),
        ("a,1,4\nb,2,1\nSubtotal,3,5\nc,3,3\nd,4,9\nSubtotal,7,12\nGrand total,10,17\n", "a b c d"),
        ("a,1,4\nb,2,1\nc,9,7\nmean,4,4\nmedian,2,4\nmax,9,7\nstd,4.36,3\n", "a b c"),
        ("a,1,4\nb,2,1\n,3,5\n", "a b"),
        ("a,1,4\nb,2,1\nX Total,3,5\nc,3,3\nd,4,9\nSubtotal Q2,7,12\n", "a b c d"),
        ("X,3,5\na,1,4\nb,2,1\nY,7,12\nc,3,3\nd,4,9\nGrand Total,10,17\n", "a b c d"),
        ("a,1,4\nb,2,1\nΔ,1,-3\nGain,+1,-3\n", "a b"),
        # Candidates, whatever they are called or add up to.
        ("beta,1,4\ngamma,2,1\ndelta,1,3\n", "beta gamma delta"),
        ("a,1,4\nTotal Recall,9,1\nb,2,2\n", "a Total Recall b"),
        ("cls,0.8,4\nmax,0.7,1\nmean,0.9,2\n", "cls max mean"),
        ("a,0.7,4\nb,0.9,2\nmean-teacher,0.8,3\n", "a b mean-teacher"),
        ("a,1,2\nb,2,3\nc,3,4\nd,6,9\n", "a b c d"),
        ("a,0.7,4\nb,0.8,2\nAverage,0.95,1\n", "a b Average"),
    ],
)
def test_a_row_is_a_summary_only_if_the_numbers_bear_it_out(write, rows, counting):
    result = paretoq.front(write(HEADER + rows), **BY)
    assert (" ".join(figures(result)), result.warnings) == (counting, [])


def test_by_case_an_average_is_left_out_and_a_test_that_is_called_sum_is_not(write):
    rows = "model,case,score\na,q1,1\na,q2,0\na,average,0.5\nb,q1,0.25\nb,q2,0\nb,average,0.125\n"
    result = paretoq.front(write(rows), maximize="sum(score)", candidate="model", case="case")
    assert figures(result) == {"a": [1], "b": [0.25]}
    rows = "model,case,score\na,sort,1\na,zip,0\na,sum,1\nb,sort,0\nb,zip,0\nb,sum,0\n"
    result = paretoq.front(write(rows), maximize="score", candidate="model", case="case")
    assert figures(result) == {"a": [Fraction(2, 3)], "b": [0]}


def test_a_label_that_is_picked_is_a_category(write):
    rows = "model,split,score\na,x,1\na,y,0\na,overall,0.5\nb,x,0.5\nb,y,1\nb,overall,0.75\n"
    assert paretoq.front(write(rows), maximize="score", where="split = overall").ids == ["b"]


@pytest.mark.parametrize(
    "typed",
    [
        " gpt 4",
        "gpt  4",
        "gpt4",
        "gpt\xa04",
        "\uff47pt 4",
        "gpt\u200b 4",
        "GPT 4",
        "gpt_4.",
        "\x1b[32mgpt 4\x1b[0m",
        "**gpt 4**",
    ],
)
def test_spellings_of_one_name_are_one_candidate_where_they_share_no_case(typed):
    rows = {"model": [typed, "gpt 4", "gpt 4", "x", "x", "x"], "case": [1, 2, 3] * 2, "score": [1, 0, 0, 1, 1, 0]}
    result = paretoq.front(rows, maximize="score", candidate="model", case="case")
    assert (figures(result), result.warnings) == ({"gpt 4": [Fraction(1, 3)], "x": [Fraction(2, 3)]}, [])


def test_groups_that_differ_in_spacing_are_one_and_in_capitals_are_asked_about():
    ask = {"weight": "cost", "value": "cost", "capacity": 10, "one_per": "task"}
    table = {"task": ["triage", "tri age", "1 11", "11 1"], "model": list("abcd"), "cost": [1, 2, 3, 4]}
    assert paretoq.knapsack(table, **ask).ids == ["b", "c", "d"]
    table["task"][1] = "Triage"
    assert '"Triage" looks like "triage"' in refusal(paretoq.knapsack, table, **ask)
    assert paretoq.knapsack(table, **ask, assume="same-names").ids == ["b", "c", "d"]
    assert paretoq.knapsack(table, **ask, assume="different-names").ids == ["a", "b", "c", "d"]


def test_a_table_by_case_is_known_though_each_row_has_its_own_id():
    rows = {"id": [1, 2, 3, 4], "model": list("aabb"), "case": list("xyxy"), "score": [1, 0, 0.9, 0.9]}
    assert "candidate='model'" in refusal(paretoq.front, rows, maximize="score")
    blanks = {"model": ["a", "", "b", ""], "score": [1, 0, 0.9, 0.9]}
    assert "candidate='model'" in refusal(paretoq.front, blanks, maximize="score")
    assert paretoq.front(blanks, maximize="score", candidate="model").ids == ["b"]
    few = {"model": list("aabcd"), "score": [1, 2, 3, 4, 5]}
    assert paretoq.front(few, maximize="score").ids == ["d"]


@pytest.mark.parametrize("heading", ["wer ↓", "wer (↓)", "wer (lower is better)", "↓ wer", "wer $\\downarrow$"])
def test_a_stated_direction_is_not_contradicted(heading):
    table = {"name": ["a", "b"], heading: [5, 9]}
    assert paretoq.front(table, minimize="wer").ids == ["a"]
    assert "says that lower is better" in refusal(paretoq.front, table, maximize="wer")
    assert paretoq.front(table, maximize="wer", assume="reversed").ids == ["b"]


def test_a_direction_may_be_a_column_and_holds_through_reducing():
    table = {"name": list("aabb"), "value": [1, 2, 3, 4], "higher_is_better": [True] * 4}
    assert "says that higher is better" in refusal(paretoq.front, table, minimize="value", candidate="name")


@pytest.mark.parametrize(
    ("text", "counting"),
    [
        ("name,status,score\na,completed,1\nb,FAILED,9\nc,running,9\nd,crashed,9\n", "a"),
        ("name,status,score\na,ok,1\nb,Failed (exit 1),9\nc,TIME_LIMIT,9\nd,error: CUDA,9\ne,no errors,1\n", "a e"),
        ("name,success,score\na,true,1\nb,false,9\n", "a"),
        ("name,status,score\na,running,1\nb,stopped,9\n", "a b"),
        ("trial_index,arm_name,trial_status,score\n0,0_0,COMPLETED,1\n1,1_0,EARLY_STOPPED,9\n", "0_0"),
        ("score,done,training_iteration,trial_id\n1,True,30,aa\n9,False,3,bb\n2,False,30,cc\n", "aa cc"),
        ("score,done,training_iteration,trial_id\n1,False,30,aa\n9,False,30,bb\n", "aa bb"),
        ('command,score,exit_codes\na,1,"[0, 0]"\nb,9,"[0, 1]"\nc,9,"[null, 0]"\n', "a"),
        ("model_id,num_prompts,completed,score\na,200,200,1\nb,200,3,9\n", "a"),
    ],
)
def test_runs_that_the_file_calls_failed_are_left_out(write, text, counting):
    assert " ".join(figures(paretoq.front(write(text), maximize="score"))) == counting


def test_a_run_with_a_few_failed_requests_is_a_doubt(write):
    path = write("model_id,num_prompts,completed,score\na,200,200,1\nb,200,195,9\n")
    assert "5 of its 200 requests failed" in refusal(paretoq.front, path, maximize="score")
    assert paretoq.front(path, minimize="score").ids == ["a"]
    assert [paretoq.front(path, maximize="score", missing=rule).ids for rule in ("ignore", "worst")] == [["b"], ["a"]]


def test_a_trial_that_is_behind_where_none_is_marked_done_is_a_doubt(write):
    path = write("score,done,training_iteration,trial_id\n1,False,30,aa\n9,False,3,bb\n")
    assert "after 3 of 30 iterations" in refusal(paretoq.front, path, maximize="score")


def test_a_version_is_a_name(write):
    path = write("version,score\n3.1,9\n3.10,1\n")
    assert paretoq.front(path, maximize="score", where="version = 3.10").indices == [1]


def test_by_case_a_failed_test_is_a_result():
    rows = {"model": list("aabb"), "case": [1, 2] * 2, "status": ["ok", "failed", "ok", "ok"], "score": [1, 0, 1, 1]}
    assert figures(paretoq.front(rows, maximize="score", candidate="model")) == {"a": [0.5], "b": [1]}


@pytest.mark.parametrize("cells", [[0, 3, 12], [0, 0.5, 2]])
def test_a_zero_among_round_costs_is_a_zero(cells):
    result = paretoq.front({"cost": cells}, minimize="cost")
    assert (result.indices, result.warnings) == ([0], [])


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("front --max score --min gap", 2),
        ("sort --max gap", 2),
        ("hypervolume --max gap", 2),
        ("knapsack --weight gap --value score --capacity 1", 2),
        ("front --max score --where score>5", 3),
        ("front --max score --where score>5 --candidate name --confidence 0.9", 3),
        ("sort --max score --where name=z", 3),
        ("hypervolume --max score --where score>5", 3),
        ("choose --max score --at-least score=5", 3),
        ("choose --max score --at-least score=2 --group-by name", 3),
        ("choose --max score --where score>5 --candidate name --confidence 0.9", 3),
        ("knapsack --weight cost --value score --capacity 0.5", 3),
        ("knapsack --weight cost --value score --capacity 2 --one-per name", 3),
        ("knapsack --weight cost --value score --capacity 3 --one-per name", 0),
    ],
)
def test_no_answer_is_no_success(write, line, status):
    command, *flags = line.split()
    path = write("name,score,cost,gap\na,1,1,\nb,2,2,\n")
    for shown in ([], ["--json"]):
        done = command_line.run(command, path, *flags, *shown)
        assert done.returncode == status, done.stderr


def test_a_result_with_nothing_in_it_is_false():
    table = {"score": [1, 2]}
    none = paretoq.choose(table, maximize="score", at_least={"score": 3})
    assert (bool(none), none.ids, none.nearest_misses) == (False, [], [1, 0])
    assert paretoq.choose(table, maximize="score")
    assert "every row is skipped" in refusal(paretoq.front, {"score": [None]}, maximize="score")


@pytest.mark.parametrize("how", [{}, {"order": "score"}, {"weights": [1, 1]}, {"reference": {"score": 0, "cost": 9}}])
def test_a_pick_among_equal_rows_says_so(how):
    result = paretoq.choose({"name": list("abc"), "score": [1, 2, 2], "cost": [2, 1, 1]}, **BY, **how)
    assert (result.indices, result.ties, result.to_dict()["tied_indices"]) == ([1], [2], [2])
    assert "That was a tie" in repr(result)


def test_a_set_that_only_row_order_picked_says_so():
    result = paretoq.choose([[1, 3], [2, 2], [3, 1]], reference=4, count=2)
    assert sorted(result.indices + result.ties) == [0, 1, 2]


def test_every_option_and_assumption_is_documented():
    pages = (ROOT / "docs/files.md").read_text() + (ROOT / "docs/cases.md").read_text()
    flags = [option.other_flag or "--" + name.replace("_", "-") for name, option in OPTIONS.items()]
    assert [word for word in (*flags, *get_args(Assumption)) if word not in pages] == []
