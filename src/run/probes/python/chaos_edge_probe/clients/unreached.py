"""Clients that have no adapter."""

from __future__ import annotations

from .. import channel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType


def mention(module: ModuleType) -> None:
    channel.note(f"{module.__name__} was imported. The Python probe does not see the calls that are made with it.")
