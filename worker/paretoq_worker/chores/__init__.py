"""The scheduler's chores, one a file. Each is safe to run from many schedulers at once."""

TICK_S = 0.5
