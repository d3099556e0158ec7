"""A case's replies and reminders, and the files that came with a reply."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select

from noticedesk.core.cases.outgoing import Addressing
from noticedesk.core.cases.people import Person, Right
from noticedesk.core.cases.recipient import is_from_a_copy
from noticedesk.core.cases.replies import LARGEST_FILE, ReplyContent, attached_file
from noticedesk.services.access import NotFoundError, case_numbered, require
from noticedesk.services.desk import Desk
from noticedesk.services.incoming.waits import reminders_of
from noticedesk.store.tables import Approval, Case, Reply, StoredNotice
from noticedesk.store.transaction import Transaction

_MOST_SHOWN = 50


@dataclass(frozen=True)
class ReplyView:
    number: int  # Of its message.
    received_at: datetime
    is_automatic: bool
    addressing: Addressing  # Of the letter that it answers.
    content: ReplyContent | None  # None once it is purged.

    @property
    def written_to(self) -> str:
        return self.addressing.recipient

    @property
    def is_from_a_copy(self) -> bool:
        return self.content is not None and is_from_a_copy(self.content.sender or "", self.addressing)

    @property
    def is_from_elsewhere(self) -> bool:
        return self.content is not None and self.content.sender != self.written_to.lower()


@dataclass(frozen=True)
class Correspondence:
    replies: list[ReplyView]  # The newest first, and the automatic ones last.
    has_more: bool
    reminders: list[Case]


def correspondence_of(tx: Transaction, case: Case) -> Correspondence:
    is_automatic = replies_by_case(tx, [case.id])[case.id]
    numbers = sorted(is_automatic, key=lambda number: (is_automatic[number], -number))
    rows = [tx.one(Reply, number) for number in numbers[:_MOST_SHOWN]]
    views = [
        ReplyView(
            row.notice_id,
            tx.one(StoredNotice, row.notice_id).received_at,
            row.is_automatic,
            tx.one(Approval, row.approval_id).addressing,
            row.content,
        )
        for row in rows
    ]
    return Correspondence(views, len(numbers) > _MOST_SHOWN, list(reminders_of(tx, case)))


def replies_by_case(tx: Transaction, case_ids: Sequence[int]) -> dict[int, dict[int, bool]]:
    """For each case, its replies' numbers, and whether each is automatic.

    A reply to a grouped letter is stored with the first of its cases, and belongs to them all.
    """
    sharing: dict[int, list[int]] = defaultdict(list)
    approvals = select(Approval.lead_id, Approval.case_id).where(Approval.case_id.in_(case_ids))
    for lead_id, case_id in tx.session.execute(approvals):
        if lead_id:
            sharing[lead_id].append(case_id)
    leads = tx.all(select(Approval.case_id).where(Approval.id.in_(sharing))) if sharing else ()
    stored = select(Reply.notice_id, Reply.is_automatic, Reply.case_id, Reply.approval_id)
    found: dict[int, dict[int, bool]] = {case_id: {} for case_id in case_ids}
    for number, is_automatic, own, letter in tx.session.execute(stored.where(Reply.case_id.in_([*case_ids, *leads]))):
        for case_id in found.keys() & {own, *sharing[letter]}:
            found[case_id][number] = is_automatic
    return found


def attachment(desk: Desk, person: Person, case_id: int, reply_number: int, position: int) -> tuple[str, bytes]:
    """Its name and its bytes."""
    require(desk, person, Right.READ)
    with desk.store.reading() as tx:
        replies = replies_by_case(tx, [case_numbered(tx, case_id).id])[case_id]
        content = tx.one(Reply, reply_number).content if reply_number in replies else None
        if content is None or not 0 < position <= len(content.attachments):
            raise NotFoundError("This case has no such attachment, or it is no longer kept.")
        listed, raw = content.attachments[position - 1], tx.one(StoredNotice, reply_number).source or b""
    if listed.is_too_large:
        raise NotFoundError(f"That attachment is over {LARGEST_FILE // 1_000_000} MB. Open it from the inbox.")
    return listed.name, attached_file(raw, position)
