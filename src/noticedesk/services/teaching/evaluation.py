"""Scoring a desk's model on fixtures, none of which it has learnt from when it is tried."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from noticedesk.core.evaluation import Trial, trials_left_out, trials_of
from noticedesk.core.fixture import Fixture
from noticedesk.core.pipeline import Pipeline
from noticedesk.models.embedded.model import EmbeddedModel

_FOLDS = 3  # Fitting the heads once for each bundled fixture would take hours.


def evaluate_own(pipeline: Pipeline) -> Iterator[Trial]:
    for fixture in pipeline.casebook.fixtures:
        yield from trials_left_out(fixture, pipeline)


def evaluate_bundled(pipeline: Pipeline, fixtures: Sequence[Fixture]) -> Iterator[Trial]:
    """The embedded model's heads learn from these, so they are fitted again without each part in turn."""
    for fold in (fixtures[first::_FOLDS] for first in range(_FOLDS)):
        model = pipeline.model.without(fold) if isinstance(pipeline.model, EmbeddedModel) else pipeline.model
        for fixture in fold:
            yield from trials_of(fixture, replace(pipeline, model=model, platform=fixture.labels.platform))
