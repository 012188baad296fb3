"""Deliveries, one step at a time. Nothing is sent."""

from collections import Counter

from paretoq_specs.webhooks import Hook
from tests.integration.by_hand import OWNER, new_job, stored_bytes, work
from tests.integration.test_retention import clear

SLOW, QUICK = Hook("http://127.0.0.1/slow"), Hook("http://127.0.0.1/quick")


def test_a_receiver_that_hangs_holds_only_its_own_share(ledger):
    for hook in [SLOW] * 9 + [Hook(f"{SLOW.url}/{at}") for at in range(70)]:
        ledger.deliveries.test("busy", [hook])
    held = ledger.deliveries.claim(60, {})
    assert (len(held), [each.hook for each in held].count(SLOW)) == (64, 4)
    busy = Counter(name for each in held for name in each.counts_for)
    ledger.deliveries.test(OWNER, [QUICK])
    assert [each.hook for each in ledger.deliveries.claim(60, busy)] == [QUICK]
    ledger.deliveries.test("busy", [QUICK])
    others = ledger.deliveries.claim(60, {held[0].counts_for[0]: 4, f"busy:{SLOW.id}": 4})
    assert (QUICK in [each.hook for each in others], SLOW in [each.hook for each in others]) == (True, False)


def test_a_lost_attempt_is_repeated_and_failures_end_after_a_day(ledger):
    ledger.jobs.submit(OWNER, new_job(webhook=QUICK))
    assert ledger.deliveries.claim(0, {}) == []
    work(ledger, "short")
    [lost], [second] = ledger.deliveries.claim(0, {}), ledger.deliveries.claim(60, {})
    assert (second.id, second.body, second.failures) == (lost.id, lost.body, 1)
    ledger.deliveries.finish(lost, "late", None)
    ledger.deliveries.finish(second, "down", 0)
    ledger.store.call("HINCRBY", f"delivery:{lost.id}", "since", -24 * 3600 * 1000)
    ledger.deliveries.finish(ledger.deliveries.claim(60, {})[0], "still down", 0)
    failed = ledger.deliveries.get(OWNER, lost.id)
    assert (failed["status"], failed["attempts"], failed["error"], failed["next_attempt_at"]) == (
        "failed",
        3,
        "still down",
        None,
    )
    ledger.deliveries.resend(OWNER, lost.id)
    clear(ledger)
    [again] = ledger.deliveries.claim(60, {})
    ledger.deliveries.finish(again, "", 0)
    assert (again.failures, ledger.deliveries.get(OWNER, lost.id)["status"]) == (0, "delivered")
    assert (clear(ledger), stored_bytes(ledger)) == (set(), 0)
