"""Turns a payment processor's notices into guarded letters to merchants.

Only the names in `__all__` are public. The modules beneath may change in any release.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["Drafter", "Finding", "Guard", "Preview", "SettingsError"]

_HOMES = {
    "Drafter": "drafter",
    "Finding": "core.guard.findings",
    "Guard": "core.guard.scan",
    "Preview": "core.preview",
    "SettingsError": "settings",
}

if TYPE_CHECKING:
    from noticedesk.core.guard.findings import Finding
    from noticedesk.core.guard.scan import Guard
    from noticedesk.core.preview import Preview
    from noticedesk.drafter import Drafter
    from noticedesk.settings import SettingsError
else:  # Hidden from type checkers, which would otherwise accept any misspelt name.

    def __getattr__(name: str) -> object:
        """Imported on first use, so that `noticedesk --help` waits for none of them."""
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
