# Written by chaos-edge: trusts its CA, and connects to it for the hosts that it intercepts.
import os
import sys

_HERE = os.path.dirname(os.path.abspath(__file__))
_INTERCEPTED = os.environ.get("CHAOS_INTERCEPTED")


def _trust_ca(ssl):
    ca = os.environ.get("CHAOS_CA_FILE", "")
    load = ssl.SSLContext.load_verify_locations

    def load_verify_locations(self, *args, **kwargs):
        load(self, *args, **kwargs)
        if os.path.exists(ca):
            load(self, ca)

    ssl.SSLContext.load_verify_locations = load_verify_locations


class _Proxy(str):
    """The proxy's address, marked for the clients that keep it and put their own port back."""


def _lead_to_proxy(socket):
    proxy_host, proxy_port, pattern = _INTERCEPTED.split(" ")
    resolve, connect_to = socket.getaddrinfo, socket.socket.connect

    def getaddrinfo(host, port, family=0, type=0, proto=0, flags=0):
        import re

        name = host.decode("latin-1") if isinstance(host, bytes) else host
        # A server looks its own address up too, and not always with AI_PASSIVE.
        is_remote = name and port and not flags & socket.AI_PASSIVE
        if not is_remote or not re.match(r"(?!((.+\.)?localhost\.?|127[.\d]+|::1?|0\.0\.0\.0):)" + pattern, "%s:%s" % (name, port), re.I):
            return resolve(host, port, family, type, proto, flags)
        found = resolve(proxy_host, int(proxy_port), family, type, proto)
        return [info[:4] + ((_Proxy(info[4][0]),) + info[4][1:],) for info in found]

    def connect(self, address):
        if isinstance(address, tuple) and address and isinstance(address[0], _Proxy):
            address = (str(address[0]), int(proxy_port))
        return connect_to(self, address)

    socket.getaddrinfo, socket.socket.connect = getaddrinfo, connect


_PATCHES = {"ssl": _trust_ca, "socket": _lead_to_proxy}


class _PatchOnImport:
    """Imports neither module itself, since gevent has to come before them."""

    def find_spec(self, name, path=None, target=None):
        if name not in _PATCHES:
            return None
        from importlib.machinery import PathFinder

        spec = PathFinder.find_spec(name, path)
        if spec is None:
            return None
        run = spec.loader.exec_module

        def exec_module(module):
            run(module)
            if module.__name__ == name:
                _PATCHES[name](module)

        spec.loader.exec_module = exec_module
        return spec


if _INTERCEPTED and sys.version_info[0] > 2:
    sys.meta_path.insert(0, _PatchOnImport())
    # A .pth file runs before this one.
    for _name in _PATCHES.keys() & sys.modules.keys():
        _PATCHES[_name](sys.modules[_name])

# The sitecustomize that this one hides still has to run.
sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != _HERE]
_self = sys.modules.pop("sitecustomize")
try:
    import sitecustomize
except ImportError as error:
    sys.modules["sitecustomize"] = _self
    if getattr(error, "name", "sitecustomize") != "sitecustomize":
        raise
