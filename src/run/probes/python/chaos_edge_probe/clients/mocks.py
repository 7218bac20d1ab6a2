"""Lists the calls that a mock answers inside the process, where no fault can meet them."""

from __future__ import annotations

from ..patching import FAILED, around
from . import connection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..patching import Steps


def patch_responses(module: Any) -> None:
    def find_match(_: Any, request: Any) -> Steps:
        found = yield
        if found is not FAILED and found[0] is not None and not found[0].passthrough:
            _report("responses", request)

    # The project may well have a `responses.py` of its own.
    if hasattr(module, "RequestsMock"):
        around(module.RequestsMock, "_find_match", find_match)


def patch_requests_mock(module: Any) -> None:
    _report_answers(module.Adapter, "send", "requests-mock")


def patch_vcr(module: Any) -> None:
    _report_answers(module.Cassette, "play_response", "VCR.py")


def patch_httpx(module: Any) -> None:
    for name in ("handle_request", "handle_async_request"):
        _report_answers(module.MockTransport, name, "MockTransport")


def patch_respx(module: Any) -> None:
    def record(_: Any, request: Any, *, response: Any = None, **__: Any) -> None:
        if response is not None:
            _report("respx", request)

    around(module.Router, "record", record)


def _report_answers(owner: Any, name: str, mock: str) -> None:
    def answer(_: Any, request: Any, *__: Any, **___: Any) -> Steps:
        if (yield) is not FAILED:
            _report(mock, request)

    around(owner, name, answer)


def _report(mock: str, request: Any) -> None:
    connection.report_call(request.method, str(request.url), None, None, f"{mock} answers it inside the process")
