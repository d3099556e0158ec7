"""Messages that a program posts. Their headers prove nothing, so its token vouches for the From address."""

from dataclasses import replace

from noticedesk.core.admission.sender import Trust
from noticedesk.core.cases.api_tokens import TokenHolder
from noticedesk.core.pipeline import Pipeline
from noticedesk.core.reading.message import envelope_in
from noticedesk.services.access import ForbiddenError, RejectedError
from noticedesk.services.desk import Desk
from noticedesk.services.incoming import intake
from noticedesk.store.audit import Action, record
from noticedesk.store.cases import first_case_of
from noticedesk.store.tables import StoredNotice


def post_message(desk: Desk, holder: TokenHolder, raw: bytes) -> tuple[int, bool]:
    """The notice's number, and whether it is new. A repeat changes nothing, even of a message that was refused."""
    sender = envelope_in(raw).sender
    if sender is None:
        raise RejectedError("The body must be a message with exactly one From address.", "From")
    if holder.desk != desk.name or not holder.posts_for(sender):
        raise ForbiddenError("The From address is not among this token's sources.", "From")
    with desk.store.writing(holder.name) as tx:
        digest = intake.digest_of(tx, raw)
        if known := intake.notice_with(tx, digest):
            return known, False
        notice = intake.store_notice(tx, raw, digest, f"posted by {holder.name}")
        notice.posted_by = holder.name
        record(tx, Action.VOUCHED, first_case_of(tx, notice), notice=notice.id)
    return notice.id, True


def trust_for(trust: Trust, notice: StoredNotice, raw: bytes) -> Trust:
    """For judging a stored message. Only reading it shows whether a posted one passes on someone else's mail."""
    return replace(trust, posted_for=envelope_in(raw).sender or "") if notice.posted_by else trust


def pipeline_for(pipeline: Pipeline, notice: StoredNotice, raw: bytes) -> Pipeline:
    return replace(pipeline, trust=trust_for(pipeline.trust, notice, raw))
