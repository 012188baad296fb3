"""The examples in the docs run, and what the docs list matches the code."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from itertools import takewhile
from pathlib import Path

import pytest

from paretoq_runtime.settings import Settings
from tests import command_line
from tests.stack import ROOT, Stack, environment
from tests.waiting import free_port

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), re.DOTALL | re.MULTILINE)


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, language)], ids=lambda page: page.name
    )


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    """Its own, since it may send webhooks."""
    with Stack(source_dir=tmp_path_factory.mktemp("source"), webhook_hosts="127.0.0.1") as stack:
        yield stack.start()


@pytest.fixture
def run(service, tmp_path, monkeypatch):
    """Runs a program in a folder with the examples, and gives all that it printed."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copy(ROOT / "examples/prompts.csv", service.settings["source_dir"])
    monkeypatch.setenv("PARETOQ_URL", service.url)
    env = environment(url=service.url) | {
        "PORT": str(free_port()),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONUNBUFFERED": "1",
    }

    def run(*command):
        if command[0] == "paretoq":
            done = command_line.run(*command[1:], cwd=tmp_path, as_one_stream=True)
        else:
            streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
            done = subprocess.run(command, cwd=tmp_path, env=env, text=True, timeout=300, **streams)
        assert done.returncode == 0, done.stdout
        return done.stdout

    return run


@pages_with("python")
def test_a_pages_python_runs_in_order(run, page):
    program = "\n".join([*blocks(page, "python"), "print('reached the end')"])
    assert run(sys.executable, "-c", program).endswith("reached the end\n")


def needs_no_shell(command):
    unquoted = re.sub("'.*?'", "", command)
    return command.startswith("paretoq ") and not re.search("[$|&<>*;]", unquoted)


def outputs_of(commands, run):
    """From the first command that needs a shell on, they share one. Those before it run in this process."""
    plain = list(takewhile(needs_no_shell, commands))
    outputs = [run(*shlex.split(command.replace("\\\n", ""))) for command in plain]
    if rest := commands[len(plain) :]:
        outputs += run("bash", "-euc", "\necho '\f'\n".join(rest)).split("\f")
    return outputs


def squeezed(text):
    return "\n".join(" ".join(re.sub("─+", "─", line).split()) for line in text.strip().splitlines())


@pages_with("console")
def test_a_pages_commands_print_what_it_shows(run, page):
    """`...` stands for any text. Commands that are not to be run here go in `sh` blocks."""
    steps = re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks(page, "console")), re.MULTILINE)
    outputs = outputs_of([command for command, _ in steps], run)
    for (command, shown), printed in zip(steps, outputs, strict=True):
        pattern = ".*".join(map(re.escape, re.split(r"\s*\.\.\.\s*", squeezed(shown))))
        assert re.fullmatch(pattern, squeezed(printed), re.DOTALL), f"{command}\n{printed}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)$", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings], (
                path,
                anchor,
            )


def test_the_architecture_names_files_that_exist():
    """It leaves out the package's name, which stands between a top folder and the rest of a path."""
    text = (ROOT / "docs/architecture.md").read_text()
    paths = re.findall(r"`([a-z]+)/(?!paretoq)([\w/.]+)`", text)
    assert len(paths) > 40
    assert [(folder, rest) for folder, rest in paths if not list(ROOT.glob(f"{folder}/paretoq*/{rest}"))] == []


def test_every_setting_is_documented():
    documented = set(re.findall(r"^\| `([A-Z_]+)` \|", (ROOT / "docs/operations.md").read_text(), re.MULTILINE))
    assert documented == {name.upper() for name in Settings.model_fields}
