"""The client's methods for webhook deliveries."""

from collections.abc import AsyncGenerator

from paretoq._service.transport import Transport, segment
from paretoq_specs.models import Delivery


class AsyncDeliveries:
    """Reached as `client.deliveries`."""

    def __init__(self, http: Transport) -> None:
        self._http = http

    async def all(
        self,
        *,
        frontier: str | None = None,
        job: str | None = None,
        batch: str | None = None,
        status: str | None = None,
        limit: int | None = None,
    ) -> AsyncGenerator[Delivery, None]:
        """Newest first."""
        query = {"frontier": frontier, "job": job, "batch": batch, "status": status, "limit": min(limit or 200, 200)}
        async for each in self._http.pages("/v1/deliveries", "deliveries", query, limit):
            yield Delivery(**each)

    async def get(self, delivery: Delivery | str) -> Delivery:
        return Delivery(**await self._http.json("GET", _path(delivery)))

    async def resend(self, delivery: Delivery | str) -> Delivery:
        """The same body under the same id, now."""
        return Delivery(**await self._http.json("POST", _path(delivery) + "/resend"))

    async def cancel(self, delivery: Delivery | str) -> Delivery:
        """Make no further attempt."""
        return Delivery(**await self._http.json("POST", _path(delivery) + "/cancel"))

    async def delete(self, delivery: Delivery | str) -> None:
        """Stop it, and free it now."""
        await self._http.request("DELETE", _path(delivery))

    async def test(self, url: str, secret: str | None = None, *, format: str | None = None) -> Delivery:
        """Queue a test event for any hook. `frontiers.test_webhooks` does so for those of a frontier."""
        hook = {"url": url, "secret": secret} | ({"format": format} if format else {})
        queued = await self._http.json("POST", "/v1/webhooks/test", body=hook)
        return Delivery(**queued["deliveries"][0])


def _path(delivery: Delivery | str) -> str:
    return f"/v1/deliveries/{segment(delivery if isinstance(delivery, str) else delivery.id)}"
