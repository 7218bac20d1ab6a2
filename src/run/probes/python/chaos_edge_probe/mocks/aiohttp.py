"""aiohttp under aioresponses, which replaces the whole of a session's request, redirects included."""

from __future__ import annotations

import functools
from types import SimpleNamespace

from .call import Call, bytes_of, run_async

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .call import Answer

__tracebackhide__ = __unittest = True

_client: Any = None
_real_request: Any = None


class _Session:
    """A session with another connector. A copy would warn that it was never closed."""

    def __init__(self, session: Any, connector: Any) -> None:
        self._session, self._connector = session, connector

    def __getattr__(self, name: str) -> Any:
        return getattr(self._session, name)


class _Call(Call):
    def body(self) -> bytes | None:
        data = self.request.options.get("data")
        if isinstance(data, dict) and all(isinstance(value, (str, bytes, int)) for value in data.values()):
            return repr(data).encode()
        return repr(self.request.options.get("json")).encode() if data is None else bytes_of(data)

    def read(self, response: Any) -> Answer:
        return response.status, response.headers.items(), b"".join(response.content._buffer)

    def fetch(self, port: int) -> Any:
        async def create_connection(connector: Any, *_: Any, **__: Any) -> Any:
            return (await connector._loop.create_connection(connector._factory, "127.0.0.1", port))[1]

        confined = type("Connector", (_client.BaseConnector,), {"_create_connection": create_connection})
        session = _Session(self.request.session, confined(force_close=True))
        options = {**self.request.options, "allow_redirects": False}
        return _real_request(session, self.request.method, self.request.given_url, **options)

    def drain(self, response: Any) -> Any:
        return response.read()


def remember(client: Any) -> None:
    global _client, _real_request
    _client, _real_request = client, client.ClientSession._request


def patch_aioresponses(module: Any) -> None:
    ask = module.aioresponses._request_mock

    @functools.wraps(ask)
    async def request(mock: Any, session: Any, method: str, url: Any, *args: Any, **options: Any) -> Any:
        try:
            whole = module.merge_params(session._build_url(url), options.get("params"))
        except Exception:
            whole = url
        made = SimpleNamespace(session=session, method=method.upper(), url=whole, given_url=url, options=options)
        return await run_async(_Call(made, lambda: ask(mock, session, method, url, *args, **options), True))

    module.aioresponses._request_mock = request
