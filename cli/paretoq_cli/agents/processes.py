"""The child processes that answer questions. One that has answered is kept for the next, so that it starts warm."""

import asyncio
import multiprocessing
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from paretoq_cli.agents.questions import Finished, Progress, answer_all
from paretoq_cli.agents.replies import Reply

_MOST_AT_ONCE = 4


class _Child:
    def __init__(self, roots: list[Path]) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, its_end = context.Pipe()
        self._process = context.Process(target=answer_all, args=(its_end, roots), daemon=True)
        self._process.start()
        its_end.close()

    async def answer(self, question: object, report: Callable[[Progress], Awaitable[None]]) -> Finished:
        await asyncio.to_thread(self._pipe.send, question)
        while True:
            message: Progress | Finished = await asyncio.to_thread(self._pipe.recv)
            if isinstance(message, Finished):
                return message
            await report(message)

    def end(self) -> None:
        self._process.kill()
        self._process.join()


class Answerers:
    def __init__(self, roots: list[Path]) -> None:
        self._roots = roots
        self._idle = [_Child(roots)]
        self._turns = asyncio.Semaphore(_MOST_AT_ONCE)

    async def answer(
        self, name: str, arguments: dict[str, Any], report: Callable[[Progress], Awaitable[None]]
    ) -> Reply:
        """To cancel it ends the work at once, also in native code."""
        async with self._turns:
            child = self._idle.pop() if self._idle else _Child(self._roots)
            is_usable = False
            try:
                reply, is_last = await child.answer((name, arguments), report)
                is_usable = not is_last
            except (EOFError, OSError):
                reply = Reply("the process that was answering has ended; the server's log may say why. Ask again")
            finally:
                if is_usable:
                    self._idle.append(child)
                else:
                    child.end()
            return reply

    def close(self) -> None:
        for child in self._idle:
            child.end()
