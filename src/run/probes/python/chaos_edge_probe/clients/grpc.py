"""grpcio, sync and aio. It connects in C, so a channel is redirected as a whole, when it is made."""

from __future__ import annotations

import re
import time

from .. import channel, named_hosts
from ..patching import FAILED, around
from . import connection, sockets
from .connection import Connection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

    from ..patching import Steps

_TARGET = re.compile(r"(?:dns:(?:///)?|ipv[46]:)?(\[[^\]]+\]|[^:/,]+)(?::(\d+))?")
_KINDS = ("UnaryUnary", "UnaryStream", "StreamUnary", "StreamStream")

# By the ids of objects from C, which take no attribute and no weak reference.
_channels: dict[int, Connection] = {}
# The credentials, kept so that the id stays theirs; how to make them with other roots; whether they hold a certificate.
_credentials: dict[int, tuple[object, Callable[[bytes], Any], bool]] = {}


def patch_credentials(grpc: Any) -> None:
    plain, composite = grpc.ssl_channel_credentials, grpc.composite_channel_credentials

    def remember_ssl(root_certificates: Any = None, private_key: Any = None, certificate_chain: Any = None) -> Steps:
        if (made := (yield)) is not FAILED:
            _credentials[id(made._credentials)] = (made, plain, private_key is not None)

    def remember_composite(channel_credentials: Any, *others: Any) -> Steps:
        known = _credentials.get(id(channel_credentials._credentials))
        if known and (made := (yield)) is not FAILED:
            _credentials[id(made._credentials)] = (made, lambda roots: composite(known[1](roots), *others), known[2])

    around(grpc, "ssl_channel_credentials", remember_ssl)
    around(grpc, "composite_channel_credentials", remember_composite)


def patch_sync(module: Any) -> None:
    around(module.Channel, "__init__", _open)
    for kind in (*_KINDS, "SingleThreadedUnaryStream"):
        owner = getattr(module, f"_{kind}MultiCallable")
        for name in {"__call__", "with_call", "future"} & vars(owner).keys():
            around(owner, name, _call)


def patch_aio_channel(module: Any) -> None:
    around(module.Channel, "__init__", _open)


def patch_aio_calls(module: Any) -> None:
    for kind in _KINDS:
        around(getattr(module, f"{kind}Call"), "__init__", _call_aio)


def patch_server(module: Any) -> None:
    for name in ("add_insecure_port", "add_secure_port"):
        around(getattr(module, "_Server", None) or module.Server, name, _listen)


def _open(own: Any, target: Any, options: Any, credentials: Any, *args: Any, **kwargs: Any) -> Steps:
    target = target.decode() if isinstance(target, bytes) else target
    parts, known = _TARGET.fullmatch(target), _credentials.get(id(credentials))
    host, port = (parts[1], int(parts[2] or 443)) if parts else ("localhost", 443)
    given = dict(options)
    made = Connection(host, port, credentials is not None, is_pinned=bool(known and known[2]))
    if not parts or host == "unix":
        made.obstacle = connection.UNIX_SOCKET if target.startswith("unix") else "its channel has no single address"
    elif "grpc.http_proxy" in given:
        made.obstacle = connection.OWN_PROXY
    elif made.tls and not known and not named_hosts.is_named(made.host, port):
        made.obstacle = "its channel's credentials are not TLS roots"
    route = not made.obstacle and (known or not made.tls) and made.route(made.host)
    if route:
        authority = given.get("grpc.ssl_target_name_override") if made.tls else None
        added = {"grpc.default_authority": authority or target[parts.start(1) :]} if parts else {}
        options = tuple({**added, **given, "grpc.enable_http_proxy": 0}.items())
        credentials = known and known[1](channel.read_file(channel.plan["caFile"]))._credentials
    result = yield (own, f"127.0.0.1:{route}" if route else target, options, credentials, *args), kwargs
    if result is not FAILED:
        _channels[id(own._channel)] = made


def _call(method: Any, *args: Any, **kwargs: Any) -> None:
    _report(method._channel, method._method, args[1] if len(args) > 1 else kwargs.get("timeout"))


def _call_aio(_: Any, request: Any, deadline: float | None, *args: Any) -> None:
    # After `metadata`, `credentials` and `wait_for_ready`.
    _report(args[3], args[4], deadline and round(deadline - time.time(), 2))


def _listen(_: Any, address: str, *__: Any, **___: Any) -> None:
    if (port := address.rpartition(":")[2]).isdigit():
        sockets.report_port(int(port), listens=True)


def _report(core: object, method: bytes, timeout: float | None) -> None:
    if made := _channels.get(id(core)):
        url = connection.url_of(made.host, made.port, made.tls, method.decode())
        connection.report_call("POST", url, None, connection.shortest(timeout), made.obstacle)
