"""Free ports, and waiting for the processes that tests start."""

import socket
import time
from contextlib import suppress

import httpx
import psutil
import redis


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(condition, timeout=60, what=None):
    """The first true value of `condition`. The timeout only ends a test that would hang."""
    deadline = time.monotonic() + timeout
    while True:
        with suppress(httpx.TransportError, redis.ConnectionError, psutil.Error):
            if value := condition():
                return value
        assert time.monotonic() < deadline, f"gave up waiting for {what or condition}"
        time.sleep(0.02)


def alive(process):
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
