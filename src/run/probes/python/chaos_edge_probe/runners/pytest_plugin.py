"""Reports pytest's tests, selects them, and lifts its plugins' limits."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import Any, Generator

import pytest

from .. import channel, symptoms
from ..patching import FAILED, around
from . import tests

__tracebackhide__ = True

Wrapper = Generator[None, Any, None]

# xdist's workers take longer to start than this many tests are likely to run.
_FEW_TESTS = 20

outermost = pytest.hookimpl(hookwrapper=True, tryfirst=True)
innermost = pytest.hookimpl(hookwrapper=True, trylast=True)


def _id_of(item: Any) -> str:
    """Kept from the first look, since xdist later adds a test's group to its node id."""
    if not hasattr(item, "_chaos_edge_id"):
        item._chaos_edge_id = tests.id_of(str(item.path), item.nodeid.partition("::")[2] or item.name)
    return str(item._chaos_edge_id)


def _copies_of(item: Any) -> list[Any]:
    """An item that runs twice in a row would keep its fixtures, so each repeat is collected anew."""
    name = item.name
    return [copy for _ in tests.repeats_of(_id_of(item)) for copy in item.parent.collect() if copy.name == name]


def _overhear_capsys(_: object) -> Wrapper:
    """What a test has read from its capture is in no report."""
    captured = yield
    if captured is not FAILED:
        symptoms.log("".join(text for text in captured if isinstance(text, str)))


class Reporter:
    result = "passed"
    error: dict[str, Any] | None = None
    has_begun = False
    # The two sides of the test's last comparison that failed.
    compared: dict[str, str] | None = None

    def pytest_sessionstart(self, session: Any) -> None:
        tests.is_running = True
        around(pytest.CaptureFixture, "readouterr", _overhear_capsys)
        if not hasattr(session.config, "workerinput"):
            self.has_begun = True
            tests.begin_run("pytest")

    @pytest.hookimpl(trylast=True)
    def pytest_unconfigure(self) -> None:
        tests.leave_tests()
        if self.has_begun:
            tests.end_run()

    def pytest_itemcollected(self, item: Any) -> None:
        _id_of(item)

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            channel.note(f"pytest could not collect {report.nodeid}, so its tests did not run.")

    @outermost
    def pytest_runtest_protocol(self, item: Any) -> Wrapper:
        self.result, self.error = "passed", None
        tests.start(_id_of(item), str(item.path))
        outcome = yield
        # Ctrl-C and `pytest.exit` leave the test unfinished.
        if outcome.excinfo is None:
            tests.end(self.result, self.error)

    @outermost
    def pytest_runtest_setup(self) -> Wrapper:
        # Of a test that a plugin runs again, the last attempt counts.
        self.result, self.error, self.compared = "passed", None, None
        tests.enter("setup")
        yield

    def pytest_assertrepr_compare(self, op: str, left: object, right: object) -> None:
        self.compared = tests.sides(left, right) if op in ("==", "is") else None

    def pytest_warning_recorded(self, warning_message: Any) -> None:
        symptoms.log(f"{warning_message.category.__name__}: {warning_message.message}")

    @innermost
    def pytest_runtest_call(self, item: Any) -> Wrapper:
        # A unittest case has its `setUp` and `tearDown` inside this hook.
        tests.case = getattr(item, "instance", None)
        tests.enter("body")
        yield
        tests.enter("teardown")

    @outermost
    def pytest_runtest_teardown(self) -> Wrapper:
        tests.enter("teardown")
        yield

    @outermost
    def pytest_fixture_setup(self) -> Wrapper:
        # `request.getfixturevalue` sets one up from a test's body.
        phase = tests.phase
        tests.enter("setup" if phase == "body" else phase)
        yield
        tests.enter(phase)

    @outermost
    def pytest_runtest_makereport(self, call: Any) -> Wrapper:
        outcome = yield
        if outcome.excinfo is None and outcome.get_result().failed and call.excinfo and not self.error:
            error = call.excinfo.value
            self.error = tests.describe(error, isinstance(error, (AssertionError, pytest.fail.Exception)))
            if isinstance(error, AssertionError):
                self.error.update(self.compared or {})

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.when == "call":
            symptoms.log(report.capstdout + report.capstderr)
        if report.failed:
            self.result = "failed"
            self.error = self.error or tests.failure(report.longreprtext)
        # Only a subtest's report has a context.
        elif report.skipped and self.result == "passed" and not hasattr(report, "context"):
            self.result = "skipped"


class Selector:
    """Runs the plan's tests alone, and keeps such a run from spoiling what the user's own runs have left."""

    def __init__(self, chosen: dict[str, str]) -> None:
        self.ids = set(chosen)
        files = {Path(file) for file in chosen.values()}
        self.paths = files.union(*(file.parents for file in files))

    @outermost
    def pytest_load_initial_conftests(self, early_config: Any) -> Wrapper:
        early_config.known_args_namespace.cov_source = []
        yield

    @outermost
    def pytest_cmdline_main(self, config: Any) -> Wrapper:
        option = config.option
        if hasattr(config, "workerinput"):
            yield
            return
        if hasattr(option, "numprocesses") and len(self.ids) <= _FEW_TESTS:
            option.numprocesses, option.dist, option.distload, option.tx = 0, "no", False, []
        option.xmlpath = None
        if channel.plan.get("repeat", 1) > 1:
            option.maxfail = 0
        if getattr(option, "basetemp", None):
            # pytest empties it, and other trials may be using it.
            option.basetemp = channel.plan["events"] + ".tmp"
        yield

    def pytest_sessionstart(self, session: Any) -> None:
        if cache := getattr(session.config, "cache", None):
            store = cache.set
            cache.set = lambda key, value: None if key.startswith("cache/") else store(key, value)

    @outermost
    def pytest_collection(self, session: Any) -> Wrapper:
        # pytest does not ask whether to ignore what its command line names.
        config = session.config
        paths = {arg: Path(os.path.abspath(config.invocation_params.dir / arg.split("::")[0])) for arg in config.args}
        config.args = [arg for arg in config.args if paths[arg] in self.paths or not paths[arg].exists()]
        yield

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        is_package = collection_path.name == "__init__.py" and collection_path.parent in self.paths
        return None if collection_path in self.paths or is_package else True

    @outermost
    def pytest_collection_modifyitems(self, items: list[Any]) -> Wrapper:
        yield
        items[:] = [one for item in items if _id_of(item) in self.ids for one in (item, *_copies_of(item))]

    def pytest_sessionfinish(self, session: Any) -> None:
        # They may be those of another pytest in the same command.
        if session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
            session.exitstatus = pytest.ExitCode.OK


class NoLimits:
    @pytest.hookimpl(tryfirst=True, optionalhook=True)
    def pytest_timeout_set_timer(self) -> bool:
        return True

    def pytest_sessionstart(self) -> None:
        modules: dict[str, Any] = sys.modules
        if "_pytest.faulthandler" in modules:
            modules["_pytest.faulthandler"].get_timeout_config_value = lambda config: 0.0
        if "pytest_rerunfailures" in modules:
            modules["pytest_rerunfailures"].get_reruns_count = lambda item: None
        if "flaky._flaky_plugin" in modules:
            modules["flaky._flaky_plugin"]._FlakyPlugin._has_flaky_attributes = lambda *_: False
