"""Sample events, as a processor's webhook handler would post them, and the fixtures that open their categories."""

import json

from noticedesk.core.catalog import Field, Kind
from noticedesk.core.fixture import Expected, Fixture, Labels
from noticedesk.core.reasons import Outcome

SOURCE = "lumenpay"


def _event(event_id: str, kind: Kind, **values: str) -> bytes:
    return json.dumps({"source": SOURCE, "id": event_id, "kind": kind, **values}).encode()


def _fixture(kind: Kind, **values: str) -> Fixture:
    answer = Expected(outcome=Outcome.DRAFT, template=kind, fields={Field(key): text for key, text in values.items()})
    name = f"{SOURCE}-{kind}"
    return Fixture(name, _event(name, kind, **values), Labels(items=[answer]))


EVENTS = (
    _event(
        "evt_8Hq2LmT4",
        Kind.PAYOUT,
        amount="1864.20",
        last4="5046",
        return_code="R02",
        reference="lp_po_Kd72hQx9",
        merchant_name="Wrenfield Bicycle Repair",
    ),
    # It gives only the payment's id, so the amount comes from the ledger.
    _event("evt_3Vn7RcW1", Kind.OPENED, reference="lp_py_Tm41sBz6", merchant_name="Maple Row Catering"),
)
FIXTURES = (
    _fixture(Kind.PAYOUT, amount="310.40", last4="7316", return_code="R03"),
    _fixture(Kind.OPENED, amount="725.00"),
)
