"""Writes the recorded answers, and a store with work of each kind waiting. Files that exist are never rewritten."""

import json
import socket
import tempfile
from pathlib import Path

from tests.releases.facf773 import commands, python, routes, settings
from tests.stack import Stack
from tests.stored_formats import make_dump


def write(path, value):
    with path.open("x") as file:
        file.write(
            "{\n" + ",\n".join(f"{json.dumps(name)}: {json.dumps(each)}" for name, each in value.items()) + "\n}\n"
        )


with tempfile.TemporaryDirectory() as source, tempfile.TemporaryDirectory() as folder, socket.socket() as held:
    held.bind(("127.0.0.1", 0))
    nowhere = f"http://127.0.0.1:{held.getsockname()[1]}"
    with Stack(source_dir=source) as stack:
        stack.start()
        write(commands.FOLDER / "commands.json", commands.answers(stack, Path(folder), nowhere))
        write(commands.FOLDER / "python.json", python.answers(stack.url, nowhere))
        write(commands.FOLDER / "routes.json", routes.answers(stack.http))
    write(commands.FOLDER / "settings.json", settings.answers(Path(folder)))

with Stack() as stack:
    client = stack.start("redis", "api").client
    client.frontiers.put("a b:é", python.CRITERIA)
    client.frontiers.add("a b:é", [{"id": "only", "values": {"score": 1, "cost": "1/3"}}])
    entries = [{"tool": tool, "version": version, "input": input} for tool, version, input in python.INPUTS]
    waiting = {"recomputation": client.frontiers.recompute("a b:é").id, "batch": client.submit_batch(entries).id}
    write(commands.FOLDER / "waiting.json", {"keys": make_dump(stack.redis), **waiting})
