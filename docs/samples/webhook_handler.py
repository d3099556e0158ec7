"""Passing a processor's webhook on to a desk, as the neutral event. Acme is made up: change the mapping to yours.

Call `forward` from your own route, after you have checked the processor's signature. Let its error reach the
processor, which then sends the webhook again. The desk makes no second case of a repeat.
"""

import json
import os
from urllib.request import Request, urlopen

KINDS = {"credit": "ach_return.payout", "debit": "ach_return.customer_payment"}


def neutral_event(webhook):
    transfer = webhook["transfer"]
    dollars, cents = divmod(transfer["amount_in_cents"], 100)  # Never through a float.
    return {
        "source": "acme",
        "id": webhook["id"],
        "kind": KINDS[transfer["direction"]],
        "amount": f"{dollars}.{cents:02}",
        "last4": transfer["account_number"][-4:],
        "return_code": transfer["return_code"],
        "reference": transfer["id"],
        "merchant_name": transfer["seller"]["name"],
        "merchant_id": transfer["seller"]["id"],
        "withhold": [transfer["account_holder"]] if transfer["direction"] == "debit" else [],
    }


def forward(webhook):
    if webhook["type"] == "transfer.returned":
        # Such as https://desk.example.com/api/v1/desks/payments/notices, and from `tokens add acme --scope intake`.
        url, token = os.environ["NOTICEDESK_URL"], os.environ["NOTICEDESK_TOKEN"]
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        urlopen(Request(url, json.dumps(neutral_event(webhook)).encode(), headers), timeout=10).close()
