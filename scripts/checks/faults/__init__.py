"""Notices through a whole deployment while its processes die and its servers fail. See scripts/faults."""

from faults.running import run

__all__ = ["run"]
