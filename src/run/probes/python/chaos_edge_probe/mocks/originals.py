"""Libraries as they were when they were imported, before any mock replaced a part of them."""

from __future__ import annotations

import _socket
import functools
from types import FunctionType
from weakref import WeakValueDictionary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

__tracebackhide__ = __unittest = True

_connect = _socket.socket.connect
_members: dict[type, dict[str, Any]] = {}


def keep(*classes: type) -> None:
    for kind in classes:
        _members[kind] = {
            name: _bound_to(base, value)
            for base in kind.__mro__[-2::-1]
            for name, value in vars(base).items()
            if not name.startswith(("__", "_abc")) and (callable(value) or isinstance(value, property))
        }


def _bound_to(owner: type, member: Any) -> Any:
    """A method may name its class, as in `super(Name, self)`, and a mock may give that name to a class of its own."""
    if not isinstance(member, FunctionType) or owner.__name__ not in member.__code__.co_names:
        return member
    twin = FunctionType(member.__code__, {**member.__globals__}, None, member.__defaults__, member.__closure__)
    twin.__kwdefaults__ = member.__kwdefaults__
    return twin


def restored(kind: type, **changes: object) -> Any:
    """A subclass that has what `keep` found."""
    return type(kind.__name__, (kind,), {**_members[kind], "__module__": kind.__module__, **changes})


def changed(original: Any, **changes: object) -> Any:
    """A shallow copy, which `copy` would make by way of pickling."""
    twin = object.__new__(type(original))
    vars(twin).update(vars(original), **changes)
    return twin


def connect(port: int, timeout: object) -> Any:
    """Gets past pytest-socket and HTTPretty, which replace the class of sockets or its `connect`."""
    [kind] = [one for one in _socket.SocketType.__subclasses__() if one.__module__ == "socket"][:1]
    sock = kind(_socket.AF_INET, _socket.SOCK_STREAM)
    try:
        _connect(sock, ("127.0.0.1", port))
    except OSError:
        sock.close()
        raise
    sock.setsockopt(_socket.IPPROTO_TCP, _socket.TCP_NODELAY, 1)
    if timeout is None or isinstance(timeout, (int, float)):
        sock.settimeout(timeout)
    return sock


def stay_on_top(owner: type, name: str, wrap: Callable[[Any, bool], Any]) -> Callable[..., None]:
    """Wraps a method, and gives a function that wraps a mock that has taken its place. `wrap` is told which it has.

    A mock puts back what it found, so that the second wrapper goes when the mock does.
    """

    def cover(is_mock: bool) -> None:
        found = vars(owner)[name]
        # A `Mock` in that place is not given `self`, and its test may look for it there.
        if hasattr(type(found), "__get__") and not (id(found) in wrappers or hasattr(found, "mock_calls")):

            def ask(self: Any, *args: Any, **kwargs: Any) -> Any:
                return found.__get__(self, type(self))(*args, **kwargs)

            wrapper = functools.wraps(found, updated=())(wrap(ask, is_mock))
            wrappers[id(wrapper)] = wrapper
            setattr(owner, name, wrapper)

    wrappers: WeakValueDictionary[int, Any] = WeakValueDictionary()
    cover(False)
    return lambda *_, **__: cover(True)
