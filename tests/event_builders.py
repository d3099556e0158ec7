"""Events in both formats. Stripe's follow the types of its library: Stripe itself is never reached."""

import hashlib
import hmac
import json
import time
from itertools import count

CREATED = 1_794_589_200  # 2026-11-13, 17:00 UTC
ACCOUNT, CHARGE, INTENT = "acct_1Kd8QzLw0aXv3RtP", "py_3Mq7RtLw0aXv3RtP", "pi_3Mq7RtLw0aXv3RtP"
PAYOUT_ID = "po_1Nf4TbLw0aXv3RtP"
_BANK = {"type": "us_bank_account", "us_bank_account": {"last4": "6789", "routing_number": "110000000"}}
_PAYER = {"billing_details": {"name": "Dana Okafor", "email": "dana.o@mail.example", "address": {"city": "Tacoma"}}}
_serial = count(1000)


def neutral(**changes):
    """A value of None leaves its field out."""
    values = {"amount": "310.40", "last4": "0042", "return_code": "R02"}
    event = {"source": "acme", "id": "e1", "kind": "ach_return.payout", **values, **changes}
    return json.dumps({name: value for name, value in event.items() if value is not None}).encode()


def stripe(name, subject, before=None, **envelope):
    data = {"object": subject} | ({"previous_attributes": before} if before else {})
    event = {"id": f"evt_1Pz{next(_serial)}Lw0aXv3RtP", "object": "event", "type": name, "data": data}
    return json.dumps(event | {"livemode": True, "created": CREATED, "account": ACCOUNT} | envelope, indent=2).encode()


def payout(**changes):
    own = {"id": PAYOUT_ID, "object": "payout", "type": "bank_account", "method": "standard", "status": "failed"}
    failure = {"failure_code": "account_closed", "failure_message": "The bank account has been closed."}
    return own | failure | {"amount": 128450, "currency": "usd", "destination": "ba_1Kd8RcLw0aXv3RtP"} | changes


def charge(**changes):
    own = {"id": CHARGE, "object": "charge", "payment_intent": INTENT, "status": "failed", "amount": 48210}
    failure = {"failure_code": "insufficient_funds", "outcome": {"network_status": "declined_by_network"}}
    rest = {"currency": "usd", "description": "Payment for Invoice", "metadata": {"job": "Quillfeather kitchen"}}
    return own | failure | rest | _PAYER | {"payment_method_details": _BANK, "source": "ba_4Uc8ZhLw0aXv3RtP"} | changes


def intent():
    error = {"charge": CHARGE, "code": "insufficient_funds", "payment_method": _BANK | _PAYER}
    return {"id": INTENT, "object": "payment_intent", "amount": 48210, "currency": "usd", "last_payment_error": error}


def dispute(method, reason, **changes):
    own = {"id": "du_1Rb5WeLw0aXv3RtP", "object": "dispute", "charge": CHARGE, "status": "lost", "reason": reason}
    details = {"payment_method_details": method and {"type": method}, "evidence_details": {"due_by": CREATED + 864000}}
    return own | details | {"amount": 48210, "currency": "usd"} | changes


def refund(method="us_bank_transfer", **changes):
    own = {"id": "pyr_1Sc6XfLw0aXv3RtP", "object": "refund", "charge": CHARGE, "status": "failed", "amount": 9900}
    return own | {"currency": "usd", "failure_reason": "declined", "destination_details": {"type": method}} | changes


def review(closed_reason=None):
    own = {"id": "prv_1Td7YgLw0aXv3RtP", "object": "review", "charge": CHARGE, "ip_address": "203.0.113.9"}
    return own | {"closed_reason": closed_reason, "reason": closed_reason or "rule"}


def account(payouts_enabled, **requirements):
    own = {"id": ACCOUNT, "object": "account", "business_profile": {"name": "Birch & Vale Plumbing"}}
    return own | {"payouts_enabled": payouts_enabled, "requirements": requirements}


def signature(body, secret, age=0):
    """As Stripe's manual gives it, and not by the library that checks it."""
    at = int(time.time()) - age
    return f"t={at},v1={hmac.new(secret.encode(), b'%d.%s' % (at, body), hashlib.sha256).hexdigest()}"
