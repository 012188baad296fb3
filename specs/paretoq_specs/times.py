"""Times on the wire are RFC 3339 in UTC; in the store they are milliseconds since 1970."""

from datetime import UTC, datetime, timedelta

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def moment(milliseconds: int) -> datetime:
    return _EPOCH + timedelta(milliseconds=milliseconds)


def stamp(milliseconds: int | str | bytes) -> str:
    return moment(int(milliseconds)).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def milliseconds_of(when: datetime) -> int:
    """A time without a zone is taken as UTC."""
    return ((when if when.tzinfo else when.replace(tzinfo=UTC)) - _EPOCH) // timedelta(milliseconds=1)
