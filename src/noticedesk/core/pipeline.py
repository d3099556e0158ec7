"""The way of a notice: read, admit, ask the model, corroborate, render, guard."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from noticedesk.core.admission.scope import out_of_scope
from noticedesk.core.admission.sender import Trust, distrust
from noticedesk.core.extraction.answer import Answer, Model, ModelUnavailableError, Question, parse_answer
from noticedesk.core.extraction.corroboration import corroborate
from noticedesk.core.extraction.parties import Parties
from noticedesk.core.guard.clearance import findings_in
from noticedesk.core.guard.findings import Rule
from noticedesk.core.guard.harvest import Term, denied, harvest, kinds_withheld
from noticedesk.core.guard.scan import Guard
from noticedesk.core.learning.casebook import Casebook
from noticedesk.core.letter import Template
from noticedesk.core.letters.rendering import render
from noticedesk.core.notice import Envelope, Item
from noticedesk.core.policy import Field, Kind, tier_of
from noticedesk.core.reading.message import read
from noticedesk.core.reasons import Reason, Refusal
from noticedesk.core.result import Result
from noticedesk.core.values import ReturnCode

_AUTOMATIC_REPLY = Refusal(Reason.NOT_A_NOTICE, "The message is an automatic reply or a delivery report.")
_HELD_BY_GUARD = Refusal(Reason.GUARD, "The guard found something in the letter that must not go out.")
DRIFTED = (
    "This layout is unlike the desk's fixtures from this sender. Check the values with care, and if the layout is "
    "here to stay, add the notice with `noticedesk fixtures add`."
)


@dataclass(frozen=True)
class Drafter:
    platform: str
    trust: Trust
    registry: Mapping[Kind, Template]
    guard: Guard
    model: Model
    casebook: Casebook = field(default_factory=Casebook)

    def draft(self, raw: bytes, *, vouched: bool = False) -> list[Result]:
        """One result for each payment in a message, and always at least one. `vouched` skips the sender check."""
        try:
            notice = read(raw)
        except Exception as error:
            return [Result(_failure(error), is_trusted=vouched)]
        untrusted = None if vouched else distrust(notice.envelope, self.trust)
        results = []
        for item in notice.items:
            try:
                result = self._item(notice.envelope, item, untrusted)
            except Exception as error:
                result = Result(_failure(error))
            remarks = result.remarks + notice.remarks
            results.append(replace(result, is_trusted=not untrusted, sender=notice.envelope.sender, remarks=remarks))
        return results

    def _item(self, envelope: Envelope, item: Item, untrusted: Refusal | None) -> Result:
        question = Question(envelope, item, self.platform, {kind: entry.id for kind, entry in self.registry.items()})
        terms = _harvest(item, question.parties)
        if refusal := _not_admitted(envelope, item, untrusted):
            remarks = (untrusted.explanation,) if untrusted and refusal.reason is Reason.OUT_OF_SCOPE else ()
            result = Result(refusal, remarks=remarks)
        else:
            result = self._admitted(question, terms)
        return replace(result, withheld=kinds_withheld(terms or ()))

    def _admitted(self, question: Question, terms: frozenset[Term] | None) -> Result:
        if self.casebook.knows(question.envelope.sender):
            question = replace(question, advice=self.casebook.advice(question))
        answer = self._ask(question)
        result = Result(answer) if isinstance(answer, Refusal) else self._answered(question, answer, terms)
        is_notice = not result.refusal or result.refusal.reason is not Reason.NOT_A_NOTICE
        return replace(result, remarks=(DRIFTED,)) if question.advice.has_drifted and is_notice else result

    def _ask(self, question: Question) -> Answer | Refusal:
        try:
            return parse_answer(self.model.answer(question), set(question.template_ids.values()))
        except ModelUnavailableError as error:
            return Refusal(Reason.MODEL_UNAVAILABLE, str(error))

    def _answered(self, question: Question, answer: Answer, terms: frozenset[Term] | None) -> Result:
        checked = corroborate(question, answer, vetoes_only=not self.model.needs_second_reading)
        template = self.registry.get(checked.kind) if checked.kind else None
        values = {name: fact.value for name, fact in checked.facts.items()}
        code = values.get(Field.RETURN_CODE)
        result = Result(
            checked.refusal,
            template=template.id if template else None,
            tier=tier_of(template.kind, code if isinstance(code, ReturnCode) else None) if template else None,
            candidates=tuple(
                entry.id for kind, entry in self.registry.items() if kind in checked.candidates and not template
            ),
            facts=checked.facts,
            merchant=checked.merchant,
            missing=tuple(checked.missing),
            discarded=tuple(checked.discarded),
        )
        if checked.refusal or template is None:
            return result
        draft = render(template, values, self.platform)
        if terms is None:
            findings = [Rule.SCAN_FAILED.finding("")]
        else:
            # An amount written in cents passes for an id, and would hold every letter that shows it.
            as_written = checked.facts[Field.AMOUNT].span.text
            denylist = [term for term in (*answer.denylist_terms, *denied(terms)) if term != as_written]
            findings = findings_in(draft, self.guard, denylist)
        return replace(result, refusal=_HELD_BY_GUARD if findings else None, draft=draft, findings=tuple(findings))


def _not_admitted(envelope: Envelope, item: Item, untrusted: Refusal | None) -> Refusal | None:
    if _was_not_read(envelope, item):
        return item.fault
    # Scope comes before trust, since vouching for a sender must never bring a bank-detail change into scope.
    return out_of_scope(item) or untrusted or (_AUTOMATIC_REPLY if envelope.is_automatic_reply else item.fault)


def _was_not_read(envelope: Envelope, item: Item) -> bool:
    """Too large, or with neither headers nor text: then its sender is not the trouble."""
    return item.fault is not None and (
        item.fault.reason is Reason.TOO_LARGE or (envelope == Envelope() and not item.cells)
    )


def _harvest(item: Item, parties: Parties) -> frozenset[Term] | None:
    """None when the guard ran out of time."""
    try:
        return harvest(item.all_cells, parties.outsiders(), (span.text for span in parties.staff))
    except TimeoutError:
        return None


def _failure(error: Exception) -> Refusal:
    """One message must never stop a batch. Only the error's type is given, as its text may quote the notice."""
    return Refusal(
        Reason.INTERNAL_ERROR, f"noticedesk failed on this message ({type(error).__name__}). Please report it."
    )
