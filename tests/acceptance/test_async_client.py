"""`AsyncClient` against a real service. The other tests run the same coroutines through `Client`."""

import asyncio

import numpy as np
import psutil
import pytest

import paretoq
from tests.workloads import TINY_ANSWER, best_value, endless, job, knapsack, minimised, tiny

pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
async def client(service):
    async with paretoq.AsyncClient(service.url) as client:
        yield client


def open_connections():
    return {each.laddr for each in psutil.Process().net_connections("tcp") if each.raddr}


def public(thing):
    return [name for name in dir(thing) if not name.startswith("_")]


async def test_both_clients_have_the_same_methods(client, service):
    assert public(client) == public(service.client)
    assert public(client.frontiers) == public(service.client.frontiers)
    assert public(client.deliveries) == public(service.client.deliveries)


async def test_many_jobs_awaited_at_once_each_get_their_own_answer(client):
    async def by_polling(input):
        return await client.result(await client.wait(await client.submit("knapsack-01-solve", "1.0.0", input)))

    inputs = [knapsack(seed)["input"] for seed in range(1000)]
    executed = [client.execute("knapsack-01-solve", "1.0.0", input) for input in inputs[:500]]
    outputs = await asyncio.gather(*executed, *map(by_polling, inputs[500:]))
    assert [output["optimum_value"] for output in outputs] == list(map(best_value, inputs))


async def test_waits_for_a_slow_job_hold_up_no_other_and_leave_no_connection_when_cancelled(client, service):
    slow = service.client.submit(**endless())
    before = open_connections()
    waits = [asyncio.create_task(client.wait(slow)) for _ in range(100)]
    async with paretoq.AsyncClient(service.url) as other:
        await other.execute(**tiny())
    assert open_connections() - before
    for each in waits:
        each.cancel()
    await asyncio.gather(*waits, return_exceptions=True)
    await asyncio.sleep(0)
    assert open_connections() <= before

    waits = [asyncio.create_task(client.wait(slow)) for _ in range(100)]
    assert await asyncio.wait_for(client.execute(**tiny()), 20) == TINY_ANSWER
    with pytest.raises(TimeoutError, match="is still"):
        await client.wait(slow, 0.1)
    await client.cancel(slow)
    assert {each.status for each in await asyncio.gather(*waits)} == {"cancelled"}


async def test_uploads_streams_listings_and_errors(client):
    rows = np.arange(30_000.0).reshape(-1, 2)
    large = job("pareto-front-find", {"criteria": minimised(2), "rows": rows, "witnesses": False}, "2.0.0")
    batch = await client.wait_batch(await client.submit_batch([tiny(), large, tiny()]))
    results = [line.result async for line in client.batch_results(batch)]
    assert (results[0], results[1]["nondominated_indices"], results[2]) == (TINY_ANSWER, [0], TINY_ANSWER)
    assert len([each async for each in client.jobs(limit=2)]) == 2
    await client.frontiers.put("awaited", [{"name": "cost", "direction": "minimize"}])
    await client.frontiers.add("awaited", [{"name": "a", "cost": 1}])
    await client.wait(await client.frontiers.recompute("awaited"))
    assert [each.rank async for each in client.frontiers.history("awaited", "a")] == [1]
    with pytest.raises(paretoq.NotFound):
        await client.frontiers.get("absent")


async def test_the_blocking_client_works_inside_an_event_loop(service):
    assert service.client.execute(**tiny()) == TINY_ANSWER
    assert next(service.client.jobs()).id
