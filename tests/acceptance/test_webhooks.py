import json

import pytest

from paretoq import InvalidInput, NotFound
from paretoq._service.blocking import iterated
from paretoq_specs.webhooks import checked_hook
from tests import workloads
from tests.announcing import CRITERIA, Announcing
from tests.receiver import SECRET, Receiver
from tests.stack import Stack
from tests.waiting import eventually
from tests.workloads import tiny

pytestmark = pytest.mark.real_redis


@pytest.fixture(scope="module")
def stack():
    settings = {"webhook_hosts": "127.0.0.1", "webhook_timeout_s": 1, "lease_s": 2, "log_level": "debug"}
    with Stack(precompile=False, **settings) as stack:
        yield stack.start()


@pytest.fixture
def receiver():
    with Receiver() as receiver:
        yield receiver
        assert receiver.faults == []


def ended(stack, **which):
    return eventually(lambda: [each for each in stack.client.deliveries.all(**which) if each.status != "pending"])[0]


def test_every_event_arrives_and_none_is_invented_whatever_is_killed(stack, receiver):
    work = Announcing(stack.client, receiver)
    for victims in (("short", "scheduler"), ("redis",), ("long",)):
        work.send()
        stack.kill(*victims)
        stack.start(*victims)
    assert work.audit() == 27


def test_what_a_job_and_a_batch_tell(stack, receiver):
    client = stack.client
    job = client.submit(**tiny(), webhook=receiver.hook())
    entries = [tiny(), workloads.unsplittable(time_limit_s=0.1, custom_id="<!channel> `x`\n", webhook=receiver.hook())]
    batch = client.submit_batch(entries, webhook=receiver.hook())
    eventually(lambda: len(receiver.taken) == 3)
    first = receiver.taken[ended(stack, job=job.id).id]
    assert first == {
        "type": "job.finished",
        "timestamp": stack.http.get(f"/v1/jobs/{job.id}").json()["finished_at"],
        "text": f"Job `{job.id}` (knapsack-01-solve) succeeded",
        "data": {"id": job.id, "tool": job.tool, "version": "1.0.0", "status": "succeeded"}
        | dict.fromkeys(("error", "batch_id", "custom_id")),
    }
    assert ended(stack, job=f"{batch.id}-1").text.startswith(
        "Job `\u2039!channel\u203a 'x'\\n` (candidates-choose) failed with timed_out"
    )
    [whole] = receiver.events("batch.finished")
    assert (whole["data"]["counts"], whole["text"][-21:]) == (client.batch(batch).counts, "1 succeeded, 1 failed")


def test_a_delivery_shows_its_error_and_can_be_sent_again(stack, receiver, dead_port):
    deliveries = stack.client.deliveries
    gone, dead = deliveries.test(**receiver.hook("410")), deliveries.test(f"http://127.0.0.1:{dead_port}/")
    assert "410" in eventually(lambda: (now := deliveries.get(gone)).status == "failed" and now).error
    refused = eventually(lambda: (now := deliveries.get(dead)).error and now)
    assert (refused.status, refused.error) == ("pending", "the receiver cannot be reached: Connection refused")
    assert (
        f"{gone.id}   webhook.test   failed" in stack.run("webhook", "list", "--status", "failed", "--limit", 5).stdout
    )
    assert stack.run("webhook", "resend", gone.id).stdout.endswith("delivered\n")
    assert (list(receiver.taken), deliveries.get(gone).attempts) == ([gone.id], 2)
    for step in (stack.ledger().deliveries.get, stack.ledger().deliveries.resend):
        with pytest.raises(NotFound):
            step("another", gone.id)
    failing = stack.run("webhook", "test", f"{receiver.url}/302", webhook_secret=SECRET)
    assert (failing.returncode, "no redirect is followed" in failing.stdout) == (1, True)
    pages = iterated(
        stack.client._coroutines._http.pages("/v1/deliveries", "deliveries", {"limit": 2, "status": "delivered"})
    )
    assert [each["id"] for each in pages] == [each.id for each in deliveries.all() if each.status == "delivered"]


def test_secrets_and_paths_appear_nowhere_and_survive_a_change_of_settings(stack, receiver):
    frontiers, chat = stack.client.frontiers, f"{receiver.url}/404/chat/T0PATH?token=T0QUERY"
    made = stack.run(
        "frontier", "create", "quiet", "--min", "cost", "--webhook", chat, "--event", "frontier.changed", "--json"
    )
    shown = json.loads(made.stdout)["webhooks"]
    frontiers.put("quiet", CRITERIA, webhooks=[*shown, receiver.hook("ok/T0PATH") | {"events": ["frontier.failed"]}])
    frontiers.add("quiet", [{"id": "a", "values": {"cost": 1}}])
    assert len(frontiers.ship("quiet", "a")["webhooks"]) == 2
    stack.client.wait(frontiers.recompute("quiet"))
    assert eventually(lambda: receiver.events("frontier.changed"))[0]["text"].endswith("`a` is new on the front")
    seen = [made.stdout, stack.run("webhook", "test", "--frontier", "quiet").stdout, frontiers.export("quiet").decode()]
    restored = frontiers.restore("loud", seen[-1].encode()).model_dump()
    assert ("webhooks" in restored, restored["webhooks_dropped"]) == (False, True)
    seen += [stack.http.get(f"/v1/{path}").text for path in ("frontiers", "frontiers/quiet", "deliveries", "jobs")]
    for bad in (chat, [chat], {"url": chat, "secret": f"{SECRET}!"}, {"url": [chat]}, {"url": chat, "secrets": SECRET}):
        for response in (
            stack.http.post("/v1/jobs", json=tiny(webhook=bad)),
            stack.http.post("/v1/batches", json={"jobs": [tiny()], "webhook": bad}),
            stack.http.put("/v1/frontiers/quiet", json={"criteria": CRITERIA, "webhooks": [bad]}),
            stack.http.put("/v1/frontiers/quiet", json={"criteria": CRITERIA, "webhooks": bad}),
        ):
            assert response.status_code == 422
            seen.append(response.text)
    text = "".join([*seen, *map(stack.log, ("api", "short", "long", "scheduler"))])
    assert ("answered 404" in text, "T0PATH" in text or "T0QUERY" in text, SECRET[6:20] in text) == (True, False, False)


@pytest.mark.parametrize(
    "url",
    ["http://localhost/", "http://127.0.0.2/", "http://127.0.0.1@unlisted.example/", "http://chat.example.unlisted.example",
     "http://unlisted.example\\@127.0.0.1/", "http://unlisted.example#@127.0.0.1", "file:///etc/hosts", "http://[::1]/"],
)  # fmt: skip
def test_only_listed_hosts_are_taken(url):
    with pytest.raises(InvalidInput, match=r"/webhook/url: .*PARETOQ_WEBHOOK_HOSTS"):
        checked_hook({"url": url}, "chat.example, 127.0.0.1", "/webhook")


def test_by_default_no_host_is(receiver):
    with Stack(precompile=False) as stack:
        refusal = stack.start("redis", "api").http.post("/v1/jobs", json=tiny(webhook=receiver.hook()))
    assert (refusal.status_code, "PARETOQ_WEBHOOK_HOSTS" in refusal.json()["detail"]) == (422, True)
