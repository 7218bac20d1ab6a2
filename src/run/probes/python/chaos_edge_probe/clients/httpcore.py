"""httpcore and httpcore2, and so httpx and the SDKs on it: sync and async, HTTP/1.1 and HTTP/2."""

from __future__ import annotations

from ..patching import FAILED, around
from . import connection, tls
from .connection import Connection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..patching import Steps


def patch_connection(module: Any) -> None:
    _patch_owner(module, "_connect", _connect)


def patch_protocol(module: Any) -> None:
    _patch_owner(module, "_send_request_headers", _send)


def patch_backend(module: Any) -> None:
    """The async ones, whose event loops look names up and connect in ways of their own."""
    _patch_owner(module, "connect_tcp", _connect_tcp)


def _patch_owner(module: Any, method: str, hook: Any) -> None:
    classes = {value for value in vars(module).values() if isinstance(value, type) and method in vars(value)}
    # A class's own `__module__` may name the package.
    [owner] = [one for one in classes if getattr(one, method).__module__ == module.__name__]
    around(owner, method, hook)


def _connect(conn: Any, request: Any) -> Steps:
    origin = conn._origin
    with Connection(
        origin.host.decode("ascii"),
        origin.port,
        origin.scheme in (b"https", b"wss"),
        is_proxy=not request.url.target.startswith((b"/", b"*")),
        is_pinned=tls.has_certificate(conn._ssl_context),
    ) as made:
        stream = yield
    if stream is not FAILED:
        stream._chaos_edge = made
    elif made.was_tried and request.method != b"CONNECT":
        _report(request, None, made.obstacle)


def _connect_tcp(backend: Any, host: str, port: int, *args: Any, **kwargs: Any) -> Steps:
    made = connection.current()
    if made and port == made.port and (route := made.route(host)):
        yield (backend, "127.0.0.1", route, *args), kwargs


def _send(conn: Any, request: Any, *_: Any, **__: Any) -> None:
    stream = conn._network_stream
    address = stream.get_extra_info("client_addr")
    if address is None or request.method == b"CONNECT":
        return
    if hasattr(stream, "_chaos_edge"):
        _report(request, address, stream._chaos_edge.obstacle)
    else:
        # Only a tunnel's stream and a SOCKS proxy's do not come from `_connect`.
        is_ours = connection.is_our_proxy(*stream.get_extra_info("server_addr")[:2])
        _report(request, address, None if is_ours else connection.OWN_PROXY)


def _report(request: Any, address: object, obstacle: str | None) -> None:
    origin, target = request.url.origin, request.url.target.decode("latin-1")
    url = connection.url_of(origin.host.decode("ascii"), origin.port, origin.scheme in (b"https", b"wss"), target)
    timeout = connection.shortest(request.extensions.get("timeout", {}).get("read"))
    connection.report_call(request.method.decode("latin-1"), url, address, timeout, obstacle)
