"""What every runner's adapter shares: the open test, its result, and the plan's selection."""

from __future__ import annotations

import os

from .. import channel, stacks
from ..channel import plan, real

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Holds the plan's events file while tests run. A runner that a test starts is part of that test, and is left alone.
INSIDE_VARIABLE = "CHAOS_PROBE_IN_TEST"

_MAX_MESSAGE = 4000
_MAX_CAUSES = 10
# Where a response or a command's result keeps its code, and the least that is a failure.
_FAILING_CODES = {"status_code": 500, "_status_code": 500, "status": 500, "exit_code": 1, "returncode": 1}

current: str | None = None
phase = "setup"
# The unittest case that is the open test, under any runner.
case: object = None
# Whether a runner has this process.
is_running = False


def is_nested() -> bool:
    return current is not None or bool(channel.launch.env.get(INSIDE_VARIABLE) == plan["events"])


def selection() -> dict[str, str] | None:
    """The files of the tests to run, by id."""
    chosen = plan.get("tests")
    return None if chosen is None else {test["id"]: test["file"] for test in chosen}


def repeats_of(test: str) -> range:
    """One item for each time that a test is to run again, after its first."""
    chosen = plan.get("tests")
    return range(plan.get("repeat", 1) - 1 if chosen and chosen[-1]["id"] == test else 0)


def id_of(file: str, name: str) -> str:
    return real.relpath(file, plan["root"]).replace(os.sep, "/") + "::" + name


def begin_run(name: str) -> None:
    from ..shortcut import offer

    global is_running
    is_running = True
    shortcut = offer.shortcut()
    channel.emit("runner", name=name, **({"shortcut": shortcut} if shortcut else {}))


def leave_tests() -> None:
    """This process has run its tests."""
    from ..shortcut import offer

    os.environ.pop(INSIDE_VARIABLE, None)
    offer.record_modules()


def end_run() -> None:
    global is_running
    is_running = False
    channel.emit("runner-end")


def start(test: str, file: str) -> None:
    global current, phase
    current, phase = test, "setup"
    os.environ[INSIDE_VARIABLE] = plan["events"]
    channel.emit("test-start", test=test, file=file)


def enter(new: str) -> None:
    global phase
    if current is not None and new != phase:
        phase = new
        channel.emit("phase", test=current, phase=new)


def end(result: str, error: dict[str, Any] | None) -> None:
    global current, case
    channel.emit("test-end", test=current, result=result, **({"error": error} if error and result == "failed" else {}))
    current = case = None


def describe(error: BaseException, is_assertion: bool) -> dict[str, Any]:
    found = [error]
    for one in found:
        members = getattr(one, "exceptions", None)
        # A context that `raise … from None` hides from the user still tells what went wrong.
        for cause in (*(members if isinstance(members, tuple) else ()), one.__cause__, one.__context__):
            if isinstance(cause, BaseException) and len(found) <= _MAX_CAUSES and all(cause is not o for o in found):
                found.append(cause)
    described = {**_thrown(error), "isAssertion": is_assertion, "causes": [_thrown(cause) for cause in found[1:]]}
    if not is_assertion:
        return described
    return {**described, **_unittest_sides(error), "causes": described["causes"] or _failures_at_hand(error)}


def _failures_at_hand(error: BaseException) -> list[dict[str, Any]]:
    """The errors and failed responses that the app gave a test, whose assertion looked at something else."""
    traceback = error.__traceback__
    values: list[object] = []
    while traceback is not None:
        if traceback.tb_frame.f_code.co_name.startswith("test"):
            values += traceback.tb_frame.f_locals.values()
        traceback = traceback.tb_next
    return [failure for failure in map(_failure_in, values) if failure][:_MAX_CAUSES]


def _failure_in(value: object) -> dict[str, Any] | None:
    """It reads only stored attributes, so that none of the program's code runs."""
    if issubclass(type(value), Exception):
        return _thrown(value)  # type: ignore[arg-type]
    try:
        stored = object.__getattribute__(value, "__dict__")
    except AttributeError:
        return None
    for name, least in _FAILING_CODES.items():
        if type(stored.get(name)) is int and stored[name] >= least:
            return {"type": type(value).__name__, "message": f"{name} is {stored[name]}", "frames": []}
    return None


def sides(actual: object, expected: object) -> dict[str, str]:
    try:
        return {"actual": repr(actual)[:_MAX_MESSAGE], "expected": repr(expected)[:_MAX_MESSAGE]}
    except Exception:
        return {}


def _unittest_sides(error: BaseException) -> dict[str, str]:
    """Its message shortens them."""
    traceback = error.__traceback__
    while traceback is not None:
        frame, traceback = traceback.tb_frame, traceback.tb_next
        if frame.f_code.co_name == "assertEqual" and "__unittest" in frame.f_globals:
            return sides(frame.f_locals.get("first"), frame.f_locals.get("second"))
    return {}


def failure(message: str) -> dict[str, Any]:
    """For a test that failed with nothing raised."""
    return {"type": "Failed", "message": message[:_MAX_MESSAGE], "frames": [], "isAssertion": True, "causes": []}


def _thrown(error: BaseException) -> dict[str, Any]:
    try:
        message = str(error)
    except Exception:
        message = ""
    frames = stacks.frames_of(error.__traceback__)
    return {"type": type(error).__name__, "message": message[:_MAX_MESSAGE], "frames": frames}
