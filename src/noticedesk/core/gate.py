"""The gate: which categories, each one template from one sender address, may draft by themselves."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from noticedesk.core.evaluation import Trial, Verdict, trials_of
from noticedesk.core.event import source_of
from noticedesk.core.fixture import Fixture
from noticedesk.core.ledger.records import Ledger
from noticedesk.core.phrasebook import language_code
from noticedesk.core.pipeline import Pipeline
from noticedesk.core.proposers.profile import Profiles
from noticedesk.core.reasons import Reason, Refusal
from noticedesk.core.result import Result


@dataclass(frozen=True)
class Category:
    """`fixtures` are the names of those that stand behind it. `refusal` is None while it is open."""

    sender: str | None
    template: str
    fixtures: tuple[str, ...]
    refusal: Refusal | None


@dataclass(frozen=True)
class Gate:
    """A sender's fixtures are tried once, when first needed, so a changed pipeline or folder needs a new gate.

    `demo_fixtures` count though they are synthetic. Nothing but the demo may give any.
    """

    pipeline: Pipeline
    demo_fixtures: Sequence[Fixture] = ()
    # Gives a preview the desk's records, or says why they cannot be read.
    preview_ledger: Callable[[], Ledger | str | None] = field(default=lambda: None, compare=False)
    _trials: dict[str | None, list[Trial]] = field(default_factory=dict, init=False, compare=False)

    def closed(self, sender: str | None, template_id: str) -> Refusal | None:
        """None when the category is open. While the model is out, the reason is `model_unavailable`: ask again."""
        if (template := self.pipeline.registry.with_id(template_id)) is None:
            return _closed(f"The desk's registry has no template {template_id}. Add it to the templates folder.")
        kind = template.kind_name
        template_id = (self.pipeline.registry.default_for(kind) or template).id  # Its variants are one category.
        if sender is None:
            return _closed("A file on its own has no sender, and so no category. A person confirms each letter.")
        if not self.pipeline.trust.has_categories(sender):
            return _closed(
                "The From address is not among the desk's senders. List it there, and add a fixture from it."
            )
        if not _having(kind, self._counting(sender)):
            only = " Synthetic fixtures do not count." if _having(kind, self._own(sender)) else ""
            past_mail = "" if source_of(sender) else " teach it from past mail on the Categories page,"
            return _closed(
                f"The desk has no real example of {template_id} from {sender} yet, so a person confirms each.{only} "
                "To open the category, send the letter and have a supervisor make a fixture of it on the case's page,"
                f"{past_mail} or run `noticedesk fixtures add FILE`."
            )
        return _judged(kind, self.trials(sender))

    def applied(self, result: Result) -> Result:
        """As a live desk must treat it: a letter of a closed category is held, with its facts."""
        if result.refusal or result.template is None:
            return result
        return replace(result, refusal=self.closed(result.sender, result.template))

    def previews(self, raw: bytes, *, vouched: bool) -> list[Result]:
        """A preview sends nothing, so there a closed category is only remarked on."""
        ledger = self.preview_ledger()
        results = self.pipeline.draft(raw, vouched=vouched, ledger=ledger if isinstance(ledger, Ledger) else None)
        if isinstance(ledger, str):
            results = [replace(one, remarks=(*one.remarks, ledger)) if one.missing else one for one in results]
        return [self._remarked(result) for result in results]

    def _remarked(self, result: Result) -> Result:
        refusal = None if result.refusal else self.applied(result).refusal
        remarks = (f"A live desk would hold this. {refusal.explanation}",) if refusal else ()
        return replace(result, remarks=result.remarks + remarks)

    def categories(self) -> list[Category]:
        """Every template from each listed sender, and from any other that has fixtures."""
        fixtures = (*self.pipeline.profiles.fixtures, *self.demo_fixtures)
        senders = {*self.pipeline.trust.senders, *(fixture.sender for fixture in fixtures)}
        return [category for sender in sorted(senders, key=str) for category in self.categories_of(sender)]

    def categories_of(self, sender: str | None) -> list[Category]:
        return [
            Category(
                sender,
                template.id,
                tuple(fixture.name for fixture in _having(template.kind_name, self._counting(sender))),
                self.closed(sender, template.id),
            )
            for template in self.pipeline.registry.defaults
        ]

    def with_fixtures(self, fixtures: Sequence[Fixture]) -> "Gate":
        return replace(self, pipeline=replace(self.pipeline, profiles=Profiles(fixtures)))

    def in_language(self, language: str) -> "Gate":
        """Raises ValueError if that is no language's code."""
        registry = replace(self.pipeline.registry, language=language_code(language))
        return replace(self, pipeline=replace(self.pipeline, registry=registry))

    def _own(self, sender: str | None) -> list[Fixture]:
        return self.pipeline.profiles.fixtures_of(sender)

    def _counting(self, sender: str | None) -> list[Fixture]:
        real = [fixture for fixture in self._own(sender) if not fixture.labels.synthetic]
        return real + [fixture for fixture in self.demo_fixtures if fixture.sender == sender]

    def trials(self, sender: str | None) -> list[Trial]:
        """Of the sender's fixtures that count. They stop at the first outage."""
        if sender in self._trials:
            return self._trials[sender]
        trials: list[Trial] = []
        for fixture in self._counting(sender):
            trials += trials_of(fixture, self.pipeline)
            if any(trial.outage for trial in trials):
                return trials
        self._trials[sender] = trials
        return trials


def _having(kind: str, fixtures: list[Fixture]) -> list[Fixture]:
    return [fixture for fixture in fixtures if any(expected.kind_name == kind for expected in fixture.labels.items)]


def _judged(kind: str, trials: list[Trial]) -> Refusal | None:
    """One wrong letter outweighs any number of right ones. A held fixture does no harm beside a right one."""
    if outage := next((trial.outage for trial in trials if trial.outage), None):
        return outage
    concerned = [trial for trial in trials if kind in (trial.due, trial.drafted)]
    wrong = [trial for trial in concerned if trial.verdict is Verdict.WRONG]
    if not wrong and any(trial.verdict is Verdict.RIGHT for trial in concerned):
        return None
    failed = (wrong or concerned)[0]
    return _closed(
        f"The fixture {failed.fixture.name} {'comes out wrong' if wrong else 'gets no letter'}. {failed.why} "
        f"To open the category, correct its answer{'' if wrong else ' or add another notice'}."
    )


def _closed(explanation: str) -> Refusal:
    return Refusal(Reason.CATEGORY_CLOSED, explanation)
