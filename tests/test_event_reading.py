"""What the pipeline makes of an event, in the neutral format and in Stripe's."""

import json
from dataclasses import replace

import event_builders as build
import pytest
from builders import FROM, STAMP, message, pipeline
from event_builders import CREATED, neutral, stripe

from noticedesk.core.guard.terms import denied
from noticedesk.core.reading.message import read
from noticedesk.scrubbing.events import EventScrubber

PAYOUT, DEBIT, CUSTOMER = "ach_return.payout", "ach_return.merchant_debit", "ach_return.customer_payment"
UNAUTHORIZED, PAUSED = "ach_return.customer_unauthorized", "review.payouts_paused"
WITH_LAST4 = {"id": "ba_1Kd8RcLw0aXv3RtP", "last4": "0042"}


def drafted(raw, vouched=True):
    (result,) = replace(pipeline(), model=None).draft(raw, vouched=vouched)  # Asking a model would be an error.
    return result


def summary(raw):
    result = drafted(raw)
    return " ".join(filter(None, [result.refusal and result.refusal.reason, result.kind, *result.fields.values()]))


def failed_payout(**changes):
    return stripe("payout.failed", build.payout(**changes))


def failed_charge(**changes):
    return stripe("charge.failed", build.charge(**changes))


def intent_with_no_charge(**changes):
    intent = build.intent()
    del intent["last_payment_error"]["charge"]
    return stripe("payment_intent.payment_failed", intent | changes)


def disputed(*arguments, **changes):
    return stripe("charge.dispute.created", build.dispute(*arguments, **changes))


def paused(**requirements):
    return stripe("account.updated", build.account(False, **requirements), {"payouts_enabled": True})


NEUTRAL = [
    (neutral(), f"{PAYOUT} 310.40 0042 R02"),
    (neutral(return_code="account_closed", currency="usd"), f"{PAYOUT} 310.40 0042 account_closed"),
    (neutral(kind=CUSTOMER, return_code="R10"), f"{UNAUTHORIZED} 310.40 0042 R10"),
    (neutral(kind=UNAUTHORIZED, return_code="R01"), "conflict 310.40 0042 R01"),
    (neutral(return_code="R01"), "conflict 310.40 0042 R01"),
    (neutral(return_code="R99"), "unsupported 310.40 0042 R99"),
    (neutral(currency="EUR"), f"unsupported {PAYOUT} 0042 R02"),
    (neutral(last4=None), f"missing_field {PAYOUT} 310.40 R02"),
    (neutral(kind="review.released"), "conflict review.released 310.40 0042"),
    (
        neutral(kind="review.documents_requested", return_code=None, respond_by="2026-11-30", documents=["invoice"]),
        "review.documents_requested 310.40 0042 2026-11-30",
    ),
    (neutral(kind="chargeback"), "out_of_scope"),
    (neutral(kind="bank_change"), "out_of_scope"),
    (neutral(id="a", merchant_name="Chargeback Correction Co"), f"{PAYOUT} 310.40 0042 R02 Chargeback Correction Co"),
    (neutral(withhold=["closed"]), f"guard {PAYOUT} 310.40 0042 R02"),
]
STRIPE = [
    (failed_payout(), f"missing_field {PAYOUT} 1284.50 account_closed"),
    (failed_payout(destination=WITH_LAST4), f"{PAYOUT} 1284.50 0042 account_closed"),
    (failed_payout(failure_code="could_not_process"), f"missing_field {PAYOUT} 1284.50"),
    (failed_payout(amount=-705, failure_code="insufficient_funds"), f"missing_field {DEBIT} 7.05 insufficient_funds"),
    (failed_payout(failure_code="insufficient_funds"), "conflict 1284.50 insufficient_funds"),
    (failed_payout(currency="jpy"), f"unsupported {PAYOUT} account_closed"),
    (failed_payout(type="card"), f"unsupported {PAYOUT} 1284.50 account_closed"),
    (failed_payout(amount=12.5, failure_code=["x"], destination=7), f"missing_field {PAYOUT}"),
    (stripe("payout.failed", build.payout(), account=None), f"unsupported {PAYOUT} 1284.50 account_closed"),
    (stripe("payout.failed", build.payout(), livemode=False), "not_a_notice"),
    (stripe("payout.updated", build.payout(), {"status": "paid"}), "not_a_notice"),
    (failed_charge(), f"{CUSTOMER} 482.10 6789 insufficient_funds"),
    (failed_charge(outcome={"network_decline_code": "R09"}), f"{CUSTOMER} 482.10 6789 R09"),
    (failed_charge(failure_code="debit_not_authorized"), f"{UNAUTHORIZED} 482.10 6789 debit_not_authorized"),
    (failed_charge(failure_code="bank_account_invalid_details"), f"missing_field {CUSTOMER} 482.10 6789"),
    (
        failed_charge(outcome={"network_status": "not_sent_to_network"}),
        f"unsupported {CUSTOMER} 482.10 6789 insufficient_funds",
    ),
    (failed_charge(payment_method_details={"type": "card", "card": {"last4": "4242"}}), "not_a_notice"),
    (stripe("payment_intent.payment_failed", build.intent()), f"{CUSTOMER} 482.10 6789 insufficient_funds"),
    (intent_with_no_charge(), f"{CUSTOMER} 482.10 6789 insufficient_funds"),
    (intent_with_no_charge(latest_charge=None), f"unsupported {CUSTOMER} 482.10 6789 insufficient_funds"),
    (disputed("us_bank_account", "debit_not_authorized"), f"missing_field {UNAUTHORIZED} 482.10 debit_not_authorized"),
    (disputed(None, "insufficient_funds"), f"missing_field {CUSTOMER} 482.10 insufficient_funds"),
    (disputed("us_bank_account", "incorrect_account_details"), f"missing_field {CUSTOMER} 482.10"),
    (disputed("us_bank_account", "debit_not_authorized", status="warning_needs_response"), "out_of_scope"),
    (disputed("card", "fraudulent"), "out_of_scope"),
    (disputed(None, "fraudulent"), "out_of_scope"),
    (stripe("refund.failed", build.refund()), "missing_field ach_return.refund 99.00"),
    (stripe("refund.failed", build.refund(failure_reason="merchant_request")), "unsupported ach_return.refund 99.00"),
    (stripe("refund.failed", build.refund("card")), "not_a_notice"),
    (stripe("refund.updated", build.refund(), {"metadata": {}}), "not_a_notice"),
    (stripe("review.opened", build.review()), "missing_field review.opened"),
    (stripe("review.closed", build.review("approved")), "missing_field review.released"),
    (stripe("review.closed", build.review("refunded_as_fraud")), "missing_field review.declined"),
    (stripe("review.closed", build.review("redacted")), "missing_field"),
    (paused(current_deadline=CREATED + 7 * 3600 + 86400), f"{PAUSED} 2026-11-14 Birch & Vale Plumbing"),
    (paused(current_deadline=CREATED - 1), f"{PAUSED} Birch & Vale Plumbing"),
    (paused(disabled_reason="rejected.fraud"), f"unsupported {PAUSED} Birch & Vale Plumbing"),
    (
        stripe("account.updated", build.account(True), {"payouts_enabled": False}),
        "review.payouts_resumed Birch & Vale Plumbing",
    ),
    (
        stripe("account.updated", build.account(True), {"payouts_enabled": False, "details_submitted": False}),
        "not_a_notice",
    ),
    (stripe("account.updated", build.account(False), {"email": None}), "not_a_notice"),
    (stripe("account.external_account.created", WITH_LAST4), "out_of_scope"),
    (stripe("account.external_account.updated", WITH_LAST4, {"status": "new"}), "not_a_notice"),
    (stripe("customer.created", {}), "not_a_notice"),
]


@pytest.mark.parametrize("table", [NEUTRAL, STRIPE], ids=["neutral", "stripe"])
def test_an_event_gives_only_what_it_states(table):
    assert [summary(raw) for raw, _ in table] == [expected for _, expected in table]


def test_a_charge_for_no_connected_account_says_that_it_may_be_the_platforms_own():
    assert not read(failed_charge()).remarks
    assert "of your own" in read(stripe("charge.failed", build.charge(), account=None)).remarks[0]


def test_scrubbing_keeps_how_every_notice_is_read_and_none_of_its_names_or_numbers():
    real = ("Lw0aXv3RtP", "Okafor", "dana.o", "Tacoma", "Quillfeather", "Birch", "110000000", "203.0.113.9", "0042")
    for raw, _ in NEUTRAL + STRIPE:
        if (before := read(raw).items[0].event).is_notice:
            scrubbed = EventScrubber(raw, "seed").message
            after = read(scrubbed).items[0].event
            assert (after.kinds, after.out_of_scope, after.objection, after.values.keys()) == (
                before.kinds, before.out_of_scope, before.objection, before.values.keys(),
            )  # fmt: skip
            assert not [text for text in (*real, "6789", "48210", "128450", "310.40") if text.encode() in scrubbed]


def test_a_worded_reason_puts_no_code_in_the_letter_and_a_disputes_deadline_is_kept():
    assert "R0" not in drafted(failed_charge()).draft.body
    assert str(drafted(disputed("card", "fraudulent")).due) == "2026-11-23"


def test_names_ids_and_withheld_terms_are_denied_but_not_the_merchants_name():
    given = {"reference": "A-77", "merchant_id": "m_5521907", "merchant_name": "Birch & Vale"}
    result = drafted(neutral(**given, withhold=["Dana Okafor", "4821"]))
    assert set(denied(result.terms)) == {"e1", "A-77", "m_5521907", "Dana Okafor", "4821"}
    assert {"Dana Okafor", build.ACCOUNT, build.CHARGE, build.INTENT} <= {*denied(drafted(failed_charge()).terms)}
    for description in ("Subscription update", "ACH payment", "Bank account payment", "Fieldstone invoice 1042"):
        assert drafted(failed_charge(description=description)).refusal is None, description


def test_an_event_reads_the_same_however_it_was_saved_and_a_faulty_one_says_why():
    text = json.dumps(json.loads(neutral(merchant_name="Núñez Tile")), indent=2, ensure_ascii=False)
    for raw in (text.encode("utf-8-sig"), text.encode("utf-16"), f"\r\n{text}\n".replace("\n", "\r\n").encode()):
        assert summary(raw) == f"{PAYOUT} 310.40 0042 R02 Núñez Tile"
    for raw, cause in ((text.encode("cp1252"), "UTF-8"), (text[:-9].encode(), "JSON"), (neutral(amount=1.5), "amount")):
        refusal = drafted(raw).refusal
        assert refusal.reason == "unreadable" and cause in refusal.explanation
    assert "JSON" in drafted(f"```json\n{text}\n```".encode()).refusal.explanation
    assert read(b'{"id": "r1", "kind": "RETURN", "amount": "5.00"}').items[0].cells


def test_no_mail_is_an_event_and_no_file_vouches_for_itself():
    assert drafted(neutral(), vouched=False).refusal.reason == "untrusted_sender"
    for sender in (FROM, "From: event:acme", "From: <event:acme@northgatepay.example>"):
        for content_type in ("text/plain", "application/json"):
            raw = message(neutral().decode(), headers=[STAMP, sender, f"Content-Type: {content_type}"])
            notice = read(raw)
            assert not notice.items[0].event and "event" not in str(notice.envelope.sender)


def test_scrubbing_ends_and_keeps_no_name_that_stands_where_digits_or_a_status_should():
    deep = failed_payout(data="?").replace(b'"?"', b'{"data":' * 500 + b'"Okafor"' + b"}" * 500)
    for raw in (failed_payout(destination={"last4": "Okafor"}), failed_payout(status="Dana Okafor"), deep):
        assert b"Okafor" not in EventScrubber(raw, "seed").message


def test_an_event_with_an_empty_term_to_withhold_is_still_an_event_when_scrubbed():
    assert read(EventScrubber(neutral(withhold=["", "Okafor"]), "seed").message).items[0].event
