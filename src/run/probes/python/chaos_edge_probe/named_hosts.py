"""The hosts that the user named, and the CA that answers for them. Neither needs a plan."""

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__tracebackhide__ = True

_LOOPBACK = r"(?i)((.+\.)?localhost\.?|127[.\d]+|::1?|0\.0\.0\.0)$"

proxy = ("", 0)
_ca = ""
# Each one's name, which may have wildcards, and its port, or 0 for any.
_hosts: "list[tuple[str, int]]" = []


def configure() -> None:
    global _ca, _hosts, proxy
    _ca = os.environ.get("CHAOS_CA_FILE", "")
    places = [word.rpartition(":") for word in os.environ.get("CHAOS_INTERCEPTED", "").split()]
    proxy, *_hosts = [(name, int(port)) for name, _, port in places if port.isdigit()] or [proxy]


def has_any() -> bool:
    return bool(_hosts)


def is_loopback(host: str) -> bool:
    import re

    return bool(re.match(_LOOPBACK, host))


def ports_of(host: str) -> "set[int]":
    """The ports on which a host is named. A wildcard with no port leaves out this machine."""
    from fnmatch import fnmatchcase

    fitting = [(name, port) for name, port in _hosts if fnmatchcase(host.lower().rstrip("."), name)]
    return {port for name, port in fitting if port or "*" not in name or not is_loopback(host)}


def is_named(host: str, port: int) -> bool:
    return bool(_hosts and ports_of(host) & {0, port})


def trust_ca(ssl: "Any") -> None:
    load = ssl.SSLContext.load_verify_locations

    def load_verify_locations(self: "Any", *args: "Any", **kwargs: "Any") -> None:
        load(self, *args, **kwargs)
        if os.path.exists(_ca):
            load(self, _ca)

    ssl.SSLContext.load_verify_locations = load_verify_locations
