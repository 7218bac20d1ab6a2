"""Long waits that a program sets itself, which tell a long timeout or a long pause from a hang."""

from __future__ import annotations

import functools
import itertools

from . import channel, stacks
from .patching import FAILED, around

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .patching import Steps

__tracebackhide__ = __unittest = True

# A shorter timer has fired before a trial is ended, and a longer one stands for no limit.
_SHORTEST_S, _LONGEST_S = 3, 24 * 60 * 60
_MAX_TIMERS = 1000

_ids = itertools.count(1)
# By the id of its handle, which is kept so that no other can get that id.
_pending: dict[int, tuple[object, int]] = {}


class _Sleep:
    """No function, since `time.sleep` does not become a method where a class holds it."""

    def __init__(self, real: Any) -> None:
        self._real = real
        functools.update_wrapper(self, real)

    def __call__(self, seconds: Any, /) -> None:
        timer = _report(seconds, is_sleep=True)
        try:
            self._real(seconds)
        finally:
            if timer:
                channel.emit("timer", id=timer)

    def __reduce__(self) -> str:
        return "sleep"


def patch_time(module: Any) -> None:
    if channel.plan["liftLimits"] or "tests" in channel.plan:
        module.sleep = _Sleep(module.sleep)


def patch_asyncio(module: Any) -> None:
    around(module.BaseEventLoop, "call_at", _call_at)
    around(module.events.TimerHandle, "cancel", _cancel)


def patch_uvloop(module: Any) -> None:
    around(module.Loop, "call_later", _call_later)


def _call_at(loop: Any, when: float, callback: Any, *_: Any, **__: Any) -> Steps:
    return _call_later(loop, when - loop.time(), callback)


def _call_later(_: Any, delay: float, callback: Any, *__: Any, **___: Any) -> Steps:
    # aiohttp's own keep its pool, or are the limit that its calls report.
    if len(_pending) >= _MAX_TIMERS or str(getattr(callback, "__module__", "")).startswith("aiohttp"):
        return
    timer = _report(delay, is_sleep=getattr(callback, "__name__", "") == "_set_result_unless_cancelled")
    if timer and (handle := (yield)) is not FAILED:
        _pending[id(handle)] = handle, timer


def _cancel(handle: object) -> None:
    if pending := _pending.pop(id(handle), None):
        channel.emit("timer", id=pending[1])


def _report(seconds: object, is_sleep: bool) -> int | None:
    if not (channel.plan["liftLimits"] and isinstance(seconds, (int, float)) and _SHORTEST_S <= seconds < _LONGEST_S):
        return None
    timer = next(_ids)
    channel.emit("timer", id=timer, ms=round(seconds * 1000), isSleep=is_sleep, frames=stacks.frames())
    return timer
