"""Turns a payment processor's notices into guarded letters to merchants."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from noticedesk.core.guard.findings import Finding
    from noticedesk.core.guard.scan import Guard

__all__ = ["Finding", "Guard"]

_HOMES = {"Finding": "noticedesk.core.guard.findings", "Guard": "noticedesk.core.guard.scan"}


def __getattr__(name: str) -> object:
    """Imported on first use, so that `noticedesk --help` does not wait for the guard's patterns."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
