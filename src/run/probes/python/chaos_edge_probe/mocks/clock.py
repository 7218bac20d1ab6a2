"""Whether a test has replaced the clock or the means of sleeping, as freezegun and `patch("time.sleep")` do."""

from __future__ import annotations

import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType


def is_fake(*names: str) -> bool:
    return any(_is_replaced(name) for name in names) or ("sleep" in names and _has_fake_sleep())


def _is_replaced(name: str) -> bool:
    return str(getattr(getattr(time, name), "__module__", "")).partition(".")[0] not in ("time", "gevent")


def _has_fake_sleep() -> bool:
    """A test may replace it only in the module that calls it, or in the object that retries."""
    if _is_fake_sleep(getattr(sys.modules.get("asyncio"), "sleep", None)):
        return True
    frame: FrameType | None = sys._getframe()
    while frame:
        names = frame.f_globals
        owner = frame.f_locals.get("self") if names.get("__name__", "").startswith("tenacity") else None
        places = (names.get("time"), names.get("asyncio"), owner)
        if any(map(_is_fake_sleep, (names.get("sleep"), *(getattr(place, "sleep", None) for place in places)))):
            return True
        frame = frame.f_back
    return False


def _is_fake_sleep(sleep: object) -> bool:
    home = str(getattr(sleep, "__module__", "")).partition(".")[0]
    return sleep is not None and home not in ("time", "asyncio", "anyio", "trio", "gevent", "tenacity")
