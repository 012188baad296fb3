"""Upgrades a store that no role could upgrade as it started: Redis or the database was away, or the role was killed."""

from paretoq_stores import Stores
from paretoq_stores.migration import upgrade


def run(stores: Stores) -> None:
    upgrade(stores)
