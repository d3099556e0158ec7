"""From the letters that are left open and their values to a letter, or to the reasons for none."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from noticedesk.core.candidates.search import candidates
from noticedesk.core.catalog import (
    FIELDS,
    RETURNS,
    Field,
    Kind,
    optional_fields,
    required_fields,
)
from noticedesk.core.decide.choosing import shortlist
from noticedesk.core.decide.completing import from_record
from noticedesk.core.decide.deferring import deferring_to_profile
from noticedesk.core.decide.doubt import Doubt
from noticedesk.core.decide.settling import Settled, is_other_currency, merchant_hint, settle
from noticedesk.core.facts import Discarded, Facts, FromRecord, Sourced
from noticedesk.core.notice import Span
from noticedesk.core.proposal import NO_NOTICE, Proposal, Proposer, Question
from noticedesk.core.reasons import NOT_A_NOTICE, OTHER_CURRENCY, Reason, Refusal
from noticedesk.core.values import Money, Value

MOST_CANDIDATES = 3

_UNSETTLED = Refusal(Reason.UNSURE, "It is not certain which letter fits. A person must choose.")
_NO_TEMPLATE = Refusal(Reason.UNSUPPORTED, "The desk's registry has no template for this kind of notice.")
_ZERO = Refusal(Reason.UNSUPPORTED, "The amount is zero, as on a test entry, so no money moved.")
# Of several reasons, the one that a person most needs to know comes first. None stands for a possible withdrawal.
_PRECEDENCE = (Reason.OUT_OF_SCOPE, Reason.UNSUPPORTED, Reason.CONFLICT, None, Reason.MISSING_FIELD, Reason.UNSURE)
_IN_WORDS = {
    Field.AMOUNT: "the payment's amount",
    Field.LAST4: "the last four digits of the payment's account",
    Field.RETURN_CODE: "the return code",
    Field.RESPOND_BY: "the deadline",
}


@dataclass(frozen=True)
class Decision:
    """With no doubt, `kind` is settled and `facts` and `from_record` hold all that its letter needs."""

    kind: Kind | None = None
    candidates: tuple[Kind, ...] = ()  # The likely letters, likeliest first, when none is settled.
    facts: Facts = field(default_factory=dict)
    rivals: dict[Field, tuple[Sourced, ...]] = field(default_factory=dict)
    merchant: Span | None = None
    missing: tuple[Field, ...] = ()
    discarded: tuple[Discarded, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    chosen_by: tuple[Proposer, ...] = ()
    from_record: FromRecord | None = None
    why_not_from_record: str = ""

    @property
    def values(self) -> dict[Field, Value]:
        stated = {name: fact.value for name, fact in self.facts.items()}
        return (self.from_record.values if self.from_record else {}) | stated

    @property
    def refusal(self) -> Refusal | None:
        return self.doubts[0].refusal if self.doubts else None


def decide(question: Question, proposals: Sequence[Proposal]) -> Decision:
    proposals = deferring_to_profile(proposals)
    code = settle(Field.RETURN_CODE, Kind.PAYOUT, proposals)
    listed = shortlist(proposals, code.fact)
    kinds = [choice for choice in listed.choices if isinstance(choice, Kind)]
    unfamiliar = [one for proposal in proposals if proposal.source is Proposer.PROFILE for one in proposal.objections]
    holding = [Doubt(one.refusal, Proposer.PROFILE, one.cell) for one in unfamiliar if one.holds]
    if not kinds or (NO_NOTICE in listed.choices and not holding and not _has_anything_to_go_on(kinds, question, code)):
        return Decision(doubts=tuple(holding or [Doubt(NOT_A_NOTICE)]))

    decision = _with_values(kinds[0], question, proposals)
    if decision.missing and len(kinds) > 1 and {*kinds[:2]} <= RETURNS:
        # The notice's account may be one that only the other letter could have used.
        other = _with_values(kinds[1], question, proposals)
        decision, kinds = (decision, kinds) if other.missing else (other, [kinds[1], kinds[0], *kinds[2:]])
    leanings = [choice for proposal in proposals for choice in proposal.likeliest]
    has_template = not question.template_ids.keys().isdisjoint(kinds)
    objections = list(_objections(kinds, proposals, has_a_return=code.fact is not None))
    if decision.missing and listed.is_settled and not (objections or decision.doubts):
        decision = _completed(decision, kinds[0], proposals)
    doubts = [
        *objections,
        *filter(None, [listed.doubt]),
        *_doubts_on_values(decision, [kinds[0], *(one for one in kinds[1:2] if one in leanings)]),
        *decision.doubts,
        *([] if listed.is_settled else [Doubt(_UNSETTLED)]),
        *([] if has_template else [Doubt(_NO_TEMPLATE)]),
    ]
    doubts = _in_order([*doubts, *(Doubt(one.refusal, Proposer.PROFILE, one.cell) for one in unfamiliar if doubts)])
    if any(doubt.refusal is OTHER_CURRENCY for doubt in doubts):
        decision.facts.pop(Field.AMOUNT, None)
    decision = replace(decision, doubts=tuple(doubts), chosen_by=tuple(listed.sources))
    # On a hold a person confirms the letter by choosing it.
    if listed.is_settled and not (doubts and doubts[0].refusal.reason is Reason.UNSURE):
        return replace(decision, kind=kinds[0])
    likely = (*kinds, *(() if listed.is_settled and not holding else listed.runners_up)) if has_template else ()
    offered = [one for one in likely if isinstance(one, Kind) and one in question.template_ids]
    return replace(decision, candidates=tuple(offered[:MOST_CANDIDATES]))


def _with_values(kind: Kind, question: Question, proposals: Sequence[Proposal]) -> Decision:
    settled = {name: settle(name, kind, proposals) for name in (*required_fields(kind), *optional_fields(kind))}
    # What a sender usually leaves out is needed after all when this notice seems to give it.
    omits = frozenset(name for name in question.envelope.omits if name in settled and not settled[name].may_be_given)
    required = required_fields(kind, omits)
    # A letter does without an optional value that is in doubt.
    facts = {name: one.fact for name, one in settled.items() if one.fact and (name in required or not one.is_doubtful)}
    doubtful = [name for name in facts if settled[name].is_doubtful]
    merchant, not_the_merchant = merchant_hint(kind, question.parties, proposals)
    discarded = [entry for one in proposals for entry in one.discarded]
    check = Refusal(Reason.UNSURE, f"Check {_listed(doubtful)}: the notice does not give it plainly.")
    return Decision(
        facts=facts,
        rivals={name: one.rivals for name, one in settled.items() if one.rivals},
        merchant=merchant,
        missing=tuple(name for name in required if not settled[name].fact and not settled[name].rivals),
        discarded=(*discarded, *not_the_merchant, *(one.discarded for one in settled.values() if one.discarded)),
        doubts=(Doubt(check, fields=tuple(doubtful)),) if doubtful else (),
    )


def _completed(decision: Decision, kind: Kind, proposals: Sequence[Proposal]) -> Decision:
    """With what the notice lacks taken from the payment's record, if nothing else about the notice is in doubt."""
    referenced = next((one.referenced for one in proposals if one.referenced), None)
    if referenced is None or {Field.AMOUNT, Field.LAST4}.isdisjoint(decision.missing):
        return decision
    if decision.rivals or decision.discarded:
        return replace(decision, why_not_from_record="some of the notice's own values are in doubt")
    found = from_record(referenced, kind, decision.missing, decision.merchant, proposals)
    if isinstance(found, str):
        return replace(decision, why_not_from_record=found)
    return replace(
        decision, from_record=found, missing=tuple(one for one in decision.missing if one not in found.values)
    )


def _has_anything_to_go_on(kinds: list[Kind], question: Question, code: Settled) -> bool:
    """Whether a message that may be no notice has enough of a payment in it to be shown to a person."""
    figures = (candidates(name, question.item.cells) for name in (Field.AMOUNT, Field.LAST4))
    return bool(code.fact or code.rivals or question.item.is_row or any(figures)) or any(
        not required_fields(kind) for kind in kinds
    )


def _objections(kinds: list[Kind], proposals: Sequence[Proposal], *, has_a_return: bool) -> Iterator[Doubt]:
    for proposal in proposals:
        for objection in (one for one in proposal.objections if one.holds and kinds[0] in one.against):
            refusal = objection.refusal
            if refusal.reason is Reason.OUT_OF_SCOPE and has_a_return and proposal.source is Proposer.MODEL:
                refusal = replace(refusal, reason=Reason.UNSURE)  # A model's word alone must not bury a return.
            yield Doubt(refusal, proposal.source, objection.cell)


def _doubts_on_values(decision: Decision, kinds: list[Kind]) -> Iterator[Doubt]:
    amount = decision.facts.get(Field.AMOUNT)
    if amount and is_other_currency(amount):
        yield Doubt(OTHER_CURRENCY, cell=amount.span.cell)
    if amount and amount.value == Money(0):
        yield Doubt(_ZERO, cell=amount.span.cell)
    if unresolved := [name for name in decision.rivals if name not in decision.facts]:
        yield Doubt(Refusal(Reason.CONFLICT, f"The notice gives more than one value for {_listed(unresolved)}."))
    # A value is reported as missing only if every likely letter needs it.
    if lacking := [name for name in decision.missing if all(name in required_fields(one) for one in kinds)]:
        explanation = f"The notice does not clearly give {_listed(lacking)}."
        if decision.why_not_from_record:
            explanation += f" The record with its reference was not used, as {decision.why_not_from_record}."
        yield Doubt(Refusal(Reason.MISSING_FIELD, explanation))


def _in_order(doubts: list[Doubt]) -> list[Doubt]:
    """Each reason once. A notice that may be withdrawn says so before it says what it lacks."""

    def precedence(doubt: Doubt) -> int:
        is_withdrawn = doubt.refusal.reason is Reason.UNSURE and doubt.source is Proposer.RULES
        reason = None if is_withdrawn else doubt.refusal.reason
        return _PRECEDENCE.index(reason) if reason in _PRECEDENCE else len(_PRECEDENCE)

    ordered = sorted(doubts, key=precedence)
    return [one for at, one in enumerate(ordered) if all(one.refusal != other.refusal for other in ordered[:at])]


def _listed(names: list[Field]) -> str:
    return " or ".join(_IN_WORDS.get(name, FIELDS[name].title.lower()) for name in names)
