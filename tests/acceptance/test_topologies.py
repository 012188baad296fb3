"""A Redis behind a password and TLS, and one that Sentinel fails over."""

import subprocess

import pytest
import redis

from tests import workloads
from tests.load import audit, mixed
from tests.stack import REDIS, Stack
from tests.waiting import eventually, free_port

pytestmark = pytest.mark.real_redis


def test_password_and_tls():
    with Stack(precompile=False) as stack:
        key, certificate, port = stack.folder / "key.pem", stack.folder / "cert.pem", free_port()
        request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "1", "-subj", "/CN=localhost"]
        request += ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
        subprocess.run(request, check=True, capture_output=True)
        stack.commands["redis"] += ["--tls-port", str(port), "--tls-cert-file", certificate, "--tls-key-file", key]
        stack.commands["redis"] += ["--tls-auth-clients", "no"]
        stack.start("redis").redis.config_set("requirepass", "p@ss/word")
        url = f"rediss://:p%40ss%2Fword@127.0.0.1:{port}/3"
        stack.settings["redis_url"] = f"{url}?ssl_ca_certs={certificate}"
        stack.start("api", "short")
        assert stack.client.execute(**workloads.tiny()) == workloads.TINY_ANSWER
        for wrong, says in (
            (url, "CERTIFICATE_VERIFY_FAILED"),
            (stack.settings["redis_url"].replace("word", "x"), "password"),
        ):
            report = stack.run("doctor", redis_url=wrong).stdout
            assert says in report
            assert "p%40ss" not in report
        assert "word" not in stack.log("api") + stack.log("short")


def test_a_batch_is_finished_across_a_sentinel_failover():
    with Stack(lease_s=2) as stack:
        replica_port, sentinel_ports = free_port(), [free_port(), free_port()]
        stack.commands["redis"] += ["--repl-diskless-sync-delay", "0"]
        stack.start("redis")
        (stack.folder / "replica").mkdir()
        follow = [
            "--port",
            str(replica_port),
            "--dir",
            stack.folder / "replica",
            "--replicaof",
            "127.0.0.1",
            str(stack.redis_port),
        ]
        stack.spawn("replica", [*stack.commands["redis"], *follow])
        eventually(lambda: stack.redis.info("replication").get("slave0", {}).get("state") == "online")
        (stack.folder / "sentinel.conf").write_text(
            f"port {sentinel_ports[1]}\nbind 127.0.0.1\nrequirepass watch\n"
            f"sentinel monitor jobs 127.0.0.1 {stack.redis_port} 1\nsentinel down-after-milliseconds jobs 1000\n"
        )
        stack.spawn("sentinel", [REDIS, stack.folder / "sentinel.conf", "--sentinel"])
        with redis.Redis("127.0.0.1", sentinel_ports[1], password="watch", protocol=2) as sentinel:
            eventually(
                lambda: [each for each in sentinel.sentinel_slaves("jobs") if each["master-link-status"] == "ok"]
            )
        # The first sentinel named is down, as one may be.
        hosts = ",".join(f"127.0.0.1:{port}" for port in sentinel_ports)
        stack.settings["redis_url"] = f"redis+sentinel://{hosts}/jobs/0?sentinel_password=watch"
        stack.start("api", "short", "long", "scheduler")

        jobs = mixed(short=4000, long=4)
        batch = stack.client.submit_batch(jobs)
        eventually(lambda: stack.client.batch(batch).counts["succeeded"])
        with redis.Redis("127.0.0.1", replica_port, protocol=2) as replica:
            eventually(lambda: replica.hget(f"paretoq:batch:{batch.id}", "succeeded"))
            stack.kill("redis")
            assert replica.hget(f"paretoq:batch:{batch.id}", "status") == b"running"
        audit(stack.client, batch, jobs)
        assert stack.client.execute(**workloads.tiny()) == workloads.TINY_ANSWER
