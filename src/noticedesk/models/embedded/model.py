"""The embedded model as the pipeline meets it."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

from noticedesk.core.extraction.answer import ModelUnavailableError, Question
from noticedesk.core.fixture import Fixture
from noticedesk.models.embedded.cache import learnt
from noticedesk.models.embedded.encoder import Encoder, locate
from noticedesk.models.embedded.heads import Head
from noticedesk.models.embedded.pointer import Pointer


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

    def load(self) -> tuple[Encoder, dict[str, Head]]:
        if self._loaded is None:
            try:
                encoder = Encoder(locate(self._folder))
                self._loaded = encoder, learnt(self._fixtures, encoder, self._on_fitting)
            except ModelUnavailableError as error:
                self._loaded = error  # Kept, so that a batch does not wait on the network for every notice.
        if isinstance(self._loaded, ModelUnavailableError):
            raise ModelUnavailableError(str(self._loaded))
        return self._loaded

    def answer(self, question: Question) -> str:
        return json.dumps(Pointer(question, *self.load()).answer())
