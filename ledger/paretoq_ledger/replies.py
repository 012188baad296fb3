"""What a script returned through `named`, with its names again."""

from collections.abc import Sequence
from typing import Any

from paretoq_specs.times import stamp


class Reply:
    def __init__(self, flat: Sequence[Any] | None) -> None:
        items = iter(flat or ())
        self._fields: dict[bytes, Any] = dict(zip(items, items, strict=True))

    def raw(self, name: str) -> Any:
        """Bytes, an integer or a list, as Redis sent it. None for a field that is absent."""
        return self._fields.get(name.encode())

    def text(self, name: str) -> str | None:
        """None also for a field that is empty."""
        value: bytes | None = self.raw(name)
        return value.decode() if value else None

    def __getitem__(self, name: str) -> str:
        return self.text(name) or ""

    def count(self, name: str) -> int:
        return int(self.raw(name) or 0)

    def number(self, name: str) -> float | None:
        value = self.raw(name)
        return float(value) if value else None

    def time(self, name: str) -> str | None:
        value = self.raw(name)
        return stamp(value) if value else None

    def counters(self) -> dict[str, int]:
        return {name.decode(): int(value) for name, value in self._fields.items()}
