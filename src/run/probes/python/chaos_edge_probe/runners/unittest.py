"""unittest, and the runners that are built on its suites and results."""

from __future__ import annotations

import os
import sys
from copy import copy
from fnmatch import fnmatch

from .. import channel, stacks
from ..patching import FAILED, around
from . import tests

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterator

    from ..patching import Steps

_is_in_suite = False


def patch(unittest: Any) -> None:
    around(unittest.TestSuite, "run", _run_suite)
    _patch_phases(unittest.TestCase)
    around(unittest.TestProgram, "runTests", _run_program)
    match = unittest.TestLoader._match_path
    unittest.TestLoader._match_path = lambda *args: match(*args) and _may_hold_selection(*args[2:])


def patch_async(module: Any) -> None:
    _patch_phases(module.IsolatedAsyncioTestCase)


def select(suite: Any) -> None:
    """Gives each test its id, and drops those that the plan leaves out."""
    counts: dict[str, int] = {}
    for test in _flatten(suite):
        if not hasattr(test, "_chaos_edge_id"):
            test._chaos_edge_id = name = tests.id_of(*_place_of(test))
            counts[name] = counts.get(name, 0) + 1
            if counts[name] > 1:
                test._chaos_edge_id += f"[{counts[name]}]"
    if (chosen := tests.selection()) is not None:
        _prune(suite, chosen)


def _patch_phases(owner: Any) -> None:
    around(owner, "_callSetUp", _set_up)
    around(owner, "_callTearDown", _tear_down)


def _set_up(case: Any) -> Steps:
    if case is tests.case:
        tests.enter("setup")
        if (yield) is not FAILED:
            tests.enter("body")


def _tear_down(case: Any) -> None:
    if case is tests.case:
        tests.enter("teardown")


def _may_hold_selection(path: str, pattern: str) -> bool:
    chosen = tests.selection()
    if chosen is None or tests.is_nested():
        return True
    # A class from a file that discovery passes over, or a second copy of one, comes in through some other file.
    is_indirect = any(id.endswith("]") or not fnmatch(os.path.basename(file), pattern) for id, file in chosen.items())
    return is_indirect or stacks.absolute(path) in chosen.values()


def _run_program(program: Any) -> Steps:
    if tests.is_running or tests.is_nested():
        return
    select(program.test)
    if tests.selection() is not None and not program.test.countTestCases():
        # Since 3.12 that is an error, but they may be the tests of another runner in the same command.
        program.exit = False
    tests.begin_run("unittest")
    yield
    tests.end_run()


def _run_suite(suite: Any, result: Any, *_: Any, **__: Any) -> Steps:
    global _is_in_suite
    if _is_in_suite or tests.is_nested():
        return
    # The workers of Django's --parallel send their results to a runner that has spoken for itself.
    if not tests.is_running and type(result).__name__ != "RemoteTestResult":
        tests.begin_run("unittest")
    select(suite)
    observer = _Observer(result, list(_flatten(suite)))
    _is_in_suite = True
    yield
    _is_in_suite = False
    observer.detach()
    tests.leave_tests()


class _Observer:
    """Listens on the result object itself, since runners bring classes of their own."""

    def __init__(self, result: Any, cases: list[Any]) -> None:
        self._target, self._result = result, "passed"
        self._error: dict[str, Any] | None = None
        self._waiting = {case._chaos_edge_id: type(case) for case in cases}
        hooks: dict[str, Any] = {
            "startTest": self._start,
            "stopTest": self._stop,
            "addError": self._fail,
            "addFailure": self._fail,
            "addSubTest": lambda test, subtest, err: self._fail(test, err) if err else None,
            "addSkip": self._skip,
            "addExpectedFailure": self._skip,
            "addUnexpectedSuccess": self._pass_unexpectedly,
        }
        self._names = [name for name in hooks if hasattr(result, name)]
        for name in self._names:
            around(result, name, hooks[name])

    def detach(self) -> None:
        for name in self._names:
            delattr(self._target, name)

    def _start(self, test: Any) -> None:
        if type(test).__name__ == "_FailedTest":
            channel.note(f"unittest could not load {test._testMethodName}, so its tests did not run.")
        elif tests.current is None and hasattr(test, "_chaos_edge_id"):
            self._result, self._error = "passed", None
            self._waiting.pop(test._chaos_edge_id, None)
            tests.start(test._chaos_edge_id, _file_of(type(test), test))
            tests.case = test
            # testtools and Twisted have a `run` of their own, which does not say where `setUp` ends.
            if any(base.__module__.startswith(("testtools.", "twisted.")) for base in type(test).__mro__):
                tests.enter("body")

    def _stop(self, test: Any) -> None:
        if test is tests.case:
            tests.end(self._result, self._error)

    def _fail(self, test: Any, err: Any, *_: Any, **__: Any) -> None:
        error = tests.describe(err[1], isinstance(err[1], AssertionError)) if err else None
        if tests.current is None:
            self._end_unstarted(test, "failed", error)
        else:
            self._result, self._error = "failed", self._error or error

    def _skip(self, test: Any, *_: Any, **__: Any) -> None:
        if tests.current is None:
            self._end_unstarted(test, "skipped", None)
        elif test is tests.case and self._result == "passed":
            self._result = "skipped"

    def _pass_unexpectedly(self, *_: Any, **__: Any) -> None:
        self._result, self._error = "failed", tests.failure("Unexpected success")

    def _end_unstarted(self, cause: Any, result: str, error: dict[str, Any] | None) -> None:
        """The tests whose class or module could not be set up never start."""
        for name, owner in list(self._waiting.items()):
            blockers = (f"setUpClass ({owner.__module__}.{owner.__qualname__})", f"setUpModule ({owner.__module__})")
            if str(cause) in blockers or name == getattr(cause, "_chaos_edge_id", None):
                del self._waiting[name]
                tests.start(name, _file_of(owner, None))
                tests.end(result, error)


def _is_suite(test: Any) -> bool:
    return isinstance(test, sys.modules["unittest.suite"].BaseTestSuite)


def _flatten(suite: Any) -> Iterator[Any]:
    for test in filter(None, suite._tests):
        yield from _flatten(test) if _is_suite(test) else [test]


def _prune(suite: Any, chosen: dict[str, str]) -> None:
    suite._tests = [test for test in filter(None, suite._tests) if _is_suite(test) or test._chaos_edge_id in chosen]
    suite._tests = [one for test in suite._tests for one in (test, *_copies_of(test))]
    for inner in filter(_is_suite, suite._tests):
        _prune(inner, chosen)


def _copies_of(test: Any) -> list[Any]:
    """A suite may be selected from more than once."""
    if _is_suite(test) or hasattr(test, "_chaos_edge_is_repeated"):
        return []
    test._chaos_edge_is_repeated = True
    return [copy(test) for _ in tests.repeats_of(test._chaos_edge_id)]


def _place_of(test: Any) -> tuple[str, str]:
    is_method = not hasattr(test, "_dt_test") and not hasattr(test, "_testFunc") and hasattr(test, "_testMethodName")
    return _file_of(type(test), test), f"{type(test).__qualname__}::{test._testMethodName}" if is_method else test.id()


def _file_of(owner: type, test: Any) -> str:
    doctest_file = getattr(getattr(test, "_dt_test", None), "filename", None)
    module = sys.modules.get(getattr(test, "_testFunc", owner).__module__)
    return stacks.absolute(doctest_file or getattr(module, "__file__", None) or owner.__module__)
