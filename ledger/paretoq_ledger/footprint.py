"""The memory that Redis takes for what an owner stores, as it counts against a quota. The scripts get these too.

A record is its hash and its places in the sorted sets. A test sets them against what Redis reports.
"""

import math

JOB_BYTES = 1800
BATCH_BYTES = 1000
DATASET_BYTES = 1000
DELIVERY_BYTES = 1200
# Redis's allocator rounds a size up, by as much as a quarter.
ROUNDING = 1.25

IN_LUA = f"""
local JOB_BYTES, BATCH_BYTES = {JOB_BYTES}, {BATCH_BYTES}
local DATASET_BYTES, DELIVERY_BYTES = {DATASET_BYTES}, {DELIVERY_BYTES}
local function footprint(length) return math.ceil(length * {ROUNDING}) end
"""


def footprint(length: int) -> int:
    """That of a value with so many bytes."""
    return math.ceil(length * ROUNDING)
