"""The client for programs without an event loop. Its methods are those of `AsyncClient`."""

from collections.abc import Iterator
from typing import Any, Self, overload

from paretoq._service.async_client import AsyncClient
from paretoq._service.blocking import blocking, blocking_iterator, iterated
from paretoq._service.connections import BlockingTransport
from paretoq._service.deliveries import AsyncDeliveries
from paretoq._service.frontiers import AsyncFrontiers
from paretoq_specs.frontier_models import GenerationSummary, HistoryEntry


class _BlockingCoroutines(AsyncClient):
    _TRANSPORT = BlockingTransport


class Client:
    """Talks to a paretoq service. `url` and `api_key` default to PARETOQ_URL and PARETOQ_API_KEY.

    A request that meets an outage or back-pressure is retried for `retry_s`, and never makes a job twice. In an
    input, `rows` may be a list, a NumPy array or a pandas or Polars frame; a large table goes up as a data set.
    """

    def __init__(
        self, url: str | None = None, api_key: str | None = None, *, timeout_s: float = 120, retry_s: float = 30
    ) -> None:
        self._coroutines = _BlockingCoroutines(url, api_key, timeout_s=timeout_s, retry_s=retry_s)
        self.frontiers = Frontiers(self._coroutines.frontiers)
        self.deliveries = Deliveries(self._coroutines.deliveries)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    close = blocking(AsyncClient.close)
    tools = blocking(AsyncClient.tools)
    service_status = blocking(AsyncClient.service_status)
    execute = blocking(AsyncClient.execute)
    submit = blocking(AsyncClient.submit)
    status = blocking(AsyncClient.status)
    wait = blocking(AsyncClient.wait)
    result = blocking(AsyncClient.result)
    cancel = blocking(AsyncClient.cancel)
    delete = blocking(AsyncClient.delete)
    jobs = blocking_iterator(AsyncClient.jobs)
    submit_batch = blocking(AsyncClient.submit_batch)
    batch = blocking(AsyncClient.batch)
    wait_batch = blocking(AsyncClient.wait_batch)
    batch_results = blocking_iterator(AsyncClient.batch_results)
    cancel_batch = blocking(AsyncClient.cancel_batch)
    delete_batch = blocking(AsyncClient.delete_batch)
    delete_dataset = blocking(AsyncClient.delete_dataset)
    upload = blocking(AsyncClient.upload)


class Frontiers:
    """Reached as `client.frontiers`."""

    def __init__(self, coroutines: AsyncFrontiers) -> None:
        self._coroutines = coroutines

    put = blocking(AsyncFrontiers.put)
    update = blocking(AsyncFrontiers.update)
    get = blocking(AsyncFrontiers.get)
    all = blocking(AsyncFrontiers.all)
    delete = blocking(AsyncFrontiers.delete)
    add = blocking(AsyncFrontiers.add)
    candidate = blocking(AsyncFrontiers.candidate)
    remove = blocking(AsyncFrontiers.remove)
    ship = blocking(AsyncFrontiers.ship)
    test_webhooks = blocking(AsyncFrontiers.test_webhooks)
    recompute = blocking(AsyncFrontiers.recompute)
    prune = blocking(AsyncFrontiers.prune)
    generation = blocking(AsyncFrontiers.generation)
    diff = blocking(AsyncFrontiers.diff)
    front = blocking(AsyncFrontiers.front)
    archive = blocking(AsyncFrontiers.archive)
    export = blocking(AsyncFrontiers.export)
    restore = blocking(AsyncFrontiers.restore)

    @overload
    def history(self, name: str) -> Iterator[GenerationSummary]: ...

    @overload
    def history(self, name: str, id: str) -> Iterator[HistoryEntry]: ...

    def history(self, name: str, id: str | None = None) -> Iterator[Any]:
        """Each generation's figures, newest first. With an id, that candidate's values and rank, oldest first."""
        return iterated(self._coroutines.history(name)) if id is None else iterated(self._coroutines.history(name, id))


class Deliveries:
    """Reached as `client.deliveries`."""

    def __init__(self, coroutines: AsyncDeliveries) -> None:
        self._coroutines = coroutines

    all = blocking_iterator(AsyncDeliveries.all)
    get = blocking(AsyncDeliveries.get)
    resend = blocking(AsyncDeliveries.resend)
    cancel = blocking(AsyncDeliveries.cancel)
    delete = blocking(AsyncDeliveries.delete)
    test = blocking(AsyncDeliveries.test)
