"""Events that a program or Stripe posts. Each is stored as it came, with a case, before it is acknowledged."""

from collections.abc import Callable

from noticedesk.core.cases.api_tokens import TokenHolder
from noticedesk.core.event import Event
from noticedesk.core.reading.events.document import BadEventError, JsonObject, document_in
from noticedesk.core.reading.events.neutral import neutral_event
from noticedesk.core.reading.events.stripe import stripe_event
from noticedesk.core.reasons import NOT_A_NOTICE, Refusal
from noticedesk.services.access import ForbiddenError, RejectedError
from noticedesk.services.desk import Desk
from noticedesk.services.incoming import intake
from noticedesk.settings import SettingsError
from noticedesk.store import health
from noticedesk.store.audit import Action, record
from noticedesk.store.cases import first_case_of

_STRIPE = "Stripe (signed webhook)"


def post_event(desk: Desk, holder: TokenHolder, raw: bytes) -> tuple[int, bool]:
    """A neutral one. Gives the notice's number, and whether it is new."""
    event = _parsed(raw, neutral_event)
    if holder.desk != desk.name or not holder.posts_for(event.source):
        raise ForbiddenError("The event's source is not among this token's sources.", "source")
    return _store(desk, event, raw, holder.name)


def post_stripe_event(desk: Desk, raw: bytes) -> tuple[int, bool] | Refusal:
    """The caller has checked its signature. One that is no notice is not stored, and the refusal says why."""
    event = _parsed(raw, stripe_event)
    return _store(desk, event, raw, _STRIPE) if event.is_notice else event.objection or NOT_A_NOTICE


def report_stripe_health(desk: Desk, error: SettingsError | None) -> None:
    health.report(desk.store, "stripe", f"Stripe's events are being turned away. {error}" if error else None)


def _parsed(raw: bytes, read: Callable[[JsonObject], Event]) -> Event:
    try:
        return read(document_in(raw))
    except BadEventError as error:
        raise RejectedError(str(error), error.field) from None


def _store(desk: Desk, event: Event, raw: bytes, poster: str) -> tuple[int, bool]:
    """An id that comes again with other content gets a case of its own, which is linked to the first and holds it."""
    with desk.store.writing(poster) as tx:
        digest = intake.digest_of_event(tx, event)
        if known := intake.notice_with(tx, digest):
            return known, False
        notice = intake.store_notice(tx, raw, digest, f"an event posted by {poster}")
        notice.vouched_by = poster
        record(tx, Action.VOUCHED, first_case_of(tx, notice), notice=notice.id)
    return notice.id, True
