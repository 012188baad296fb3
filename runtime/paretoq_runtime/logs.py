"""Log lines: JSON for machines, text on a terminal. Either way a user's text cannot forge a line."""

import json
import logging
import sys

from paretoq_runtime.settings import Settings
from paretoq_specs.errors import printable
from paretoq_specs.times import stamp

_FIELDS = ("job_id", "batch_id", "tool", "status", "seconds", "frontier")


class _Formatter(logging.Formatter):
    def __init__(self, role: str, as_json: bool) -> None:
        super().__init__()
        self._role = role
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        fields = {name: getattr(record, name) for name in _FIELDS if hasattr(record, name)}
        if record.exc_info:
            fields["traceback"] = self.formatException(record.exc_info)
        head = {"time": stamp(int(record.created * 1000)), "level": record.levelname.lower(), "role": self._role}
        if self._as_json:
            return json.dumps({**head, "message": record.getMessage(), **fields})
        details = [f"{name}={value}" for name, value in fields.items()]
        return printable(" ".join([*map(str, head.values()), record.getMessage(), *details]))


def configure_logging(role: str, settings: Settings) -> None:
    handler = logging.StreamHandler()
    log_format = settings.log_format or ("text" if sys.stderr.isatty() else "json")
    handler.setFormatter(_Formatter(role, as_json=log_format == "json"))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    for package in ("paretoq_api", "paretoq_ledger", "paretoq_supervisor", "paretoq_worker"):
        logging.getLogger(package).setLevel(settings.log_level.upper())
