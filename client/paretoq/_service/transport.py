"""HTTP with safe retries, and problem documents turned back into errors."""

import random
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Mapping
from contextlib import AbstractAsyncContextManager, suppress
from functools import partial
from typing import Any, TypeVar
from urllib.parse import quote

import httpx

from paretoq._inputs import plain_input
from paretoq_runtime import results
from paretoq_specs import jsontext
from paretoq_specs.errors import InvalidInput, NoDatabase, NoService, ParetoqError, SetupError, from_problem
from paretoq_specs.limits import MIB

Value = TypeVar("Value")

_TRY_AGAIN = (429, 502, 503, 504)


def segment(text: str) -> str:
    """Any text as one step of a path. Dots are escaped too, or `..` would be a step back."""
    return quote(text, safe="", errors="backslashreplace").replace(".", "%2E")


def as_json(value: object) -> bytes:
    """NumPy's values are not left to orjson, which prints a float16 with a float32's digits."""
    with suppress(TypeError, ValueError):
        return jsontext.dumps(value, numpy=False)
    try:
        return jsontext.dumps(plain_input(value))
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidInput.at("", f"the input is not JSON data: {error}") from None


class Transport(ABC):
    """Every request that the client makes is safe to repeat: by its nature, or through its idempotency key."""

    def __init__(self, url: str, api_key: str | None, timeout_s: float, retry_s: float) -> None:
        try:
            address = httpx.URL(url if "://" in url else f"http://{url}")
            headers = httpx.Headers({"Authorization": f"Bearer {api_key}"} if api_key else {})
        except (httpx.InvalidURL, UnicodeError):
            raise SetupError("the service's URL or the API key holds characters that HTTP does not allow") from None
        self.url = str(address.copy_with(userinfo=b""))
        self._root = str(address).rstrip("/")
        self.retry_s = retry_s
        self._timeout_s = timeout_s
        local = address.host in ("localhost", "127.0.0.1", "::1")
        self._open(
            headers=headers, trust_env=not local,
            verify=not local or address.scheme == "https",  # loading certificates takes longer than a local job
        )  # fmt: skip

    @abstractmethod
    def _open(self, **settings: Any) -> None:
        """`settings` are those of an httpx client."""

    @abstractmethod
    def _build(self, method: str, url: str, **parts: Any) -> httpx.Request: ...

    @abstractmethod
    async def _send(self, request: httpx.Request, is_stream: bool, is_long_poll: bool) -> httpx.Response: ...

    @abstractmethod
    async def _pause(self, seconds: float) -> None: ...

    @abstractmethod
    def pieces(self, response: httpx.Response) -> AsyncIterator[bytes]:
        """The body of a response, as it comes."""

    @abstractmethod
    async def release(self, response: httpx.Response) -> None: ...

    @abstractmethod
    async def compute(self, work: Callable[[], Value]) -> Value:
        """For work that could hold up an event loop, such as reading a table."""

    @abstractmethod
    def room_for_long_poll(self, patience_s: float) -> AbstractAsyncContextManager[bool]:
        """Whether a request may now wait at the service. If so, it is sent with `is_long_poll`."""

    @abstractmethod
    async def close(self) -> None: ...

    async def json(self, method: str, path: str, **options: Any) -> Any:
        return await self.content_of(await self.request(method, path, **options))

    async def content_of(self, response: httpx.Response) -> Any:
        try:
            if response.headers.get("content-type") != results.MEDIA_TYPE:
                return jsontext.loads(response.content)
            return await self.compute(partial(results.output_of, response.content))
        except ValueError:
            raise NoService(f"{self.url} does not answer like a paretoq service") from None

    async def pages(
        self, path: str, field: str, params: Mapping[str, Any], limit: int | None = None
    ) -> AsyncGenerator[dict[str, Any], None]:
        """The items of a listing, fetched as they are needed."""
        cursor = ""
        left = limit
        while cursor is not None and left != 0:
            page = await self.json("GET", path, params={**params, "cursor": cursor})
            items = page[field][:left]
            for item in items:
                yield item
            left = None if left is None else left - len(items)
            cursor = page["next_cursor"]

    async def request(
        self,
        method: str,
        path: str,
        *,
        body: object = None,
        media_type: str = "application/json",
        params: Mapping[str, Any] | None = None,
        key: str | None = None,
        is_stream: bool = False,
        is_long_poll: bool = False,
        accept: str | None = None,
    ) -> httpx.Response:
        content = body if body is None or isinstance(body, bytes) else as_json(body)
        maybe_headers = {"Content-Type": None if body is None else media_type, "Idempotency-Key": key, "Accept": accept}
        headers = {name: value for name, value in maybe_headers.items() if value}
        query = {name: value for name, value in (params or {}).items() if value is not None} or None
        # The service may take a second a MiB to check a body, and drops the work if its caller leaves.
        timeout = httpx.Timeout(self._timeout_s + len(content or b"") / MIB, connect=5)
        try:
            url = self._root + path
            request = self._build(method, url, content=content, headers=headers, params=query, timeout=timeout)
        except UnicodeError as failure:
            raise InvalidInput(f"a parameter or an idempotency key cannot be sent: {failure}") from None
        deadline = None
        pause_s = 0.1
        while True:
            asked_s = 0.0
            try:
                response = await self._send(request, is_stream, is_long_poll)
                if response.is_success:
                    return response
                error = await self._error_of(response)
                if response.status_code not in _TRY_AGAIN or isinstance(error, NoDatabase):
                    raise error
                with suppress(ValueError):
                    asked_s = float(response.headers.get("retry-after", 0))
            except httpx.TransportError as failure:
                error = NoService(f"no service answers at {self.url}: {failure or type(failure).__name__}")
            deadline = deadline or time.monotonic() + self.retry_s
            wait_s = asked_s + pause_s * random.uniform(0.5, 1)
            pause_s = min(2 * pause_s, 2)
            if time.monotonic() + wait_s > deadline:
                raise error
            await self._pause(wait_s)

    async def _error_of(self, response: httpx.Response) -> ParetoqError:
        try:
            if response.headers.get("content-type") == "application/problem+json":
                return from_problem(jsontext.loads(b"".join([piece async for piece in self.pieces(response)])))
            return NoService(f"{self.url} answered {response.status_code}, and not like a paretoq service")
        finally:
            await self.release(response)
