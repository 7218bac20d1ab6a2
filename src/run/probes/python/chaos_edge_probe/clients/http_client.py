"""http.client, and so urllib, urllib3, requests, botocore and httplib2."""

from __future__ import annotations

import _socket

from ..patching import FAILED, around
from . import connection, sockets, tls
from .connection import Connection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..patching import Steps


class _State:
    """A method and a target make a request."""

    # Begun, and not yet reported.
    request: tuple[str, str] | None = None
    # What urllib3 is about to ask for, and how long it will wait. It connects first for https.
    planned: tuple[str, str] | None = None
    timeout: float | None = None
    is_connecting = False


def patch(module: Any) -> None:
    base = module.HTTPConnection
    around(base, "putrequest", _begin_request)
    around(base, "send", _send)
    # Most clients have a `connect` of their own, which does not call this one.
    for known in (base, *base.__subclasses__()):
        _patch_connect(known)

    def __init_subclass__(subclass: Any, /, **kwargs: Any) -> None:
        super(base, subclass).__init_subclass__(**kwargs)
        _patch_connect(subclass)

    base.__init_subclass__ = classmethod(__init_subclass__)


def patch_urllib3(module: Any) -> None:
    # urllib3-future installs itself under this name.
    if all(base.__module__ != "http.client" for base in module.HTTPConnection.__mro__):
        raise TypeError("it is not built on http.client")
    around(module.HTTPConnectionPool, "_make_request", _plan_request)


def _patch_connect(owner: Any) -> None:
    if hasattr(owner.connect, "__code__") and not hasattr(owner.connect, "chaos_edge_hook"):
        around(owner, "connect", _connect)


def _state(conn: Any) -> _State:
    state: _State = vars(conn).setdefault("_chaos_edge", _State())
    return state


def _plan_request(pool: Any, conn: Any, method: str, url: str, *_: Any, timeout: Any = None, **__: Any) -> Steps:
    if not hasattr(conn, "__dict__"):
        return
    # The socket still has the limit for connecting when the request is sent.
    read = getattr(timeout, "_read", timeout)
    if read is not None and not isinstance(read, (int, float)):
        read = _socket.getdefaulttimeout()
    state = _state(conn)
    state.request, state.planned = None, (method, url)
    state.timeout = connection.shortest(read, getattr(timeout, "total", None))
    yield
    state.planned = None


def _begin_request(conn: Any, method: str, url: str, *_: Any, **__: Any) -> Steps:
    if (yield) is not FAILED:
        _state(conn).request = (method, url or "/")


def _send(conn: Any, *_: Any, **__: Any) -> None:
    if _state(conn).request and conn.sock is not None:
        _report(conn, sockets.local_address(conn.sock))


def _connect(conn: Any, *_: Any, **__: Any) -> Steps:
    state = _state(conn)
    if state.is_connecting:
        return
    with _connection_of(conn) as made:
        state.is_connecting = True
        result = yield
        state.is_connecting = False
    if result is not FAILED:
        _send(conn)
    elif made.was_tried:
        state.request = state.request or state.planned
        _report(conn, None, has_failed=True)


def _connection_of(conn: Any) -> Connection:
    state = _state(conn)
    host, port, is_tls = conn.host, conn.port, conn.default_port == 443
    target = (state.request or state.planned or ("", "/"))[1]
    is_for_another = "://" in target[:8] and not target.startswith(connection.url_of(host, port, is_tls, "/"))
    httplib2_proxy = getattr(conn, "proxy_info", None)
    uses_socks = hasattr(conn, "_socks_options") or bool(httplib2_proxy and httplib2_proxy.applies_to(host))
    return Connection(
        host,
        port,
        is_tls,
        is_proxy=bool(conn._tunnel_host or is_for_another or uses_socks),
        is_pinned=any(getattr(conn, name, None) for name in ("cert_file", "assert_fingerprint"))
        or any(tls.has_certificate(getattr(conn, name, None)) for name in ("_context", "ssl_context")),
    )


def _report(conn: Any, address: object, has_failed: bool = False) -> None:
    state, made = _state(conn), _connection_of(conn)
    request, state.request = state.request, None
    if request is None or (address is None and not has_failed):
        return
    url = connection.url_of(conn._tunnel_host or made.host, conn._tunnel_port or made.port, made.tls, request[1])
    own_timeout = conn.timeout if has_failed else conn.sock.gettimeout()
    timeout = state.timeout if state.planned else connection.shortest(own_timeout)
    connection.report_call(request[0], url, address, timeout, made.obstacle)
