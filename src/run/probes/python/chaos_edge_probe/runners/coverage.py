"""The probe is not measured. A run of a few tests must neither miss a threshold nor replace the user's data."""

from __future__ import annotations

import os

from .. import channel
from ..patching import around
from . import tests

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..patching import Steps

_PROBE_FOLDER = os.path.realpath(os.path.join(__file__, "..", "..", "..")) + os.sep


def patch_threshold(module: Any) -> None:
    around(module, "should_fail_under", _never_fail)


def patch_data_file(module: Any) -> None:
    around(module.Coverage, "__init__", _move_data_file)


def patch_files(module: Any) -> None:
    around(module.InOrOut, "check_include_omit_etc", _omit_probe)


def _omit_probe(_: Any, filename: str, *__: Any, **___: Any) -> Steps:
    yield
    return "is chaos-edge's probe" if os.path.realpath(filename).startswith(_PROBE_FOLDER) else None


def _is_selected_run() -> bool:
    return tests.selection() is not None and not tests.is_nested()


def _never_fail(*_: Any, **__: Any) -> Steps:
    yield
    return False if _is_selected_run() else None


def _move_data_file(*_: Any, **__: Any) -> None:
    if _is_selected_run():
        os.environ["COVERAGE_FILE"] = channel.plan["events"] + ".coverage"
