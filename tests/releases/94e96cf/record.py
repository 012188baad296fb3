"""Writes the recorded answers and the store. Files that exist are never rewritten."""

import json
import socket
import tempfile
from pathlib import Path

from tests.stack import Stack
from tests.stored_formats import make_dump

from . import programs, store


def write(name, value):
    entries = ",\n".join(f"{json.dumps(key)}: {json.dumps(each)}" for key, each in value.items())
    with (programs.FOLDER / f"{name}.json").open("x") as file:
        file.write("{\n" + entries + "\n}\n")


with tempfile.TemporaryDirectory() as folder, socket.socket() as held, Stack(webhook_hosts="127.0.0.1") as stack:
    held.bind(("127.0.0.1", 0))
    stack.start()
    write("commands", programs.commands(stack.run, Path(folder), f"http://127.0.0.1:{held.getsockname()[1]}"))
    write("functions", programs.functions())
    write("client", programs.client_calls(stack.client))
    write("routes", programs.routes(stack.http))

with tempfile.TemporaryDirectory() as folder, Stack(source_dir=Path(folder), **store.SETTINGS) as stack:
    store.fill(stack.start())
    write("store", {"keys": make_dump(stack.redis), "answers": store.answers(stack.http)})
