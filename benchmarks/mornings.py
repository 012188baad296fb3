"""How often a shipped candidate is said to be beaten, by noise and by a real drop; and webhooks under random kills."""

import random
import sys
import time

from benchmarks.measuring import header, row
from tests.announcing import Announcing
from tests.integration.by_hand import stored_bytes
from tests.nights import Nights
from tests.receiver import Receiver
from tests.stack import Stack

NIGHTS, BEATEN = 200, "frontier.shipped_beaten"
OTHERS = {f"other {at}": (0.3 + 0.08 * at, 0.1 * 2**at) for at in range(8)}
# In each, the shipped candidate is truly on the front.
STILL = {
    "a twin": {"shipped": (0.8, 2), "rival": (0.8, 2)},
    "a cheaper rival, half a point behind": {"shipped": (0.8, 2), "rival": (0.795, 1)},
    "five cheaper rivals, half a point behind": {"shipped": (0.8, 2)} | {f"rival {at}": (0.795, 1) for at in range(5)},
}
DROPS = {
    "a cheaper rival, half a point behind": STILL["a cheaper rival, half a point behind"],
    "the same, among eight others": STILL["a cheaper rival, half a point behind"] | OTHERS,
    "a cheaper rival, three points behind": {"shipped": (0.8, 2), "rival": (0.77, 1)},
}


def nights():
    with Stack() as stack:
        stores = stack.start("redis").stores()
        header(
            f"{NIGHTS} nights with no true change, beside",
            "beaten, without a confidence",
            "beaten, at 95%",
            "`changed` sent, at 95%",
        )
        for name, models in STILL.items():
            found = []
            for settings in ({}, {"confidence": 0.95}):
                run = Nights(stores, f"{name} {len(found)}", **settings)
                found.append([run.night(models) for _ in range(NIGHTS)])
            beaten = [sum(generation["shipped"]["status"] == "beaten" for generation, _ in each) for each in found]
            changed = sum("frontier.changed" in told for _, told in found[1][1:])
            row(name, *(f"{count / NIGHTS:.1%}" for count in (*beaten, changed)))
        header("a drop from 80% to 70%, beside", "told on its first night", "... if half the cases are as hard for all")
        for name, models in DROPS.items():
            shares = []
            for shared in (0, 0.5):
                runs = (Nights(stores, f"{name} {shared} {n}.", n, shared, confidence=0.95) for n in range(NIGHTS))
                shares.append(sum(BEATEN in run.night(models | {"shipped": (0.7, 2)})[1] for run in runs) / NIGHTS)
            row(name, *(f"{share:.1%}" for share in shares))
        before, run = stored_bytes(stores.ledger), Nights(stores, "size", confidence=0.95)
        run.night(DROPS["the same, among eight others"])
        print(f"\nTen candidates with 500 cases and a generation take {stored_bytes(stores.ledger) - before:,} bytes.")


def kills(count=30):
    chance = random.Random(0)
    with Stack(webhook_hosts="127.0.0.1", precompile=False) as stack, Receiver() as receiver:
        work, victims = Announcing(stack.start().client, receiver), []
        for _ in range(count):
            work.send()
            time.sleep(chance.uniform(0, 0.5))
            victims.append(chance.choice(["short", "long", "scheduler", "redis"]))
            stack.kill(victims[-1])
            stack.start(victims[-1])
        events = work.audit(600)
        print(f"\nUnder {count} kills ({', '.join(f'{victims.count(each)} {each}' for each in sorted(set(victims)))}),")
        print(f"all {events} events arrived, in {receiver.attempts.total()} attempts, and none was invented.")


if __name__ == "__main__":
    for part in (nights, kills):
        if part.__name__ in sys.argv or not sys.argv[1:]:
            part()
