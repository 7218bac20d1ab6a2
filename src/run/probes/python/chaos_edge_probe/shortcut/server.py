"""Loads a suite's libraries once, and forks a process for each run that `client` asks for."""

from __future__ import annotations

import _socket
import contextlib
import marshal
import os
import select
import signal
import sys
import time
from array import array

from .. import adapters, channel
from . import child, preload

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_IDLE_S = 300


def main() -> None:
    listener, path, plan_file = _socket.socket(fileno=int(sys.argv[1])), sys.argv[2], sys.argv[3]
    os.set_inheritable(listener.fileno(), False)
    channel.open_plan(plan_file, is_mute=True)
    adapters.install()
    # If not, the socket's file stays and refuses every client, which then runs its command itself.
    if preload.load_libraries() and (request := _serve(listener, path)):
        child.run(*request)


def _serve(listener: _socket.socket, path: str) -> tuple[Any, ...] | None:
    """Returns in each child with its request, and in the server once it is no longer wanted."""
    wake, waker = os.pipe()
    os.set_blocking(waker, False)
    signal.set_wakeup_fd(waker)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    clients: dict[int, int] = {}
    last_used = time.monotonic()
    while os.path.exists(path):
        if clients:
            last_used = time.monotonic()
        elif time.monotonic() - last_used > _IDLE_S:
            os.unlink(path)
            break
        ready = select.select([listener.fileno(), wake, *clients.values()], [], [], 0.5)[0]
        if wake in ready:
            os.read(wake, 1024)
        _reap(clients, ready)
        if listener.fileno() in ready and (accepted := _accept(listener)):
            client, streams, request = accepted
            pid = os.fork()
            if pid == 0:
                os.setsid()
                signal.set_wakeup_fd(-1)
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                _send(client, os.getpid())
                for number, stream in enumerate(streams):
                    os.dup2(stream, number)
                for file in (listener.detach(), wake, waker, client, *streams, *clients.values()):
                    os.close(file)
                return request
            clients[pid] = client
            for stream in streams:
                os.close(stream)
    _reap(clients, list(clients.values()))
    return None


def _accept(listener: Any) -> tuple[int, list[int], tuple[Any, ...]] | None:
    client = _socket.socket(fileno=listener._accept()[0])
    streams = array("i")
    try:
        client.setblocking(True)
        size, attached, _, _ = client.recvmsg(4, _socket.CMSG_SPACE(3 * streams.itemsize))
        streams.frombytes(attached[0][2])
        request = marshal.loads(client.recv(int.from_bytes(size, "big"), _socket.MSG_WAITALL))
        return client.detach(), list(streams), request
    except (OSError, EOFError, IndexError, ValueError):
        # It was killed while it waited.
        client.close()
        for stream in streams:
            os.close(stream)
        return None


def _reap(clients: dict[int, int], ready: list[int]) -> None:
    """A client has nothing more to say, so one that is ready has died. Neither it nor its child outlives the other."""
    for pid, client in list(clients.items()):
        if client in ready:
            os.kill(pid, signal.SIGKILL)
        ended, status = os.waitpid(pid, 0 if client in ready else os.WNOHANG)
        if ended:
            with contextlib.suppress(OSError):
                os.killpg(pid, signal.SIGKILL)
            _send(client, status)
            os.close(clients.pop(pid))


def _send(client: int, number: int) -> None:
    with contextlib.suppress(OSError):
        os.write(client, number.to_bytes(4, "big"))
