"""A plain client that a test may have put in the place of the project's own subclass, and of all that it does."""

from __future__ import annotations

import sys
import weakref

from .. import stacks
from ..patching import around
from .call import callers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_makers: weakref.WeakKeyDictionary[object, list[dict[str, Any]]] = weakref.WeakKeyDictionary()


def watch(kind: type) -> None:
    def remember(client: object, *_: Any, **__: Any) -> None:
        if type(client) is kind and kind.__subclasses__():
            _makers[client] = stacks.frames()[:1]

    around(kind, "__init__", remember)


def describe(kind: type) -> dict[str, object]:
    """Of the client whose call is under way. chaos-edge decides which files are tests', and which the project's."""
    client = next(callers(kind), None)
    if type(client) is not kind or client not in _makers:
        return {}
    files = {one.__name__: getattr(sys.modules.get(one.__module__), "__file__", None) for one in kind.__subclasses__()}
    subclasses = [{"name": name, "file": stacks.absolute(file)} for name, file in files.items() if file]
    return {"plainClient": {"madeAt": _makers[client], "subclasses": subclasses}}
