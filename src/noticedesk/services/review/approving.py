"""A person types the recipient and approves."""

from datetime import timedelta

from noticedesk.core.cases.claims import Claim, MatchStatus
from noticedesk.core.cases.grouping import GroupedLetter
from noticedesk.core.cases.holds import Hold
from noticedesk.core.cases.outgoing import Addressing, message_of
from noticedesk.core.cases.people import Person, Right
from noticedesk.core.cases.states import TOLD, State
from noticedesk.core.cases.version import Version
from noticedesk.core.catalog import Field, Tier
from noticedesk.core.ledger.checking import RECIPIENT, LedgerSource
from noticedesk.core.pipeline import Pipeline
from noticedesk.services.access import (
    RejectedError,
    SeenCase,
    StaleError,
    acting,
    case_numbered,
    evidence_for_a_letter,
    parse_input,
    require,
)
from noticedesk.services.desk import Desk
from noticedesk.services.incoming import relating
from noticedesk.services.review import records
from noticedesk.services.review.approval_checks import addressing_for, digest_of, recipient_for, still_holds
from noticedesk.services.review.confirmations import Confirmation, Sending, concerns_about, confirm
from noticedesk.services.review.next_state import advance, undo_approval
from noticedesk.services.review.signing import signed_by
from noticedesk.store import lookups, undo_requests
from noticedesk.store.audit import Action, record
from noticedesk.store.cases import add_version, move, version_of
from noticedesk.store.tables import Approval, Case
from noticedesk.store.transaction import Transaction


def approve(desk: Desk, person: Person, seen: SeenCase, typed: str, confirmation: Confirmation | None = None) -> None:
    require(desk, person, Right.REVIEW)
    pipeline, source = desk.with_denylist(desk.pipeline()), records.consult(desk, quickly=True)
    with acting(desk, person, seen, Right.REVIEW, {State.READY}) as (tx, case):
        recipient = recipient_for(desk, tx, case, typed)
        if (why_not := obstacle(tx, case, pipeline, source)) is None:
            version = version_of(tx, case)
            sending = Sending(desk, tx, case, version, recipient, source)
            confirmed = confirmed_concerns(sending, confirmation or Confirmation())
            if (signed := signed_by(desk, person, version, evidence_for_a_letter(case), pipeline)) is not version:
                add_version(tx, case, signed, [Field.SENDER_NAME])
            add_approval(desk, tx, case, signed, addressing_for(desk, recipient), confirmed)
            relating.hold_related(tx, case, pipeline.guard)
            return
    raise StaleError(why_not)


def check_bcc_was_shown(desk: Desk, shown: str | None) -> None:
    """`shown` has commas between the addresses. A form without it says nothing of them."""
    if shown is not None and shown != ",".join(desk.bcc):
        raise StaleError("Who gets a copy has changed, so nothing was sent. Look again, then press the button again.")


def obstacle(tx: Transaction, case: Case, pipeline: Pipeline, source: LedgerSource | None) -> str | None:
    """Why the letter cannot go after all. The case then goes back to a person, so the caller must commit."""
    if relating.relate(tx, case) and case.hold:
        return "Another notice may affect this letter, so it was not sent."
    if not still_holds(tx, case, pipeline):
        return "The letter has changed, and was not sent."
    if (version := _checked_afresh(tx, case, source)).is_do_not_contact:
        return case.explanation
    return "The records have changed, and now contradict the letter." if version.contradictions else None


def undo(desk: Desk, person: Person, seen: SeenCase) -> None:
    require(desk, person, Right.REVIEW)
    with undo_requests.announced(desk.store, seen.case_id, person.name), desk.store.writing(person.name) as tx:
        case = case_numbered(tx, seen.case_id)
        if case.state is not State.APPROVED:
            raise StaleError(_nothing_to_undo(tx, case))
        # A try that the server put off changes the case too, and must not keep its sender from stopping the letter.
        if case.revision != seen.revision and tx.one(Approval, case.approval_id).approved_by != person.name:
            raise StaleError("Someone else has approved this letter since, so nothing was done. Read it again.")
        undo_approval(tx, case)


def try_recipient(desk: Desk, person: Person, case_id: int, typed: str) -> str | None:
    """What there is to point out about this address. Rejects it as `approve` would, and changes nothing."""
    require(desk, person, Right.REVIEW)
    source = records.consult(desk, quickly=True)
    with desk.store.reading() as tx:
        case = case_numbered(tx, case_id)
        sending = Sending(desk, tx, case, version_of(tx, case), recipient_for(desk, tx, case, typed), source)
        claim = _recipient_claim(sending)
        concerns = [concern for concern in concerns_about(sending) if concern.part == RECIPIENT]
    if concerns or source is None or claim is None:
        return " ".join(f"{concern.title}. {concern.text}" for concern in concerns) or None
    return {
        MatchStatus.MATCHES: f"The {source.name} has this address for this merchant.",
        MatchStatus.ABSENT: f"This address is new for this merchant: the {source.name} does not have it.",
    }[claim.standing]


def _nothing_to_undo(tx: Transaction, case: Case) -> str:
    if case.state in (*TOLD, State.BOUNCED):
        outcome = {State.SENDING: "is being sent", State.UNKNOWN: "may have gone"}.get(case.state, "went")
        recipient = tx.one(Approval, case.approval_id).addressing.recipient
        return f"It is too late to undo: the letter {outcome} to {recipient}."
    if case.hold is Hold.NOT_DELIVERED:
        return "There is nothing to undo: the letter was not delivered."
    return "There is nothing to undo: no letter of this case is waiting to go."


def _recipient_claim(sending: Sending) -> Claim | None:
    if (comparison := sending.comparison) is None:
        return None
    claim, is_barred = comparison.recipient(sending.recipient)
    if is_barred or sending.version.is_do_not_contact:
        whom = "That address belongs to a merchant who" if is_barred else "This merchant"
        raise RejectedError(f"{whom} is marked do-not-contact in the {comparison.source.name}.", RECIPIENT)
    return claim


def _checked_afresh(tx: Transaction, case: Case, source: LedgerSource | None) -> Version:
    """What the records say now goes on record with the letter."""
    old = version_of(tx, case)
    version = records.checked_against(source, old, evidence_for_a_letter(case))
    if version != old:
        add_version(tx, case, version)
    if not version.is_cleared:
        advance(tx, case, version)
    return version


def confirmed_concerns(sending: Sending, confirmation: Confirmation) -> list[str]:
    """Asks about what is probably wrong, and names what was confirmed. What the records merely lack is only logged."""
    tx, case, check = sending.tx, sending.case, sending.version.check
    claim, approval = _recipient_claim(sending), tx.next_number(Approval.id)
    confirmed = [concern.name for concern in confirm(sending, confirmation, approval)]
    if claim is None or check is None:
        return confirmed
    if claim.standing is MatchStatus.ABSENT and claim.standing not in confirmed:
        record(tx, Action.NEW_ADDRESS, case, template=case.template, approval=approval)
    if unchecked := [found.what for found in (*check.claims, claim) if found.standing is MatchStatus.UNCHECKED]:
        record(tx, Action.UNCHECKED, case, parts=",".join(dict.fromkeys(unchecked)), template=case.template)
    return confirmed


def add_approval(
    desk: Desk,
    tx: Transaction,
    case: Case,
    version: Version,
    addressing: Addressing,
    confirmed: list[str],
    group: tuple[int, GroupedLetter] | None = None,
) -> None:
    """`group` is the number of a grouped letter's first approval, and that letter."""
    if version.tier is Tier.SENSITIVE and case.released_by is None:
        raise RejectedError("A supervisor has to release this letter first.")
    if desk.needs_another_sender(case, tx.actor):
        raise RejectedError("You released this letter, so at this desk someone else has to send it.")
    (lead_id, grouped), number = group or (None, None), tx.next_number(Approval.id)
    if letter := version.letter:
        parse_input("recipient", lambda: message_of(letter, addressing, tx.now))
    approval = Approval(
        id=number,
        case_id=case.id,
        version=case.version,
        approved_at=tx.now,
        approved_by=tx.actor,
        message_id=addressing.message_id if lead_id in (None, number) else f"{addressing.message_id} {number}",
        lead_id=lead_id,
    )
    approval.digest = digest_of(tx, case, approval, version, addressing, grouped)
    tx.add(approval, addressing=addressing, grouped=grouped)
    move(tx, case, State.APPROVED)
    delay = desk.settings.outgoing.undo_seconds if desk.settings.outgoing else 0
    case.approval_id, case.send_at = approval.id, tx.now + timedelta(seconds=delay)
    lookups.index(tx, case, version)  # For its recipient.
    about = {"digest": approval.digest, "template": case.template, "confirmed": ",".join(confirmed)}
    record(tx, Action.APPROVED, case, "", approval=approval.id, **about)
