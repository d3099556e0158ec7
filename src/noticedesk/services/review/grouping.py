"""A person types one recipient, and approves one letter for several of a merchant's cases.

Each case gets an approval of its own, after every check of a single letter, and each approval is bound to the whole.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from noticedesk.core.cases.grouping import MOST_SECTIONS, GroupedLetter, Section, findings_of_whole, letter_of
from noticedesk.core.cases.merchant_match import Match
from noticedesk.core.cases.people import Person, Right
from noticedesk.core.cases.signatures import signature_of, signed
from noticedesk.core.cases.states import State
from noticedesk.core.cases.version import Letter
from noticedesk.core.catalog import Field
from noticedesk.core.guard.findings import Finding
from noticedesk.core.guard.scan import Guard
from noticedesk.core.ledger.checking import LedgerSource
from noticedesk.services.access import (
    RejectedError,
    SeenCase,
    StaleError,
    case_as_seen,
    case_numbered,
    evidence_for_a_letter,
    require,
)
from noticedesk.services.desk import Desk
from noticedesk.services.incoming import relating
from noticedesk.services.queries.groups import is_linked
from noticedesk.services.review import approving, records
from noticedesk.services.review.approval_checks import addressing_for, recipient_for
from noticedesk.services.review.confirmations import Confirmation, Sending, UnconfirmedError, concerns_about
from noticedesk.store.audit import Action, record
from noticedesk.store.cases import add_version, version_of
from noticedesk.store.tables import Approval, Case
from noticedesk.store.transaction import Transaction

_LIKE_NAME = "A similar name was confirmed as the same merchant"


@dataclass(frozen=True)
class Choice:
    """What a person ticked on the page of `opened_from`'s group, and the letter that it showed."""

    opened_from: int
    cases: Sequence[SeenCase]
    shown: str
    like_names: frozenset[int] = frozenset()  # Those of the cases that they say are this merchant's.


@dataclass(frozen=True)
class CombinedLetter:
    sections: list[Section]  # As this person signs them.
    letter: Letter
    findings: list[Finding]

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.letter.text.encode()).hexdigest()


def whole_of(desk: Desk, person: Person, sections: Sequence[Section], guard: Guard) -> CombinedLetter:
    """The page shows this, and the approval stores it."""
    name = signature_of(person.name, desk.settings.signatures)
    if guard.scan(name, {term for section in sections for term in section.evidence.denied}):
        name = ""
    own = [
        replace(one, version=signed(one.version, person.name, name, guard, one.evidence.denylist)) for one in sections
    ]
    letter = letter_of(own)
    return CombinedLetter(own, letter, findings_of_whole(letter, own, guard))


def approve_together(
    desk: Desk, person: Person, choice: Choice, typed: str, confirmation: Confirmation | None = None
) -> None:
    """All of them, or none. A concern is confirmed by its case's number and its name, as in `4:deadline`."""
    require(desk, person, Right.REVIEW)
    if not 0 < len({seen.case_id for seen in choice.cases}) == len(choice.cases) <= MOST_SECTIONS:
        raise RejectedError(f"Tick from 1 to {MOST_SECTIONS} cases for the letter.", "case")
    pipeline, source = desk.with_denylist(desk.pipeline()), records.consult(desk, quickly=True)
    with desk.store.writing(person.name) as tx:
        cases = [case_as_seen(tx, seen, {State.READY}) for seen in choice.cases]
        (recipient,) = {recipient_for(desk, tx, case, typed) for case in cases}
        why_not = [
            f"Case {case.id}: {why}" for case in cases if (why := approving.obstacle(tx, case, pipeline, source))
        ]
        if not (why_not := why_not or _objections(tx, choice, cases)):
            whole = whole_of(desk, person, [_section_of(tx, case) for case in cases], pipeline.guard)
            if whole.digest != choice.shown:
                raise StaleError("The page had not shown you this letter. Read it, then press the button again.")
            if whole.findings:
                raise RejectedError("The guard stops the combined letter. Send some of its cases separately.")
            sendings = [Sending(desk, tx, case, version_of(tx, case), recipient, source) for case in cases]
            _approve(sendings, whole, choice, confirmation or Confirmation())
            for case in cases:
                relating.hold_related(tx, case, pipeline.guard)
            return
    raise StaleError(" ".join(why_not))


def still_holds_together(
    tx: Transaction, cases: Sequence[Case], grouped: GroupedLetter, guard: Guard, source: LedgerSource | None
) -> bool:
    """Just before sending: all its cases are there, nothing tells their merchants apart, and the guard passes it."""
    if tuple(case.id for case in cases) != grouped.case_ids:
        return False
    stored = [_section_of(tx, case) for case in cases]
    sections = [replace(one, version=records.checked_against(source, one.version, one.evidence)) for one in stored]
    are_one = all(one.may_go_with(other) for one, other in combinations(sections, 2))
    return are_one and not findings_of_whole(grouped.letter, sections, guard)


def _section_of(tx: Transaction, case: Case) -> Section:
    return Section(version_of(tx, case), evidence_for_a_letter(case))


def _objections(tx: Transaction, choice: Choice, cases: Sequence[Case]) -> list[str]:
    """Every pair is compared, as two merchants may each be like a third."""
    first = case_numbered(tx, choice.opened_from)
    sections = {case.id: _section_of(tx, case) for case in (first, *cases)}
    for (one, own), (other, theirs) in combinations(sections.items(), 2):
        if not own.may_go_with(theirs):
            return [f"Cases {one} and {other} cannot go in one letter."]
    for case in cases:
        match = sections[first.id].merchant.match(sections[case.id].merchant)
        is_ticked = match is Match.LIKE_NAME and case.id in choice.like_names
        if not (case is first or match.is_sure or is_ticked):
            return [f"Nothing proves that case {case.id} is for the merchant of case {first.id}."]
        if is_linked(tx, case, cases):
            return [f"Case {case.id} is about the same payment as another of these, so it has to go by itself."]
    return []


def _approve(sendings: Sequence[Sending], whole: CombinedLetter, choice: Choice, confirmation: Confirmation) -> None:
    desk, tx = sendings[0].desk, sendings[0].tx
    concerns = [replace(found, name=f"{one.case.id}:{found.name}") for one in sendings for found in concerns_about(one)]
    if not {concern.name for concern in concerns} <= set(confirmation.names.split(",")):
        raise UnconfirmedError(concerns)
    confirmation = replace(confirmation, names=",".join(concern.name.partition(":")[2] for concern in concerns))
    addressing, lead_id = addressing_for(desk, sendings[0].recipient), tx.next_number(Approval.id)
    grouped = GroupedLetter(case_ids=tuple(one.case.id for one in sendings), letter=whole.letter)
    for sending, section in zip(sendings, whole.sections, strict=True):
        case = sending.case
        try:
            confirmed = approving.confirmed_concerns(sending, confirmation)
        except UnconfirmedError as error:
            raise UnconfirmedError(concerns, str(error), error.field) from None
        if case.id in choice.like_names:
            about = {"concern": Match.LIKE_NAME.value, "why": _LIKE_NAME}
            record(
                tx, Action.CONFIRMED, case, "", template=case.template, approval=tx.next_number(Approval.id), **about
            )
        if section.version != sending.version:
            add_version(tx, case, section.version, [Field.SENDER_NAME])
        group = (lead_id, grouped) if len(sendings) > 1 else None
        approving.add_approval(desk, tx, case, section.version, addressing, confirmed, group)
