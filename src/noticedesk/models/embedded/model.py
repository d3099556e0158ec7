"""The embedded model as the pipeline meets it."""

import json
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from noticedesk.core.extraction.answer import ModelUnavailableError, Question
from noticedesk.core.fixture import Fixture
from noticedesk.models.embedded.cache import learnt
from noticedesk.models.embedded.encoder import Encoder, locate
from noticedesk.models.embedded.heads import Head
from noticedesk.models.embedded.pointer import Pointer

RETRY_AFTER = 60  # seconds


class EmbeddedModel:
    """Loads on the first question, so that refusals which need no model need no download.

    `on_fitting` is called before the heads are fitted, which takes long enough for a person to wonder.
    """

    needs_second_reading = True  # The encoder scores "released" and "not released" as nearly the same.

    def __init__(
        self, fixtures: Sequence[Fixture], folder: Path | None = None, on_fitting: Callable[[], None] = lambda: None
    ) -> None:
        self._fixtures = fixtures
        self._folder = folder
        self._on_fitting = on_fitting
        self._loaded: tuple[Encoder, dict[str, Head]] | ModelUnavailableError | None = None
        self._failed_at = 0.0

    def without(self, fixtures: Sequence[Fixture]) -> "EmbeddedModel":
        """The model as it would be had it never seen these."""
        unseen = {fixture.message for fixture in fixtures}
        rest = [fixture for fixture in self._fixtures if fixture.message not in unseen]
        return EmbeddedModel(rest, self._folder, self._on_fitting)

    def load(self) -> tuple[Encoder, dict[str, Head]]:
        has_failed = isinstance(self._loaded, ModelUnavailableError)
        if self._loaded is None or (has_failed and time.monotonic() - self._failed_at >= RETRY_AFTER):
            try:
                encoder = Encoder(locate(self._folder))
                self._loaded = encoder, learnt(self._fixtures, encoder, self._on_fitting)
            except ModelUnavailableError as error:
                # Kept for a while, so that a batch does not wait on the network for every notice.
                self._loaded, self._failed_at = error, time.monotonic()
        if isinstance(self._loaded, ModelUnavailableError):
            raise ModelUnavailableError(str(self._loaded))
        return self._loaded

    def answer(self, question: Question) -> str:
        return json.dumps(Pointer(question, *self.load()).answer())
