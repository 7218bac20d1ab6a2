"""httpx and httpx2: `MockTransport`, and a mock that replaces the real transport's method or what lies beneath it."""

from __future__ import annotations

import functools
import sys
from types import SimpleNamespace

from ..patching import around
from . import originals, own_transports
from .call import Call, run, run_async

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .call import Answer

__tracebackhide__ = __unittest = True

_real_handles: dict[type, Any] = {}


class _NoTls:
    """The context for an https URL, whose connection stays plain."""

    def set_alpn_protocols(self, _: object) -> None:
        pass


class _Call(Call):
    httpx: Any
    real_handle: Any

    def body(self) -> bytes | None:
        stream = self.request.stream
        if type(stream).__name__ != "MultipartStream":
            return _in_memory(stream)
        files = [field.file for field in stream.fields if hasattr(field, "file")]
        can_rewind = all(isinstance(file, (bytes, str)) or file.seekable() for file in files)
        return b"".join(stream).replace(stream.boundary, b"") if can_rewind else None

    def read(self, response: Any) -> Answer:
        return response.status_code, response.headers.raw, _in_memory(response.stream)

    def is_refusal(self, error: Exception) -> bool:
        # respx goes on from this one to the real transport.
        return type(error).__name__ != "PassThrough"

    def fetch(self, port: int) -> Any:
        core = __import__(self.httpx.__name__.replace("httpx", "httpcore"))
        prefix = "Async" if self.is_async else ""
        pool_class, connection_class = (getattr(core, prefix + name) for name in ("ConnectionPool", "HTTPConnection"))

        def create_connection(_: Any, origin: Any) -> Any:
            backend = (_AsyncBackend if self.is_async else _Backend)(core, port)
            return originals.restored(connection_class)(origin, ssl_context=_NoTls(), network_backend=backend)

        transport: Any = object.__new__(getattr(self.httpx, prefix + "HTTPTransport"))
        pool = originals.restored(pool_class, create_connection=create_connection)
        transport._pool = pool(ssl_context=_NoTls(), max_keepalive_connections=0)
        return self.real_handle(transport, self.request)

    def drain(self, response: Any) -> Any:
        return response.aread() if self.is_async else response.read()


class _CallPastClient(_Call):
    """Up to release 7, VCR.py replaces a method of the client, and so leaves its transport out."""

    client: Any
    send: Any

    def fetch(self, port: int) -> Any:
        def handle(_: Any) -> Any:
            return _Call.fetch(self, port)

        transport = SimpleNamespace(handle_request=handle, handle_async_request=handle)
        return self.send(originals.changed(self.client, _transport=transport, _mounts={}))


class _Backend:
    def __init__(self, core: Any, port: int) -> None:
        self.core, self.port = core, port

    def connect_tcp(self, *_: Any, **__: Any) -> Any:
        stream = self.core._backends.sync.SyncStream(originals.connect(self.port, None))
        stream.start_tls = lambda *_, **__: stream
        return stream


class _AsyncBackend(_Backend):
    async def connect_tcp(self, *_: Any, **__: Any) -> Any:
        async def start_tls(*_: Any, **__: Any) -> Any:
            return stream

        stream = await self.core._backends.auto.AutoBackend().connect_tcp("127.0.0.1", self.port)
        stream.start_tls = start_tls
        return stream


def remember(core: Any) -> None:
    originals.keep(core.ConnectionPool, core.HTTPConnection, core.AsyncConnectionPool, core.AsyncHTTPConnection)


def patch(httpx: Any) -> None:
    for client, transport, name in (
        (httpx.Client, httpx.HTTPTransport, "handle_request"),
        (httpx.AsyncClient, httpx.AsyncHTTPTransport, "handle_async_request"),
    ):
        _real_handles[client] = getattr(transport, name)
        wrap = functools.partial(_wrap, httpx, _real_handles[client], name != "handle_request")
        around(client, "_send_single_request", originals.stay_on_top(transport, name, wrap))
        around(client, "_send_single_request", _covering(name, wrap))
        originals.stay_on_top(httpx.MockTransport, name, functools.partial(_wrap_mock, wrap))


def _covering(name: str, wrap: Any) -> Any:
    def cover_transport(client: Any, request: Any, *_: Any, **__: Any) -> None:
        own_transports.cover(client._transport_for_url(request.url), name, wrap)

    return cover_transport


def patch_vcr(stubs: Any) -> None:
    httpx = sys.modules.get("httpx")

    def wrap(ask: Any, kind: type, runner: Any) -> Any:
        def send(cassette: Any, real_send: Any, client: Any, request: Any, **options: Any) -> Any:
            call = _CallPastClient(request, lambda: ask(cassette, real_send, client, request, **options), False)
            call.httpx, call.real_handle, call.client = httpx, _real_handles[kind], client
            call.send = lambda confined: real_send(confined, request, **options)
            return runner(call)

        return send

    if httpx and hasattr(stubs, "_sync_vcr_send"):
        stubs._sync_vcr_send = wrap(stubs._sync_vcr_send, httpx.Client, run)
        stubs._async_vcr_send = wrap(stubs._async_vcr_send, httpx.AsyncClient, run_async)


def _wrap_mock(wrap: Any, ask: Any, _: bool) -> Any:
    return wrap(ask, True)


def _wrap(httpx: Any, real_handle: Any, is_async: bool, ask: Any, is_mock: bool) -> Any:
    def call_of(transport: Any, request: Any) -> _Call:
        call = _Call(request, lambda: ask(transport, request), is_mock)
        call.httpx, call.real_handle = httpx, real_handle
        return call

    def handle(transport: Any, request: Any) -> Any:
        return run(call_of(transport, request))

    async def handle_async(transport: Any, request: Any) -> Any:
        return await run_async(call_of(transport, request))

    return handle_async if is_async else handle


def _in_memory(stream: Any) -> bytes | None:
    for _ in range(5):
        if isinstance(stream, bytes):
            return stream
        if isinstance(stream, (list, tuple)):
            return b"".join(stream)
        inner = getattr(stream, "__dict__", {})
        stream = inner.get("_httpcore_stream", inner.get("_stream"))
        # pytest-httpx keeps its chunks in a closure.
        for cell in getattr(getattr(type(stream), "__iter__", None), "__closure__", None) or ():
            stream = cell.cell_contents
    return None
