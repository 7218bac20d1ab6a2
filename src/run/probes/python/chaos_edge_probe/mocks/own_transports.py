"""A transport or an adapter that the tests, or a mock that the probe has never heard of, put into a client."""

from __future__ import annotations

import re
from weakref import WeakSet

from . import originals

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

_OF_TESTS = re.compile(r"(^|[._])(py|conf)?tests?([._]|$)|mock|fake|stub", re.IGNORECASE)

_seen: WeakSet[type] = WeakSet()


def _is_mock(kind: type, name: str) -> bool:
    """One that hands the call on, as a retry or a cache does, is no upstream."""
    code = getattr(vars(kind)[name], "__code__", None)
    hands_on = not code or {"super", name} & set(code.co_names)
    return not hands_on and bool(_OF_TESTS.search(f"{kind.__module__}.{kind.__name__}"))


def cover(transport: object, name: str, wrap: Callable[[Any, bool], Any]) -> None:
    owner = next((kind for kind in type(transport).__mro__ if name in vars(kind)), None)
    if owner and owner not in _seen and not hasattr(vars(owner)[name], "__wrapped__") and _is_mock(owner, name):
        _seen.add(owner)
        originals.stay_on_top(owner, name, lambda ask, _: wrap(ask, True))


def is_covered(transport: object) -> bool:
    return any(kind in _seen for kind in type(transport).__mro__)
