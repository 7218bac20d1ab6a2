"""Has a redirected connection trust the CA, whatever context the client brought."""

from __future__ import annotations

from .. import channel
from ..patching import around
from . import connection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def patch_ssl(module: Any) -> None:
    # Beneath `wrap_socket` and `wrap_bio`, which gevent and truststore override.
    around(module.SSLContext, "_wrap_socket", _trust_ca)
    around(module.SSLContext, "_wrap_bio", _trust_ca)
    around(module.SSLContext, "load_cert_chain", _mark_certificate)


def patch_pyopenssl(module: Any) -> None:
    around(module.PyOpenSSLContext, "wrap_socket", _trust_ca)


def has_certificate(context: object) -> bool:
    # truststore's context keeps the real one inside.
    return hasattr(getattr(context, "_ctx", context), "_chaos_edge_has_certificate")


def _mark_certificate(context: Any, *_: Any, **__: Any) -> None:
    context._chaos_edge_has_certificate = True


def _trust_ca(context: Any, *_: Any, **__: Any) -> None:
    made, ca = connection.current(), channel.plan["caFile"]
    if made and made.answer and made.answer.get("tls") and getattr(context, "_chaos_edge_ca", None) != ca:
        context.load_verify_locations(ca)
        context._chaos_edge_ca = ca
