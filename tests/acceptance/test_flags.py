"""Every flag is run by a test that checks its answer: by a released program, or else here."""

import json
import shlex
import shutil
import uuid

import pandas as pd
import pytest
import typer

from paretoq_cli import app, flags
from tests import command_line
from tests.receiver import SECRET, Receiver
from tests.releases.facf773 import commands as released
from tests.stack import ROOT

RUNS = "--cost-per-1k-tokens 1 --json"
LONG = "cases.csv --candidate model --case case --max solved --min cost_cents"
EXITS = {"Undecided": 4, '"verdict":"worse"': 3}
FIELDS = ["id", "success", "duration_ms", "prompt_tokens", "completion_tokens", "quality_score"]
# A command line, and what its output must hold.
CASES = {
    "front small.csv --max accuracy --via-queue": "1 of 6 rows on the front",
    "choose small.csv --max accuracy --via-queue": "gap",
    "sort small.csv --min cost --via-queue": "5 rows in 5 fronts",
    "hypervolume sets.dat --union --reference 6 --via-queue": "Hypervolume: 15",
    "compare sets.dat --reference-set sets.dat": "against the reference set of 6 points",
    "compare sets.dat --via-queue": "2 sets",
    "knapsack small.csv --weight weeks --value weeks --capacity 1 --via-queue": "Total weeks: 1,",
    "knapsack routes.csv --weight cost_usd --value solved --capacity 20 --one-per task --curve": "The next step: ",
    "report routes.csv --weight cost_usd --value solved --capacity 20 --one-per task": "Wrote report.html",
    "report small.csv --min cost --via-queue": "1 of 5 rows on the front",
    "front notes.md --table 2 --unit time=ms --min time --where 'time > 1s'": "1 of 1 row on the front",
    f"front {LONG} --missing worst --assume keep-rows": "4 of 5 candidates on the front",
    "front prices.csv --across --min small": "1 of 1 row on the front",
    "sort cached.json --per-case --price 1 --min cost --json": '"ranks":[',
    f"front {LONG} --confidence 0.95 --cluster topic --via-queue": "beaten by small",
    f"front {LONG} --join prices.csv --on model --derive 'x = solved / price' --max x": "0.33",
    f"choose {LONG} --confidence 0.95 --at-least solved=0.65 --safe-bounds": 'the bounds: "small", "small-tuned"',
    f"report {LONG} --confidence 0.95": "1 undecided",
    f"check {LONG} --baseline medium --challenger small --confidence 0.9 --markdown -o a.csv": "**Passed: `small`",
    f"check {LONG} --baseline large --challenger small --epsilon 1% --json --output a.csv": '"verdict":"worse"',
    f"check {LONG} --baseline small-tuned --challenger small --via-queue --url URL": "Undecided",
    f"check {LONG} --baseline large --challenger small --group-by topic --cap cost_cents=100": "Undecided",
    f"plan {LONG} --replay --epsilon solved=0.2,cost_cents=50% --confidence 0.9 --via-queue": "At 90% confidence: ",
    "plan --cases names.txt --candidates names.txt --max x --seed 4 --budget 1 --json --url URL": (
        '"next":[{"candidate":"a","case":"b"}]'
    ),
    "plan --cases names.txt --candidates names.txt --max x -o next.csv": "Next: 4 evaluations",
    f"plan {LONG} --replay --output verdicts.csv": "A race would have saved",
    f"combine {LONG} --at-most cost_cents=3 --route-by topic --confidence 0.9 --via-queue": "(90% intervals)",
    f"combine {LONG} --at-least solved=0.7 --seed 3 --json --url URL -o kinds.csv": '"objective":"cost_cents"',
    f"combine {LONG} --escalate-if solved=0 --adds-up cost_cents --output page.html": 'add up in "cost_cents"',
    f"combine {LONG} --apply policy.json": "Applied a single candidate: small",
    "frontier create rough --min x --estimate --relative-error 0.1 --json": '"method":"estimate","relative_error":0.1',
    "submit knapsack-01-solve knapsack.json --priority 4 --json": '"priority":4',
    "tools --json": '{"tools":[{"id":"candidates-check"',
    f"evaluate runs.txt {RUNS} --format csv --encoding cp1251 --decimal comma --strict --via-queue": ":0.00125,",
    f"evaluate runs.xlsx {RUNS} --sheet runs --id id --where 'duration_ms > 100'": '"latency":0.3',
}

# A command line that is refused, and what its message must hold.
REFUSALS = {
    "mcp --root nowhere --url URL": "is not a folder",
    "batch batch.jsonl --priority 1001": "priority",
    "batch batch.jsonl --webhook http://unlisted.invalid": "PARETOQ_WEBHOOK_HOSTS",
    "submit knapsack-01-solve knapsack.json --webhook http://unlisted.invalid": "PARETOQ_WEBHOOK_HOSTS",
    "webhook cancel one --all": "give the deliveries' ids, or --frontier NAME, or --all",
    "webhook delete one --all": "give the deliveries' ids, or --frontier NAME, or --all",
    "delete unknown --url URL": "there is no job",
}
# The flags of `frontier set`, and the settings that a new frontier with the criteria x and y then has.
SETTINGS = {
    "--max x --min z": {"criteria": [{"name": "x", "direction": "maximize"}, {"name": "z", "direction": "minimize"}]},
    "--reference x=0,y=9 --weights x=1,y=3": {"reference": {"x": 0, "y": 9}, "weights": {"x": 1, "y": 3}},
    "--epsilon 1 --max-size 2 --archive-size 3": {"epsilon": 1, "max_size": 2, "archive_size": 3},
    "--trim-by hypervolume --max-age-days 4": {"trim_by": "hypervolume", "max_age_days": 4},
    "--estimate --relative-error 0.1": {"method": "estimate", "relative_error": 0.1},
    "--nightly --timezone Asia/Tokyo": {"schedule": {"cron": "0 2 * * *", "timezone": "Asia/Tokyo"}},
    "--cron @yearly --confidence 0.9": {"schedule": {"cron": "@yearly", "timezone": "UTC"}, "confidence": 0.9},
    "--unset max_size --url URL": {"max_size": 100},
    "--source a.csv --column x=b --measured-at c": {
        "source": {"pattern": "a.csv", "columns": {"x": "b"}, "measured_at": "c"}
    },
}
# Command lines that are run in this order, each with what its output must hold.
FRONTIER_STEPS = {
    "frontier create NAME-by-case --min cost --confidence 0.9 --json": '"confidence":0.9',
    "frontier create NAME --min cost --shipped cheap --json": '"shipped":"cheap"',
    "frontier add NAME small.csv --id name --recompute": '"cheap" is on the front',
    "frontier set NAME --shipped fair --json": '"shipped":"fair"',
    "frontier remove NAME cheap --recompute": 'The shipped "fair" is on the front',
    "frontier ship NAME --none --recompute --url URL --json": '"generation":3',
    "frontier diff NAME 1 2 --url URL --json": '"id":"cheap","change":"left"',
    "frontier prune NAME --before 2 --yes --json --url URL": '{"deleted":1,"oldest_generation":2}',
    "frontier prune NAME --before 3 -y": "The oldest is now generation 3",
}
WEBHOOK_STEPS = {
    "frontier create NAME --min x --webhook HOOK --event frontier.failed --json": '"events":["frontier.failed"]',
    "frontier set NAME --webhook HOOK --event frontier.changed --json": '"events":["frontier.changed"]',
    "webhook test --frontier NAME --url URL --json": '"status":"delivered"',
    "webhook list --frontier NAME --status failed --url URL --json": '{"deliveries":[]}',
    "webhook list --frontier NAME --limit 1": "DELIVERY",
    "webhook resend DELIVERY --url URL --json": '"id":"DELIVERY"',
    "webhook cancel --frontier NAME --url URL --json": '{"cancelled":[]}',
    "webhook delete --frontier NAME --url URL --json": '{"deleted":["DELIVERY"]}',
}
BACKUP_STEPS = {
    "restore stored.backup --data-dir first --json": '"frontiers":1',
    "backup first.backup --data-dir first --json": '"frontiers":1',
    "restore first.backup --database-url sqlite:///second.sqlite3": "frontiers: 1;",
    "backup second.backup --database-url sqlite:///second.sqlite3": "frontiers: 1;",
}


@pytest.fixture
def paretoq(service, tmp_path, monkeypatch):
    """Runs a command line in a folder with the files that the lines name."""
    monkeypatch.setenv("PARETOQ_URL", service.url)
    shutil.copytree(released.FOLDER / "files", tmp_path, dirs_exist_ok=True)
    (tmp_path / "runs.txt").write_bytes(f"{';'.join(FIELDS)}\n\u0436;true;1,250;1;1;1\n".encode("cp1251"))
    runs = pd.DataFrame([["a", True, 100, 1, 1, 1], ["a", True, 300, 1, 1, 1]], columns=FIELDS)
    runs.to_excel(tmp_path / "runs.xlsx", sheet_name="runs", index=False)
    (tmp_path / "notes.md").write_text("|a|b|\n|-|-|\n|1|2|\n\n|name|time|\n|-|-|\n|a|900|\n|b|1100|\n")
    (tmp_path / "names.txt").write_text("a\nb\n")
    (tmp_path / "policy.json").write_text('{"version": 1, "kind": "single", "candidate": "small"}')
    (tmp_path / "prices.csv").write_text("model,price\nsmall,2\n")
    shutil.copy(ROOT / "tests/real_tools/promptfoo/cached.json", tmp_path)
    shutil.copy(ROOT / "tests/stored_formats/format-3.backup", tmp_path / "stored.backup")
    for name in ("cases.csv", "routes.csv"):
        shutil.copy(ROOT / "examples" / name, tmp_path)

    def run(line):
        return command_line.run(*shlex.split(line.replace("URL", service.url)), cwd=tmp_path)

    return run


def require_output(done, text, status=0):
    assert done.returncode == status, done.stderr
    assert text in done.stdout


@pytest.mark.parametrize("line", CASES)
def test_a_flag_does_what_it_says(paretoq, line):
    require_output(paretoq(line), CASES[line], EXITS.get(CASES[line], 0))


@pytest.mark.parametrize("line", REFUSALS)
def test_a_flag_is_refused_with_its_cause(paretoq, line):
    done = paretoq(line)
    assert (done.returncode, done.stdout) == (2, "")
    assert REFUSALS[line] in done.stderr


@pytest.mark.parametrize("line", SETTINGS)
def test_a_flag_changes_its_setting(paretoq, line):
    name = uuid.uuid4().hex
    paretoq(f"frontier create {name} --max x --min y --max-size 7")
    done = paretoq(f"frontier set {name} {line} --json")
    paretoq(f"frontier delete {name}")  # or its schedule would run
    assert done.returncode == 0, done.stderr
    frontier = json.loads(done.stdout)
    assert {setting: frontier[setting] for setting in SETTINGS[line]} == SETTINGS[line]


def test_the_flags_that_look_after_a_frontier(paretoq):
    name = uuid.uuid4().hex
    for line, text in FRONTIER_STEPS.items():
        require_output(paretoq(line.replace("NAME", name)), text)


def test_the_flags_of_webhooks(paretoq, monkeypatch):
    monkeypatch.setenv("PARETOQ_WEBHOOK_SECRET", SECRET)
    name = uuid.uuid4().hex
    with Receiver() as receiver:

        def filled(text):
            delivery = next(iter(receiver.taken), "none yet")
            return text.replace("DELIVERY", delivery).replace("NAME", name).replace("HOOK", f"{receiver.url}/ok")

        for line, text in WEBHOOK_STEPS.items():
            require_output(paretoq(filled(line)), filled(text))
        assert list(receiver.attempts.values()) == [2]


def test_the_flags_of_backups(paretoq):
    for line, text in BACKUP_STEPS.items():
        require_output(paretoq(line), text)


def reading_flags():
    """They come from one class and go to one reader, so the cases above run each of them once, not for each command."""
    probe = typer.Typer(add_completion=False)

    def command(reading: flags.ReadingFlags):
        raise AssertionError("only its flags are looked at")

    probe.command()(flags.with_groups(command))
    return {flag for _, flag in flags_of(typer.main.get_command(probe))}


def flags_of(command, path=()):
    for name, inner in getattr(command, "commands", {}).items():
        yield from flags_of(inner, (*path, name))
    for flag in command.params:
        if flag.param_type_name == "option" and not flag.hidden and not flag.name.endswith("_completion"):
            yield from ((path, spelling) for spelling in (*flag.opts, *flag.secondary_opts))


def test_no_flag_is_left_out():
    settings = [f"frontier set NAME {line}" for line in SETTINGS]
    tested = [*released.lines(), *CASES, *REFUSALS, *settings, *FRONTIER_STEPS, *WEBHOOK_STEPS, *BACKUP_STEPS]
    lines = [[word for word in shlex.split(line) if not word.endswith("=")] for line in tested]
    roles = (released.FOLDER / "settings.py").read_text()
    shared = reading_flags()
    untested = [
        (path, flag)
        for path, flag in flags_of(typer.main.get_command(app))
        if not any((flag in shared or tuple(words[: len(path)]) == path) and flag in words for words in lines)
        and not (path in [("serve",), ("api",), ("worker",), ("scheduler",)] and f'"{flag}"' in roles)
    ]
    assert untested == []
