"""The client against a scripted server on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from paretoq import Client, InvalidInput, ParetoqError
from paretoq._service import connections
from tests.workloads import TINY_ANSWER, tiny

DROP = None


def problem(status, code, **headers):
    return status, {"Content-Type": "application/problem+json", **headers}, {"code": code, "detail": "scripted"}


@pytest.fixture
def scripted(monkeypatch):
    """Gives a client whose requests get these answers, the idempotency keys it sends, and the pauses it makes."""
    answers, keys, pauses = [], [], []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            keys.append(self.headers["Idempotency-Key"])
            if (answer := answers.pop(0)) is not DROP:
                self.send_response(answer[0])
                for header in answer[1].items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(json.dumps(answer[2]).encode())

    def start(*script):
        answers.extend(script)
        return client, keys, pauses

    monkeypatch.setattr(connections.time, "sleep", pauses.append)
    with HTTPServer(("127.0.0.1", 0), Handler) as server, Client(f"127.0.0.1:{server.server_port}") as client:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield start
        server.shutdown()


def test_retries_keep_their_key_and_honour_retry_after(scripted):
    full = problem(429, "queue_full", **{"Retry-After": "7"})
    client, keys, pauses = scripted(DROP, full, problem(503, "store_unavailable"), (200, {}, TINY_ANSWER))
    assert client.execute(**tiny()) == TINY_ANSWER
    assert keys == [keys[0]] * 4
    assert keys[0]
    assert pauses[0] < 7 <= pauses[1]


def test_a_wait_longer_than_the_clients_patience_is_an_error(scripted):
    client, _, pauses = scripted(problem(429, "queue_full", **{"Retry-After": "600"}))
    with pytest.raises(ParetoqError) as refusal:
        client.submit(**tiny())
    assert (refusal.value.code, pauses) == ("queue_full", [])


def test_bad_input_is_not_retried(scripted):
    client, keys, _ = scripted(problem(422, "invalid_input"))
    with pytest.raises(InvalidInput):
        client.submit(**tiny())
    assert len(keys) == 1
