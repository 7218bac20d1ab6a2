"""Reports a Python process's tests and HTTP calls to chaos-edge, as ../../protocol.ts says.

This file, `imports`, `named_hosts` and `named_sockets` also serve Python 3.6 and 3.7, and keep to their syntax.
"""

import os
import sys

from . import imports, named_hosts, named_sockets

_has_named_hosts = bool(os.environ.get("CHAOS_INTERCEPTED"))
_has_plan = False

if _has_named_hosts:
    named_hosts.configure()
    imports.after_import("ssl", named_hosts.trust_ca)
    named_sockets.after_import("socket", named_sockets.patch_socket)
    named_sockets.after_import("gevent.socket", named_sockets.patch_socket)
    named_sockets.after_import("uvloop", named_sockets.patch_uvloop)

if os.environ.get("CHAOS_PROBE") and sys.version_info >= (3, 8) and sys.implementation.name == "cpython":
    from . import adapters, channel

    _has_plan = channel.open_plan(os.environ["CHAOS_PROBE"])
    if _has_plan:
        adapters.install()

if _has_named_hosts and not _has_plan:
    named_sockets.after_import("aiohttp.connector", named_sockets.patch_aiohttp)
    for _package in ("httpcore", "httpcore2"):
        for _backend in ("anyio", "trio"):
            named_sockets.after_import(_package + "._backends." + _backend, named_sockets.patch_httpcore)
