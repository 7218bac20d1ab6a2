"""Remembers who made each task, thread and pool job, whose own stacks may hold no line of the project."""

from __future__ import annotations

from contextvars import ContextVar

from . import stacks, symptoms, timers
from .patching import FAILED, around

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

    from .patching import Steps
    from .stacks import Stack

_CREATOR = "_chaos_edge_creator"

# anyio's worker threads outlive their jobs, and run each in its caller's context.
_anyio_caller: ContextVar[Stack | None] = ContextVar("chaos_edge_anyio_caller", default=None)


def patch_asyncio(module: Any) -> None:
    around(module.BaseEventLoop, "create_task", _create_task)
    timers.patch_asyncio(module)
    running_loop, current_task = module.events._get_running_loop, module.tasks.current_task

    def task_entry() -> tuple[FrameType, Stack] | None:
        loop = running_loop()
        task = loop and current_task(loop)
        creator = getattr(task, _CREATOR, None)
        return creator and (_frame_of(task.get_coro()), creator)

    stacks.task_entry = task_entry


def patch_uvloop(module: Any) -> None:
    around(module.Loop, "create_task", _create_task)
    timers.patch_uvloop(module)


def patch_threading(module: Any) -> None:
    around(module.Thread, "start", _remember_creator)
    around(module.Thread, "start", symptoms.watch_thread)
    stacks.thread_entries[module.Thread._bootstrap_inner.__code__] = lambda f: _anyio_caller.get() or _creator_at(f)


def patch_executor(module: Any) -> None:
    around(module._WorkItem, "__init__", _remember_creator)
    stacks.thread_entries[module._WorkItem.run.__code__] = _creator_at


def patch_anyio(module: Any) -> None:
    around(module, "run_sync", _run_in_thread)


def _frame_of(coroutine: Any) -> Any:
    """What aiohttp's `get` gives only wraps a coroutine."""
    return getattr(getattr(coroutine, "_coro", coroutine), "cr_frame", None)


def _create_task(*_: Any, **__: Any) -> Steps:
    task = yield
    if task is not FAILED:
        setattr(task, _CREATOR, stacks.capture())


def _remember_creator(work: Any, /, *_: Any, **__: Any) -> None:
    setattr(work, _CREATOR, stacks.capture())


def _creator_at(frame: FrameType) -> Stack | None:
    return getattr(frame.f_locals.get("self"), _CREATOR, None)


def _run_in_thread(*_: Any, **__: Any) -> Steps:
    before = _anyio_caller.get()
    _anyio_caller.set(stacks.capture())
    yield
    _anyio_caller.set(before)
