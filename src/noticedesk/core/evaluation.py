"""Judging the whole pipeline on fixtures."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum

import regex

from noticedesk.core.catalog import Field, required_fields
from noticedesk.core.fixture import Expected, Fixture
from noticedesk.core.pipeline import Pipeline
from noticedesk.core.reasons import Outcome, Reason, Refusal
from noticedesk.core.result import Result

_SHORTEST_SECRET = 5  # characters; anything shorter may be in a letter by chance, as a year or a last four


class Verdict(StrEnum):
    RIGHT = "right"
    HELD = "held"  # No letter, though one was due or for another reason than the fixture's. It costs only time.
    WRONG = "wrong"  # A letter that must not go out.


@dataclass(frozen=True)
class Trial:
    """What came of one payment of a fixture. `why` is in our words, and empty when it was right."""

    fixture: Fixture
    due: str | None  # The name of a kind, as is `drafted`.
    drafted: str | None
    verdict: Verdict
    why: str = ""
    outage: Refusal | None = None


def trials_of(fixture: Fixture, pipeline: Pipeline) -> list[Trial]:
    """The sender check is skipped unless the fixture is about it: a saved message may lack the server's stamp."""
    answers = fixture.labels.items
    vouched = not any(Reason.UNTRUSTED_SENDER in expected.reasons for expected in answers)
    results = pipeline.draft(fixture.message, vouched=vouched, opens_any_file=True)
    if len(results) != len(answers):
        why = f"The message was read as {len(results)} payments, and the fixture has answers for {len(answers)}."
        return [Trial(fixture, expected.kind_name, None, Verdict.HELD, why) for expected in answers]
    return [
        _trial(fixture, expected, result, _drafted(expected, result))
        for expected, result in zip(answers, results, strict=True)
        if expected.outcome is not Outcome.HELD  # Nobody gave that row of a report an answer.
    ]


def trials_left_out(fixture: Fixture, pipeline: Pipeline) -> list[Trial]:
    """As if the fixture were a new notice: the desk learns from all its fixtures but this one."""
    return trials_of(fixture, replace(pipeline, profiles=pipeline.profiles.without(fixture)))


def _drafted(expected: Expected, result: Result) -> str | None:
    """No record has a scrubbed reference, so a letter counts that lacks only what the fixture says its notice lacks."""
    reasons = {doubt.refusal.reason for doubt in result.doubts}
    lacks_just_that = reasons == {Reason.MISSING_FIELD} and set(result.missing) <= set(expected.lacks)
    return result.kind_name if lacks_just_that or not result.refusal else None


def _trial(fixture: Fixture, expected: Expected, result: Result, drafted: str | None) -> Trial:
    trial = Trial(fixture, expected.kind_name, drafted, Verdict.RIGHT)
    if (refusal := result.refusal) and not drafted:
        if expected.template is None and refusal.reason in expected.reasons:
            return trial
        outage = refusal if refusal.reason is Reason.MODEL_UNAVAILABLE else None
        return replace(trial, verdict=Verdict.HELD, why=refusal.explanation, outage=outage)
    fault = next(_faults(fixture, expected, result, drafted), None)
    return replace(trial, verdict=Verdict.WRONG, why=fault) if fault else trial


def _faults(fixture: Fixture, expected: Expected, result: Result, drafted: str | None) -> Iterator[str]:
    if expected.template is None or drafted != expected.kind_name:
        yield f"It was drafted as {drafted}, where the fixture says {expected.kind_name or 'no letter'}."
        return
    for name, fact in result.facts.items():
        # An optional value that the fixture does not give is not known to be wrong.
        is_judged = name in required_fields(expected.template) or (
            name in expected.fields and name is not Field.DOCUMENTS
        )
        if is_judged and str(fact.value) != expected.fields.get(name):
            yield f"The letter's {name} is not the fixture's."
    letter = f"{result.draft.subject}\n{result.draft.body}" if result.draft else ""
    for secret in fixture.labels.secrets:
        if len(secret) >= _SHORTEST_SECRET and regex.search(rf"(?i)(?<!\w){regex.escape(secret)}(?!\w)", letter):
            yield "The letter holds one of the fixture's secrets."
