"""requests, under a mock that replaces `HTTPAdapter.send`, as responses does, or what lies beneath it, as VCR.py does.

The hook lies below the app's own adapter, so that a cache or a retry in there is not taken for the mock.
"""

from __future__ import annotations

import functools
import sys

from ..clients.connection import network
from ..patching import around
from . import originals, own_transports, pools, stand_ins
from .call import Call, bytes_of, callers, run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..patching import Steps
    from .call import Answer

__tracebackhide__ = __unittest = True

_real_send: Any = None


class _Call(Call):
    adapter: Any
    options: tuple[Any, Any]

    def body(self) -> bytes | None:
        return bytes_of(self.request.body)

    def read(self, response: Any) -> Answer:
        if isinstance(response._content, bytes):
            headers = [pair for pair in response.headers.items() if pair[0].lower() != "content-encoding"]
            return response.status_code, headers, response._content
        return response.status_code, response.headers.items(), pools.in_memory(response.raw)

    def fetch(self, port: int) -> Any:
        return _send_to(port, self.adapter, self.request, *self.options[0], **self.options[1])

    def drain(self, response: Any) -> None:
        with response:
            response.raw.read(decode_content=False)

    def details(self) -> dict[str, object]:
        return stand_ins.describe(sys.modules["requests"].Session)


class _CallPastAdapter(_Call):
    """A mock that is an adapter itself leaves the app's out, which may be what sets its timeout and its retries."""

    @functools.cached_property
    def adapter(self) -> Any:
        requests = sys.modules["requests"]
        session, url = next(callers(requests.Session), None), self.request.url.lower()
        mounted = [one for start, one in (session.adapters if session else {}).items() if url.startswith(start.lower())]
        real = [one for one in mounted if not _is_mock(one)]
        return real[0] if real else requests.adapters.HTTPAdapter()

    def obstacle(self) -> str | None:
        base, kinds = sys.modules["requests"].adapters.HTTPAdapter, type(self.adapter).__mro__
        if base in kinds:
            sends = [vars(kind)["send"] for kind in kinds[: kinds.index(base)] if "send" in vars(kind)]
            if all({"super", "HTTPAdapter"} & set(send.__code__.co_names) for send in sends):
                return None
        return "a mock answers it, and its session's own adapter might reach the real host"

    def is_refusal(self, error: Exception) -> bool:
        # With requests-mock's `real_http`, these lead to the real adapter.
        module = sys.modules.get("requests_mock.mocker")
        mocker = module and next(callers(module.MockerCore), None)
        name = type(error).__name__
        return not (name == "_RunRealHTTP" or (name == "NoMockAddress" and getattr(mocker, "real_http", False)))

    def fetch(self, port: int) -> Any:
        return self.adapter.send(self.request.copy(), *self.options[0], **self.options[1])


def patch(sessions: Any) -> None:
    global _real_send
    _real_send = sessions.HTTPAdapter.send
    around(sessions.Session, "send", originals.stay_on_top(sessions.HTTPAdapter, "send", _wrap))
    around(sessions.Session, "get_adapter", _cover_adapter)
    stand_ins.watch(sessions.Session)


def patch_requests_mock(module: Any) -> None:
    originals.stay_on_top(module.Adapter, "send", _wrap_mock)


def _cover_adapter(*_: Any, **__: Any) -> Steps:
    own_transports.cover((yield), "send", _wrap_mock)


def _is_mock(adapter: object) -> bool:
    return type(adapter).__module__.startswith("requests_mock") or own_transports.is_covered(adapter)


def _wrap_mock(ask: Any, _: bool) -> Any:
    def send(mock: Any, request: Any, *args: Any, **kwargs: Any) -> Any:
        call = _CallPastAdapter(request, lambda: ask(mock, request, *args, **kwargs), True)
        call.options = args, kwargs
        return run(call)

    return send


def _wrap(ask: Any, is_mock: bool) -> Any:
    def send(adapter: Any, request: Any, *args: Any, **kwargs: Any) -> Any:
        if port := getattr(network(), "only_port", None):
            return _send_to(port, adapter, request, *args, **kwargs)
        call = _Call(request, lambda: ask(adapter, request, *args, **kwargs), is_mock)
        call.adapter, call.options = adapter, (args, kwargs)
        return run(call)

    return send


def _send_to(port: int, adapter: Any, request: Any, *args: Any, **kwargs: Any) -> Any:
    pool = pools.pool_for(pools.plain, request.url, port)
    confined = originals.changed(
        adapter,
        get_connection=lambda *_, **__: pool,
        get_connection_with_tls_context=lambda *_, **__: pool,
        _get_connection=lambda *_, **__: pool,
        cert_verify=lambda *_, **__: None,
        request_url=lambda *_, **__: request.path_url,
    )
    response = _real_send(confined, request, *args, **kwargs)
    response.connection = adapter
    return response
