"""Delivers webhooks, from one thread of each worker. Attempts wait side by side, so a slow one holds up nothing."""

import asyncio
import ipaddress
import logging
import os
import random
import socket
import ssl
import threading
import time
from collections import Counter
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cached_property
from importlib.metadata import version

import httpx

from paretoq_ledger import Ledger
from paretoq_ledger.deliveries import DeliveryAttempt
from paretoq_runtime.settings import Settings
from paretoq_specs.errors import ParetoqError
from paretoq_specs.times import milliseconds_of

log = logging.getLogger(__name__)

_LOOK_EVERY_S = 0.2
_FIRST_WAIT_S = 1.0
_LONGEST_WAIT_S = 3600.0
_LONGEST_ASKED_S = 86_400.0
# After its time-out, an attempt has this long to be recorded before another worker may repeat it.
_MARGIN_S = 5


class WebhookSender(threading.Thread):
    def __init__(self, settings: Settings) -> None:
        super().__init__(daemon=True)
        self._settings = settings
        self._deliveries = Ledger(settings).deliveries
        self._under_way = Counter[str]()
        self._agent = f"paretoq/{version('paretoq')}"

    def run(self) -> None:
        asyncio.run(self._serve())

    async def _serve(self) -> None:
        tasks = set[asyncio.Task[None]]()  # the event loop keeps only weak references to them
        one_has_ended = asyncio.Event()
        while True:
            one_has_ended.clear()
            for attempt in await self._claim():
                self._under_way.update(attempt.counts_for)
                task = asyncio.create_task(self._deliver(attempt))
                tasks.add(task)
                task.add_done_callback(tasks.discard)
                task.add_done_callback(lambda _: one_has_ended.set())
            with suppress(TimeoutError):
                await asyncio.wait_for(one_has_ended.wait(), _LOOK_EVERY_S)

    async def _claim(self) -> list[DeliveryAttempt]:
        timeout_s = self._settings.webhook_timeout_s + _MARGIN_S
        try:
            return await asyncio.to_thread(self._deliveries.claim, timeout_s, self._under_way.copy())
        except ParetoqError:  # Redis is away, as the slots will say
            return []
        except Exception:
            log.exception("taking webhooks failed")
            return []

    async def _deliver(self, attempt: DeliveryAttempt) -> None:
        try:
            failure, asked_s = await self._send(attempt)
            if failure:
                log.warning("delivery %s to %s failed: %s", attempt.id, attempt.hook.shown["url"], failure)
            wait_s = None if asked_s is None else max(_back_off_s(attempt.failures), asked_s)
            with suppress(ParetoqError):  # it will be due again
                await asyncio.to_thread(self._deliveries.finish, attempt, failure, wait_s)
        finally:
            self._under_way -= Counter(attempt.counts_for)

    async def _send(self, attempt: DeliveryAttempt) -> tuple[str, float | None]:
        """What went wrong, if anything, and the least time before another attempt. None asks for no other.

        Nothing that the receiver or the library says is kept, because either may repeat the URL.
        """
        hook = attempt.hook
        now = int(time.time())
        limit_s = self._settings.webhook_timeout_s
        refusal = hook.refusal(self._settings.webhook_hosts)
        if refusal:
            return f"on a worker, {refusal}", 0
        headers = {"content-type": "application/json; charset=utf-8", "user-agent": self._agent}
        headers |= {"webhook-id": attempt.id, "webhook-timestamp": str(now)}
        if hook.secret:
            headers["webhook-signature"] = hook.signature(attempt.id, now, attempt.body)
        try:
            async with (
                asyncio.timeout(limit_s),
                # A client for each attempt, so that no cookie passes from one owner's receiver to another's.
                httpx.AsyncClient(verify=self._tls, timeout=None, trust_env=not _is_local(hook.url)) as client,
                client.stream("POST", hook.url, content=attempt.body, headers=headers) as response,
            ):
                status = response.status_code
                asked = response.headers.get("retry-after", "")
        except TimeoutError:
            return f"the receiver did not answer within {limit_s:g} s", 0
        except Exception as error:
            return _cause(error), 0
        if status < 300:
            return "", 0
        if status == httpx.codes.GONE:
            return "the receiver answered 410, so the webhook is disabled", None
        redirect = ", and no redirect is followed" if status < 400 else ""
        return f"the receiver answered {status}{redirect}", retry_after_s(asked)

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        return httpx.create_ssl_context()


def _back_off_s(failures: int) -> float:
    doubled = _FIRST_WAIT_S * 2 ** min(failures, 20)
    return min(doubled * random.uniform(1, 1.25), _LONGEST_WAIT_S)


def retry_after_s(header: str) -> float:
    """It is a number of seconds, or a date."""
    try:
        if header.isdecimal():
            wait_s = float(header)
        else:
            wait_s = milliseconds_of(parsedate_to_datetime(header)) / 1000 - time.time()
    except (ValueError, OverflowError):
        return 0
    return min(max(wait_s, 0), _LONGEST_ASKED_S)


def _is_local(url: str) -> bool:
    """No proxy could reach it."""
    with suppress(ValueError):
        host = httpx.URL(url).host
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    return False


def _cause(error: BaseException) -> str:
    while deeper := error.__cause__ or error.__context__:
        error = deeper
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"the receiver's certificate is not trusted: {error.verify_message}"
    if isinstance(error, socket.gaierror):
        return "the receiver's host name is not known"
    if isinstance(error, OSError) and error.errno and not isinstance(error, ssl.SSLError):
        return f"the receiver cannot be reached: {os.strerror(error.errno)}"
    return f"the exchange broke off with {type(error).__name__}"
