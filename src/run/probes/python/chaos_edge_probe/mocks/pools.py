"""A pool of urllib3's, for requests and botocore, that can reach one port of loopback and nothing else."""

from __future__ import annotations

from . import originals

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_classes: dict[type, type] = {}
plain: Any = None
_parse_url: Any = None


def remember(urllib3: Any) -> None:
    global plain, _parse_url
    plain, _parse_url = urllib3.HTTPConnectionPool, urllib3.util.parse_url
    keep(plain)


def keep(pool: Any) -> None:
    _classes[pool] = pool.ConnectionCls
    originals.keep(pool, pool.ConnectionCls)


def pool_for(kind: type, url: str, port: int, **options: object) -> Any:
    place = _parse_url(url)
    usual_port = 443 if place.scheme == "https" else 80

    def connect(conn: Any) -> None:
        conn.sock = originals.connect(port, conn.timeout)

    def put_back(_: Any, conn: Any) -> None:
        if conn:
            conn.close()

    connection = originals.restored(_classes[kind], connect=connect, default_port=usual_port)
    pool = originals.restored(kind, ConnectionCls=connection, _put_conn=put_back)
    return pool(place.host, place.port or usual_port, **options)


def in_memory(raw: Any) -> bytes | None:
    """What a response of urllib3's has left to read, if it is not read from a socket."""
    inner = getattr(raw, "_fp", raw)
    # VCR.py's response holds it.
    inner = getattr(inner, "_content", inner)
    # CacheControl wraps it, and passes its methods on.
    if not hasattr(inner, "getvalue"):
        return None
    # A mock closes an empty body at once.
    return b"" if inner.closed else bytes(inner.getvalue())
