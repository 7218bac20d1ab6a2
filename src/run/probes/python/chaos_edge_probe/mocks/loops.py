"""Lets an asyncio client fetch its mock's answer in a test that has forbidden sockets, as pytest-socket does."""

from __future__ import annotations

from ..clients.connection import network
from ..patching import around
from . import originals

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..patching import Steps


def patch(asyncio: Any) -> None:
    around(asyncio.BaseEventLoop, "create_connection", _connect)


def _connect(loop: Any, protocol_factory: Any, host: object = None, port: object = None, **_: Any) -> Steps:
    if host == "127.0.0.1" and isinstance(port, int) and port == getattr(network(), "only_port", None):
        yield (loop, protocol_factory), {"sock": originals.connect(port, 0)}
