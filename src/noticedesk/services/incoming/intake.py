"""Taking messages in. The bytes are stored, with a case or as a reply, before anything but their headers is parsed."""

from datetime import date, timedelta

from sqlalchemy import select

from noticedesk.core.addressees import addressees
from noticedesk.core.admission.sender import distrust
from noticedesk.core.cases.people import Person, Right
from noticedesk.core.cases.states import State
from noticedesk.core.deduplication import content_of
from noticedesk.core.reading.message import envelope_in
from noticedesk.core.reasons import Reason, Refusal
from noticedesk.ports import NOT_SERVED, Cursor, Fetched, UnreachableError
from noticedesk.services.access import require
from noticedesk.services.desk import Desk
from noticedesk.services.incoming import replies
from noticedesk.settings.mail import InboxSettings
from noticedesk.store import health
from noticedesk.store.audit import Action, record
from noticedesk.store.cases import first_case_of, move, open_case, vouch_for
from noticedesk.store.database import DatabaseError
from noticedesk.store.tables import Inbox, StoredNotice
from noticedesk.store.transaction import Transaction

_SLOWEST_REPLY = timedelta(seconds=20)
_TO_NO_DESK = Refusal(
    Reason.UNREADABLE,
    "This message is addressed to no desk, so it was left in the inbox. If it is ours, save it and import it.",
)


def poll(desk: Desk, inbox: str) -> int:
    """How many messages were new. Raises UnreachableError, and keeps whatever was fetched until then."""
    settings = settings_of(desk, inbox)
    cursor, new = _cursor_of(desk, inbox, settings.since if settings else None), 0
    silence = f"The inbox {inbox} has not answered for over {_SLOWEST_REPLY.seconds} seconds. New mail waits there."
    try:
        mail = desk.mailboxes[inbox].fetch(cursor)
        while True:
            with health.deadline(desk.store, _SLOWEST_REPLY, f"slow inbox {inbox}", silence):
                fetched = next(mail, None)
            if fetched is None:
                break
            new += _take(desk, inbox, fetched.cursor, part_for_desk(fetched, settings))
    except DatabaseError:
        raise  # The inbox is not at fault.
    except UnreachableError as error:
        health.report(desk.store, f"inbox {inbox}", f"The inbox {inbox} cannot be read. {error}")
        raise
    health.report(desk.store, f"inbox {inbox}", None)
    with desk.store.bookkeeping() as tx:
        tx.one(Inbox, inbox).read_at = tx.now
    return new


def import_message(desk: Desk, person: Person, raw: bytes, origin: str, vouched_by: str) -> tuple[int, bool]:
    """The notice's number, and whether it is new."""
    require(desk, person, Right.SUPERVISE)
    answer = replies.answer_in(desk.store, raw, desk.settings.trust())
    with desk.store.writing(person.name) as tx:
        digest = digest_of(tx, raw)
        known = notice_with(tx, digest)
        notice = tx.one(StoredNotice, known) if known else store_notice(tx, raw, digest, origin, answer=answer)
        if answer is None and notice.vouched_by is None and notice.purged_at is None:
            vouch_for(tx, notice, vouched_by)
            record(tx, Action.VOUCHED, first_case_of(tx, notice), notice=notice.id, vouched_by=vouched_by)
    if answer and known is None:
        replies.read(desk.store, notice.id, raw)
    return notice.id, known is None


def settings_of(desk: Desk, inbox: str) -> InboxSettings | None:
    return next((each for each in desk.settings.inbox if each.name == inbox), None)


def _cursor_of(desk: Desk, inbox: str, since: date | None) -> Cursor | None:
    with desk.store.reading() as tx:
        row = tx.get(Inbox, inbox)
    if row is None or row.since != since:
        with desk.store.writing() as tx:
            row = tx.get(Inbox, inbox) or tx.add(Inbox(name=inbox, quiet_since=tx.now))
            if (since or date.min) < (row.since or date.min):  # The cursor has passed mail that is wanted now.
                row.uid = 0
            row.since = since
    return None if row.uid_validity is None else Cursor(row.uid_validity, row.uid)


def part_for_desk(fetched: Fetched, routed: InboxSettings | None) -> Fetched | None:
    """What the desk may store. Mail to no desk could be any desk's, so each is told of it and none keeps it."""
    if routed is None or not routed.addresses or not fetched.raw:
        return fetched
    if found := addressees(fetched.raw, routed.known_addresses):
        return None if found.isdisjoint(routed.addresses) else fetched
    return Fetched(fetched.cursor, b"", _TO_NO_DESK)


def _take(desk: Desk, inbox: str, cursor: Cursor, fetched: Fetched | None) -> bool:
    is_from_stranger = fetched is not None and _is_from_stranger(desk, fetched.raw)
    answer = replies.answer_in(desk.store, fetched.raw, desk.settings.trust()) if fetched and is_from_stranger else None
    with desk.store.writing() if fetched else desk.store.bookkeeping() as tx:
        row = tx.session.get_one(Inbox, (tx.desk_id, inbox), with_for_update=True)
        # Another poller may be further on.
        row.uid = max(row.uid, cursor.uid) if row.uid_validity == cursor.uid_validity else cursor.uid
        row.uid_validity = cursor.uid_validity
        if fetched is None:
            return False
        digest = digest_of(tx, fetched.raw or placeholder_for(inbox, cursor))
        if notice_with(tx, digest):
            return False
        row.quiet_since = tx.now
        origin = f"{inbox}, UID {cursor.uid}"
        notice = store_notice(
            tx, fetched.raw, digest, origin, fetched.fault, is_from_stranger=is_from_stranger, answer=answer
        )
        notice.arrived_at = fetched.arrived_at
    if answer:
        replies.read(desk.store, notice.id, fetched.fault or fetched.raw)
    return True


def _is_from_stranger(desk: Desk, raw: bytes) -> bool:
    try:
        return distrust(envelope_in(raw), desk.settings.trust()) is not None
    except Exception:  # Nothing in a message may keep it from being stored.
        return False


def placeholder_for(inbox: str, cursor: Cursor) -> bytes:
    """What the digest is made from, for a message whose bytes are not stored."""
    return f"{inbox}, UID {cursor.uid} of {cursor.uid_validity}".encode()


def digest_of(tx: Transaction, raw: bytes) -> str:
    return tx.key.mac("notice", tx.desk_id.encode() + b"\n" + content_of(raw))


def notice_with(tx: Transaction, digest: str) -> int | None:
    return tx.first(select(StoredNotice.id).where(StoredNotice.digest == digest))


def store_notice(
    tx: Transaction,
    raw: bytes,
    digest: str,
    origin: str,
    fault: Refusal | None = None,
    *,
    is_from_stranger: bool = False,
    answer: replies.Answer | None = None,
) -> StoredNotice:
    notice = StoredNotice(id=tx.next_number(StoredNotice.id), digest=digest, received_at=tx.now)
    tx.add(notice, source=raw, origin=origin.encode(errors="replace").decode())
    if answer:
        replies.join(tx, notice, answer)
        return notice
    case = open_case(tx, notice, 1, is_from_stranger=is_from_stranger)
    record(tx, Action.RECEIVED, case, notice=notice.id)
    if fault:
        case.reason, case.explanation, case.alert_at = fault.reason, fault.explanation, tx.now
        move(tx, case, State.REFUSED)
    if fault is NOT_SERVED:
        case.unserved_since = case.fetch_at = tx.now
    return notice
