"""The plan, the events and the questions about routes.

Tests replace `open`, `os`, `json` and `socket`, and close descriptors. So this keeps its own hold on what lies beneath
those, and keeps nothing open.
"""

from __future__ import annotations

import _json
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PLAN_VARIABLE = "CHAOS_PROBE"
PARENT_VARIABLE = "CHAOS_PROBE_PARENT"

_APPEND = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0)
_ROUTE_TIMEOUT_S = 30


class real:
    """In a class, since pyfakefs replaces these among every module's globals."""

    open, read, write, close, getpid, getcwd = os.open, os.read, os.write, os.close, os.getpid, os.getcwd
    join, relpath, normpath = os.path.join, os.path.relpath, os.path.normpath


class launch:
    """How this process was started, before the program changed any of it."""

    argv: list[str]
    cwd: str
    env: dict[str, str]


class _JsonOptions:
    strict, object_hook, object_pairs_hook = True, None, None
    parse_float, parse_int, parse_constant = float, int, float


plan: dict[str, Any] = {}
_scan = _json.make_scanner(_JsonOptions)  # type: ignore[arg-type]
_announced = 0
_notes: set[str] = set()


def open_plan(file: str, is_mute: bool = False) -> bool:
    global _announced
    try:
        found = _decode(read_file(file))
        launch.argv, launch.cwd, launch.env = list(sys.argv), real.getcwd(), dict(os.environ)
    except (OSError, ValueError, StopIteration):
        return False
    plan.clear()
    plan.update(found, events=os.devnull if is_mute else found["events"])
    _notes.clear()
    parent = os.environ.get(PARENT_VARIABLE, "")
    _announced = real.getpid()
    # After an exec, the process is one that has spoken before.
    if parent != str(_announced):
        emit("process", **({"parent": int(parent)} if parent.isdigit() else {}))
    os.environ[PARENT_VARIABLE] = str(_announced)
    return True


def emit(kind: str, **fields: object) -> None:
    global _announced
    pid = real.getpid()
    if pid != _announced:
        parent, _announced = _announced, pid
        emit("process", parent=parent)
    append(plan["events"], _encode({"type": kind, "pid": pid, **fields}) + "\n")


def note(message: str) -> None:
    if message not in _notes:
        _notes.add(message)
        emit("note", message=message)


def ask_route(host: str, port: int, tls: bool) -> dict[str, Any] | None:
    return ask({"host": host, "port": port, "tls": tls})


def ask(question: dict[str, Any]) -> dict[str, Any] | None:
    """Gives None if chaos-edge has gone."""
    import _socket

    try:
        sock = _socket.SocketType(_socket.AF_INET, _socket.SOCK_STREAM)
    except OSError:
        return None
    try:
        sock.settimeout(_ROUTE_TIMEOUT_S)
        sock.connect(("127.0.0.1", plan["routePort"]))
        sock.sendall(_encode(question).encode() + b"\n")
        line = b""
        while not line.endswith(b"\n") and (more := sock.recv(1024)):
            line += more
        return _decode(line) if line else None
    except OSError:
        return None
    finally:
        sock.close()


def append(path: str, text: str) -> None:
    try:
        file = _open_to_append(path)
        try:
            real.write(file, text.encode())
        finally:
            real.close(file)
    except OSError:
        # The run is over and its folder gone, or the test has used up its descriptors.
        pass


def _open_to_append(path: str) -> int:
    if sys.platform == "win32":
        # There O_APPEND seeks and then writes, so processes overwrite each other. An append-only handle is atomic.
        import _winapi
        import msvcrt

        append_data, share_all, open_always = 4, 7, 4
        try:
            return msvcrt.open_osfhandle(_winapi.CreateFile(path, append_data, share_all, 0, open_always, 0, 0), 0)
        except OSError:
            # In older Pythons that call takes only ASCII.
            pass
    return real.open(path, _APPEND, 0o600)


def read_file(path: str) -> bytes:
    file = real.open(path, os.O_RDONLY)
    try:
        return b"".join(iter(lambda: real.read(file, 1 << 16), b""))
    finally:
        real.close(file)


def _decode(data: bytes) -> dict[str, Any]:
    return dict(_scan(data.decode().strip(), 0)[0])


def _encode(value: object) -> str:
    if isinstance(value, str):
        return _json.encode_basestring_ascii(value)
    if isinstance(value, dict):
        return "{" + ",".join(f"{_encode(key)}:{_encode(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_encode, value)) + "]"
    return "null" if value is None else str(value).lower()
