"""What every client's adapter shares: a connection that is being made, and the report of a call."""

from __future__ import annotations

from contextvars import ContextVar
from time import thread_time_ns

from .. import channel, named_hosts, named_sockets, stacks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

OWN_PROXY = "it goes through a proxy of its own"
UNIX_SOCKET = "it goes over a Unix socket"
PINNED = "it presents a client certificate, or pins the server's"

_current: ContextVar[Connection | None] = ContextVar("chaos_edge_connection", default=None)


class Network:
    """Inside `with`, it notes whether a client turns to the network. With `only_port`, none gets past that port."""

    def __init__(self, only_port: int | None = None) -> None:
        self.only_port, self.was_used, self.is_open = only_port, False, False

    def __enter__(self) -> Network:
        self._outer, self.is_open = _network.get(), True
        _network.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        self.is_open = False
        _network.set(self._outer)


_network: ContextVar[Network | None] = ContextVar("chaos_edge_network", default=None)


def network() -> Network | None:
    watched = _network.get()
    return watched if watched and watched.is_open else None


def _use_network() -> int | None:
    watched = network()
    if watched:
        watched.was_used = True
    return watched.only_port if watched else None


class Connection:
    """Inside `with`, the socket for this port is an HTTP client's, and goes where chaos-edge says."""

    def __init__(self, host: str, port: int, tls: bool, *, is_proxy: bool = False, is_pinned: bool = False) -> None:
        self.host, self.port, self.tls = host.strip("[]"), port, tls
        # Why its calls cannot be swept.
        self.obstacle: str | None = None
        if is_proxy and not is_our_proxy(self.host, port):
            self.obstacle = OWN_PROXY
        # A host that the user named must never be reached behind the proxy's back.
        elif is_pinned and tls and not named_hosts.is_named(self.host, port):
            self.obstacle = PINNED
        # Whether it got as far as the network, which a mock's does not.
        self.was_tried = False
        self.is_open = False
        self.answer: dict[str, Any] | None = None
        self.stays = is_proxy or self.obstacle is not None

    def __enter__(self) -> Connection:
        self._outer, self.is_open = _current.get(), True
        _current.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        # Tasks and callbacks that were made meanwhile keep a copy of the context.
        self.is_open = False
        _current.set(self._outer)

    def route(self, host: str) -> int | None:
        """The loopback port to connect to instead. `host` is not this one's own if the test maps names to addresses."""
        if only_port := _use_network():
            self.answer = {"port": only_port}
        elif not self.was_tried and not self.stays:
            # A DNS cache maps them too, and the real address would hide a named or remote host.
            is_taken = named_hosts.is_named(self.host, self.port) or not named_hosts.is_loopback(self.host)
            is_looked_up = is_taken and not named_hosts.is_loopback(host)
            asked = self.host if self.host == "localhost" or is_looked_up else host
            self.answer = channel.ask_route(asked, self.port, self.tls)
        self.was_tried = True
        return self.answer.get("port") if self.answer else None


def current() -> Connection | None:
    connection = _current.get()
    return connection if connection and connection.is_open else None


def _is_settled() -> bool:
    connection = current()
    return connection is not None and (connection.answer is not None or connection.stays)


def _way_to(host: str, port: int, is_tls: bool) -> tuple[str, int] | None:
    answer = channel.ask_route(host, port, is_tls)
    if answer is None:
        return named_hosts.proxy
    return ("127.0.0.1", answer["port"]) if "port" in answer else None


named_sockets.is_settled, named_sockets.way_to = _is_settled, _way_to


def is_our_proxy(host: str, port: int) -> bool:
    url: str = channel.plan["proxyUrl"]
    return url.partition("://")[2].rpartition("@")[2].rstrip("/") == _authority(host, port)


def needs_no_dns(host: str) -> bool:
    """Other names may exist for chaos-edge alone, so one that is redirected is not looked up."""
    return host == "localhost" or ":" in host or host.replace(".", "").isdigit()


def url_of(host: str, port: int, tls: bool, target: str) -> str:
    if target.startswith(("http://", "https://")):
        return target
    authority = _authority(host.strip("[]"), port)
    if port == (443 if tls else 80):
        authority = authority.rpartition(":")[0]
    return f"{'https' if tls else 'http'}://{authority}{target if target.startswith('/') else '/'}"


def shortest(*seconds: object) -> float | None:
    """Clients have many ways to say "no limit": None, 0, infinity and marker objects."""
    return min((limit for limit in seconds if isinstance(limit, (int, float)) and 0 < limit < 1e9), default=None)


def report_call(
    method: str, url: str, address: object, timeout: float | None, obstacle: str | None, **more: object
) -> None:
    """`address` is the client's own end of the connection, or None if there is none to be had."""
    _use_network()
    if isinstance(address, (str, bytes)):
        obstacle = UNIX_SOCKET
    if obstacle:
        goes_out = obstacle != UNIX_SOCKET
        channel.emit("unswept", what=f"{method} {url}", why=obstacle, goesOut=goes_out, frames=stacks.frames())
        return
    port = {"localPort": address[1]} if isinstance(address, tuple) else {}
    timeout_ms = timeout and round(timeout * 1000)
    frames = stacks.frames()
    channel.emit("call", method=method, url=url, **port, **more, timeoutMs=timeout_ms, busyMs=_busy_ms(), frames=frames)


def _busy_ms() -> int:
    """Only Linux tells how long a thread has waited for a processor."""
    try:
        waited_ns = int(channel.read_file("/proc/thread-self/schedstat").split()[1])
    except OSError:
        waited_ns = 0
    return (thread_time_ns() + waited_ns) // 1_000_000


def _authority(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
