"""What an input may hold."""

from pydantic import BaseModel, Field

MIB = 1 << 20


class Limits(BaseModel):
    max_body_bytes: int = Field(default=64 * MIB, gt=0)
    max_json_depth: int = Field(default=32, ge=8, le=200)
    max_dataset_bytes: int = Field(default=256 * MIB, gt=0)
    max_rows: int = Field(default=2_000_000, gt=0, lt=2**31)
    max_cells: int = Field(default=20_000_000, gt=0)
    max_criteria: int = Field(default=30, gt=0, le=60)
    max_number_bytes: int = Field(default=128, ge=32, le=2000)
    max_exponent: int = Field(default=400, ge=324, le=2000)
    max_batch_jobs: int = Field(default=50_000, gt=0)
    max_time_limit_s: float = Field(default=24 * 3600, gt=0)


# For input that was checked when it was accepted: a worker's own settings must not refuse it again.
ACCEPTED = Limits(max_rows=2**31 - 1, max_cells=2**62, max_criteria=60, max_number_bytes=2000, max_exponent=2000)
