"""What each ACH return code allows."""

from functools import cache

from noticedesk.core.catalog import CREDITS, CUSTOMER_RETURNS, DEBITS, UNAUTHORIZED_CODES, Kind
from noticedesk.core.values import ReturnCode
from noticedesk.core.vocabulary import table

_TABLE = table("return_codes")

DRAFTABLE = tuple(map(ReturnCode, [*_TABLE["codes"], *_TABLE["words"]]))
TITLES: dict[ReturnCode, str] = {
    ReturnCode(code): entry["titles"] for code, entry in _TABLE["codes"].items() if "titles" in entry
}


def customer_kind(code: ReturnCode | None) -> Kind:
    return Kind.CUSTOMER_UNAUTHORIZED if code and code.code in UNAUTHORIZED_CODES else Kind.CUSTOMER_PAYMENT


@cache
def kinds_for(code: ReturnCode) -> frozenset[Kind]:
    """The letters that a return with this code can lead to."""
    if code not in DRAFTABLE:
        return frozenset()
    debits = (DEBITS - CUSTOMER_RETURNS) | {customer_kind(code)}
    return {"debit": debits, "credit": CREDITS}.get(_TABLE["codes"][code.code].get("only"), debits | CREDITS)


def remedy_for(code: ReturnCode) -> str:
    return str(_TABLE["codes"][code.code]["remedy"]) if code in DRAFTABLE else ""
