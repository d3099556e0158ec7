"""Taking messages in. The bytes are stored, with a case or as a reply, before anything but their headers is parsed."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import count, islice

from sqlalchemy import bindparam, select

from noticedesk.core.addressees import addressees
from noticedesk.core.admission.sender import distrust
from noticedesk.core.cases.people import Person, Right
from noticedesk.core.cases.states import State
from noticedesk.core.deduplication import content_of
from noticedesk.core.event import Event
from noticedesk.core.reading.events.document import BadEventError
from noticedesk.core.reading.events.notice import event_in
from noticedesk.core.reading.message import envelope_in
from noticedesk.core.reasons import Reason, Refusal
from noticedesk.ports import NOT_SERVED, Cursor, Fetched, UnreachableError
from noticedesk.services.access import require
from noticedesk.services.desk import Desk
from noticedesk.services.incoming import replies
from noticedesk.settings.mail import InboxSettings
from noticedesk.store import health
from noticedesk.store.audit import Action, record
from noticedesk.store.cases import first_case_of, move, new_case, vouch_for
from noticedesk.store.database import DatabaseError
from noticedesk.store.tables import Case, Inbox, StoredNotice
from noticedesk.store.transaction import Transaction

_SLOWEST_REPLY = timedelta(seconds=20)
_BATCH_MESSAGES, _BATCH_BYTES, _BATCH_SECONDS = 64, 1_000_000, 0.25  # A backlog is stored so much at a time.
_KNOWN = select(StoredNotice.digest).where(StoredNotice.digest.in_(bindparam("digests")))
_TO_NO_DESK = Refusal(
    Reason.UNREADABLE,
    "This message is addressed to no desk, so it was left in the inbox. If it is ours, save it and import it.",
)


@dataclass(frozen=True)
class _Message:
    raw: bytes
    origin: str
    fault: Refusal | None = None
    arrived_at: datetime | None = None
    is_from_stranger: bool = False
    answer: replies.Answer | None = None


def poll(desk: Desk, inbox: str) -> int:
    """How many messages were new. Raises UnreachableError, and keeps whatever was fetched until then."""
    settings = settings_of(desk, inbox)
    cursor, new = _cursor_of(desk, inbox, settings.since if settings else None), 0
    mail, batch_size = desk.mailboxes[inbox].fetch(cursor), 1
    try:
        while True:
            batch: list[tuple[Cursor, _Message | None]] = []
            try:
                _fill(batch, batch_size, desk, inbox, mail)
            finally:
                new += _take(desk, inbox, batch) if batch else 0
            if not batch:
                break
            # Each poll starts with one, so that it gets as far as any message that cannot be stored.
            batch_size = min(2 * batch_size, _BATCH_MESSAGES)
    except DatabaseError:
        raise  # The inbox is not at fault.
    except UnreachableError as error:
        health.report(desk.store, f"inbox {inbox}", f"The inbox {inbox} cannot be read. {error}")
        raise
    finally:
        mail.close()  # Else a failure would keep its connection, and a server allows only a few.
    health.report(desk.store, f"inbox {inbox}", None)
    with desk.store.bookkeeping() as tx:
        tx.one(Inbox, inbox).read_at = tx.now
    return new


def import_message(desk: Desk, person: Person, raw: bytes, origin: str, vouched_by: str) -> tuple[int, bool]:
    """The notice's number, and whether it is new."""
    require(desk, person, Right.SUPERVISE)
    answer = replies.answer_in(desk.store, raw, desk.settings.trust())
    with desk.store.writing(person.name) as tx:
        digest = _digest_of_file(tx, raw)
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


def _fill(
    batch: list[tuple[Cursor, _Message | None]], most: int, desk: Desk, inbox: str, mail: Iterator[Fetched]
) -> None:
    """With what comes within a moment. What it has added stays there if the server then fails."""
    settings, end, size = settings_of(desk, inbox), time.monotonic() + _BATCH_SECONDS, 0
    silence = f"The inbox {inbox} has not answered for over {_SLOWEST_REPLY.seconds} seconds. New mail waits there."
    with health.deadline(desk.store, _SLOWEST_REPLY, f"slow inbox {inbox}", silence):
        for fetched in islice(mail, most):
            own = part_for_desk(fetched, settings)
            message = _message_from(desk, inbox, own) if own else None
            batch.append((fetched.cursor, message))
            size += len(fetched.raw)
            # A reply is read only once, as soon as it is stored, so no other may wait behind it.
            if (message and message.answer) or size > _BATCH_BYTES or time.monotonic() > end:
                break


def _message_from(desk: Desk, inbox: str, fetched: Fetched) -> _Message:
    is_from_stranger = _is_from_stranger(desk, fetched.raw)
    answer = replies.answer_in(desk.store, fetched.raw, desk.settings.trust()) if is_from_stranger else None
    origin = f"{inbox}, UID {fetched.cursor.uid}"
    return _Message(fetched.raw, origin, fetched.fault, fetched.arrived_at, is_from_stranger, answer)


def _take(desk: Desk, inbox: str, batch: list[tuple[Cursor, _Message | None]]) -> int:
    """How many were new. None stands for another desk's mail."""
    with desk.store.writing() if any(message for _, message in batch) else desk.store.bookkeeping() as tx:
        row = tx.session.get_one(Inbox, (tx.desk_id, inbox), with_for_update=True)
        new: dict[str, _Message] = {}
        for cursor, message in batch:
            # Another poller may be further on.
            row.uid = max(row.uid, cursor.uid) if row.uid_validity == cursor.uid_validity else cursor.uid
            row.uid_validity = cursor.uid_validity
            if message:
                new.setdefault(digest_of(tx, message.raw or placeholder_for(inbox, cursor)), message)
        for digest in tx.all(_KNOWN, digests=list(new)):
            del new[digest]
        if not new:
            return 0
        row.quiet_since = tx.now
        notices = _store_all(tx, new)
    for notice, message in zip(notices, new.values(), strict=True):
        if message.answer:
            replies.read(desk.store, notice.id, message.fault or message.raw)
    return len(new)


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


def digest_of_event(tx: Transaction, event: Event) -> str:
    return tx.key.mac("event", tx.desk_id.encode() + b"\n" + event.identity)


def _digest_of_file(tx: Transaction, raw: bytes) -> str:
    """An event that someone imports may also have been posted, or be posted later."""
    with suppress(BadEventError):
        if (event := event_in(raw)) and event.is_notice:
            return digest_of_event(tx, event)
    return digest_of(tx, raw)


def notice_with(tx: Transaction, digest: str) -> int | None:
    return tx.first(select(StoredNotice.id).where(StoredNotice.digest == digest))


def store_notice(
    tx: Transaction, raw: bytes, digest: str, origin: str, *, answer: replies.Answer | None = None
) -> StoredNotice:
    return _store_all(tx, {digest: _Message(raw, origin, answer=answer)})[0]


def _store_all(tx: Transaction, by_digest: dict[str, _Message]) -> list[StoredNotice]:
    """One table after the other, so that each takes one statement."""
    stored, case_numbers = [], count(tx.next_number(Case.id))
    for number, (digest, message) in enumerate(by_digest.items(), tx.next_number(StoredNotice.id)):
        notice = StoredNotice(id=number, digest=digest, received_at=tx.now, arrived_at=message.arrived_at)
        tx.add_unflushed(notice, source=message.raw, origin=message.origin.encode(errors="replace").decode())
        stored.append((notice, message))
    tx.session.flush()
    cases = {}
    for notice, message in stored:
        if not message.answer:
            cases[notice] = tx.add_unflushed(new_case(tx, next(case_numbers), notice, 1))
            cases[notice].is_from_stranger = message.is_from_stranger
    tx.session.flush()
    for notice, message in stored:
        if message.answer:
            replies.join(tx, notice, message.answer)
        else:
            _receive(tx, cases[notice], message.fault)
    return [notice for notice, _ in stored]


def _receive(tx: Transaction, case: Case, fault: Refusal | None) -> None:
    record(tx, Action.RECEIVED, case, notice=case.notice_id)
    if fault:
        case.reason, case.explanation, case.alert_at = fault.reason, fault.explanation, tx.now
        move(tx, case, State.REFUSED)
    if fault is NOT_SERVED:
        case.unserved_since = case.fetch_at = tx.now
