"""Fitting every head from the phrase bank and the fixtures."""

from collections import defaultdict
from collections.abc import Sequence

from noticedesk.core.fixture import Fixture
from noticedesk.models.embedded.encoder import Encoder
from noticedesk.models.embedded.heads import Features, Head, fit
from noticedesk.models.embedded.lessons import taught_by
from noticedesk.models.embedded.phrase_bank import phrase_lessons
from noticedesk.models.embedded.summary import summary_of

# Chosen by leaving out one set of notices at a time. The fewer a head's examples, the harder its weights are held down.
_SCALE = 3
_DECAY = {"line": 3e-5, "doubt": 3e-5, "kind": 3e-3}
_ROLE_DECAY = 1e-3


def fit_heads(fixtures: Sequence[Fixture], encoder: Encoder) -> dict[str, Head]:
    """The `kind` head comes last, as it reads a notice through what the `line` head makes of each line."""
    payments = [taught for fixture in fixtures for taught in taught_by(fixture)]
    lessons = [*phrase_lessons(), *dict.fromkeys(lesson for taught in payments for lesson in taught.lessons())]
    vectors = encoder.embed_all(lesson.sight.text for lesson in lessons)
    examples: dict[str, list[tuple[Features, str]]] = defaultdict(list)
    for head, sight, answer in lessons:
        examples[head].append((Features(vectors[sight.text], sight.grams), answer))
    heads = {name: fit(found, scale=_SCALE, decay=_DECAY.get(name, _ROLE_DECAY)) for name, found in examples.items()}
    summaries = [
        (summary_of(taught.question, taught.roles, heads["line"], encoder), taught.kind_class)
        for taught in payments
        if taught.kind_class
    ]
    return heads | {"kind": fit(summaries, scale=_SCALE, decay=_DECAY["kind"])}
