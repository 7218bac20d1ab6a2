"""The frames that led to a call, across the tasks and threads that the work was handed to."""

from __future__ import annotations

import sys

from .channel import real

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType, TracebackType
    from typing import Any, Callable

    Stack = list[tuple[CodeType, int]]

# A task that starts its own successor would otherwise pile up stacks for ever.
_MAX_FRAMES = 200
_OWN_FOLDER = __file__[: -len("stacks.py")]

# For the functions at which a thread takes work over: finds the stack that handed it over.
thread_entries: dict[CodeType, Callable[[FrameType], Stack | None]] = {}

# Gives the running task's outermost frame, and the stack that made the task.
task_entry: Callable[[], tuple[FrameType, Stack] | None] | None = None


def capture() -> Stack:
    """Innermost first. It is cheap, since every new task needs one."""
    stack: Stack = []
    task = task_entry() if task_entry else None
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        code = frame.f_code
        if not code.co_filename.startswith(_OWN_FOLDER):
            stack.append((code, frame.f_lineno))
        if task and frame is task[0]:
            stack += task[1]
            break
        if code.co_name in ("run", "_bootstrap_inner") and code in thread_entries:
            stack += thread_entries[code](frame) or []
            break
        frame = frame.f_back
    return stack[:_MAX_FRAMES]


def frames() -> list[dict[str, Any]]:
    return _describe(capture())


def frames_of(traceback: TracebackType | None) -> list[dict[str, Any]]:
    stack: Stack = []
    while traceback is not None:
        stack.append((traceback.tb_frame.f_code, traceback.tb_lineno))
        traceback = traceback.tb_next
    return _describe(stack[::-1][:_MAX_FRAMES])


def absolute(path: str) -> str:
    is_absolute = path.startswith("/") or path[1:2] == ":"
    return real.normpath(path if is_absolute else real.join(real.getcwd(), path))


def _describe(stack: Stack) -> list[dict[str, Any]]:
    return [
        {"file": absolute(code.co_filename), "line": line or code.co_firstlineno, "function": code.co_name}
        for code, line in stack
        if not code.co_filename.startswith(("<", _OWN_FOLDER))
    ]
