"""libpq connects in C, and yet trials that share its database must not run side by side."""

from __future__ import annotations

from ..patching import FAILED, around
from . import sockets

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..patching import Steps


def patch_psycopg2(module: Any) -> None:
    around(module, "connect", _connect)


def patch_psycopg(module: Any) -> None:
    for owner in (module.Connection, module.AsyncConnection):
        around(owner, "__init__", _adopt)


def _connect(*_: Any, **__: Any) -> Steps:
    if (conn := (yield)) is not FAILED:
        sockets.report_port(conn.info.port, listens=False)


def _adopt(_: Any, pgconn: Any, *__: Any, **___: Any) -> None:
    sockets.report_port(int(pgconn.port or 5432), listens=False)
