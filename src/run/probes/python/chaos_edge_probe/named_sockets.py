"""Leads a socket for a named host to the proxy, whoever opens it, unless an adapter has settled where it goes."""

import sys

from . import imports, named_hosts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

__tracebackhide__ = True

_HTTP_CLIENTS = ("http.client", "httplib2", "urllib3.", "httpcore")


def _to_proxy(host: str, port: int, is_tls: bool) -> "tuple[str, int] | None":
    return named_hosts.proxy


# With a plan, the probe replaces these two.
is_settled: "Callable[[], bool]" = bool
way_to: "Callable[[str, int, bool], tuple[str, int] | None]" = _to_proxy


class _Found(str):
    """An address that was looked up for a named host. With a `port`, it is the proxy's, and stands for that one."""

    name = ""
    port = 0


def _found(address: str, name: str, port: int = 0) -> _Found:
    found = _Found(address)
    found.name, found.port = name, port
    return found


def _name_of(host: object) -> str:
    if isinstance(host, _Found):
        return host.name
    return host.decode("latin-1") if isinstance(host, bytes) else host if isinstance(host, str) else ""


def _number_of(port: object) -> int:
    text = port.decode("latin-1") if isinstance(port, bytes) else str(port)
    return int(text) if text.isdigit() else {"http": 80, "https": 443}.get(text, 0)


def _is_called_by_http_client() -> bool:
    frame: Any = sys._getframe()
    while frame and not str(frame.f_globals.get("__name__")).startswith(_HTTP_CLIENTS):
        frame = frame.f_back
    return frame is not None


def _is_led(name: str, port: int, is_http: bool = False) -> bool:
    ports = named_hosts.ports_of(name) if name and port and not is_settled() else set()
    # The proxy takes a loopback name in `Host` for its own, unless a service has that very port.
    if 0 not in ports or named_hosts.is_loopback(name):
        return port in ports
    # The host may have a database too.
    return port in {80, 443, *ports} or is_http or _is_called_by_http_client()


def _way(host: object, port: object, is_http: bool = False, is_tls: bool = False) -> "tuple[str, int] | None":
    if isinstance(host, _Found) and host.port:
        return way_to(host.name, host.port, is_tls) or named_hosts.proxy
    name, number = _name_of(host), _number_of(port)
    return way_to(name, number, is_tls) if _is_led(name, number, is_http) else None


def _address_for(sock: "Any", address: "Any") -> "Any":
    import _socket

    # Python 3.6 keeps flags in a socket's type.
    is_tcp = sock.family in (_socket.AF_INET, _socket.AF_INET6) and sock.type & 0xF == _socket.SOCK_STREAM
    if not is_tcp or not isinstance(address, tuple) or len(address) < 2:
        return address
    way = _way(address[0], address[1], is_tls=hasattr(sock, "do_handshake"))
    if way is None:
        return address
    return (("::ffff:" if sock.family == _socket.AF_INET6 and _is_ipv4(way[0]) else "") + way[0], way[1])


def _is_ipv4(host: str) -> bool:
    return host.replace(".", "").isdigit()


def _question(host: "Any", port: "Any", family: int, flags: int) -> "tuple[Any, Any, Callable[[Any], Any]]":
    """What to look up instead, and what to make of the answer."""
    import _socket

    name, number = _name_of(host), _number_of(port)
    if flags & _socket.AI_PASSIVE or not name or not named_hosts.ports_of(name):
        return host, port, lambda infos: infos
    # A server looks its own address up too, and not always with AI_PASSIVE. Other names may exist only for the proxy.
    is_own = named_hosts.is_loopback(name) or _is_ipv4(name) or ":" in name
    stands_for = number if not is_own and _is_led(name, number) else 0
    if stands_for:
        host, port = named_hosts.proxy
        host = "::ffff:" + host if family == _socket.AF_INET6 and _is_ipv4(host) else host

    def marked(infos: "Any") -> "Any":
        return [(*info[:4], (_found(info[4][0], name, stands_for), *info[4][1:])) for info in infos]

    return host, port, marked


def after_import(name: str, patch: "Callable[[Any], None]") -> None:
    """A release that a patch does not fit is left as it is."""

    def if_it_fits(module: "Any") -> None:
        try:
            patch(module)
        except AttributeError:
            pass

    imports.after_import(name, if_it_fits)


def patch_socket(socket: "Any") -> None:
    """The standard library's module, or gevent's."""
    resolve, resolve_one = socket.getaddrinfo, socket.gethostbyname
    connect_to, connect_ex_to = socket.socket.connect, socket.socket.connect_ex

    def getaddrinfo(host: "Any", port: "Any", family: int = 0, type: int = 0, proto: int = 0, flags: int = 0) -> "Any":
        host, port, marked = _question(host, port, family, flags)
        return marked(resolve(host, port, family, type, proto, flags))

    def gethostbyname(host: "Any") -> "Any":
        address, name = resolve_one(host), _name_of(host)
        return _found(address, name) if named_hosts.ports_of(name) else address

    def connect(self: "Any", address: "Any") -> "Any":
        return connect_to(self, _address_for(self, address))

    def connect_ex(self: "Any", address: "Any") -> "Any":
        return connect_ex_to(self, _address_for(self, address))

    socket.getaddrinfo, socket.gethostbyname = getaddrinfo, gethostbyname
    socket.socket.connect, socket.socket.connect_ex = connect, connect_ex


def patch_uvloop(uvloop: "Any") -> None:
    """It looks names up, and connects, in C."""
    loop = uvloop.Loop
    resolve, create, connect = loop.getaddrinfo, loop.create_connection, loop.sock_connect

    async def getaddrinfo(self: "Any", host: "Any", port: "Any", **options: "Any") -> "Any":
        host, port, marked = _question(host, port, options.get("family", 0), options.get("flags", 0))
        return marked(await resolve(self, host, port, **options))

    async def create_connection(
        self: "Any", protocol_factory: "Any", host: "Any" = None, port: "Any" = None, **options: "Any"
    ) -> "Any":
        way = _way(host, port, is_tls=bool(options.get("ssl")))
        if way and options.get("ssl") and options.get("server_hostname") is None:
            options["server_hostname"] = str(host)
        return await create(self, protocol_factory, *(way or (host, port)), **options)

    async def sock_connect(self: "Any", sock: "Any", address: "Any") -> "Any":
        return await connect(self, sock, _address_for(sock, address))

    loop.getaddrinfo, loop.create_connection, loop.sock_connect = getaddrinfo, create_connection, sock_connect


def patch_aiohttp(module: "Any") -> None:
    """Its resolver may be aiodns."""
    resolve = module.TCPConnector._resolve_host

    async def _resolve_host(self: "Any", host: str, port: int, *args: "Any", **kwargs: "Any") -> "Any":
        way = _way(host, port, is_http=True)
        found = await resolve(self, *(way or (host, port)), *args, **kwargs)
        return [{**one, "hostname": host} for one in found] if way else found

    module.TCPConnector._resolve_host = _resolve_host


def patch_httpcore(module: "Any") -> None:
    """Its async sockets are opened in other tasks and threads, where nothing shows that they are for HTTP."""
    backend = getattr(module, "AnyIOBackend", None) or module.TrioBackend
    connect = backend.connect_tcp

    async def connect_tcp(self: "Any", host: str, port: int, *args: "Any", **kwargs: "Any") -> "Any":
        return await connect(self, *(_way(host, port, is_http=True) or (host, port)), *args, **kwargs)

    backend.connect_tcp = connect_tcp
