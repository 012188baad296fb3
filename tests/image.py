"""The Dockerfile's steps, run on its build context in a fresh virtual environment, with no container engine.

`python -m tests.image FOLDER` builds it ahead of the tests, which take that folder from TEST_IMAGE.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
STEPS = re.findall(r"^([A-Z]+) (.*)$", (ROOT / "Dockerfile").read_text(), re.MULTILINE)


def copy_build_context(target):
    """.dockerignore leaves everything out, lets some names back in, and then leaves some out at any depth."""
    first, *rules = (ROOT / ".dockerignore").read_text().split()
    kept = [rule.removeprefix("!") for rule in rules if rule.startswith("!")]
    dropped = [rule.removeprefix("**/") for rule in rules if rule.startswith("**/")]
    assert (first, len(kept) + len(dropped)) == ("*", len(rules))
    target.mkdir()
    for name in kept:
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, target / name, ignore=shutil.ignore_patterns(*dropped))
        else:
            shutil.copy(ROOT / name, target)


def inside(folder):
    """The start of a command that sees only the image. To pip, that 0 means not to compile, which is quicker."""
    path = f"PATH={folder}/python/bin:/usr/bin:/bin"
    return ["env", "-u", "PYTHONPATH", "-C", str(folder / "home"), path, "PIP_NO_COMPILE=0", "PIP_QUIET=1"]


def entry_point(folder):
    return [*inside(folder), *json.loads(dict(STEPS)["ENTRYPOINT"])]


def build(folder):
    shutil.rmtree(folder, ignore_errors=True)
    subprocess.run([sys.executable, "-m", "venv", folder / "python"], check=True)
    (folder / "home").mkdir()
    for step, rest in STEPS:
        if step == "COPY":
            assert rest == ". /src"
            copy_build_context(folder / "src")
        elif step == "RUN" and not rest.startswith("useradd"):
            subprocess.run([*inside(folder), "sh", "-c", rest.replace("/src", f"{folder}/src")], check=True)


def built(spare_folder):
    """The folder of an image: the one that was built ahead, or else this one."""
    if "TEST_IMAGE" in os.environ:
        return Path(os.environ["TEST_IMAGE"])
    build(spare_folder)
    return spare_folder


if __name__ == "__main__" and sys.platform == "linux":
    build(Path(sys.argv[1]).absolute())
