"""Tells Redis what the database holds for it: events that no worker passed on, and what each owner stores."""

from paretoq_stores import Stores
from paretoq_stores.relay import relay_events, relay_usage


def run(stores: Stores) -> None:
    relay_events(stores)
    relay_usage(stores)
