"""Puts a hook around a library's function, so that a mistake in the hook cannot reach the program."""

from __future__ import annotations

import functools

from . import channel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Generator

    Steps = Generator[Any, Any, Any]

# These keep the wrappers out of the tracebacks of pytest and unittest.
__tracebackhide__ = __unittest = True

FAILED = object()

_CO_COROUTINE = 0x80


def around(owner: Any, name: str, hook: Callable[..., Steps | None]) -> None:
    """Calls `hook` first, with the same arguments.

    A hook that is a generator yields once: None, or the positional and keyword arguments to use instead. It gets back
    the result, or FAILED if there was an error, which goes on its way untouched. It may return another result.
    """
    original = getattr(owner, name)

    def wrapper(*args: Any, **kwargs: Any) -> Any:
        steps, args, kwargs = _begin(hook, args, kwargs)
        result = FAILED
        try:
            result = original(*args, **kwargs)
        finally:
            result = _finish(hook, steps, result)
        return result

    async def async_wrapper(*args: Any, **kwargs: Any) -> Any:
        steps, args, kwargs = _begin(hook, args, kwargs)
        result = FAILED
        try:
            result = await original(*args, **kwargs)
        finally:
            result = _finish(hook, steps, result)
        return result

    is_async = hasattr(original, "__code__") and original.__code__.co_flags & _CO_COROUTINE
    patched: Any = functools.wraps(original)(async_wrapper if is_async else wrapper)
    patched.chaos_edge_hook = hook
    setattr(owner, name, patched)


def _begin(hook: Callable[..., Steps | None], args: Any, kwargs: Any) -> tuple[Steps | None, Any, Any]:
    try:
        steps = hook(*args, **kwargs)
        if steps is not None:
            args, kwargs = next(steps) or (args, kwargs)
        return steps, args, kwargs
    except StopIteration:
        pass
    except Exception as error:
        stand_aside(hook, error)
    return None, args, kwargs


def _finish(hook: Callable[..., Steps | None], steps: Steps | None, result: Any) -> Any:
    try:
        if steps is not None:
            steps.send(result)
    except StopIteration as stop:
        return result if stop.value is None else stop.value
    except Exception as error:
        stand_aside(hook, error)
    return result


def stand_aside(hook: Callable[..., object], error: Exception) -> None:
    place = f"{hook.__module__.partition('.')[2]}.{hook.__name__}"
    channel.note(f"The Python probe failed in {place}, and may miss calls: {error!r}")
