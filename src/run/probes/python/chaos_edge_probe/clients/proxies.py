"""Hides chaos-edge's proxy variables from the clients, and leaves them in os.environ for programs with no probe.

A client behind a proxy takes other paths: urllib3 takes a lost answer for the proxy's error, and repeats a POST.
"""

from __future__ import annotations

import os
import sys

from .. import channel, named_hosts
from ..patching import FAILED, around

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

    from ..patching import Steps


def hide_from_project(_: Any) -> None:
    """It would hand them to its client. Where the user has named a host, it may be meant to hand them to a browser."""

    def get(name: str, default: Any = None) -> Any:
        value = look_up(name, default)
        return (
            default
            if value == channel.plan["proxyUrl"] and name.lower().endswith("_proxy") and _is_project()
            else value
        )

    if not named_hosts.has_any():
        look_up = os.environ.get
        vars(os.environ)["get"] = get


def _is_project() -> bool:
    frame: FrameType | None = sys._getframe(2)
    if frame and frame.f_globals.get("__name__") == "os":
        frame = frame.f_back
    file = os.path.realpath(frame.f_code.co_filename) if frame else ""
    return file.startswith(os.path.realpath(channel.plan["root"])) and "-packages" not in file


def patch_urllib(module: Any) -> None:
    is_same = module.getproxies is module.getproxies_environment
    around(module, "getproxies_environment", _without_ours)
    if is_same:
        module.getproxies = module.getproxies_environment


def patch_httplib2(module: Any) -> None:
    # `proxy_info_from_environment` is held as a default argument, but calls this one by name.
    def proxy_info_from_url(url: str, method: str = "http", *args: Any, **kwargs: Any) -> Any:
        chosen = _users_own(method) if url == channel.plan["proxyUrl"] else url
        return chosen and from_url(chosen, method, *args, **kwargs)

    from_url, module.proxy_info_from_url = module.proxy_info_from_url, proxy_info_from_url


def _without_ours() -> Steps:
    proxies = yield
    if proxies is FAILED or _is_for_unreached_client():
        return None
    chosen = {key: _users_own(key) if url == channel.plan["proxyUrl"] else url for key, url in proxies.items()}
    return {scheme: url for scheme, url in chosen.items() if url}


def _is_for_unreached_client() -> bool:
    """These have no adapter, so without the variables they would reach a named host behind the proxy's back."""
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_globals.get("__name__", "").startswith(("chaos_edge_probe.", "urllib.")):
        frame = frame.f_back
    return frame is not None and frame.f_globals.get("__name__", "").startswith(("niquests.", "websockets."))


def _users_own(scheme: str) -> str | None:
    """What a test has set in upper case, which our lower-case variable would outrank."""
    url = os.environ.get(f"{scheme.upper()}_PROXY")
    return url if url and url != channel.plan["proxyUrl"] else None
