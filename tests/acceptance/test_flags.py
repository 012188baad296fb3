"""Every flag is run by a test that checks its answer: by a released program, or else here."""

import shlex
import shutil

import pandas as pd
import pytest
import typer

from paretoq_cli import app, flags
from tests import command_line
from tests.releases.facf773 import commands as released
from tests.stack import ROOT

RUNS = "--cost-per-1k-tokens 1 --json"
LONG = "cases.csv --candidate model --case case --max solved --min cost_cents"
EXITS = {"": 2, "Undecided": 4, '"verdict":"worse"': 3}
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
    "frontier create rough --min x --estimate --relative-error 0.1 --json": '"method":"estimate","relative_error":0.1',
    "submit knapsack-01-solve knapsack.json --priority 4 --json": '"priority":4',
    "batch batch.jsonl --priority 1001 --webhook http://unlisted.invalid": "",
    "frontier create told --min x --shipped a --confidence 0.9 --webhook http://unlisted.invalid --event x": "",
    "frontier ship absent --none --recompute --url URL --json": "",
    "frontier diff absent 1 2 --url URL --json": "",
    "submit knapsack-01-solve knapsack.json --webhook http://unlisted.invalid": "",
    "webhook list --frontier absent --status failed --limit 1 --url URL --json": '{"deliveries":[]}',
    "webhook test --frontier absent --url URL --json": "",
    "webhook resend absent --url URL --json": "",
    "webhook cancel --frontier absent --url URL --json": '{"cancelled":[]}',
    "webhook delete --frontier absent --url URL --json": '{"deleted":[]}',
    "webhook cancel one --all": "",
    "webhook delete one --all": "",
    "delete unknown --url URL": "",
    "frontier set absent --max x --min y --reference x=0 --weights x=1 --epsilon 1 --max-size 2 --archive-size 2": "",
    "frontier set absent --trim-by crowding --estimate --relative-error 0.1 --max-age-days 1 --nightly --json": "",
    "frontier set absent --cron @daily --timezone UTC --shipped a --confidence 0.9 --unset weights --url URL": "",
    "frontier set absent --webhook http://unlisted.invalid --event x --source a --column a=b --measured-at c": "",
    "frontier prune absent --before 2 --yes -y --json --url URL": "",
    "backup out --data-dir . --json": "",
    "backup out --database-url sqlite:///unused": "",
    "restore small.csv --data-dir . --json": "",
    "restore small.csv --database-url sqlite:///unused": "",
    "tools --json": '{"tools":[{"id":"candidates-choose"',
    f"evaluate runs.txt {RUNS} --format csv --encoding cp1251 --decimal comma --strict --via-queue": ":0.00125,",
    f"evaluate runs.xlsx {RUNS} --sheet runs --id id --where 'duration_ms > 100'": '"latency":0.3',
}


@pytest.mark.parametrize("line", CASES)
def test_a_flag_does_what_it_says(service, tmp_path, monkeypatch, line):
    monkeypatch.setenv("PARETOQ_URL", service.url)
    shutil.copytree(released.FOLDER / "files", tmp_path, dirs_exist_ok=True)
    (tmp_path / "runs.txt").write_bytes(f"{';'.join(FIELDS)}\n\u0436;true;1,250;1;1;1\n".encode("cp1251"))
    runs = pd.DataFrame([["a", True, 100, 1, 1, 1], ["a", True, 300, 1, 1, 1]], columns=FIELDS)
    runs.to_excel(tmp_path / "runs.xlsx", sheet_name="runs", index=False)
    (tmp_path / "notes.md").write_text("|a|b|\n|-|-|\n|1|2|\n\n|name|time|\n|-|-|\n|a|900|\n|b|1100|\n")
    shutil.copy(ROOT / "tests/real_tools/promptfoo/cached.json", tmp_path)
    for name in ("cases.csv", "routes.csv"):
        shutil.copy(ROOT / "examples" / name, tmp_path)
    (tmp_path / "prices.csv").write_text("model,price\nsmall,2\n")
    done = command_line.run(*shlex.split(line.replace("URL", service.url)), cwd=tmp_path)
    assert (CASES[line] in done.stdout, done.returncode) == (True, EXITS.get(CASES[line], 0)), done.stderr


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
        if flag.param_type_name == "option" and not flag.hidden:
            yield from ((path, spelling) for spelling in (*flag.opts, *flag.secondary_opts))


def test_no_flag_is_left_out():
    lines = [[word for word in shlex.split(line) if not word.endswith("=")] for line in (*released.lines(), *CASES)]
    roles = (released.FOLDER / "settings.py").read_text()
    shared = reading_flags()
    untested = [
        (path, flag)
        for path, flag in flags_of(typer.main.get_command(app))
        if not any((flag in shared or tuple(words[: len(path)]) == path) and flag in words for words in lines)
        and not (path in [("serve",), ("api",), ("worker",), ("scheduler",)] and f'"{flag}"' in roles)
    ]
    assert untested == []
