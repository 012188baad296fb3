"""Nights of files, on the real service and with a receiver on loopback. The data is made up."""

import json
import shlex
import uuid
from collections import Counter

import pytest

from tests import command_line
from tests.nights import Suite
from tests.receiver import SECRET, Receiver
from tests.stack import ROOT
from tests.waiting import eventually

RIVALS = {"cheap": (0.1, 0.5), "large": (0.95, 9)}
STEADY = {"shipped": (0.8, 2), **RIVALS}
SHIPPED_EVENTS = "--event frontier.shipped_regressed --event frontier.shipped_missing"


class Nightly:
    """A frontier that reads one file, which each night replaces."""

    def __init__(self, service, receiver):
        self.service, self.receiver = service, receiver
        self.name = uuid.uuid4().hex
        self.file = service.settings["source_dir"] / f"{self.name}.csv"
        self.suite = Suite(cases=300, shared=0.5)

    def run(self, command, flags=""):
        return command_line.run("frontier", command, self.name, *shlex.split(flags), "--url", self.service.url)

    def watch(self, models, events=""):
        flags = f"--max solved --min cost --source {self.file.name} --candidate model --case case"
        assert self.run("create", flags).returncode == 0
        self.night(models)
        assert self.run("set", f"--shipped shipped --webhook {self.receiver.url}/ok {events}").returncode == 0

    def night(self, models):
        lines = ["model,case,solved,cost"]
        for each in self.suite.run(models):
            rows = zip(each["cases"]["ids"], *each["cases"]["results"].values(), strict=True)
            lines += [",".join(map(str, [each["id"], *row])) for row in rows]
        self.file.write_text("\n".join(lines))
        return self.service.client.result(self.service.client.wait(self.service.client.frontiers.recompute(self.name)))

    def messages(self):
        made = list(self.service.client.deliveries.all(frontier=self.name))
        eventually(lambda: len(self.receiver.taken) == len(made))
        assert self.receiver.faults == []
        return Counter(each["type"].removeprefix("frontier.") for each in self.receiver.taken.values())


@pytest.fixture
def nightly(service, monkeypatch):
    monkeypatch.setenv("PARETOQ_WEBHOOK_SECRET", SECRET)
    with Receiver() as receiver:
        yield Nightly(service, receiver)


def test_thirty_nights_of_noise_send_nothing(nightly):
    close = STEADY | {"close": (0.795, 1)}
    nightly.watch(close)
    generations = [nightly.night(close) for _ in range(30)]
    assert (nightly.messages(), generations[-1]["confidence"]) == ({}, 0.95)
    assert sum(len(each["changes"]) for each in generations) > 5


@pytest.mark.parametrize(
    ("nights", "trouble", "says"),
    [
        ([STEADY | {"shipped": (0, 2)}] * 3, "regressed", 'is worse than when it was shipped: "solved" 0.'),
        ([STEADY | {"shipped": (0.8, 6)}] * 3, "regressed", 'is worse than when it was shipped: "cost" '),
        ([STEADY | {"shipped": (0.8 - night / 100, 2)} for night in range(25)], "regressed", "is worse than"),
        ([RIVALS] * 3, "missing", "is missing: it is not among the candidates"),
    ],
    ids=["a score of 0", "three times the cost", "a point a night", "gone"],
)
def test_each_trouble_sends_one_message_and_is_shown_until_it_ends(service, nightly, nights, trouble, says):
    def gauge():
        start = f'paretoq_frontier_shipped_{trouble}{{frontier="{nightly.name}",owner="local"}} '
        return service.http.get("/metrics").text.partition(start)[2][:1]

    nightly.watch(STEADY, SHIPPED_EVENTS)
    for models in nights:
        nightly.night(models)
    assert (gauge(), says in " ".join(nightly.run("show").stdout.split())) == ("1", True)
    nightly.night(STEADY)
    assert (gauge(), says in nightly.run("show").stdout) == ("0", False)
    assert nightly.messages() == {f"shipped_{trouble}": 1}


def test_a_hook_for_shipped_beaten_alone_gets_only_that(nightly):
    nightly.watch(STEADY, "--event frontier.shipped_beaten")
    nightly.night(STEADY | {"shipped": (0, 2), "cheap": (0.5, 0.5)})
    nightly.night(RIVALS)
    assert nightly.messages() == {"shipped_beaten": 1}


def test_later_files_are_read_as_the_first_and_in_its_units(service, nightly):
    def add(text, flags=""):
        nightly.file.write_text(text)
        return nightly.run("add", f"{nightly.file} --recompute {flags}")

    nightly.run("create", "--min latency")
    add("run,name,split,latency (ms)\nr1,quick,test,200\nr2,cheat,train,1\n", "--id name --where 'split = test'")
    added = add("run,name,split,latency (s)\nr3,slow,test,3\nr4,cheat,train,0.001\n")
    assert "Read as the frontier remembers, with --id name --where 'split = test'" in added.stderr
    ranked = service.http.get(f"/v1/frontiers/{nightly.name}/standing").json()["candidates"]
    assert [(each["id"], each["values"]["latency"], each["rank"]) for each in ranked] == [
        ("quick", 200, 1),
        ("slow", 3000, 2),
    ]
    assert add("name,split,latency\nslow,test,\nquick,test,\n").returncode == 2
    assert "all values are stale" in nightly.run("recompute").stdout.splitlines()[0]


def test_a_source_keeps_its_unit_from_night_to_night_and_bare_numbers_get_one_only_when_told(nightly):
    def night(cell):
        nightly.file.write_text(f"id,latency\na,{cell}\n")
        return nightly.run("recompute", "--json")

    nightly.run("create", f"--min latency --source {nightly.file.name}")
    assert night("200").returncode == 0
    assert "--unit latency=UNIT" in " ".join(night("3 s").stderr.split())
    nightly.run("set", "--unit latency=ms")
    assert '"values":{"latency":3000}' in night("3 s").stdout


def test_a_source_whose_task_changes_is_refused_until_it_is_called_comparable(nightly):
    log = json.loads((ROOT / "tests/real_tools/inspect/small.json").read_text())
    file = nightly.file.with_suffix(".json")
    file.write_text(json.dumps(log))
    nightly.run("create", f"--min tokens --source {file.name}")
    assert nightly.run("recompute").returncode == 0

    log["eval"]["task"] = "easier"
    file.write_text(json.dumps(log))
    refusal = nightly.run("recompute")
    assert refusal.returncode == 1
    assert "easier" in refusal.stderr
    assert "and the frontier on" in " ".join(refusal.stderr.split())

    nightly.run("set", "--assume comparable")
    assert nightly.run("recompute").returncode == 0


def test_a_confidence_on_a_table_with_no_candidate_column_is_refused_at_once(nightly):
    refusal = nightly.run("create", "--max solved --confidence 0.95 --source results.csv")
    assert (refusal.returncode, "--candidate" in refusal.stderr, nightly.run("show").returncode) == (2, True, 2)


def test_a_410_disables_the_hook_until_it_is_tested(service, nightly):
    def add(id, cost):
        frontiers.add(nightly.name, [{"id": id, "values": {"cost": cost}}])
        service.client.wait(frontiers.recompute(nightly.name))
        return eventually(lambda: all(each.status != "pending" for each in deliveries()) and deliveries())

    def deliveries():
        return list(service.client.deliveries.all(frontier=nightly.name))

    frontiers = service.client.frontiers
    nightly.run("create", f"--min cost --webhook {nightly.receiver.url}/410")
    add("a", 2)
    assert [(each.status, each.attempts) for each in add("b", 1)] == [("failed", 0), ("failed", 1)]
    assert "is disabled" in nightly.run("show").stdout
    frontiers.update(nightly.name, webhooks=frontiers.get(nightly.name).webhooks)
    service.client.deliveries.resend(deliveries()[1])
    eventually(lambda: deliveries()[1].status == "delivered")
    assert "disabled" not in frontiers.get(nightly.name).webhooks[0]
    deleted = command_line.run("webhook", "delete", "--frontier", nightly.name, "--url", service.url)
    assert (deleted.stdout, deliveries()) == ("Deliveries deleted: 2.\n", [])
