"""Logs as one JSON object a line, on standard error. No request's body or token is ever logged."""

import json
import logging
from datetime import UTC, datetime

_EXTRAS = ("call", "user", "status", "seconds", "peer", "cause")


class _AsJson(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        entry = {"time": time, "level": record.levelname, "logger": record.name, "message": record.getMessage()}
        entry |= {name: getattr(record, name) for name in _EXTRAS if hasattr(record, name)}
        if record.exc_info:
            entry["traceback"] = self.formatException(record.exc_info)
        return json.dumps(entry)


def configure(log_calls: bool) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_AsJson())
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.getLogger("bayesopt_server").setLevel(logging.INFO if log_calls else logging.WARNING)
