"""The client's methods for webhook deliveries."""

from collections.abc import Iterator
from itertools import islice

from paretoq._transport import Transport, segment
from paretoq_specs.models import Delivery


class Deliveries:
    """Reached as `client.deliveries`."""

    def __init__(self, http: Transport) -> None:
        self._http = http

    def all(
        self,
        *,
        frontier: str | None = None,
        job: str | None = None,
        batch: str | None = None,
        status: str | None = None,
        limit: int | None = None,
    ) -> Iterator[Delivery]:
        """Newest first."""
        query = {"frontier": frontier, "job": job, "batch": batch, "status": status, "limit": min(limit or 200, 200)}
        return (Delivery(**each) for each in islice(self._http.pages("/v1/deliveries", "deliveries", query), limit))

    def get(self, delivery: Delivery | str) -> Delivery:
        return Delivery(**self._http.json("GET", _path(delivery)))

    def resend(self, delivery: Delivery | str) -> Delivery:
        """The same body under the same id, now."""
        return Delivery(**self._http.json("POST", _path(delivery) + "/resend"))

    def cancel(self, delivery: Delivery | str) -> Delivery:
        """Make no further attempt."""
        return Delivery(**self._http.json("POST", _path(delivery) + "/cancel"))

    def delete(self, delivery: Delivery | str) -> None:
        """Stop it, and free it now."""
        self._http.request("DELETE", _path(delivery))

    def test(self, url: str, secret: str | None = None, *, format: str | None = None) -> Delivery:
        """Queue a test event for any hook. `frontiers.test_webhooks` does so for those of a frontier."""
        hook = {"url": url, "secret": secret} | ({"format": format} if format else {})
        return Delivery(**self._http.json("POST", "/v1/webhooks/test", body=hook)["deliveries"][0])


def _path(delivery: Delivery | str) -> str:
    return f"/v1/deliveries/{segment(delivery if isinstance(delivery, str) else delivery.id)}"
