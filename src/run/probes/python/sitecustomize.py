# Written by chaos-edge: loads its probe. Any Python may come to run this file, 2.7 included.
import os
import sys

_HERE = os.path.dirname(os.path.abspath(__file__))

if sys.version_info >= (3, 6):
    import chaos_edge_probe  # noqa: F401

# The sitecustomize that this one hides still has to run.
sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != _HERE]
_self = sys.modules.pop("sitecustomize")
try:
    import sitecustomize  # noqa: F401
except ImportError as error:
    sys.modules["sitecustomize"] = _self
    if getattr(error, "name", "sitecustomize") != "sitecustomize":
        raise
