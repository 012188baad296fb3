"""The command line: exit statuses, what is printed for programs, and the files written."""

import json
import shlex
import shutil
from contextlib import suppress
from pathlib import Path
from string import Template

from tests import command_line
from tests.releases import steady

FOLDER = Path(__file__).parent
WAYS = ["awkward.txt --format csv --encoding cp1251 --decimal comma --strict", "book.xlsx --sheet second"]


# By the start of a line: the changelog's upgrade step, which is taken before it.
UPGRADE_STEPS = {"frontier add kept --column": "frontier set kept --unset reading"}


def lines():
    for line in (FOLDER / "commands.txt").read_text().splitlines():
        if line.endswith("each way"):
            yield from (line.replace("each way", way) for way in WAYS)
        elif line and not line.startswith("#"):
            yield line


def answers(stack, folder, nowhere):
    shutil.copytree(FOLDER / "files", folder, dirs_exist_ok=True)
    shutil.copy(folder / "small.csv", stack.settings["source_dir"])
    names, found = {"URL": stack.url, "REDIS": stack.settings["redis_url"], "NOWHERE": nowhere}, {}
    for line in lines():
        words, before = shlex.split(Template(line).substitute(names)), set(folder.iterdir())
        name = words.pop(0)[:-1] if words[0].endswith("=") else None
        for start, step in UPGRADE_STEPS.items():
            if line.startswith(start):
                command_line.run(*step.split())
        done = command_line.run(*words, cwd=folder)
        answer = found[line] = {"status": done.returncode}
        if name:
            names[name] = answer["printed"] = done.stdout.strip()
        with suppress(ValueError):
            answer["json"] = [json.loads(each) for each in done.stdout.splitlines()]
        for path in set(folder.iterdir()) - before:
            answer[path.name] = _content(path)
    del found["doctor --url $URL --redis-url $REDIS --data-dir . --json"]["status"]  # it depends on the Redis at hand
    return steady(found)


def _content(path):
    if path.suffix == ".json":
        return json.loads(path.read_text())
    if path.suffix == ".jsonl":
        return [json.loads(line) for line in path.read_text().splitlines()]
    return path.read_text().splitlines() if path.suffix == ".csv" else "written"
