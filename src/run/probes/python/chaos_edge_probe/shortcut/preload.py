"""Imports the libraries that the whole suite loaded, and none of the project's code."""

from __future__ import annotations

import contextlib
import gc
import sys
import threading

from .. import channel
from . import offer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_OWN = __name__.partition(".")[0]


def load_libraries() -> bool:
    """Whether this process is fit to fork afterwards."""
    gc.disable()
    guard = _LibrariesOnly()
    sys.meta_path.insert(0, guard)
    for name in dict.fromkeys(channel.read_file(offer.modules_file()).decode().split()):
        _try_import(name)
    sys.meta_path.remove(guard)
    if "_pytest.config" in sys.modules:
        _prepare_pytest()
    # A collection in a child would copy every page that it looks at.
    gc.freeze()
    gc.enable()
    return threading.active_count() == 1


class _LibrariesOnly:
    """A library may import the project, as Django does for its settings."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        for finder in sys.meta_path:
            if finder is not self and hasattr(finder, "find_spec") and (spec := finder.find_spec(name, path, target)):
                if spec.has_location and not offer.is_library(spec.origin or "") and not name.startswith(_OWN):
                    raise _ProjectImported
                return spec
        return None


class _ProjectImported(BaseException):
    """Not an ImportError, which the library might take for an answer."""


def _try_import(name: str) -> None:
    count = len(sys.modules)
    try:
        __import__(name)
    except BaseException:
        # A package that is imported again does not get the modules that its failed import left behind.
        for added in sorted(list(sys.modules)[count:]):
            if "." in added and added.rpartition(".")[0] not in sys.modules:
                del sys.modules[added]


def _prepare_pytest() -> None:
    # Its plugins have been imported before it could rewrite their assertions.
    rewriter: Any = sys.modules["_pytest.assertion.rewrite"].AssertionRewritingHook
    rewriter._warn_already_imported = lambda *_: None
    with contextlib.suppress(Exception):
        from ..runners import pytest_plugin  # noqa: F401
