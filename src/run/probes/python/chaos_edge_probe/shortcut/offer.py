"""Offers chaos-edge a quick way to start this runner again, and notes what is worth loading ahead for it."""

from __future__ import annotations

import os
import sys

from .. import channel, stacks
from ..channel import launch, plan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# These must come before all else, and the project's own code sees to that.
_MONKEY_PATCHERS = ("gevent.monkey", "eventlet")
_STANDARD = os.path.dirname(os.__file__) + os.sep


def shortcut() -> dict[str, Any] | None:
    main = sys.modules["__main__"]
    file, spec = getattr(main, "__file__", None), getattr(main, "__spec__", None)
    if not hasattr(os, "fork") or not file or file.startswith("<"):
        return None
    import subprocess

    # Under `coverage run` the first arguments were coverage's. Otherwise the program may have changed them.
    is_direct = spec is None and os.path.basename(launch.argv[0]) == os.path.basename(file)
    args = (launch.argv if is_direct else sys.argv)[1:]
    program = ["-m", spec.name] if spec and spec.name != "__main__" else [os.path.join(launch.cwd, file)]
    flags = subprocess._args_from_interpreter_flags()  # type: ignore[attr-defined]
    client = os.path.join(os.path.dirname(__file__), "client.py")
    argv = [
        sys.executable,
        "-I",
        "-S",
        client,
        os.path.join(plan["cache"], _name(flags)),
        *flags,
        "--",
        *program,
        *args,
    ]
    env = {name: value for name, value in launch.env.items() if name != channel.PARENT_VARIABLE}
    return {"argv": argv, "cwd": launch.cwd, "env": env}


def record_modules() -> None:
    if plan.get("tests") is not None:
        return
    modules = dict(sys.modules)
    # Even asking a lazy module for an attribute would load it.
    files = {name: object.__getattribute__(one, "__dict__").get("__file__") for name, one in _real(modules)}
    names = [name for name, file in files.items() if isinstance(file, str) and is_library(file)]
    if any(name in modules for name in _MONKEY_PATCHERS):
        names = [name for name in names if name.startswith("_pytest")]
    channel.append(modules_file(), "".join(name + "\n" for name in names))


def modules_file() -> str:
    return os.path.join(plan["cache"], _name([]) + ".modules")


def is_library(file: str) -> bool:
    """What is installed or standard. An editable install is neither, and may well be the project's."""
    path = stacks.absolute(file)
    return "/site-packages/" in path or "/dist-packages/" in path or path.startswith(_STANDARD)


def _real(modules: dict[str, Any]) -> list[tuple[str, Any]]:
    return [(name, one) for name, one in modules.items() if issubclass(type(one), type(sys)) and "__main__" not in name]


def _name(flags: list[str]) -> str:
    """One server can stand in for all the runs that start their Python alike."""
    from binascii import crc32

    paths = launch.env.get("PYTHONPATH", "").split(os.pathsep)
    own = [path for path in paths if not os.path.isdir(os.path.join(path, "chaos_edge_probe"))]
    return f"python-{crc32(ascii((sys.executable, launch.cwd, own, flags)).encode()):08x}"
