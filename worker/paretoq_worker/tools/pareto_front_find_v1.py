"""pareto-front-find 1.x. Its inputs are a subset of version 2's, with the same answers."""

from paretoq_worker.tools.pareto_front_find_v2 import run

__all__ = ["run"]
