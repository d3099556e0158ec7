"""Keeping a long-running desk up with its fixtures folder."""

from dataclasses import replace
from pathlib import Path

from noticedesk.adapters.folders import fixtures_in, state_of
from noticedesk.core.gate import Gate
from noticedesk.core.learning.casebook import Casebook
from noticedesk.core.pipeline import Pipeline


class FixtureWatch:
    """Each call only lists the folder, and reads it again if it has changed.

    A fixture that cannot be read raises SettingsError, on each call until it is mended: the gate as it was before
    might be open on the strength of that very fixture.
    """

    def __init__(self, pipeline: Pipeline, folder: Path | None) -> None:
        self._pipeline = pipeline
        self._folder = folder
        self._known: tuple[object, Gate] | None = None

    def gate(self) -> Gate:
        """Its `pipeline` is the one that it judged, so take both from one call."""
        # Before reading, so that a change made meanwhile is seen by the next call.
        state = state_of(self._folder) if self._folder else None
        known = self._known
        if known is None or known[0] != state:
            fixtures = fixtures_in(self._folder) if self._folder else []
            casebook = Casebook([replace(fixture, trust=self._pipeline.trust) for fixture in fixtures])
            known = self._known = state, Gate(replace(self._pipeline, casebook=casebook))
        return known[1]
