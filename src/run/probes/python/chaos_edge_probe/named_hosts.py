"""Serves the hosts that the user named, to any client and with no plan: trusts the CA, and connects to the proxy."""

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

__tracebackhide__ = True

_NOT_LOOPBACK = r"(?!((.+\.)?localhost\.?|127[.\d]+|::1?|0\.0\.0\.0):)"

_ca = _proxy_host = _proxy_port = _pattern = ""

# Whether chaos-edge has already said where the connection that is being made should go.
is_settled: "Callable[[], bool]" = bool


def configure() -> None:
    global _ca, _proxy_host, _proxy_port, _pattern
    _ca = os.environ.get("CHAOS_CA_FILE", "")
    _proxy_host, _proxy_port, _pattern = (os.environ.get("CHAOS_INTERCEPTED") or "  ").split(" ")


def is_named(host: str, port: object, prefix: str = "") -> bool:
    import re

    return bool(_pattern and re.match(prefix + _pattern, "%s:%s" % (host, port), re.I))


def trust_ca(ssl: "Any") -> None:
    load = ssl.SSLContext.load_verify_locations

    def load_verify_locations(self: "Any", *args: "Any", **kwargs: "Any") -> None:
        load(self, *args, **kwargs)
        if os.path.exists(_ca):
            load(self, _ca)

    ssl.SSLContext.load_verify_locations = load_verify_locations


class _Proxy(str):
    """The proxy's address, marked for the clients that keep it and put their own port back."""


def lead_to_proxy(socket: "Any") -> None:
    resolve, connect_to = socket.getaddrinfo, socket.socket.connect

    def getaddrinfo(host: "Any", port: "Any", family: int = 0, type: int = 0, proto: int = 0, flags: int = 0) -> "Any":
        name = host.decode("latin-1") if isinstance(host, bytes) else host
        # A server looks its own address up too, and not always with AI_PASSIVE.
        is_remote = name and port and not flags & socket.AI_PASSIVE
        if not is_remote or is_settled() or not is_named(name, port, _NOT_LOOPBACK):
            return resolve(host, port, family, type, proto, flags)
        found = resolve(_proxy_host, int(_proxy_port), family, type, proto)
        return [(*info[:4], (_Proxy(info[4][0]), *info[4][1:])) for info in found]

    def connect(self: "Any", address: "Any") -> "Any":
        if isinstance(address, tuple) and address and isinstance(address[0], _Proxy):
            address = (str(address[0]), int(_proxy_port))
        return connect_to(self, address)

    socket.getaddrinfo, socket.socket.connect = getaddrinfo, connect
