"""Reports a Python process's tests and HTTP calls to chaos-edge, as ../../protocol.ts says.

This file, `imports` and `named_hosts` also serve Python 3.6 and 3.7, and keep to their syntax.
"""

import os
import sys

from . import imports, named_hosts

if os.environ.get("CHAOS_INTERCEPTED"):
    named_hosts.configure()
    imports.after_import("ssl", named_hosts.trust_ca)
    imports.after_import("socket", named_hosts.lead_to_proxy)

if os.environ.get("CHAOS_PROBE") and sys.version_info >= (3, 8) and sys.implementation.name == "cpython":
    from . import adapters, channel

    if channel.open_plan(os.environ["CHAOS_PROBE"]):
        adapters.install()
