"""Stripe's events. The shapes are those of its Python library's types, and nothing here calls Stripe.

Stripe adds fields at will, and sends a refused event again for days. So past the envelope nothing is an error: a value
of an unknown shape is missing, and a person supplies it.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta, timezone
from typing import Any

import regex

from noticedesk.core.catalog import RETURNS, Field, Kind
from noticedesk.core.event import Event, OutOfScope
from noticedesk.core.reading.events.document import BadEventError, JsonObject, one_line
from noticedesk.core.reasons import OTHER_CURRENCY, Reason, Refusal
from noticedesk.core.values import LARGEST_AMOUNT, Day, LastFour, Money, ReturnCode, Value

STRIPE = "stripe"
_LONGEST_TEXT = 500
_YEARS = range(946_684_800, 32_503_680_000)  # 2000 to 3000, in seconds
_WEST_COAST = timezone(timedelta(hours=-8))  # At midnight UTC, a deadline is still the day before for a merchant.
_ACH = ("us_bank_account", "ach_debit")
_ACH_REFUND = ("us_bank_transfer", *_ACH)
# A dispute need not say how the payment was made, but no card has these reasons.
_BANKS_REASONS = ("insufficient_funds", "incorrect_account_details", "bank_cannot_process", "debit_not_authorized")
_NEVER_REFUNDED = ("insufficient_funds", "merchant_request", "charge_for_pending_refund_disputed")
_REVIEW_OUTCOMES = {"approved": Kind.RELEASED, "refunded": Kind.DECLINED, "refunded_as_fraud": Kind.DECLINED}
# Stripe's spellings of the words in vocabulary/return_codes.toml. Most of its words are spelt as ours are. Those that
# stand for several reasons, such as could_not_process or incorrect_account_details, are left to a person.
_SPELLINGS = {
    "bank_account_closed": "account_closed",
    "bank_account_frozen": "account_frozen",
    "recipient_deceased": "account_holder_deceased",
}

_TEST_MODE = Refusal(Reason.NOT_A_NOTICE, "The event is from Stripe's test mode, so no money moved.")
_OF_NO_CONCERN = Refusal(Reason.NOT_A_NOTICE, "The event is not about a returned ACH payment or a review.")
_NOT_BY_ACH = Refusal(Reason.UNSUPPORTED, "The payout went to a card or was an instant one, so it is no ACH return.")
_OWN_PAYOUT = Refusal(Reason.UNSUPPORTED, "The event names no connected account, so the payout was the platform's own.")
_NEVER_SENT = Refusal(Reason.UNSUPPORTED, "Stripe stopped the payment before it reached the bank, so it is no return.")
_REJECTED = Refusal(Reason.UNSUPPORTED, "Stripe has rejected the account, which is more than a pause for a review.")
_MAY_NOT_BE_ACH = Refusal(Reason.UNSURE, "The event does not say whether the refund went by ACH. Look in Stripe.")
_NO_OUTCOME = Refusal(Reason.UNSURE, "The review was closed with neither an approval nor a refund. Look in Stripe.")
_MAY_BE_OWN = "The event names no connected account. Check whose payment it was, as it may be a charge of your own."
_MAY_BE_NEW = "Stripe sends the same event when it first enables a new account's payouts. Check that they were paused."


@dataclass(frozen=True)
class _Object:
    """Gives nothing, where a path such as `outcome.reason` leads nowhere or to another type."""

    members: object

    def __getitem__(self, path: str) -> Any:
        found = self.members
        for key in path.split("."):
            found = found.get(key) if isinstance(found, dict) else None
        return found

    def has(self, key: str) -> bool:
        """Even as null."""
        return isinstance(self.members, dict) and key in self.members

    def text(self, *paths: str) -> str:
        """The first that there is."""
        return next((one_line(text[:_LONGEST_TEXT]) for path in paths if isinstance(text := self[path], str)), "")

    def ids(self, *paths: str) -> tuple[str, ...]:
        """An object may stand in the place of its id."""
        return tuple(dict.fromkeys(filter(None, (self.text(path, f"{path}.id") for path in paths))))

    def number(self, path: str) -> int | None:
        return number if type(number := self[path]) is int else None

    def time(self, path: str) -> datetime | None:
        seconds = self.number(path) or 0
        return datetime.fromtimestamp(seconds, UTC) if seconds in _YEARS else None


def stripe_event(document: JsonObject) -> Event:
    """Raises BadEventError."""
    envelope = _Object(document)
    for name in (name for name in ("id", "type") if not envelope.text(name)):
        raise BadEventError(f"A Stripe event needs {name}, as a string.", name)
    if envelope["object"] != "event":
        raise BadEventError('Send snapshot events, whose object is "event". Thin ones hold no payment.', "object")
    if not isinstance(envelope["livemode"], bool):
        raise BadEventError("A Stripe event needs livemode, as true or false.", "livemode")
    bare = Event(STRIPE, envelope.text("id"), envelope.text("type"), "", occurred_at=envelope.time("created"))
    if not envelope["livemode"]:
        return replace(bare, objection=_TEST_MODE)
    reader, subject = _READERS.get(bare.type), _Object(envelope["data.object"])
    event = replace(bare, merchant_id=envelope.text("account"))
    found = reader and reader(event, subject, _Object(envelope["data.previous_attributes"]))
    if not found:
        return replace(bare, objection=_OF_NO_CONCERN)
    if found.kinds and not (found.merchant_id or found.objection):
        found = replace(found, remarks=(*found.remarks, _MAY_BE_OWN))
    return replace(found, fingerprint=_fingerprint(found))


def _fingerprint(event: Event) -> str:
    """Stripe tells of one failure in several events, such as the charge's and the payment intent's."""
    payment = event.references[:1]
    comes_once = payment and event.kinds & RETURNS  # Unlike a review, or a pause.
    which = [None if comes_once else event.id, payment, event.merchant_id]
    outcome = [sorted(event.kinds), event.out_of_scope, event.objection and event.objection.reason]
    return json.dumps([which, outcome, sorted((name, str(value)) for name, value in event.values.items())])


def _failed_payout(event: Event, payout: _Object, _: _Object) -> Event:
    is_ach = payout["type"] != "card" and payout["method"] != "instant"
    is_debit = (payout.number("amount") or 0) < 0
    event = replace(
        event,
        kinds=frozenset({Kind.MERCHANT_DEBIT if is_debit else Kind.PAYOUT}),
        objection=_NOT_BY_ACH if not is_ach else None if event.merchant_id else _OWN_PAYOUT,
        references=payout.ids("id"),
        other_ids=payout.ids("destination", "balance_transaction", "failure_balance_transaction", "trace_id.value"),
    )
    event = _with_reason(event, "", payout.text("failure_code"), payout.text("failure_message"))
    return _with_payment(event, payout, payout.text("destination.last4"))


def _failed_charge(event: Event, charge: _Object, _: _Object) -> Event | None:
    method = charge.text("payment_method_details.type")
    if method not in _ACH:
        return None
    event = replace(
        _of_a_customer(event, charge, charge),
        objection=_NEVER_SENT if charge["outcome.network_status"] == "not_sent_to_network" else None,
        references=charge.ids("id", "payment_intent"),
    )
    code, word = charge.text("outcome.network_decline_code"), charge.text("failure_code")
    event = _with_reason(event, code, word, charge.text("failure_message"))
    return _with_payment(event, charge, charge.text(f"payment_method_details.{method}.last4"))


def _failed_intent(event: Event, intent: _Object, _: _Object) -> Event | None:
    error = _Object(intent["last_payment_error"])
    method = _Object(error["payment_method"])
    if method.text("type") not in _ACH:
        return None
    charge = error.ids("charge") or intent.ids("latest_charge")
    word = next(filter(_worded, map(error.text, ("code", "decline_code"))), error.text("code"))
    # Older versions of the API have no latest_charge, and then only a bank's reason shows that there was a charge.
    was_sent = charge or (_worded(word) and not intent.has("latest_charge"))
    event = replace(
        _of_a_customer(event, intent, method),
        objection=None if was_sent else _NEVER_SENT,  # As when the account could not be verified, or was blocked.
        references=(*charge, *intent.ids("id")),
    )
    event = _with_reason(event, error.text("network_decline_code"), word, error.text("message"))
    return _with_payment(event, intent, method.text("us_bank_account.last4"))


def _dispute(event: Event, dispute: _Object, _: _Object) -> Event:
    method, reason = dispute.text("payment_method_details.type"), dispute.text("reason")
    is_ach = method in _ACH or (not method and reason in _BANKS_REASONS)
    event = replace(
        event,
        references=dispute.ids("charge", "payment_intent", "id"),
        payer_name=dispute.text("evidence.customer_name"),
        payer_email=dispute.text("evidence.customer_email_address"),
    )
    if is_ach and not dispute.text("status").startswith("warning_"):
        event = replace(event, kinds=frozenset({Kind.CUSTOMER_PAYMENT}))
        event = _with_reason(event, dispute.text("network_reason_code"), reason, "")
    else:  # A warning is an inquiry, at which no money has moved yet.
        event = replace(event, out_of_scope=OutOfScope.PROOF_REQUEST if is_ach else OutOfScope.CHARGEBACK)
        event = _with_deadline(event, dispute.time("evidence_details.due_by"))
    return _with_payment(event, dispute, "")


def _failed_refund(event: Event, refund: _Object, before: _Object) -> Event | None:
    method, reason = refund.text("destination_details.type"), refund.text("failure_reason")
    may_be_ach = method in _ACH_REFUND if method else not refund.text("charge").startswith("ch_")  # A card's.
    has_just_failed = refund["status"] == "failed" and (not before.members or before["status"])
    if not (may_be_ach and has_just_failed):
        return None
    event = replace(
        event,
        kinds=frozenset({Kind.REFUND}),
        objection=_NEVER_SENT if reason in _NEVER_REFUNDED else None if method else _MAY_NOT_BE_ACH,
        references=refund.ids("id"),  # Its charge is another payment, with a record of its own.
        other_ids=refund.ids("charge", "payment_intent", "customer", "failure_balance_transaction"),
    )
    return _with_payment(_with_reason(event, "", reason, ""), refund, "")


def _review(event: Event, review: _Object, _: _Object) -> Event:
    reason = review.text("closed_reason", "reason")
    event = replace(
        event,
        references=review.ids("charge", "payment_intent", "id"),
        other_ids=review.ids("ip_address"),
        details=(("Reason", reason),),
    )
    if event.type == "review.opened":
        return replace(event, kinds=frozenset({Kind.OPENED}))
    if reason == "disputed":
        return replace(event, out_of_scope=OutOfScope.CHARGEBACK)
    if reason in _REVIEW_OUTCOMES:
        return replace(event, kinds=frozenset({_REVIEW_OUTCOMES[reason]}))
    return replace(event, kinds=frozenset(_REVIEW_OUTCOMES.values()), objection=_NO_OUTCOME)


def _account(event: Event, account: _Object, before: _Object) -> Event | None:
    was_enabled, is_enabled = before["payouts_enabled"], account["payouts_enabled"]
    reason = account.text("requirements.disabled_reason")
    event = replace(
        event,
        merchant_id=account.text("id") or event.merchant_id,
        merchant_name=account.text("business_profile.name", "company.name", "settings.dashboard.display_name"),
        details=(("Reason", reason),),
    )
    if was_enabled is True and is_enabled is False:
        objection = _REJECTED if reason.startswith("rejected.") else None
        event = replace(event, kinds=frozenset({Kind.PAYOUTS_PAUSED}), objection=objection)
        return _with_deadline(event, account.time("requirements.current_deadline"))
    if was_enabled is False and is_enabled is True and before["details_submitted"] is not False:
        return replace(event, kinds=frozenset({Kind.PAYOUTS_RESUMED}), remarks=(_MAY_BE_NEW,))
    return None


def _external_account(event: Event, account: _Object, before: _Object) -> Event | None:
    if isinstance(before.members, dict) and before.members.keys() == {"status"}:
        return None  # Each failed payout marks its account as errored.
    return replace(event, out_of_scope=OutOfScope.BANK_CHANGE, other_ids=account.ids("id"))


def _of_a_customer(event: Event, payment: _Object, method: _Object) -> Event:
    merchants = (*payment.ids("on_behalf_of", "transfer_data.destination"), "")
    return replace(
        event,
        kinds=frozenset({Kind.CUSTOMER_PAYMENT}),
        merchant_id=event.merchant_id or merchants[0],
        payer_name=method.text("billing_details.name"),
        payer_email=method.text("billing_details.email") or payment.text("receipt_email"),
        memo=payment.text("description"),
        other_ids=(*payment.ids("customer", "payment_method", "balance_transaction"), *method.ids("id")),
    )


def _with_payment(event: Event, payment: _Object, last4: str) -> Event:
    values: dict[Field, Value] = {Field.LAST4: LastFour(last4)} if regex.fullmatch("[0-9]{4}", last4) else {}
    units, currency = abs(payment.number("amount") or 0), payment.text("currency").upper()
    if currency != "USD":  # Its smallest unit need not be a hundredth.
        line = ("In another currency", f"{units} of the smallest unit of {currency or 'an unnamed one'}")
        event = replace(event, objection=OTHER_CURRENCY, details=(*event.details, line))
    elif 0 < units <= LARGEST_AMOUNT.cents:
        values[Field.AMOUNT] = Money(units)
    return replace(event, values={**event.values, **values})


def _with_reason(event: Event, code: str, word: str, message: str) -> Event:
    """The bank's own code, if Stripe passes it on. Else its word, for which the letter shows no code."""
    reason = ReturnCode(code) if regex.fullmatch("R[0-9]{2}", code) else _worded(word)
    values = {**event.values, Field.RETURN_CODE: reason} if reason else event.values
    return replace(event, values=values, details=(*event.details, ("Stripe's reason", word), ("Stripe says", message)))


def _worded(word: str) -> ReturnCode | None:
    with suppress(ValueError):
        return ReturnCode(_SPELLINGS.get(word, word))
    return None


def _with_deadline(event: Event, deadline: datetime | None) -> Event:
    if deadline is None or (event.occurred_at and deadline <= event.occurred_at):
        return event
    return replace(event, values={**event.values, Field.RESPOND_BY: Day(deadline.astimezone(_WEST_COAST).date())})


# Each is given the event so far, its object, and that object's previous attributes.
_READERS: dict[str, Callable[[Event, _Object, _Object], Event | None]] = {
    "payout.failed": _failed_payout,
    "charge.failed": _failed_charge,
    "payment_intent.payment_failed": _failed_intent,
    "charge.dispute.created": _dispute,
    "refund.failed": _failed_refund,
    "refund.updated": _failed_refund,
    "charge.refund.updated": _failed_refund,
    "review.opened": _review,
    "review.closed": _review,
    "account.updated": _account,
    "account.external_account.created": _external_account,
    "account.external_account.updated": _external_account,
    "account.external_account.deleted": _external_account,
}
