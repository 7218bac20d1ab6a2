"""Patches a module once the program has imported it. The probe imports none itself, since gevent has to come first."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

__tracebackhide__ = True

_patches: "dict[str, list[Callable[[Any], object]]]" = {}


def after_import(name: str, patch: "Callable[[Any], object]") -> None:
    if not _patches:
        _watch()
    _patches.setdefault(name, []).append(patch)
    # A .pth file runs before the probe does.
    if name in sys.modules:
        patch(sys.modules[name])


def _watch() -> None:
    # A finder in sys.meta_path would miss what a later one finds first, as pytest's does for its plugins' packages.
    machinery: Any = sys.modules["_frozen_importlib"]
    find = machinery._find_spec

    def find_spec(name: str, *args: "Any", **kwargs: "Any") -> "Any":
        spec = find(name, *args, **kwargs)
        if name in _patches and spec is not None and hasattr(spec.loader, "exec_module"):
            spec.loader = _PatchingLoader(spec)
        return spec

    machinery._find_spec = find_spec


class _PatchingLoader:
    """Stands in for a loader, which other modules may share, until the module runs."""

    def __init__(self, spec: "Any") -> None:
        self._spec, self._loader = spec, spec.loader

    def __getattr__(self, name: str) -> "Any":
        return getattr(self._loader, name)

    def exec_module(self, module: "Any") -> None:
        self._spec.loader = module.__loader__ = self._loader
        self._loader.exec_module(module)
        for patch in _patches[self._spec.name]:
            patch(module)
