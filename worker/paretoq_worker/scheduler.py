"""Short loops over the chores. They keep no state, so any number of schedulers may run."""

import logging
import signal
import threading
from collections.abc import Callable, Sequence

from paretoq_ledger.health import process_id
from paretoq_runtime.logs import configure_logging
from paretoq_runtime.settings import Settings
from paretoq_specs.errors import ParetoqError
from paretoq_stores import Stores
from paretoq_stores.starting import start
from paretoq_worker.chores import TICK_S, clock, messages, relay, rescue, retention, schedules, storage, upgrades

log = logging.getLogger(__name__)

Chore = Callable[[Stores], None]
CHORES: tuple[Chore, ...] = (upgrades.run, clock.run, rescue.run, messages.run, retention.run, storage.run)
# These have a thread of their own, so that a database that is slow or away keeps no job from being rescued.
DATABASE_CHORES: tuple[Chore, ...] = (schedules.run, relay.run)


def run_scheduler(settings: Settings, chores: Sequence[Chore] = CHORES) -> None:
    configure_logging("scheduler", settings)
    stores = Stores(settings, timeout_s=3)
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    for warning in start(stores, runs_frontiers=True):
        log.warning("%s", warning)
    description = {"id": process_id()}

    def announce(stores: Stores) -> None:
        stores.ledger.health.announce("schedulers", description, 10 * TICK_S)

    if stores.database:
        threading.Thread(target=_repeat, args=(DATABASE_CHORES, stores, stop), daemon=True).start()
    _repeat((*chores, announce), stores, stop)


def _repeat(chores: Sequence[Chore], stores: Stores, stop: threading.Event) -> None:
    reported: set[str] = set()
    while not stop.is_set():
        troubles: dict[str, Exception | None] = {}
        for chore in chores:
            try:
                chore(stores)
            except ParetoqError as error:
                troubles[error.detail] = None
            except Exception as error:  # the other chores, such as rescuing jobs, must go on
                troubles[f"{chore.__module__} failed with {type(error).__name__}"] = error
        for trouble in troubles.keys() - reported:
            log.warning("%s", trouble, exc_info=troubles[trouble])
        reported = set(troubles)
        stop.wait(TICK_S)
