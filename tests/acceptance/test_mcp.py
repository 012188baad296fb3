"""`paretoq mcp` as a real process, through the SDK's own client. All data here is made up."""

import asyncio
import os
import shutil
import sys
from contextlib import asynccontextmanager, suppress

import psutil
import pytest
from mcp import Client, StdioServerParameters

import paretoq
from paretoq_cli import agents
from paretoq_cli.agents.replies import MOST_BYTES, MOST_CHARACTERS
from paretoq_specs import jsontext
from tests import command_line
from tests.stack import ROOT, environment
from tests.workloads import TINY, TINY_ANSWER, sphere

pytestmark = pytest.mark.anyio

CRITERIA = {"maximize": "score", "minimize": ["cost"]}
ROWS = [{"name": "a", "score": 0.9, "cost": 4}, {"name": "b", "score": 0.8, "cost": 5}]
BY_CASE = {"data": "cases.csv", "candidate": "model", "case": "case", "maximize": "solved", "minimize": "cost_cents"}
QUESTIONS = ["front", "choose", "check", "knapsack", "hypervolume", "plan", "combine"]


@pytest.fixture(scope="module")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mcp") / "root"
    shutil.copytree(ROOT / "examples", folder)
    outside = folder.with_name("root-next-door")
    outside.mkdir()
    (outside / "private.csv").write_text("name,score,cost\nconfidential,1,1\n")
    (folder / "link.csv").symlink_to(outside / "private.csv")
    (folder / "door").symlink_to(outside)
    (folder / "runs").mkdir()
    (folder / "runs/one.csv").symlink_to(outside / "private.csv")
    (folder / "own-link.csv").symlink_to(folder / "prompts.csv")
    os.mkfifo(folder / "pipe.csv")
    return folder


@asynccontextmanager
async def connected(*flags, cwd, **settings):
    arguments = ["-m", "paretoq", "mcp", *map(str, flags)]
    server = StdioServerParameters(command=sys.executable, args=arguments, cwd=cwd, env=environment(**settings))
    async with Client(server) as client:
        yield client


@pytest.fixture(scope="module")
async def agent(root):
    async with connected(cwd=root) as client:
        yield client


async def answer(agent, tool, /, **arguments):
    reply = await agent.call_tool(tool, arguments)
    assert not reply.is_error, reply.content[0].text
    return reply.structured_content


async def refusal(agent, tool, /, **arguments):
    reply = await agent.call_tool(tool, arguments)
    assert reply.is_error
    return reply.content[0].text


async def test_the_tools_are_the_functions_with_their_own_arguments(agent):
    tools = {tool.name: tool for tool in (await agent.list_tools()).tools}
    assert list(tools) == QUESTIONS
    knapsack = tools["knapsack"].input_schema
    assert knapsack["required"] == ["data", "weight", "value", "capacity"]
    assert knapsack["properties"]["curve"].items() > {"type": "boolean", "default": False}.items()
    assert "'passed = 0'" in tools["combine"].input_schema["properties"]["escalate_if"]["description"]
    assert "client" not in knapsack["properties"]
    assert tools["choose"].input_schema["properties"]["method"]["enum"][0] == "knee"
    assert tools["front"].description.startswith("Find the rows that no other row beats.")


async def test_the_front_of_a_file_and_of_rows(agent):
    expected = paretoq.front(ROOT / "examples/prompts.csv", maximize="accuracy", minimize="cost_usd")
    for path in ("prompts.csv", "own-link.csv"):
        found = await answer(agent, "front", data=path, maximize="accuracy", minimize="cost_usd")
        assert (found["ids"], found["front"]) == (expected.ids, expected.to_dict()["front"])
    reply = await agent.call_tool("front", {"data": ROWS, **CRITERIA, "epsilon": None})
    assert reply.structured_content["ids"] == ["a"]
    assert reply.content[0].text.startswith("1 of 2 rows on the front")


async def test_every_question_answers_and_none_writes_a_file(agent, root):
    before = set(root.iterdir())
    assert (await answer(agent, "choose", **BY_CASE, at_least={"solved": 0.8}))["ids"] == ["large"]
    assert (await answer(agent, "check", **BY_CASE, baseline="large", challenger="small"))["verdict"] == "worse"
    assert (await answer(agent, "check", data=ROWS[1:], challenger_data=ROWS[:1], **CRITERIA))["verdict"] == "no_worse"
    assert (await answer(agent, "knapsack", data=ROWS, weight="cost", value="score", capacity=5))["ids"] == ["a"]
    volume = await answer(agent, "hypervolume", data=[[1, 2], [2, 1]], reference=[3, 3])
    assert volume["hypervolume"] == 3
    first_round = await answer(agent, "plan", data=None, cases=["q"], candidates=["a"], maximize="score")
    assert first_round["next"] == [{"candidate": "a", "case": "q"}]
    assert (await answer(agent, "combine", **BY_CASE, at_most={"cost_cents": 3}))["policy"]["kind"] == "mixture"
    assert set(root.iterdir()) == before


async def test_a_refusal_says_how_to_ask_again(agent):
    assert '"score"' in await refusal(agent, "front", data=ROWS, maximize="scor")
    assert "maximize" in await refusal(agent, "front", data=ROWS, maximise="score")
    assert "/capacity" in await refusal(agent, "knapsack", data=ROWS, weight="cost", value="score", capacity=[1])
    doubtful = [{"name": "a", "score": "1,234"}, {"name": "b", "score": "900"}]
    assert "decimal='comma'" in await refusal(agent, "front", data=doubtful, maximize="score")
    assert (await answer(agent, "front", data=doubtful, maximize="score", decimal="comma"))["ids"] == ["b"]


@pytest.mark.parametrize(
    "path",
    ["../root-next-door/private.csv", "OUTSIDE/private.csv", "OUTSIDE/absent.csv", "OUTSIDE", "link.csv",
     "door/private.csv", "door/../root-next-door/private.csv", "d*r/*.csv", "../*/*.csv", "runs"],
)  # fmt: skip
async def test_nothing_outside_the_root_is_read(agent, root, path):
    path = path.replace("OUTSIDE", f"{root}-next-door")
    for tool, arguments in [
        ("front", {"data": path, **CRITERIA}),
        ("front", {"data": ["prompts.csv", path], **CRITERIA}),
        ("front", {"data": ROWS, "join": path, "on": "name", **CRITERIA}),
        ("check", {"data": ROWS, "challenger_data": path, **CRITERIA}),
        ("plan", {"data": None, "cases": path, "candidates": ["a"], **CRITERIA}),
        ("combine", {"data": "cases.csv", "apply": path}),
    ]:
        message = await refusal(agent, tool, **arguments)
        is_no_one_file = path in ("runs", "d*r/*.csv") and tool in ("plan", "combine")
        assert ("cannot read" if is_no_one_file else "outside the folders that may be read") in message
        assert "confidential" not in message


async def test_neither_standard_input_nor_a_pipe_is_read(agent):
    assert "is not a file" in await refusal(agent, "front", data="-", **CRITERIA)
    assert "is not a regular file" in await refusal(agent, "front", data="pipe.csv", **CRITERIA)


async def test_a_long_answer_is_cut_and_says_so(agent):
    reply = await agent.call_tool("front", {"data": sphere(3000, 2).tolist()})
    content = reply.structured_content
    assert len(jsontext.dumps(content)) < MOST_BYTES + 1000
    assert content["cut"]["whole_lengths"]["/front"] == 3000
    assert len(content["front"]) == content["cut"]["most_items"] < 3000
    assert len(reply.content[0].text) < MOST_CHARACTERS + 1000
    assert "/front has 3,000" in reply.content[0].text


def answering_processes():
    with suppress(psutil.Error):
        return {
            each for each in psutil.Process().children(recursive=True) if "--multiprocessing-fork" in each.cmdline()
        }
    return answering_processes()


async def test_progress_is_told_and_cancelling_ends_the_work(agent):
    is_solving = asyncio.Event()

    async def watch(progress, total, message):
        if message.startswith("Solving"):
            is_solving.set()

    endless = {"data": sphere(150, 20).tolist(), "reference": 1.1}
    call = asyncio.create_task(agent.call_tool("hypervolume", endless, progress_callback=watch))
    await asyncio.wait_for(is_solving.wait(), 60)
    [worker] = answering_processes()
    call.cancel()
    async with asyncio.timeout(60):
        while worker.is_running():
            await asyncio.sleep(0.02)
    assert (await answer(agent, "front", data=ROWS, **CRITERIA))["ids"] == ["a"]


async def test_with_a_service_it_runs_jobs_and_reads_frontiers(service, root):
    hook = {"url": "http://127.0.0.1:9/secret-path", "events": ["frontier.failed"]}
    service.client.frontiers.put("for-agents", [{"name": "cost", "direction": "minimize"}], webhooks=[hook])
    service.client.frontiers.add("for-agents", ROWS)
    service.client.wait(service.client.frontiers.recompute("for-agents"))
    async with connected("--root", root, cwd=root.parent, url=service.url, time_limit_s=2) as agent:
        assert "input_schema" in await answer(agent, "list_job_tools", tool="knapsack-01-solve")
        job = await answer(agent, "submit_job", tool="knapsack-01-solve", version="1.0.0", input=TINY)
        assert (await answer(agent, "get_job", id=job["id"], wait_s=50))["result"] == TINY_ANSWER
        assert (await answer(agent, "cancel_job", id=job["id"]))["status"] == "succeeded"
        assert "capacity" in await refusal(agent, "submit_job", tool="knapsack-01-solve", input={"items": []})
        assert "for-agents" in [each["name"] for each in (await answer(agent, "list_frontiers"))["frontiers"]]
        frontier = await answer(agent, "get_frontier", name="for-agents")
        assert [each["id"] for each in frontier["generation"]["solutions"]] == ["a"]
        assert "secret-path" not in str(frontier)
        assert "time limit" in await refusal(agent, "hypervolume", data=sphere(150, 20).tolist(), reference=1.1)
        assert (await answer(agent, "front", data="prompts.csv", maximize="accuracy"))["ids"]


def test_without_the_extra_it_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr(agents, "find_spec", lambda name: None)
    done = command_line.run("mcp")
    assert (done.returncode, "pip install 'paretoq[mcp]'" in done.stderr) == (2, True)


def test_the_whole_file_system_is_never_the_root_by_default():
    assert "--root" in command_line.run("mcp", cwd="/").stderr
