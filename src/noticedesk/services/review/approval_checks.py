"""What an approval is bound to, and the checks that are made both at approval and just before sending."""

import json
import secrets

from sqlalchemy import select

from noticedesk.core.cases.composing import composed, findings_of
from noticedesk.core.cases.grouping import GroupedLetter
from noticedesk.core.cases.holds import Hold
from noticedesk.core.cases.outgoing import Addressing
from noticedesk.core.cases.recipient import typed_recipient
from noticedesk.core.cases.variants import with_current_template
from noticedesk.core.cases.version import Version
from noticedesk.core.pipeline import Pipeline
from noticedesk.services.access import RejectedError, evidence_for_a_letter, parse_input
from noticedesk.services.desk import Desk
from noticedesk.services.incoming.relating import corrects_a_sent_letter
from noticedesk.services.review.next_state import advance
from noticedesk.store.cases import add_version, version_of, withdraw
from noticedesk.store.denylist import with_denylist
from noticedesk.store.tables import Approval, Case, Membership
from noticedesk.store.transaction import Transaction


def recipient_for(desk: Desk, tx: Transaction, case: Case, typed: str) -> str:
    blocked = desk.blocked_recipients(staff=tx.all(select(Membership.person)))
    return parse_input("recipient", lambda: typed_recipient(typed, blocked, evidence_for_a_letter(case)))


def still_holds(tx: Transaction, case: Case, pipeline: Pipeline) -> bool:
    """Proof, guard and template, as they are now. If the letter fails, it is written afresh and goes to a person."""
    pipeline = with_denylist(tx, pipeline)
    version, denylist = version_of(tx, case), evidence_for_a_letter(case).denylist
    current = with_current_template(version, pipeline.registry, evidence_for_a_letter(case).sender)
    rechecked = version.model_copy(update={"findings": tuple(findings_of(version, pipeline.guard, denylist))})
    current = current.model_copy(update={"is_correction": corrects_a_sent_letter(tx, case, version)})
    if rechecked.passes_the_guard and (current.wording, pipeline.platform) == (version.wording, version.platform):
        return True
    withdraw(tx, case, Hold.CHANGED)
    renewed = current.model_copy(update={"platform": pipeline.platform})
    renewed = composed(renewed, pipeline.guard, denylist)
    add_version(tx, case, renewed)
    advance(tx, case, renewed)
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
        bcc=tuple(outgoing.bcc),
        message_id=message_id or f"<{secrets.token_hex(16)}@{outgoing.from_address.rpartition('@')[2]}>",
    )


def digest_of(
    tx: Transaction,
    case: Case,
    approval: Approval,
    version: Version,
    addressing: Addressing,
    grouped: GroupedLetter | None = None,
) -> str:
    """Keyed, so that nobody can approve by writing to the database."""
    template, letter = version.template, version.letter
    bound: list[object] = [
        [tx.desk_id, case.id, case.version, case.released_by, approval.id, approval.approved_by],
        template and [template.id, template.kind, template.subject, template.body],
        letter and [letter.subject, letter.body],
        [addressing.recipient, addressing.from_name, addressing.from_address, addressing.reply_to],
        addressing.message_id,
    ]
    if template and template.letterhead:  # Only then, so that the approvals of release 0.1.0 still hold.
        bound.append([template.letterhead.footer, template.letterhead.logo_digest])
    if grouped:
        bound.append([approval.lead_id, *grouped.case_ids, grouped.letter.subject, grouped.letter.body])
    if addressing.bcc:
        bound.append({"bcc": addressing.bcc})
    return tx.key.mac("approval", json.dumps(bound).encode())
