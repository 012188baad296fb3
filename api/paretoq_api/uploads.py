"""Request bodies on their way in. A large one waits in a temporary file, within a budget for its owner and for all."""

import asyncio
import hashlib
import os
import tempfile
from collections import Counter
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from typing import IO

from fastapi import Request
from starlette.requests import ClientDisconnect

from paretoq_api.access import owner_of
from paretoq_api.bodies import media_type
from paretoq_engine.exact.inline_doubles import inline_bytes
from paretoq_runtime.settings import Settings
from paretoq_specs.errors import MalformedRequest, QueueFull, TooLarge, UnsupportedMediaType, quote

SMALL_BYTES = 64 << 10

_PATIENCE_S = 30.0
_SLOWEST_BYTES_A_SECOND = 10_000
_WRITE_BYTES = 256 << 10
_SYNC_BYTES = 8 << 20
# The budgets, as multiples of the largest data set.
_FOR_AN_OWNER = 4
_FOR_ALL = 16


class Body:
    """`text` holds it while it is small. The disk is only touched from a thread."""

    def __init__(self) -> None:
        self.size = 0
        self.text = b""
        self.digest = hashlib.sha256()
        self._file: IO[bytes] | None = None

    async def extend(self, piece: bytes) -> None:
        self.size += len(piece)
        self.text += piece
        self.digest.update(piece)
        if len(self.text) > _WRITE_BYTES:
            await self.file()

    @property
    def is_small(self) -> bool:
        """Whether it is all in `text`, and quick to check."""
        return self._file is None and self.size - inline_bytes(self.text) <= SMALL_BYTES

    async def file(self) -> IO[bytes]:
        try:
            return await asyncio.to_thread(self._write)
        except OSError as error:
            raise QueueFull(f"the API cannot hold this body in its TMPDIR: {error.strerror}") from None

    def _write(self) -> IO[bytes]:
        """It takes at most half of the disk that is free, which Redis may be on."""
        self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
        disk = os.fstatvfs(self._file.fileno())
        if disk.f_blocks and disk.f_bavail * disk.f_frsize < self.size:
            raise OSError(0, "the disk is nearly full")
        self._file.write(self.text)
        self._file.flush()
        if self.size % _SYNC_BYTES < len(self.text):  # a great backlog, written at once, would hold up Redis's syncs
            os.fsync(self._file.fileno())
        self.text = b""
        return self._file

    def close(self) -> None:
        if self._file:
            asyncio.get_running_loop().run_in_executor(None, self._file.close)


class Uploads:
    def __init__(self, settings: Settings) -> None:
        self._unit = max(settings.max_dataset_bytes, settings.max_body_bytes)
        self._held = Counter[str]()

    @asynccontextmanager
    async def received(self, request: Request, limit: int, accepted: Collection[str]) -> AsyncIterator[Body]:
        """No type that a web form can send is ever accepted."""
        given = media_type(request)
        if given and given not in accepted:
            raise UnsupportedMediaType(
                f"this route does not read {quote(given)}; send Content-Type: {' or '.join(accepted)}"
            )
        coding = request.headers.get("content-encoding", "identity")
        if coding.lower() != "identity":
            raise UnsupportedMediaType(f"a body in {quote(coding)} is not read; send it uncompressed")
        body = Body()
        owner = owner_of(request)
        try:
            async for piece in _pieces(request, limit):
                self._held[owner] += len(piece)
                await body.extend(piece)
                # An owner's only body is always let in, so that an import may be larger and no owner is shut out.
                held = self._held[owner]
                is_over_budget = held > _FOR_AN_OWNER * self._unit or self._held.total() > _FOR_ALL * self._unit
                is_only_body = held == body.size
                if is_over_budget and body.size > SMALL_BYTES and not is_only_body:
                    raise QueueFull("too many large bodies are being sent at once; try again shortly")
            yield body
        finally:
            self._held[owner] -= body.size
            body.close()


async def _pieces(request: Request, limit: int) -> AsyncIterator[bytes]:
    """Stops reading as soon as the body passes `limit`, stalls or merely trickles."""
    loop = asyncio.get_running_loop()
    size = 0
    stream = request.stream()
    deadline = loop.time() + _PATIENCE_S
    announced = int(request.headers.get("content-length", 0))
    while announced <= limit:
        try:
            async with asyncio.timeout_at(deadline):
                piece = await anext(stream, None)
                if piece is None:
                    return
        except TimeoutError:
            raise MalformedRequest(f"the body stalled after {size:,} bytes; send it again") from None
        except ClientDisconnect:
            raise MalformedRequest("the connection closed before the body was complete") from None
        size += len(piece)
        if size > limit:
            break
        deadline = min(deadline + len(piece) / _SLOWEST_BYTES_A_SECOND, loop.time() + _PATIENCE_S)
        yield piece
    raise TooLarge(f"the body passes the limit of {limit:,} bytes; send less at a time, or a large table as a data set")
