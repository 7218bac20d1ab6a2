"""Redirects the socket of an HTTP client that is connecting, and reports the ports that other sockets use."""

from __future__ import annotations

import _socket

from .. import channel
from ..patching import FAILED, around
from ..runners import tests
from . import connection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..patching import Steps

_LOOPBACK = {_socket.AF_INET: "127.0.0.1", _socket.AF_INET6: "::1"}

_reported: set[tuple[object, ...]] = set()


def patch(module: Any) -> None:
    around(module, "getaddrinfo", _look_up)
    around(module.socket, "connect", _connect)
    around(module.socket, "connect_ex", _connect)
    # gevent's hands this one to a socket of the standard library's.
    if module.__name__ == "socket":
        around(module.socket, "bind", _bind)


def local_address(sock: Any) -> object:
    """None for a mock. gevent, eventlet and urllib3 each wrap the real socket."""
    for inner in (sock, *(getattr(sock, name, None) for name in ("_sock", "fd", "socket"))):
        if inner is not None and issubclass(type(inner), _socket.SocketType) and inner.fileno() >= 0:
            return inner.getsockname()
    return None


def report_port(port: int, listens: bool) -> None:
    key = (channel.real.getpid(), tests.current, port, listens)
    if port and key not in _reported:
        _reported.add(key)
        channel.emit("port", port=int(port), listens=listens)


def _look_up(host: Any = None, port: Any = None, *args: Any, **kwargs: Any) -> Steps:
    made = connection.current()
    if made and port == made.port and isinstance(host, str) and made.route(host) and not connection.needs_no_dns(host):
        family = args[0] if args else kwargs.get("family")
        yield (_LOOPBACK.get(family or 0, "127.0.0.1"), port, *args), kwargs


def _connect(sock: Any, address: Any = None, *_: Any) -> Steps:
    if not _is_tcp(sock, address):
        return
    made = connection.current()
    if made is None:
        report_port(address[1], listens=False)
    elif address[1] == made.port and (port := made.route(address[0])):
        yield (sock, (_LOOPBACK[sock.family], port)), {}


def _bind(sock: Any, address: Any = None, *_: Any) -> Steps:
    if _is_tcp(sock, address) and (yield) is not FAILED:
        report_port(address[1], listens=True)


def _is_tcp(sock: Any, address: object) -> bool:
    is_address = isinstance(address, tuple) and len(address) > 1 and isinstance(address[1], int)
    return is_address and sock.family in _LOOPBACK and sock.type == _socket.SOCK_STREAM
