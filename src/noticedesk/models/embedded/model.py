"""The embedded model as the pipeline meets it."""

import json
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from noticedesk.core.proposal import Question
from noticedesk.core.proposers.answer import ModelUnavailableError
from noticedesk.models.embedded.encoder import Encoder, cached, locate
from noticedesk.models.embedded.extractor import EmbeddedExtractor
from noticedesk.models.embedded.heads import Heads, load_heads

RETRY_AFTER = 60  # seconds


class EmbeddedModel:
    """Loads on the first question, so that refusals which need no model need no download."""

    needs_second_reading = False  # Its answer lists every kind that it cannot rule out.

    def __init__(self, folder: Path | None = None, heads: Callable[[], Heads] = load_heads) -> None:
        self._folder = folder
        self._heads = heads
        self._loaded: tuple[Encoder, Heads] | ModelUnavailableError | None = None
        self._failed_at = 0.0
        self._loading: Future[Encoder] | None = None

    def start_loading(self) -> None:
        """On another core, while a command starts. It downloads nothing."""
        if self._loaded is None and (self._folder or cached()):
            self._loading = ThreadPoolExecutor(1).submit(self._encoder)

    def _encoder(self) -> Encoder:
        return Encoder(locate(self._folder))

    def load(self) -> tuple[Encoder, Heads]:
        has_failed = isinstance(self._loaded, ModelUnavailableError)
        if self._loaded is None or (has_failed and time.monotonic() - self._failed_at >= RETRY_AFTER):
            loading, self._loading = self._loading, None
            try:
                heads = self._heads()
                self._loaded = loading.result() if loading else self._encoder(), heads
            except ModelUnavailableError as error:
                # Kept for a while, so that a batch does not wait on the network for every notice.
                self._loaded, self._failed_at = error, time.monotonic()
        if isinstance(self._loaded, ModelUnavailableError):
            raise ModelUnavailableError(str(self._loaded))
        return self._loaded

    def answer(self, question: Question) -> str:
        return json.dumps(EmbeddedExtractor(question, *self.load()).answer())
