"""Keeps the probe in a Python that a test starts with a PYTHONPATH, or a whole environment, of its own."""

from __future__ import annotations

import os
import sys

from .channel import PARENT_VARIABLE, PLAN_VARIABLE, launch
from .patching import around
from .runners.tests import INSIDE_VARIABLE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .patching import Steps

_FOLDER = os.path.dirname(os.path.dirname(__file__))
_HANDED_ON = (PLAN_VARIABLE, PARENT_VARIABLE, INSIDE_VARIABLE, "CHAOS_INTERCEPTED", "CHAOS_CA_FILE")


def patch(module: Any) -> None:
    around(module.Popen, "_execute_child", _start)


def _start(popen: Any, command: Any, *args: Any) -> Steps:
    # After `executable`, `preexec_fn`, `close_fds`, `pass_fds` and `cwd`.
    given = os.environ if args[5] is None else args[5]
    if not all(isinstance(word, str) for pair in given.items() for word in pair):
        return
    paths = given.get("PYTHONPATH")
    if PLAN_VARIABLE in given and _FOLDER in (paths or "").split(os.pathsep):
        return
    is_python = isinstance(command, (list, tuple)) and command and str(command[0]) == sys.executable
    if PLAN_VARIABLE in given or is_python:
        known = {**launch.env, **os.environ}
        env = {name: known[name] for name in _HANDED_ON if name in known}
        env.update(given, PYTHONPATH=os.pathsep.join(filter(None, (_FOLDER, paths))))
        yield (popen, command, *args[:5], env, *args[6:]), {}
