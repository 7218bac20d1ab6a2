"""botocore under moto, which answers from an event just before each attempt is sent."""

from __future__ import annotations

import functools
import sys
from types import SimpleNamespace

from . import originals, pools
from .call import Call, bytes_of, callers, run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .call import Answer

__tracebackhide__ = __unittest = True

_real_send: Any = None
_pool: Any = None


class _Call(Call):
    def body(self) -> bytes | None:
        body = self.request.body
        if not hasattr(body, "seek"):
            return bytes_of(body)
        body.seek(0)
        content = body.read()
        body.seek(0)
        return bytes_of(content)

    def read(self, response: Any) -> Answer:
        return response.status_code, response.headers.items(), pools.in_memory(response.raw)

    def obstacle(self) -> str | None:
        is_usual = type(self._session()).__name__ == "URLLib3Session"
        return None if is_usual else "moto answers it, for a client other than botocore's own"

    def fetch(self, port: int) -> Any:
        session = self._session()
        pool = pools.pool_for(_pool, self.request.url, port, timeout=session._timeout)
        confined = originals.changed(
            session,
            _proxy_config=type(session._proxy_config)(),
            _get_connection_manager=lambda *_: SimpleNamespace(connection_from_url=lambda _: pool),
            _setup_ssl_cert=lambda *_: None,
        )
        return _real_send(confined, self.request)

    def drain(self, response: Any) -> Any:
        return response.content

    def _session(self) -> Any:
        return next(callers(sys.modules["botocore.endpoint"].Endpoint)).http_session


def remember(module: Any) -> None:
    global _real_send
    _real_send = module.URLLib3Session.send


def remember_pool(module: Any) -> None:
    global _pool
    _pool = module.AWSHTTPConnectionPool
    pools.keep(_pool)


def patch_moto(module: Any) -> None:
    ask = module.BotocoreStubber.__call__

    @functools.wraps(ask)
    def answer(stubber: Any, event_name: str, request: Any, **kwargs: Any) -> Any:
        if not stubber.enabled:
            return ask(stubber, event_name, request, **kwargs)
        # moto changes the request that it is given.
        sent = originals.changed(request, headers=request.headers.copy())
        return run(_Call(sent, lambda: ask(stubber, event_name, request, **kwargs), True))

    module.BotocoreStubber.__call__ = answer
