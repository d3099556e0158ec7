"""The stages that a notice passes through: read, admit, gather proposals, decide, render and guard."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from noticedesk.core.admission.scope import out_of_scope
from noticedesk.core.admission.sender import Trust, distrust, from_its_author, remark_on_stamp, saying_less
from noticedesk.core.candidates.parties import Parties
from noticedesk.core.candidates.references import ids_in
from noticedesk.core.catalog import DEBITS, RETURNS, Field
from noticedesk.core.decide import Decision, decide
from noticedesk.core.due_dates import due_remarks, with_due_date
from noticedesk.core.guard.findings import Rule
from noticedesk.core.guard.letter_check import findings_in
from noticedesk.core.guard.scan import Guard
from noticedesk.core.guard.terms import Term, build_denylist, denied, denylist_of_event, kinds_withheld, with_flagged
from noticedesk.core.ledger.records import Ledger
from noticedesk.core.letters.registry import Registry
from noticedesk.core.letters.rendering import render
from noticedesk.core.notice import Envelope, Item, Notice
from noticedesk.core.proposal import Proposal, Question
from noticedesk.core.proposers import events, formats, model, records, rules
from noticedesk.core.proposers.answer import Answer, Model, ModelUnavailableError, parse_answer
from noticedesk.core.proposers.profile import Profiles
from noticedesk.core.proposers.rules.retries import retry_facts
from noticedesk.core.reading.message import read
from noticedesk.core.reasons import HELD_BY_GUARD, Reason, Refusal
from noticedesk.core.result import Result
from noticedesk.core.selecting import Selection, select

_AUTOMATIC_REPLY = Refusal(Reason.NOT_A_NOTICE, "The message is an automatic reply or a delivery report.")
_UNPROVEN = "Its sender is not proven, so it may be a fraud."


@dataclass(frozen=True)
class Pipeline:
    platform: str
    trust: Trust
    registry: Registry
    guard: Guard
    model: Model
    profiles: Profiles = field(default_factory=Profiles)

    def draft(
        self, raw: bytes, *, vouched: bool = False, ledger: Ledger | None = None, opens_any_file: bool = False
    ) -> list[Result]:
        """One result for each payment in a message, and always at least one. `vouched` skips the sender check.

        An unproven sender's attachments can cost minutes, so they are read only with `opens_any_file`.
        """
        try:
            notice = read(raw, lambda envelope: vouched or opens_any_file or not distrust(envelope, self.trust))
        except Exception as error:
            return [Result(_failure(error), is_trusted=vouched)]
        untrusted = None if vouched else distrust(notice.envelope, self.trust)
        stamp = remark_on_stamp(notice.envelope, self.trust) if untrusted else None
        remarks = (*notice.remarks, stamp) if stamp else notice.remarks
        shared_ids = _shared_ids(notice) if ledger else frozenset()
        results = []
        for envelope, item in (from_its_author(notice.envelope, item, self.trust) for item in notice.items):
            try:
                envelope, item = saying_less(envelope, item, envelope.omits | self._shown_to_omit(envelope.sender))
                result = self._item(envelope, item, shared_ids, untrusted, ledger)
            except Exception as error:
                result = Result(_failure(error))
            result = replace(result, envelope=envelope, item=item, is_trusted=not untrusted)
            results.append(replace(result, remarks=result.remarks + remarks))
        return _unless_unread(results, notice)

    def with_desk_terms(self, terms: Iterable[str]) -> "Pipeline":
        return replace(self, guard=self.guard.with_terms(terms))

    def _shown_to_omit(self, sender: str | None) -> frozenset[Field]:
        """What the sender's fixtures leave out. The last four stays required while any return's template needs it."""
        letters = (template for template in self.registry.templates if template.kind in RETURNS)
        needs_last4 = not all(template.body_without_last4 for template in letters)
        return self.profiles.of(sender).omits - ({Field.LAST4} if needs_last4 else set())

    def _item(
        self,
        envelope: Envelope,
        item: Item,
        shared_ids: frozenset[str],
        untrusted: Refusal | None,
        ledger: Ledger | None,
    ) -> Result:
        question = Question(envelope, item, self.platform, self.registry.ids, self.registry.own_kinds, shared_ids)
        terms = _denylist(item, question.parties)
        if refusal := _not_admitted(envelope, item, untrusted):
            remarks: tuple[str, ...] = ()
            if untrusted and refusal.reason is Reason.OUT_OF_SCOPE:
                refusal = replace(refusal, explanation=f"{_UNPROVEN} {refusal.explanation}")
                remarks = (untrusted.explanation,)
            result = Result(with_due_date(refusal, item, envelope.sent_on), remarks=remarks, terms=terms)
        else:
            result = self._admitted(question, terms, ledger)
        return replace(result, withheld=kinds_withheld(terms or ()))

    def _admitted(self, question: Question, terms: frozenset[Term] | None, ledger: Ledger | None) -> Result:
        answer = None if question.item.is_of_a_known_format else self._ask(question)
        if isinstance(answer, Refusal):
            return Result(answer, terms=terms)
        proposals = self.proposals(question, answer, ledger)
        decision = _with_retries(decide(question, proposals), question)
        if terms is not None:
            # An amount written in cents passes for an id, and would hold every letter that shows it.
            as_written = amount.span.text if (amount := decision.facts.get(Field.AMOUNT)) else None
            flagged = with_flagged(terms, answer.denylist_terms if answer else ())
            terms = frozenset(term for term in flagged if term.text != as_written)
        is_notice = not decision.refusal or decision.refusal.reason is not Reason.NOT_A_NOTICE
        remarks = (remark for proposal in proposals if is_notice for remark in proposal.remarks)
        profile = self.profiles.of(question.envelope.sender)
        selection = select(question, decision, self.registry, profile, answer.template_id if answer else None)
        result = self._rendered(question, decision, selection, terms)
        due = due_remarks(question.item, question.envelope.sent_on)
        return replace(result, remarks=(*due, *remarks, *result.remarks))

    def _ask(self, question: Question) -> Answer | Refusal:
        try:
            return parse_answer(self.model.answer(question), set(question.kinds_by_id))
        except ModelUnavailableError as error:
            return Refusal(Reason.MODEL_UNAVAILABLE, str(error))

    def proposals(self, question: Question, answer: Answer | None, ledger: Ledger | None) -> list[Proposal]:
        entry, event = question.item.entry, question.item.event
        if event:
            proposals = [events.propose(question, event)]
        else:
            proposals = [
                self.profiles.propose(question),
                formats.propose(question, entry) if entry else rules.propose(question),
            ]
        if answer:
            proposals.append(model.propose(question, answer, needs_second_reading=self.model.needs_second_reading))
        return [*proposals, records.propose(question, ledger)] if ledger else proposals

    def _rendered(
        self, question: Question, decision: Decision, selection: Selection, terms: frozenset[Term] | None
    ) -> Result:
        values = decision.values
        template, refusal = selection.template, selection.refusal
        result = Result(
            refusal,
            template=template.id if template else None,
            kind=template.kind if template else None,
            own_kind=template.own_kind.name if template and template.own_kind else None,
            tier=template.tier(values.get(Field.RETURN_CODE)) if template else None,
            candidates=selection.candidates,
            chosen_by=decision.chosen_by,
            facts=decision.facts,
            from_record=decision.from_record,
            rivals=decision.rivals,
            merchant=decision.merchant,
            missing=selection.missing,
            discarded=decision.discarded,
            doubts=decision.doubts,
            terms=terms,
            remarks=selection.remarks,
        )
        if refusal or template is None:
            return result
        draft = render(template, values, self.platform, question.envelope.omits)
        findings = [Rule.SCAN_FAILED.finding("")] if terms is None else findings_in(draft, self.guard, denied(terms))
        return replace(result, refusal=HELD_BY_GUARD if findings else None, draft=draft, findings=tuple(findings))


def _with_retries(decision: Decision, question: Question) -> Decision:
    """Adds what the notice says of retries. That changes only a letter's next steps, so `decide` does not weigh it."""
    may_be_a_return = Field.RETURN_CODE in decision.facts or not RETURNS.isdisjoint(decision.candidates)
    if question.item.event or not (decision.kind in DEBITS if decision.kind else may_be_a_return):
        return decision
    return replace(decision, facts=decision.facts | retry_facts(question.item, question.envelope.sent_on))


def _shared_ids(notice: Notice) -> frozenset[str]:
    counts = Counter(text for item in notice.items for text in ids_in(item))
    return frozenset(text for text, count in counts.items() if count > 1)


def _unless_unread(results: list[Result], notice: Notice) -> list[Result]:
    """A message is not "no notice" or "empty" while a report in it may have gone unread."""
    reasons = {result.refusal and result.refusal.reason for result in results}
    is_dismissed = reasons <= {Reason.NOT_A_NOTICE, Reason.EMPTY_REPORT} and not notice.envelope.is_automatic_reply
    return [replace(results[0], refusal=notice.unread), *results[1:]] if notice.unread and is_dismissed else results


def _not_admitted(envelope: Envelope, item: Item, untrusted: Refusal | None) -> Refusal | None:
    if _was_not_read(envelope, item):
        return item.fault
    # Scope comes before trust, since vouching for a sender must never bring a bank-detail change into scope.
    return out_of_scope(item) or untrusted or (_AUTOMATIC_REPLY if envelope.is_automatic_reply else item.fault)


def _was_not_read(envelope: Envelope, item: Item) -> bool:
    """Whether it was too large, or had neither headers nor text. That reason is then given before the sender's."""
    return item.fault is not None and (
        item.fault.reason is Reason.TOO_LARGE or (envelope == Envelope() and not item.cells)
    )


def _denylist(item: Item, parties: Parties) -> frozenset[Term] | None:
    """None when the guard ran out of time."""
    try:
        if item.event:
            return denylist_of_event(item.event, item.cells)
        return build_denylist(item.all_cells, parties.outsiders(), (span.text for span in parties.staff))
    except TimeoutError:
        return None


def _failure(error: Exception) -> Refusal:
    """One message must never stop a batch. Only the error's type is given, as its text may quote the notice."""
    return Refusal(
        Reason.INTERNAL_ERROR, f"noticedesk failed on this message ({type(error).__name__}). Please report it."
    )
