"""The server's log: one JSON object to a line."""

from __future__ import annotations

import json
import logging
import traceback
from datetime import UTC, datetime
from typing import TextIO

from delve_games.errors import DelveError

_LOG = logging.getLogger("delve")


def info(event: str, **facts: object) -> None:
    _LOG.info(event, extra={"facts": facts})


def warning(event: str, **facts: object) -> None:
    """Logs something that an organiser must look into."""
    _LOG.warning(event, extra={"facts": facts})


def reason_for(error: BaseException) -> str:
    return str(error) if isinstance(error, DelveError) else "".join(traceback.format_exception(error))


def write_to(stream: TextIO) -> None:
    handler = logging.StreamHandler(stream)
    handler.setFormatter(_JsonFormatter())
    _LOG.addHandler(handler)
    _LOG.setLevel(logging.INFO)
    _LOG.propagate = False


class _JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        head = {"time": time, "level": record.levelname.lower(), "event": record.getMessage()}
        return json.dumps(head | getattr(record, "facts", {}), default=str)
