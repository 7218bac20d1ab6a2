"""Django's runner. Its tests are unittest's, but it has databases to make before them and to drop after."""

from __future__ import annotations

from ..patching import FAILED, around
from . import tests, unittest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..patching import Steps


def patch(module: Any) -> None:
    around(module.DiscoverRunner, "run_tests", _run)
    around(module.DiscoverRunner, "build_suite", _select)


def _run(*_: Any, **__: Any) -> Steps:
    if not tests.is_running and not tests.is_nested():
        tests.begin_run("django")
        yield
        tests.leave_tests()
        tests.end_run()


def _select(runner: Any, *_: Any, **__: Any) -> Steps:
    """Before it works out which databases the tests need."""
    if tests.selection() is not None and not tests.is_nested():
        runner.parallel = min(runner.parallel, 1)
        if (suite := (yield)) is not FAILED:
            unittest.select(suite)
