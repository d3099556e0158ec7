"""What adding or removing a fixture does to its sender's categories."""

from dataclasses import dataclass

from noticedesk.core.evaluation import Trial, Verdict
from noticedesk.core.fixture import Fixture
from noticedesk.core.gate import Gate


@dataclass(frozen=True)
class CategoryChanges:
    """`opened` and `closed` are template ids. `clashes` names the fixtures that the added one contradicts."""

    gate: Gate  # As it would be.
    sender: str | None
    opened: tuple[str, ...] = ()
    closed: tuple[str, ...] = ()
    still_closed: tuple[tuple[str, str], ...] = ()  # The added fixture's own letters, each with why.
    not_learnt: tuple[str, ...] = ()  # Why the desk would still not give the added fixture's other answers.
    clashes: tuple[str, ...] = ()
    outage: str | None = None

    @property
    def objection(self) -> str | None:
        """Why the fixture must not be added."""
        if self.outage:
            return f"It cannot be tried against the sender's other fixtures just now. {self.outage}"
        if not self.clashes:
            return None
        return (
            f"It clashes with {', '.join(self.clashes)}: the desk could not tell their notices apart, so a category "
            "that works would stop drafting. Correct this answer or, if it is right, remove the other fixture first."
        )


def on_adding(gate: Gate, fixture: Fixture) -> CategoryChanges:
    """It takes the place of a fixture of the same name, with which it therefore cannot clash."""
    others = [other for other in gate.pipeline.profiles.fixtures if other.name != fixture.name]
    after, sender = gate.with_fixtures([*others, fixture]), fixture.sender
    old = [trial for trial in gate.trials(sender) if trial.fixture.name != fixture.name]
    if outage := next((trial.outage for trial in (*old, *after.trials(sender)) if trial.outage), None):
        return CategoryChanges(after, sender, outage=outage.explanation if old else None)
    was_open, is_open = _open(gate, sender), _open(after, sender)
    ids = {template.kind_name: template.id for template in gate.pipeline.registry.defaults}
    own = {ids.get(expected.kind_name or "") for expected in fixture.labels.items}
    working = [trial for trial in old if trial.due and trial.verdict is Verdict.RIGHT and ids[trial.due] in was_open]
    new = after.trials(sender)
    # A category can stay open on one layout's fixture while another layout stops drafting.
    broken = [trial for trial in working if _right(new, trial) < _right(old, trial)]
    clashing = broken or [trial for trial in working if trial.due and ids[trial.due] not in is_open]
    missed = (trial for trial in new if trial.fixture.name == fixture.name and trial.verdict is not Verdict.RIGHT)
    return CategoryChanges(
        after,
        sender,
        opened=_without(is_open, was_open),
        closed=_without(was_open, is_open),
        still_closed=tuple(
            (category.template, category.refusal.explanation)
            for category in after.categories_of(sender)
            if category.refusal and category.template in own
        ),
        not_learnt=tuple(
            dict.fromkeys(trial.why for trial in missed if not trial.due or ids.get(trial.due) in is_open)
        ),
        clashes=tuple(dict.fromkeys(trial.fixture.name for trial in clashing)),
    )


def on_removing(gate: Gate, fixture: Fixture) -> CategoryChanges:
    after = gate.with_fixtures([other for other in gate.pipeline.profiles.fixtures if other != fixture])
    was_open, is_open = _open(gate, fixture.sender), _open(after, fixture.sender)
    return CategoryChanges(after, fixture.sender, _without(is_open, was_open), _without(was_open, is_open))


def _open(gate: Gate, sender: str | None) -> list[str]:
    return [category.template for category in gate.categories_of(sender) if category.refusal is None]


def _without(some: list[str], others: list[str]) -> tuple[str, ...]:
    return tuple(one for one in some if one not in others)


def _right(trials: list[Trial], like: Trial) -> int:
    """How many of that fixture's payments get that letter."""
    return sum(
        (trial.fixture.name, trial.due, trial.verdict) == (like.fixture.name, like.due, Verdict.RIGHT)
        for trial in trials
    )
