"""Exact trade-off decisions: `Client` talks to a service, and `solve` runs the same tools in this process."""

from paretoq._solve import solve

__all__ = ["solve"]
