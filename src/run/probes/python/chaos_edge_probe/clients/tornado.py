"""Tornado's simple client, which makes one connection for each request."""

from __future__ import annotations

from ..patching import around
from . import connection, sockets, tls
from .connection import Connection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..patching import Steps


def patch(module: Any) -> None:
    around(module._HTTPConnection, "run", _run)
    around(module._HTTPConnection, "_create_connection", _send)


def _run(conn: Any) -> Steps:
    from urllib.parse import urlsplit

    request = conn.request
    try:
        url = urlsplit(request.url)
        port = url.port or (443 if url.scheme == "https" else 80)
    except ValueError:
        return
    is_pinned = bool(request.client_cert) or tls.has_certificate(request.ssl_options)
    with Connection(url.hostname or "", port, url.scheme == "https", is_pinned=is_pinned) as made:
        yield
        if made.is_open and made.was_tried:
            _report(conn, made, None)


def _send(conn: Any, stream: Any) -> None:
    if made := connection.current():
        made.is_open = False
        _report(conn, made, sockets.local_address(stream.socket))


def _report(conn: Any, made: Connection, address: object) -> None:
    target = (conn.parsed.path or "/") + (conn.parsed.query and "?" + conn.parsed.query)
    url = connection.url_of(made.host, made.port, made.tls, target)
    timeout = connection.shortest(conn.request.request_timeout)
    connection.report_call(conn.request.method, url, address, timeout, made.obstacle)
