"""The examples in the docs run, and what the docs list matches the code."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from paretoq_specs.settings import Settings
from tests.stack import ROOT, environment

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    ("page", "language"),
    [(page, language) for page in PAGES for language in ("python", "sh") if blocks(page, language)],
    ids=lambda value: getattr(value, "name", value),
)
def test_a_pages_examples_run_in_order(service, tmp_path, page, language):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copy(ROOT / "examples/prompts.csv", service.settings["source_dir"])
    env = environment(url=service.url) | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    runner = [sys.executable, "-c"] if language == "python" else ["bash", "-euc"]
    run = subprocess.run(
        [*runner, "\n".join(blocks(page, language))], cwd=tmp_path, env=env, stdin=subprocess.DEVNULL,
        capture_output=True, text=True, timeout=300,
    )  # fmt: skip
    assert run.returncode == 0, run.stderr


def test_the_readme_shows_what_its_command_prints(service):
    command, *shown = blocks(PAGES[0], "console")[0].removesuffix("...\n").splitlines()
    printed = service.run(*shlex.split(command)[2:]).stdout.splitlines()
    assert [line.rstrip() for line in printed[: len(shown)]] == shown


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
