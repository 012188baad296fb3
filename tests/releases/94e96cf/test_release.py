import json

import pytest

from paretoq_specs.webhooks import Hook
from tests import command_line
from tests.integration.frontiers_by_hand import record_of
from tests.releases import departures
from tests.stack import Stack
from tests.stored_formats import load_dump

from . import programs, store


def recorded(name):
    return json.loads((programs.FOLDER / f"{name}.json").read_text())


@pytest.fixture(scope="module")
def stack():
    with Stack(webhook_hosts="127.0.0.1", precompile=False) as stack:
        yield stack.start()


def test_commands(stack, tmp_path, dead_port, monkeypatch):
    monkeypatch.setenv("PARETOQ_URL", stack.url)
    found = programs.commands(command_line.run, tmp_path, f"http://127.0.0.1:{dead_port}")
    assert list(departures(found, recorded("commands"))) == []


def test_functions():
    assert list(departures(programs.functions(), recorded("functions"))) == []


def test_the_client_and_routes(stack):
    assert list(departures(programs.client_calls(stack.client), recorded("client"))) == []
    assert list(departures(programs.routes(stack.http), recorded("routes"))) == []


def test_every_owners_frontiers_open_whole():
    fixture = recorded("store")
    with Stack(**store.SETTINGS) as stack:
        load_dump(stack.start("redis").redis, fixture["keys"])
        assert list(departures(store.answers(stack.start("api").http), fixture["answers"])) == []
        [subscription] = record_of(stack.stores(), "same: é", "team a").webhooks
        assert subscription.hook == Hook(store.HOOK["url"], store.HOOK["secret"])
