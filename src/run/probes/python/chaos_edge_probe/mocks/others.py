"""Mocks that lie beneath a client's hook. For a client that has none, their calls are listed."""

from __future__ import annotations

from ..clients.connection import network
from ..patching import FAILED, around
from .call import Asking, report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..patching import Steps


def patch_vcr(module: Any) -> None:
    def play(_: Any, request: Any) -> Steps:
        if (yield) is not FAILED and not _tell_hook():
            report(request, "VCR.py answers it, for a client other than requests and httpx")

    around(module.Cassette, "can_play_response_for", _is_consulted)
    around(module.Cassette, "play_response", play)


def patch_respx(module: Any) -> None:
    def record(_: Any, request: Any, *, response: Any = None, **__: Any) -> None:
        if response is not None and not _tell_hook():
            report(request, "respx answers it, for a client other than httpx")

    around(module.Router, "resolver", _is_consulted)
    around(module.Router, "record", record)


def _is_consulted(*_: Any, **__: Any) -> None:
    _tell_hook()


def _tell_hook() -> bool:
    asking = network()
    if isinstance(asking, Asking):
        asking.is_mocked = True
    return asking is not None
