"""A process for each large request. It ends with the request, so its memory goes back and its caller can stop it.

They are forked from one idle process, `checker_main`, which has imported all that they need.
"""

import asyncio
import pickle
import socket
import subprocess
import sys
from collections.abc import Callable
from typing import IO, Any

from paretoq_runtime.settings import Settings
from paretoq_specs.errors import StoreUnavailable


class Checkers:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._parent: tuple[subprocess.Popen[bytes], socket.socket] | None = None

    def start(self) -> socket.socket:
        """The way to the idle process, which is started again if it has died."""
        if self._parent is None or self._parent[0].poll() is not None:
            self.close()
            ours, theirs = socket.socketpair()
            with theirs:
                process = subprocess.Popen(
                    [sys.executable, "-P", "-m", "paretoq_api.checker_main", str(theirs.fileno())],
                    env=self._settings.as_environment(), pass_fds=[theirs.fileno()], stdin=subprocess.DEVNULL,
                )  # fmt: skip
            ours.setblocking(False)
            self._parent = process, ours
        return self._parent[1]

    def close(self) -> None:
        if self._parent:
            process, way = self._parent
            way.close()
            process.kill()
            process.wait()

    async def run(self, operation: Callable[..., Any], owner: str, body: IO[bytes], arguments: tuple[Any, ...]) -> Any:
        """Cancelling this closes the process's socket, and that ends it."""
        loop = asyncio.get_running_loop()
        ours, theirs = socket.socketpair()
        reply = b""
        with ours, theirs:
            ours.setblocking(False)
            try:
                socket.send_fds(self.start(), [b"."], [theirs.fileno(), body.fileno()])
                theirs.close()
                await loop.sock_sendall(ours, pickle.dumps((operation, owner, arguments)))
                while piece := await loop.sock_recv(ours, 1 << 16):
                    reply += piece
                result = pickle.loads(reply)
            except (OSError, EOFError, pickle.UnpicklingError):
                raise StoreUnavailable("the process that was checking this request died; send it again") from None
        if isinstance(result, Exception):
            raise result
        return result
