"""Five-field cron in an IANA time zone."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from cronsim import CronSim, CronSimError

from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.times import milliseconds_of, moment

_NAMED = {
    **dict.fromkeys(("@yearly", "@annually"), "0 0 1 1 *"),
    **dict.fromkeys(("@daily", "@midnight"), "0 0 * * *"),
    "@monthly": "0 0 1 * *",
    "@weekly": "0 0 * * 0",
    "@hourly": "0 * * * *",
}


@dataclass(frozen=True)
class Schedule:
    cron: str
    timezone: str

    @property
    def fields(self) -> str:
        return _NAMED.get(self.cron.strip().lower(), self.cron)

    def check(self) -> None:
        cron = self.fields
        timezone = self.timezone
        try:
            zone = ZoneInfo(timezone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            message = f'{quote(timezone)} is not an IANA time zone; write it like "Europe/Paris" or "UTC"'
            raise InvalidInput.at("/schedule/timezone", message) from None
        try:
            if len(cron.split()) != 5:
                raise CronSimError("it must have five fields")
            next(CronSim(cron, datetime.now(zone)))
        except (CronSimError, StopIteration, ValueError) as error:
            cause = str(error).lower() or "it is never due"
            message = f'{quote(cron)} is not a schedule ({cause}); write it like "0 2 * * *" or "@daily"'
            raise InvalidInput.at("/schedule/cron", message) from None

    def next_due_ms(self, after_ms: int) -> int:
        """The first due time after an instant. A skipped time falls just after the change, and a repeated one once."""
        after = moment(after_ms)
        minute, hour, *days = self.fields.split()
        # With a leading *, cronsim would keep to elapsed time, not to the clock.
        if len(CronSim(self.fields, after).hours) < 24:
            minute = minute.replace("*", "0-59")
            hour = hour.replace("*", "0-23")
        times = CronSim(" ".join([minute, hour, *days]), after.astimezone(ZoneInfo(self.timezone)))
        # Inside a repeated hour cronsim may offer the first pass, which is already over.
        later = (due for due in times if due.astimezone(UTC) > after)
        return milliseconds_of(next(later, after + timedelta(days=36500)))
