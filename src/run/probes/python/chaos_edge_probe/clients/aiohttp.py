"""aiohttp's client, on any event loop and with any resolver."""

from __future__ import annotations

import _socket

from ..patching import FAILED, around
from . import connection, tls
from .connection import Connection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..patching import Steps

_DEFAULT_TIMEOUT = 300


def patch(module: Any) -> None:
    around(module.BaseConnector, "connect", _acquire)
    around(module.TCPConnector, "_resolve_host", _resolve)


def _acquire(connector: Any, req: Any, traces: Any = None, timeout: Any = None) -> Steps:
    """Each attempt comes by here, for a new connection or one from the pool."""
    peer = req.proxy or req.url
    checks = (req.ssl, getattr(connector, "_ssl", None))
    is_pinned = any(tls.has_certificate(check) or hasattr(check, "fingerprint") for check in checks)
    with Connection(peer.raw_host, peer.port, req.is_ssl(), is_proxy=bool(req.proxy), is_pinned=is_pinned) as made:
        conn = yield
    address = None if conn is FAILED or conn.transport is None else conn.transport.get_extra_info("sockname")
    if isinstance(address, (tuple, str, bytes)) or made.was_tried:
        url = connection.url_of(req.url.raw_host, req.url.port, made.tls, req.url.raw_path_qs)
        limit = connection.shortest(getattr(timeout, "total", None), getattr(timeout, "sock_read", None))
        connection.report_call(req.method, url, address, limit, made.obstacle, isLastResort=limit == _DEFAULT_TIMEOUT)


def _resolve(connector: Any, host: str, port: int, *args: Any, **kwargs: Any) -> Steps:
    made = connection.current()
    route = made and port == made.port and made.route(host)
    if not route:
        return None
    found = yield None if connection.needs_no_dns(host) else ((connector, "127.0.0.1", port, *args), kwargs)
    if found is FAILED:
        return None
    redirected = {"hostname": host, "host": "127.0.0.1", "port": route, "family": _socket.AF_INET}
    # A resolver of the test's own may name another port.
    return [{**one, **redirected} if one["port"] == port else one for one in found]
