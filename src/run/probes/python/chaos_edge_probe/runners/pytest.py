"""Gets the plugin into pytest. PYTEST_PLUGINS would also reach a pytest that has no probe to import it from."""

from __future__ import annotations

import sys

from .. import channel
from ..patching import FAILED, around
from . import tests

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..patching import Steps


def patch(module: Any) -> None:
    around(module, "get_config", _add_plugin)


def _add_plugin(*_: Any, **__: Any) -> Steps:
    config = yield
    if config is FAILED or tests.is_running or tests.is_nested():
        return
    if int(sys.modules["_pytest"].__version__.partition(".")[0]) < 7:
        channel.note("The Python probe needs pytest 7 or later to tell one test from another.")
        return
    from . import pytest_plugin

    config.pluginmanager.register(pytest_plugin.Reporter(), "chaos-edge")
    if channel.plan["liftLimits"]:
        config.pluginmanager.register(pytest_plugin.NoLimits(), "chaos-edge-limits")
    if (chosen := tests.selection()) is not None:
        config.pluginmanager.register(pytest_plugin.Selector(chosen), "chaos-edge-selection")
