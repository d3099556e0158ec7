"""Events in both formats, with a few members changed.

A bad one is refused in words that quote no value. A value that is taken was written, and scrubbing leaves no name.
"""

import json
from dataclasses import replace

import event_builders as build
from builders import pipeline
from choices import Choices
from damage import damaged
from messages import checked

from noticedesk.core.catalog import Field, Kind
from noticedesk.core.reading.events.document import BadEventError
from noticedesk.core.reading.events.notice import event_in
from noticedesk.core.reasons import Reason
from noticedesk.scrubbing.events import EventScrubber, event_text

LONGEST = 60

PIPELINE = replace(pipeline(), model=None)
NAMES = ["Okafor", "Birch", "Quillfeather", "Zoë Ünal", "王小明"]
PRIVATE = {"merchant_name": "Birch & Vale", "withhold": ["Dana Okafor"], "reference": "P-77", "merchant_id": "m9"}
EVENTS = [
    *(build.neutral(kind=kind, **PRIVATE) for kind in (Kind.PAYOUT, Kind.CUSTOMER_PAYMENT, "chargeback")),
    build.neutral(kind="review.documents_requested", return_code=None, respond_by="2026-11-30", documents=["invoice"]),
    build.neutral(occurred_at="2026-11-13T17:00:00Z", currency="usd"),
    build.stripe("payout.failed", build.payout(destination={"id": "ba_1Kd8RcLw0aXv3RtP", "last4": "0042"})),
    build.stripe("charge.failed", build.charge(outcome={"network_decline_code": "R01"})),
    build.stripe("payment_intent.payment_failed", build.intent()),
    build.stripe("charge.dispute.created", build.dispute("us_bank_account", "debit_not_authorized")),
    build.stripe("refund.updated", build.refund(), {"status": "pending"}),
    build.stripe("review.closed", build.review("approved")),
    build.stripe("account.updated", build.account(False, current_deadline=2 * 10**9), {"payouts_enabled": True}),
    build.stripe("account.external_account.updated", {"id": "ba_1Kd8RcLw0aXv3RtP"}, {"last4": "0042"}),
]
VALUES = [
    *(None, True, False, 0, 1, -705, 12.5, 1e308, float("nan"), 10**10 - 1, 10**10, 10**400, 32_503_679_999),
    *([], [[]], [None], {}, {"id": {}}, {"name": NAMES[0]}, [NAMES[0]], *NAMES, NAMES[0] * 90),
    *("", " ", "\0", "\ud800", "\u200b", "ǅİß²½", "0.01", "0.00", "007.50", "1.00\n", "99999999.99", "1,250.00"),
    *("7718", "77 18", "٧٧١٨", "R10", "R1", "r03", "R99", "account_frozen", "eur", "card", "event", *Kind),
    *("0001-01-01", "9999-12-31", "2026-02-30", "2000-01-01T00:00+23:59", "2999-12-31T23:59-23:59"),
]


def _members(holder):
    for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        yield holder, key
        if isinstance(value, dict | list):
            yield from _members(value)


def _event(choices):
    document = json.loads(choices.of(EVENTS))
    for _ in range(choices.below(4)):
        holder, key = choices.of(list(_members(document)))
        holder[key] = json.loads(json.dumps(choices.of(VALUES)))
    raw = json.dumps(document).encode(choices.of(["utf-8", "utf-8-sig", "utf-16"]))
    return damaged(raw, choices) if choices.one_in(8) else raw


def _written(document, *keys):
    return [holder[key] for holder, key in _members(document) if key in keys]


def check(data):
    raw = _event(Choices(data))
    checked(raw)
    try:
        event = event_in(raw)
    except BadEventError as error:
        assert not any(text in str(error) for text in (*NAMES, "310.40", "0042")), f"a value is quoted: {error}"
        event_text(raw).encode()
        return
    if event is None:
        return
    document, (result,) = json.loads(raw), PIPELINE.draft(raw, vouched=True)
    assert not result.refusal or result.refusal.reason is not Reason.INTERNAL_ERROR, f"drafting raised: {raw!r}"
    if amount := result.facts.get(Field.AMOUNT):
        cents = [str(each).replace(".", "").lstrip("-0") for each in _written(document, "amount")]
        assert str(amount.value.cents) in cents, f"another amount: {raw!r}"
    if last4 := result.fields.get(Field.LAST4):
        assert last4 in map(str.strip, map(str, _written(document, "last4"))), f"another last four: {raw!r}"
    if (code := result.fields.get(Field.RETURN_CODE, "")).startswith("R"):
        assert code in (holder[key] for holder, key in _members(document)), f"another code: {raw!r}"
    if event.is_notice:
        scrubber = EventScrubber(raw, "seed")
        scrubber.originals()
        # A neutral event's source is the processor's name, which a fixture keeps.
        left = [name for name in NAMES if name in scrubber.message.decode() and name.lower() not in event.source]
        assert not left, f"scrubbing left a name: {raw!r} gave {scrubber.message!r}"
        assert event_in(scrubber.message).kinds == event.kinds, f"scrubbing changed the kind: {raw!r}"
