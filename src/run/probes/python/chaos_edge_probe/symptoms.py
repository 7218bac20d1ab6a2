"""What tells a silent loss from one that the program spoke of, and a dead thread from an honest failure."""

from __future__ import annotations

import sys

from . import channel
from .patching import around
from .runners import tests

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_INFO = 20
_MAX_LINES = 300
_lines = 0


def patch_logging(module: Any) -> None:
    around(module.Logger, "callHandlers", _log_record)


def log(message: str) -> None:
    """Only where tests are picked, as they are in a trial and in the run that it is compared with."""
    global _lines
    if message and _lines < _MAX_LINES and "tests" in channel.plan:
        _lines += 1
        channel.emit("log", message=message[-4000:])


def _log_record(_: Any, record: Any) -> None:
    if record.levelno >= _INFO and "tests" in channel.plan:
        try:
            log(f"{record.levelname} {record.getMessage()}")
        except Exception:
            # A handler will complain of its arguments.
            log(f"{record.levelname} {record.msg}")


def watch_thread(thread: Any) -> None:
    """Test runners replace `threading.excepthook`, and this is what calls it."""
    if hasattr(thread, "_invoke_excepthook"):
        around(thread, "_invoke_excepthook", _thread_died)


def _thread_died(*_: Any) -> None:
    error = sys.exc_info()[1]
    if isinstance(error, Exception):
        described = tests.describe(error, isinstance(error, AssertionError))
        channel.emit("uncaught", error=described, frames=described["frames"])
