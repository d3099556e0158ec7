"""What the processor sends: mail, reports and events, each about payments whose amounts no other has."""

import json
import re
from dataclasses import dataclass

from builders import VALUES, customer_return, message, returned
from harness import unique

DESKS = ("north", "south")
SOURCE = "acme"  # of the events
_GIVEN_NAMES = ("Ottoline", "Barnaby", "Xiomara", "Thaddeus", "Ingeborg")
_SURNAMES = ("Quillfeather", "Zabrowski", "Okonkwo", "Vanterpool", "Hjelmstad", "Przybylski", "Nakashima")
_PAYER_ID = "cus_Zq7x"
PLANTED = re.compile("|".join([*_GIVEN_NAMES, *_SURNAMES, _PAYER_ID]), re.IGNORECASE)
_PLACES = ("Alder", "Brook", "Cedar", "Delta", "Ember", "Fjord", "Grove", "Harbor", "Inlet", "Juniper", "Knoll")
_TRADES = ("Roofing", "Plumbing", "Bakery", "Dental", "Fitness", "Printing", "Movers", "Florists", "Tutoring")
_CUSTOMER_PAYMENT = "ach_return.customer_payment"


@dataclass(frozen=True)
class Notice:
    desk: str
    body: bytes
    amounts: list[str]  # Of its cases. A forged message's one case has none.
    is_event: bool = False


def notice(number):
    """Of every ten, two are events and one is a report of two payments to one merchant. A few are forged."""
    desk, amount, last4 = DESKS[number % 3 == 0], f"{100 + number}.00", f"{number % 10_000:04}"
    merchant = f"{_PLACES[number % len(_PLACES)]} {_TRADES[number % len(_TRADES)]}"
    payer = f"{_GIVEN_NAMES[number // 10 % len(_GIVEN_NAMES)]} {_SURNAMES[number % len(_SURNAMES)]}"
    payer_id, amounts = f"{_PAYER_ID}{number:06}", [amount]
    if number % 5 == 3:
        about = {"amount": amount, "last4": last4, "merchant_name": merchant, "withhold": [payer, payer_id]}
        return Notice(desk, _event(number, **about), amounts, is_event=True)
    if number % 50 == 7:
        raw, amounts = unique(f"Return for {payer}: ${amount}.", headers=["From: a@elsewhere.example"]), [""]
    elif number % 10 == 0:
        amounts = [f"{100 + number}.{cents}" for cents in (25, 75)]
        rows = (f"{merchant},M-{1000 + number},{payer},Customer payment,XXXX{last4},{each},R01\n" for each in amounts)
        heading = "Merchant,Merchant ID,Customer,Type,Account,Amount,Return code\n"
        raw = unique("These ACH payments were returned today.", csv=heading + "".join(rows))
    else:
        values = {"amount": f"${amount}", "account": f"XXXXXX{last4}"}
        of_a_customer = {"entry": "Customer ACH payment (debit)", "code": "R01"}
        body = returned(f"Customer: {payer}", f"Customer ID: {payer_id}", **values, **of_a_customer)
        raw = unique((body if number % 2 else returned(**values)).replace("Birch & Vale Plumbing", merchant))
    return Notice(desk, addressed(desk, raw), amounts)


def addressed(desk, raw):
    return f"To: {address_of(desk)}\n".encode() + raw


def address_of(desk):
    return f"{desk}@fieldstone.example"


def add_fixtures(folder):
    """They open the categories of customers' payments, by mail and as events."""
    answer = {"outcome": "draft", "template": _CUSTOMER_PAYMENT, "fields": VALUES | {"return_code": "R01"}}
    examples = {"mail.eml": message(customer_return()), "posted.event": _event(-1, amount="1250.00", last4="0042")}
    for name, raw in examples.items():
        (folder / name).write_bytes(raw)
        (folder / name).with_suffix(".json").write_text(json.dumps({"synthetic": False, "items": [answer]}))


def _event(number, **about):
    ids = {"source": SOURCE, "id": f"evt_{number}", "reference": f"py_{number:08}"}
    return json.dumps({**ids, "kind": _CUSTOMER_PAYMENT, "return_code": "R01", **about}).encode()
