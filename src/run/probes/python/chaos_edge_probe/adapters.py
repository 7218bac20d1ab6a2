"""Which of the probe's functions patches which module. An adapter is loaded only once its library is."""

from __future__ import annotations

from . import channel, imports

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

_HTTPCORE = {
    "_sync.connection": "patch_connection",
    "_async.connection": "patch_connection",
    "_sync.http11": "patch_protocol",
    "_async.http11": "patch_protocol",
    "_sync.http2": "patch_protocol",
    "_async.http2": "patch_protocol",
    "_backends.anyio": "patch_backend",
    "_backends.trio": "patch_backend",
    "backends.asyncio": "patch_backend",
    "backends.trio": "patch_backend",
}

_ADAPTERS = {
    "os": "clients.proxies:hide_from_project",
    "socket": "clients.sockets:patch",
    "gevent.socket": "clients.sockets:patch",
    "ssl": "clients.tls:patch_ssl",
    "urllib3.contrib.pyopenssl": "clients.tls:patch_pyopenssl",
    "urllib.request": "clients.proxies:patch_urllib",
    "httplib2": "clients.proxies:patch_httplib2",
    "http.client": "clients.http_client:patch",
    "urllib3.connectionpool": "clients.http_client:patch_urllib3",
    **{
        f"{package}.{module}": f"clients.httpcore:{patch}"
        for package in ("httpcore", "httpcore2")
        for module, patch in _HTTPCORE.items()
    },
    "aiohttp.connector": "clients.aiohttp:patch",
    "tornado.simple_httpclient": "clients.tornado:patch",
    "grpc": "clients.grpc:patch_credentials",
    "grpc._channel": "clients.grpc:patch_sync",
    "grpc.aio._channel": "clients.grpc:patch_aio_channel",
    "grpc.aio._call": "clients.grpc:patch_aio_calls",
    "grpc._server": "clients.grpc:patch_server",
    "grpc.aio._server": "clients.grpc:patch_server",
    **dict.fromkeys(
        ("pycurl", "curl_cffi", "niquests", "twisted.web.client", "geventhttpclient", "grpclib.client", "primp"),
        "clients.unreached:mention",
    ),
    "urllib3": "mocks.pools:remember",
    "requests.sessions": "mocks.requests:patch",
    "requests_mock.adapter": "mocks.requests:patch_requests_mock",
    "httpcore": "mocks.httpx:remember",
    "httpcore2": "mocks.httpx:remember",
    "httpx": "mocks.httpx:patch",
    "httpx2": "mocks.httpx:patch",
    "botocore.httpsession": "mocks.botocore:remember",
    "botocore.awsrequest": "mocks.botocore:remember_pool",
    "moto.core.botocore_stubber": "mocks.botocore:patch_moto",
    "aiohttp.client": "mocks.aiohttp:remember",
    "asyncio": "mocks.loops:patch",
    "aioresponses.core": "mocks.aiohttp:patch_aioresponses",
    "respx.router": "mocks.others:patch_respx",
    "vcr.cassette": "mocks.others:patch_vcr",
    "vcr.stubs.httpx_stubs": "mocks.httpx:patch_vcr",
    "psycopg": "clients.postgres:patch_psycopg",
    "psycopg2": "clients.postgres:patch_psycopg2",
    "asyncio.base_events": "handoffs:patch_asyncio",
    "uvloop": "handoffs:patch_uvloop",
    "threading": "handoffs:patch_threading",
    "concurrent.futures.thread": "handoffs:patch_executor",
    "anyio.to_thread": "handoffs:patch_anyio",
    "time": "timers:patch_time",
    "logging": "symptoms:patch_logging",
    "subprocess": "subprocesses:patch",
    "_pytest.config": "runners.pytest:patch",
    "unittest": "runners.unittest:patch",
    "unittest.async_case": "runners.unittest:patch_async",
    "django.test.runner": "runners.django:patch",
    "coverage.inorout": "runners.coverage:patch_files",
    "coverage.results": "runners.coverage:patch_threshold",
    "coverage.control": "runners.coverage:patch_data_file",
}


def install() -> None:
    for name, adapter in _ADAPTERS.items():
        imports.after_import(name, _patch_with(name, *adapter.split(":")))


def _patch_with(name: str, file: str, function: str) -> Callable[[Any], None]:
    def patch(module: Any) -> None:
        try:
            getattr(__import__(file, globals(), fromlist=[function], level=1), function)(module)
        except Exception as error:
            channel.note(f"The Python probe does not fit this release of {name}, and may miss calls: {error!r}")

    return patch
