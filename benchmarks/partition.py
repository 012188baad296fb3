"""Two APIs and two workers, each in a network namespace of its own, finish a batch while one worker is cut off.

Needs root and iproute2. Redis and this script run in a further namespace, so the machine's own network is untouched.
"""

import os
import subprocess
import sys
import time
from contextlib import ExitStack

from paretoq import Client
from tests.load import audit, finished_total, mixed
from tests.stack import PARETOQ, Stack
from tests.waiting import eventually

HOSTS = {"api1": "10.77.0.11", "api2": "10.77.0.12", "worker1": "10.77.0.21", "worker2": "10.77.0.22"}
HUB, KEY = "10.77.0.1", "made-up-key"


def ip(command):
    subprocess.run(["ip", *command.split()], check=True)


def build_network(prefix, cleanup):
    for name in ("hub", *HOSTS):
        ip(f"netns add {prefix}{name}")
        cleanup.callback(ip, f"netns delete {prefix}{name}")
        ip(f"-n {prefix}{name} link set lo up")
    for step in ("link add switch type bridge", f"address add {HUB}/24 dev switch", "link set switch up"):
        ip(f"-n {prefix}hub {step}")
    for name, address in HOSTS.items():
        ip(f"-n {prefix}hub link add {name} type veth peer name eth0 netns {prefix}{name}")
        ip(f"-n {prefix}hub link set {name} master switch up")
        ip(f"-n {prefix}{name} address add {address}/24 dev eth0")
        ip(f"-n {prefix}{name} link set eth0 up")


def scenario(prefix):
    with Stack(redis_options=["--bind", "127.0.0.1", HUB, "--protected-mode", "no"], api_keys=f"team:{KEY}") as stack:
        stack.start("redis", "scheduler")
        for name, address in HOSTS.items():
            role = ["api", "--host", address] if name.startswith("api") else ["worker"]
            stack.spawn(
                name,
                ["ip", "netns", "exec", prefix + name, *PARETOQ, *role],
                redis_url=f"redis://{HUB}:{stack.redis_port}",
            )
        overview, jobs = stack.ledger().health.overview, mixed(short=20_000, long=100)
        eventually(lambda: len(overview().workers) == 4, 120)
        first, second = (Client(f"http://{HOSTS[name]}:{stack.port}", KEY) for name in ("api1", "api2"))
        batch = first.submit_batch(jobs)
        eventually(lambda: second.batch(batch).counts["succeeded"] > 2000)
        # Unplugged from the switch, so that its packets vanish and nothing tells it so.
        ip("link set worker2 nomaster")
        cut_at = time.monotonic()
        eventually(lambda: overview().totals.get("rescues"), what="a rescue")
        left = len(jobs) - second.batch(batch).counts["succeeded"]
        ip("link set worker2 master switch")
        back_at = time.monotonic()
        print(f"The worker was cut off for {back_at - cut_at:.0f} s, and let back with {left:,} jobs unfinished.")
        eventually(lambda: len(overview().workers) == 4, 120)
        print(f"It served again {time.monotonic() - back_at:.0f} s later.")
        audit(second, batch, jobs, timeout_s=300)
        assert finished_total(stack) == len(jobs)
        print(f"{len(jobs):,} jobs each ended once with the right answer; {overview().totals['rescues']} were rescued.")
        stack.kill("worker1")
        audit(first, second.submit_batch(more := mixed(short=100, long=2)), more)
        print("The worker that was cut off then finished a batch alone.")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        scenario(sys.argv[1])
    else:
        with ExitStack() as cleanup:
            build_network(prefix := f"paretoq{os.getpid()}-", cleanup)
            subprocess.run(
                ["ip", "netns", "exec", f"{prefix}hub", sys.executable, "-m", "benchmarks.partition", prefix],
                check=True,
            )
