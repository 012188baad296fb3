"""The examples in the docs run, and what the docs list matches the code."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from paretoq_runtime.settings import Settings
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
def run(service, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copy(ROOT / "examples/prompts.csv", service.settings["source_dir"])
    env = environment(url=service.url) | {
        "PORT": str(free_port()),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }
    return lambda *command: subprocess.run(
        command, cwd=tmp_path, env=env | {"PYTHONUNBUFFERED": "1"}, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT, text=True, timeout=300,
    )  # fmt: skip


@pages_with("python")
def test_a_pages_python_runs_in_order(run, page):
    done = run(sys.executable, "-c", "\n".join(blocks(page, "python")))
    assert done.returncode == 0, done.stdout


def squeezed(text):
    return "\n".join(" ".join(re.sub("─+", "─", line).split()) for line in text.strip().splitlines())


@pages_with("console")
def test_a_pages_commands_print_what_it_shows(run, page):
    """`...` stands for any text. Commands that are not to be run here go in `sh` blocks."""
    steps = re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks(page, "console")), re.MULTILINE)
    done = run("bash", "-euc", "\necho '\f'\n".join(command for command, _ in steps))
    assert done.returncode == 0, done.stdout
    for (command, shown), printed in zip(steps, done.stdout.split("\f"), strict=True):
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


def test_every_setting_is_documented():
    documented = set(re.findall(r"^\| `([A-Z_]+)` \|", (ROOT / "docs/operations.md").read_text(), re.MULTILINE))
    assert documented == {name.upper() for name in Settings.model_fields}
