"""A person types the recipient and approves. The approval is bound to exactly what they approved."""

import json
import secrets
from datetime import timedelta

from noticedesk.core.pipeline import Drafter
from noticedesk.core.policy import Tier
from noticedesk.core.review.composing import composed, findings_of
from noticedesk.core.review.holds import Hold
from noticedesk.core.review.outgoing import Addressing, message_of
from noticedesk.core.review.people import Person, Right
from noticedesk.core.review.recipient import typed_recipient
from noticedesk.core.review.states import State
from noticedesk.core.review.version import Version
from noticedesk.services.access import RejectedError, Seen, StaleError, acting, case_numbered, checked, require
from noticedesk.services.desk import Desk
from noticedesk.services.editing import evidence_for_a_letter
from noticedesk.services.settling import settle
from noticedesk.store.audit import Action, record
from noticedesk.store.cases import add_version, move, version_of, withdraw
from noticedesk.store.tables import Approval, Case
from noticedesk.store.transaction import Transaction


def approve(desk: Desk, person: Person, seen: Seen, typed: str) -> None:
    require(desk, person, Right.REVIEW)
    drafter = desk.drafter()
    with acting(desk, person, seen, Right.REVIEW, {State.READY}) as (tx, case):
        if still_holds(tx, case, drafter):
            _approve(desk, tx, case, typed)
            return
    raise StaleError(Hold.CHANGED.explanation)


def undo(desk: Desk, person: Person, seen: Seen) -> None:
    with acting(desk, person, seen, Right.REVIEW, {State.APPROVED}) as (tx, case):
        record(tx, Action.UNDONE, case, approval=case.approval_id)
        move(tx, case, State.READY)


def problem_with(desk: Desk, person: Person, case_id: int, typed: str) -> str | None:
    """Why `approve` would refuse this recipient. Changes nothing."""
    require(desk, person, Right.REVIEW)
    with desk.store.reading() as tx:
        case = case_numbered(tx, case_id)
        try:
            recipient_for(desk, case, typed)
        except RejectedError as error:
            return str(error)
    return None


def recipient_for(desk: Desk, case: Case, typed: str) -> str:
    return checked("recipient", lambda: typed_recipient(typed, desk.off_limits, evidence_for_a_letter(case)))


def still_holds(tx: Transaction, case: Case, drafter: Drafter) -> bool:
    """Proof, guard and template, as they are now. If the letter fails, it is written afresh and goes to a person."""
    version, denylist = version_of(tx, case), evidence_for_a_letter(case).denylist
    template = drafter.registry.get(version.template.kind) if version.template else None
    rechecked = version.model_copy(update={"findings": tuple(findings_of(version, drafter.guard, denylist))})
    if rechecked.is_cleared and (template, drafter.platform) == (version.template, version.platform):
        return True
    withdraw(tx, case, Hold.CHANGED)
    renewed = version.model_copy(update={"template": template, "platform": drafter.platform})
    renewed = composed(renewed, drafter.guard, denylist)
    add_version(tx, case, renewed)
    settle(tx, case, renewed)
    return False


def addressing_for(desk: Desk, recipient: str, message_id: str | None = None) -> Addressing:
    outgoing = desk.settings.outgoing
    if outgoing is None:
        raise RejectedError("This desk cannot send: its settings have no `outgoing` table.")
    return Addressing(
        recipient=recipient,
        from_name=desk.settings.platform,
        from_address=outgoing.from_address,
        reply_to=outgoing.reply_to,
        message_id=message_id or f"<{secrets.token_hex(16)}@{outgoing.from_address.rpartition('@')[2]}>",
    )


def digest_of(tx: Transaction, case: Case, approval: Approval, version: Version, addressing: Addressing) -> str:
    """Keyed, so that nobody can approve by writing to the database."""
    template, letter = version.template, version.letter
    bound = [
        [tx.desk_id, case.id, case.version, case.released_by, approval.id, approval.approved_by],
        template and [template.id, template.kind, template.subject, template.body],
        letter and [letter.subject, letter.body],
        [addressing.recipient, addressing.from_name, addressing.from_address, addressing.reply_to],
        addressing.message_id,
    ]
    return tx.key.mac("approval", json.dumps(bound).encode())


def _approve(desk: Desk, tx: Transaction, case: Case, typed: str) -> None:
    version = version_of(tx, case)
    if version.tier is Tier.SENSITIVE and case.released_by is None:
        raise RejectedError("A supervisor has to release this letter first.")
    if desk.settings.second_person and case.released_by == tx.actor:
        raise RejectedError("You released this letter, so at this desk someone else has to send it.")
    addressing = addressing_for(desk, recipient_for(desk, case, typed))
    if letter := version.letter:
        checked("recipient", lambda: message_of(letter, addressing, tx.now))
    approval = Approval(
        id=tx.next_number(Approval.id),
        case_id=case.id,
        version=case.version,
        approved_at=tx.now,
        approved_by=tx.actor,
        message_id=addressing.message_id,
    )
    approval.digest = digest_of(tx, case, approval, version, addressing)
    tx.add(approval, addressing=addressing)
    move(tx, case, State.APPROVED)
    delay = desk.settings.outgoing.undo_seconds if desk.settings.outgoing else 0
    case.approval_id, case.send_at = approval.id, tx.now + timedelta(seconds=delay)
    record(tx, Action.APPROVED, case, approval=approval.id, digest=approval.digest, template=case.template)
