"""Turns a fork of the server into what the client's command would have started."""

from __future__ import annotations

import atexit
import contextlib
import os
import runpy
import sys
import tempfile
import threading

from .. import channel, named_hosts

__tracebackhide__ = True


def run(cwd: str, env: dict[bytes, bytes], command: list[str]) -> None:
    os.chdir(cwd)
    os.environb.clear()
    os.environb.update(env)
    tempfile.tempdir = None
    is_module = command[0] == "-m"
    sys.argv[:] = ["-m", *command[2:]] if is_module else command
    if not getattr(sys.flags, "safe_path", False):
        sys.path.insert(0, cwd if is_module else os.path.dirname(os.path.realpath(command[0])))
    named_hosts.configure()
    channel.open_plan(os.environ[channel.PLAN_VARIABLE])
    code: object = 0
    try:
        if is_module:
            runpy.run_module(command[1], run_name="__main__", alter_sys=True)
        else:
            runpy.run_path(command[0], run_name="__main__")
    except SystemExit as stop:
        code = stop.code or 0
    if not isinstance(code, int):
        raise SystemExit(code)
    _exit(code)


def _exit(code: int) -> None:
    """As the interpreter does, but without taking every module apart, which takes longer than a test."""
    threading._shutdown()  # type: ignore[attr-defined]
    atexit._run_exitfuncs()
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(OSError, ValueError):
            stream.flush()
    os._exit(code)
